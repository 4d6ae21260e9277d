//! The charts of the Sizing view.
