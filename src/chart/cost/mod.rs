//! The charts of the Cost and ROI view.
