//! The charts of the Limits view.
