//! What differs between two scenarios.
