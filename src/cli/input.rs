//! The scenario, files and overrides that the planning commands share.
