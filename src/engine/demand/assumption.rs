//! What was taken for granted on the way from a scenario to its demand. `explain::assumed` puts it in words.

use super::day::DayShape;

#[derive(Debug, Clone, PartialEq)]
pub enum Assumption {
    /// The demand is a quick estimate. `per` is the label of the time that its requests are counted over.
    Quick {
        requests: f64,
        per: &'static str,
        peak_multiplier: f64,
        growth_buffer: f64,
    },
    Estimate {
        customers: u32,
        days: u32,
        day: DayShape,
    },
    /// The top customers were asked to use less than their even share.
    CustomersAlike,
    /// A feature's system prompt is longer than its whole prompt.
    SystemPromptCut {
        feature: String,
    },
    /// An agent's shares of tasks do not add up to 100%.
    TaskShares {
        feature: String,
        total: f64,
    },
    /// The usage lacks requests, prompt tokens or answer tokens, and a request of this size stands in.
    RequestSize {
        has_requests: bool,
        has_input: bool,
        has_output: bool,
        input_tokens: f64,
        output_tokens: f64,
    },
    /// The usage has only totals, inside which load is taken as even.
    EvenBuckets {
        bucket_s: u32,
    },
    /// Its totals are too coarse to show the hours of a day.
    DayShape {
        bucket_s: u32,
        day: DayShape,
    },
    /// The demand is shorter than a window, and the rate over `covered_s` stands for one.
    NoWholeWindow {
        covered_s: f64,
    },
    Growth {
        factor: f64,
        months: f64,
        per_month: f64,
    },
    /// `assumed_median` is the median customer's share of the demand, where that had to be assumed.
    NewCustomer {
        name: String,
        share: f64,
        assumed_median: Option<f64>,
    },
    /// A feature cascade or a batch window. `start_s` is its time on the first day, and `days` their label.
    Rush {
        name: &'static str,
        requests: f64,
        length_s: f64,
        start_s: f64,
        days: &'static str,
    },
    Surge {
        start_s: f64,
        multiple: f64,
        hold_s: f64,
    },
    /// An overlay that changes nothing.
    OutsidePeriod {
        overlay: &'static str,
    },
    /// Staggered jobs do not all fit under this share of the busiest hour.
    StaggerLimitRaised {
        under_use: f64,
    },
    /// A lever sends work to this service. `share_of_list` is its price, where none was typed.
    Diverted {
        service: &'static str,
        share_of_list: Option<f64>,
    },
    /// It sends none, for want of a price.
    Unpriced {
        service: &'static str,
    },
}
