//! The charts of the Demand view.
