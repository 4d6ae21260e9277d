//! The parameter table: each input's range, unit, default and help, declared once.
//!
//! Sliders, validation, `--set` and the scenario reference are all read from it.

mod declare;
mod span;
mod validate;

pub(crate) use declare::{choice, section};
pub use span::Span;
pub use validate::{ParamError, validate};

use serde_json::Value;

/// Reads a file of `assets/`. Going by way of JSON spares the page a second reader for each type.
pub(crate) fn asset<T: serde::de::DeserializeOwned>(text: &str) -> T {
    serde_json::from_value(toml::from_str(text).expect("an asset is TOML")).expect("an asset is valid")
}

/// A group of parameters: one TOML table.
#[derive(Debug)]
pub struct Table {
    pub params: &'static [Param],
    /// The table with every key at its default. An optional key is null.
    pub defaults: fn() -> Value,
}

#[derive(Debug, Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub label: &'static str,
    /// One line for the person at the slider.
    pub help: &'static str,
    pub unit: &'static str,
    pub kind: Kind,
    pub prominence: Prominence,
}

/// Where the page shows a parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prominence {
    Main,
    Folded,
    /// Set by an import, a preset or a view's own control, and not listed among the inputs.
    Unlisted,
}

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Number(Range),
    Numbers(Range),
    Flag,
    /// Pairs of the stored word and its label.
    Choice(&'static [(&'static str, &'static str)]),
    Text,
    Texts,
    Span,
    Table(&'static Table),
    List {
        item: &'static Table,
        max_len: usize,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    /// The part of the range that the slider covers. The number field takes all of it.
    pub slider: (f64, f64),
    pub log: bool,
    pub whole: bool,
    /// Stored from 0 to 1 and shown as a percentage.
    pub share: bool,
}

impl Param {
    const fn new(label: &'static str, unit: &'static str, kind: Kind) -> Self {
        Self { name: "", label, help: "", unit, kind, prominence: Prominence::Folded }
    }

    const fn ranged(label: &'static str, unit: &'static str, min: f64, max: f64) -> (Self, Range) {
        let range = Range { min, max, slider: (min, max), log: false, whole: false, share: false };
        (Self::new(label, unit, Kind::Number(range)), range)
    }

    pub const fn number(label: &'static str, unit: &'static str, min: f64, max: f64) -> Self {
        Self::ranged(label, unit, min, max).0
    }

    pub const fn whole(label: &'static str, unit: &'static str, min: f64, max: f64) -> Self {
        let (param, range) = Self::ranged(label, unit, min, max);
        Self { kind: Kind::Number(Range { whole: true, ..range }), ..param }
    }

    pub const fn share(label: &'static str, min: f64, max: f64) -> Self {
        let (param, range) = Self::ranged(label, "%", min, max);
        Self { kind: Kind::Number(Range { share: true, ..range }), ..param }
    }

    pub const fn numbers(label: &'static str, unit: &'static str, min: f64, max: f64) -> Self {
        let (param, range) = Self::ranged(label, unit, min, max);
        Self { kind: Kind::Numbers(range), ..param }
    }

    pub const fn flag(label: &'static str) -> Self {
        Self::new(label, "", Kind::Flag)
    }

    pub const fn choice(label: &'static str, options: &'static [(&'static str, &'static str)]) -> Self {
        Self::new(label, "", Kind::Choice(options))
    }

    pub const fn text(label: &'static str) -> Self {
        Self::new(label, "", Kind::Text)
    }

    pub const fn texts(label: &'static str) -> Self {
        Self::new(label, "", Kind::Texts)
    }

    pub const fn span(label: &'static str) -> Self {
        Self::new(label, "", Kind::Span)
    }

    pub const fn table(label: &'static str, table: &'static Table) -> Self {
        Self::new(label, "", Kind::Table(table))
    }

    pub const fn list(label: &'static str, item: &'static Table, max_len: usize) -> Self {
        Self::new(label, "", Kind::List { item, max_len })
    }

    /// A linear slider over part of the range.
    pub const fn slider(self, from: f64, to: f64) -> Self {
        self.with_slider((from, to), false)
    }

    /// A logarithmic slider; `from` is above zero.
    pub const fn log_slider(self, from: f64, to: f64) -> Self {
        self.with_slider((from, to), true)
    }

    const fn with_slider(mut self, slider: (f64, f64), log: bool) -> Self {
        if let Kind::Number(range) = self.kind {
            self.kind = Kind::Number(Range { slider, log, ..range });
        }
        self
    }

    pub const fn main(self) -> Self {
        Self { prominence: Prominence::Main, ..self }
    }

    pub const fn unlisted(self) -> Self {
        Self { prominence: Prominence::Unlisted, ..self }
    }
}

impl Table {
    pub fn param(&self, name: &str) -> Option<&'static Param> {
        self.params.iter().find(|param| param.name == name)
    }

    /// The parameter at a dotted key. List items are numbered from 0: `providers.0.ttft_ms`.
    pub fn find(&self, key: &str) -> Option<&'static Param> {
        let Some((name, rest)) = key.split_once('.') else { return self.param(key) };
        match self.param(name)?.kind {
            Kind::Table(table) => table.find(rest),
            Kind::List { item, .. } => {
                let (index, rest) = rest.split_once('.')?;
                index.parse::<usize>().ok().and_then(|_| item.find(rest))
            }
            _ => None,
        }
    }
}
