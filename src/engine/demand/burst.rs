//! Bursts inside a bucket: their model, their presets and their measurement on a log.

use serde::{Deserialize, Serialize};

use crate::engine::param::{Param, section};

/// How the arrival rate wanders around a bucket's mean.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Burstiness {
    /// The rate's standard deviation over its mean; 0 gives Poisson arrivals.
    pub variation: f64,
    /// How long a high or low rate lasts.
    pub duration_s: f64,
}

section! {
    pub struct BurstSettings {
        /// How far the rate strays from a bucket's mean; 0 is Poisson. Left out: as measured on the log.
        variation: Option<f64> = None => Param::number("Burstiness", "", 0.0, 10.0).slider(0.0, 3.0);
    }
}
