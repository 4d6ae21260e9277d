//! How much work a search may do, and what a further simulation has to promise.
//!
//! Work is a count of simulated requests and not a time, so every machine finds the same plan.

const BUDGET: f64 = 10e6;
/// A step of the flow model takes about this part of the time of a simulated request.
const TICK_WORK: f64 = 0.25;
/// In a period of so few requests one burst can decide, and a simulation costs little.
const FEW_REQUESTS: f64 = 300e3;
/// The least saving that is worth a simulation: early in the budget, late in it, and once it is spent.
const LEAST_SAVINGS: [f64; 3] = [0.01, 0.015, 0.025];
/// The same for a design that is expected to miss, as its saving times its chance to pass. The second is for few requests.
const LEAST_GAINS: [f64; 2] = [3e-3, 1e-3];
const LARGE_SAVING: f64 = 0.05;

#[derive(Debug, Clone, Copy)]
pub struct Effort {
    work: f64,
    has_few_requests: bool,
}

impl Effort {
    /// None yet, on a period of so many requests.
    pub fn new(requests: f64) -> Self {
        Self { work: 0.0, has_few_requests: requests <= FEW_REQUESTS }
    }

    pub fn with_requests(self, requests: f64) -> Self {
        Self { work: self.work + requests, ..self }
    }

    pub fn with_ticks(self, ticks: usize) -> Self {
        self.with_requests(TICK_WORK * ticks as f64)
    }

    /// In budgets.
    pub fn spent(self) -> f64 {
        self.work / BUDGET
    }

    /// As a share of the cost, as is the next.
    pub fn least_saving(self) -> f64 {
        LEAST_SAVINGS[if self.has_few_requests { 0 } else { ((2.0 * self.spent()) as usize).min(2) }]
    }

    pub fn least_gain(self) -> f64 {
        LEAST_GAINS[usize::from(self.has_few_requests)] * (self.spent() * self.spent()).max(1.0)
    }

    /// Whether to walk on from a plan that uses this part of the misses that are allowed, when a design is in sight that
    /// saves this share. Past the budget, that takes much to spare or a large saving.
    pub fn allows_walk(self, used_share: f64, saving: f64) -> bool {
        let spent = self.spent();
        spent <= 1.0 || (spent <= 4.0 && used_share < 0.7) || (spent <= 6.0 && saving > LARGE_SAVING)
    }
}
