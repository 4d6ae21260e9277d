//! Several workloads in words: their totals, what they share, and what the split leaves out.

mod caveats;
mod hosting;
mod totals;

pub use caveats::{assumptions, names, not_split, taken_as_hosted, untotalled, warnings};
pub use hosting::{HOSTING_HEADINGS, hosting_row, hosting_summary, other_model};
pub use totals::{
    HEADINGS, account, arithmetic, commitment, gathered, headline, next_step, pool, rows, standing, terms,
    title, unpriced, verdict,
};
