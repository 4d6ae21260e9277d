//! Results as plain chart models.
