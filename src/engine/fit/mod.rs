//! Fits a step cost to a benchmark by running its load through the replica.
