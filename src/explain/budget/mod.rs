//! The budget in words and tables.

mod later;
mod sentences;
mod tables;

pub use later::{NextOrder, changes_after_month_one, first_miss, later_months, next_order, runway};
pub use sentences::{
    assumptions, commitment, endings, order_date, other_hardware, outlook, signing, summary, unused_offers,
    warnings,
};
pub use tables::{hardware_rows, ledger_rows, month_rows, order_rows, outlook_rows};
