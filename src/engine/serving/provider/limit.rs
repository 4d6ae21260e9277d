//! The kinds of limit that a provider can set.

use serde::{Deserialize, Serialize};

/// Use is reported up to this multiple, which a limit of zero would otherwise make infinite.
const MAX_USE: f64 = 1e6;

/// It serialises as its key in a scenario.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    RequestsPerMinute,
    TokensPerMinute,
    InputTokensPerMinute,
    OutputTokensPerMinute,
    ConcurrentRequests,
    RequestsPerDay,
    TokensPerDay,
    SpendPerMonth,
}

impl Limit {
    pub const ALL: [Self; 8] = [
        Self::RequestsPerMinute,
        Self::TokensPerMinute,
        Self::InputTokensPerMinute,
        Self::OutputTokensPerMinute,
        Self::ConcurrentRequests,
        Self::RequestsPerDay,
        Self::TokensPerDay,
        Self::SpendPerMonth,
    ];

    /// For the middle of a sentence.
    pub fn label(self) -> &'static str {
        match self {
            Self::RequestsPerMinute => "requests a minute",
            Self::TokensPerMinute => "tokens a minute",
            Self::InputTokensPerMinute => "input tokens a minute",
            Self::OutputTokensPerMinute => "output tokens a minute",
            Self::ConcurrentRequests => "concurrent requests",
            Self::RequestsPerDay => "requests a day",
            Self::TokensPerDay => "tokens a day",
            Self::SpendPerMonth => "monthly spend",
        }
    }

    /// The part of a limit that a need takes.
    pub fn use_of(need: f64, value: f64) -> f64 {
        if need > 0.0 { (need / value).min(MAX_USE) } else { 0.0 }
    }

    /// Whether it is an allowance for a day or a month, rather than a rate.
    pub fn is_allowance(self) -> bool {
        matches!(self, Self::RequestsPerDay | Self::TokensPerDay | Self::SpendPerMonth)
    }
}
