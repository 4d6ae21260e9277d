//! The charts of the Queue view.

pub mod tables;
