//! The charts of the Headroom view.
