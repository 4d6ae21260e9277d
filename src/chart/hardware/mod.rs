//! The charts of the Hardware view.
