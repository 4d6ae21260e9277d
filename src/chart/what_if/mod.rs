//! The charts of the What-if view.
