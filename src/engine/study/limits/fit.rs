//! One provider on one tier, against the most that the traffic needs of each limit.

use crate::engine::{
    serving::provider::{Limit, Provider},
    stats::ceil_whole,
};

#[derive(Debug, Clone, PartialEq)]
pub struct TierFit {
    pub provider: Provider,
    /// In the order of [`Limit::ALL`].
    pub(super) needs: [f64; Limit::ALL.len()],
    /// If it served all of the traffic.
    pub cost_per_month: f64,
}

impl TierFit {
    /// The smallest value of a limit that would refuse nothing.
    pub fn need(&self, limit: Limit) -> f64 {
        self.needs[limit as usize]
    }

    /// `None` if the provider has no such limit.
    pub fn peak_use(&self, limit: Limit) -> Option<f64> {
        self.provider.limit(limit).map(|value| Limit::use_of(self.need(limit), value))
    }

    /// The limit that is used most, and its use.
    pub fn binding(&self) -> Option<(Limit, f64)> {
        let uses = Limit::ALL.into_iter().filter_map(|limit| Some((limit, self.peak_use(limit)?)));
        uses.rev().max_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub fn passes(&self) -> bool {
        self.binding().is_none_or(|(_, used)| used <= 1.0 + 1e-9)
    }

    /// The limit to ask for so that the peak uses `level` of it, rounded up to two digits.
    pub fn request(&self, limit: Limit, level: f64) -> f64 {
        let wanted = (self.need(limit) / level).max(1.0);
        let unit = libm::pow(10.0, (libm::log10(wanted).floor() - 1.0).max(0.0));
        ceil_whole(wanted / unit) * unit
    }
}
