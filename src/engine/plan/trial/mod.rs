//! Checks a plan by simulation.
