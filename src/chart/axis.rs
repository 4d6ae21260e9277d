//! An axis: its scale, its range and how its values are written.

use crate::engine::{demand::Clock, words};

#[derive(Debug, Clone, PartialEq)]
pub struct Axis {
    /// Names the quantity and its unit: "Tokens a minute".
    pub label: String,
    pub scale: Scale,
    pub unit: Unit,
    /// Left out, the axis fits the data; a linear value axis then includes zero.
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Scale {
    Linear,
    Log,
    Time(Clock),
    /// The category at index `i` is centred on the value `i`.
    Category(Vec<String>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Number,
    /// Things that come whole, such as GPUs: no tick falls between two of them.
    Whole,
    Money,
    /// From 0 to 1, written as a percentage.
    Share,
    Seconds,
    Milliseconds,
    Times,
}

impl Unit {
    pub fn write(self, value: f64) -> String {
        match self {
            _ if !value.is_finite() => "–".to_owned(),
            Self::Number | Self::Whole if value.abs() < 1e4 => words::number(value),
            Self::Number | Self::Whole => words::compact(value),
            Self::Money => words::money(value),
            Self::Share => words::percent(value),
            Self::Seconds => words::duration(value),
            Self::Milliseconds => words::duration(value / 1e3),
            Self::Times => words::times(value),
        }
    }
}

impl Axis {
    fn new(label: impl Into<String>, scale: Scale, unit: Unit) -> Self {
        Self { label: label.into(), scale, unit, min: None, max: None }
    }

    pub fn linear(label: impl Into<String>, unit: Unit) -> Self {
        Self::new(label, Scale::Linear, unit)
    }

    /// Values of zero or less are drawn at the axis's low end.
    pub fn log(label: impl Into<String>, unit: Unit) -> Self {
        Self::new(label, Scale::Log, unit)
    }

    pub fn time(clock: &Clock) -> Self {
        let label = match clock {
            Clock::Relative => "Time since the start".to_owned(),
            Clock::Calendar { zone, .. } => format!("Time ({zone})"),
        };
        Self::new(label, Scale::Time(clock.clone()), Unit::Seconds)
    }

    pub fn categories(label: impl Into<String>, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::new(label, Scale::Category(names.into_iter().map(Into::into).collect()), Unit::Whole)
    }

    pub fn from(self, min: f64) -> Self {
        Self { min: Some(min), ..self }
    }

    pub fn to(self, max: f64) -> Self {
        Self { max: Some(max), ..self }
    }

    /// A value as the tooltip and the data table write it.
    pub fn write(&self, value: f64) -> String {
        match &self.scale {
            Scale::Time(clock) => match clock.second_of_week(value) as u32 % 60 {
                0 => clock.instant(value),
                second => format!("{}:{second:02}", clock.instant(value)),
            },
            Scale::Category(names) => names.get(value.round() as usize).cloned().unwrap_or_default(),
            Scale::Linear | Scale::Log => self.unit.write(value),
        }
    }

    pub fn is_category(&self) -> bool {
        matches!(self.scale, Scale::Category(_))
    }
}
