//! The charts of the Queue view.
