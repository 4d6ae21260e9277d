//! A length of time written as people type it: `30s`, `5m`, `1h`, `1d`.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

const UNITS: [(&str, u32); 4] = [("d", 86_400), ("h", 3_600), ("m", 60), ("s", 1)];

/// Whole seconds, from one second to 31 days.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Span(u32);

impl Span {
    pub const HOUR: Self = Self(3_600);
    const MAX_SECONDS: u32 = 31 * 86_400;

    /// The nearest span that is in range.
    pub fn from_seconds(seconds: u32) -> Self {
        Self(seconds.clamp(1, Self::MAX_SECONDS))
    }

    pub const fn seconds(self) -> u32 {
        self.0
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let trimmed = text.trim();
        let (count, unit) = trimmed.split_at(trimmed.find(char::is_alphabetic).unwrap_or(trimmed.len()));
        let unit_s = match unit.to_ascii_lowercase().as_str() {
            "s" | "sec" | "second" | "seconds" => 1.0,
            "m" | "min" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hour" | "hours" => 3_600.0,
            "d" | "day" | "days" => 86_400.0,
            _ => f64::NAN,
        };
        let seconds = count.trim().parse::<f64>().map_or(f64::NAN, |count| count * unit_s);
        if (1.0..=f64::from(Self::MAX_SECONDS)).contains(&seconds) && seconds.fract() == 0.0 {
            Ok(Self(seconds as u32))
        } else {
            Err(format!("\"{text}\" is not a length of time from 1s to 31d. Write it like 30s, 5m, 1h or 1d"))
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, size) =
            UNITS.into_iter().find(|(_, size)| self.0.is_multiple_of(*size)).unwrap_or(UNITS[3]);
        write!(f, "{}{unit}", self.0 / size)
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        span.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_type_and_writes_the_largest_unit() {
        for (typed, written) in [("60m", "1h"), ("1.5 h", "90m"), ("10 min", "10m"), ("86400s", "1d")] {
            assert_eq!(typed.parse::<Span>().unwrap().to_string(), written);
        }
    }

    #[test]
    fn refuses_what_is_not_a_span() {
        for typed in ["", "5", "0s", "-1h", "0.5s", "32d", "1 week", "NaNh"] {
            assert!(typed.parse::<Span>().is_err(), "{typed}");
        }
    }
}
