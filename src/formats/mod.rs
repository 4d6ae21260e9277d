//! Bytes to engine types and back.

pub mod benchmark;
pub mod deploy;
pub mod detect;
pub mod export;
pub mod link;
pub mod price_list;
pub mod saved;
pub mod scenario_file;
pub mod text;
pub mod typed;
pub mod usage;
