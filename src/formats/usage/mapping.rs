//! The user's say in how a file is read. Whatever is left out is worked out from the file.

use serde::{Deserialize, Serialize};

use crate::{
    engine::param::{Span, choice},
    formats::text::Decimal,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mapping {
    /// For each [`Role`], the names of its columns. An empty list means that the file has none.
    pub columns: [Option<Vec<String>>; 8],
    pub time_unit: Option<TimeUnit>,
    /// The zone of times that do not state their own.
    pub zone: Option<String>,
    pub date_order: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    pub rows: Option<RowsAre>,
    pub values: Option<Values>,
    pub bucket: Option<Span>,
}

impl Mapping {
    /// In place of names: every column of numbers but the time.
    pub const ALL_NUMBERS: &str = "*";

    pub fn columns(&self, role: Role) -> Option<&[String]> {
        self.columns[role as usize].as_deref()
    }

    pub fn set_columns(&mut self, role: Role, names: Option<Vec<String>>) {
        self.columns[role as usize] = names;
    }
}

/// A file as the mapping screen shows it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// The file's place among those that were opened.
    pub file: usize,
    pub name: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// What was chosen or worked out.
    pub found: Mapping,
}

choice! {
    pub enum Role {
        Time = ("time", "Time"),
        Requests = ("requests", "Requests"),
        Input = ("input", "Input tokens"),
        Cached = ("cached", "Cached input"),
        Output = ("output", "Output tokens"),
        Model = ("model", "Model"),
        Tenant = ("tenant", "Tenant"),
        Feature = ("feature", "Feature"),
    }
}

impl Role {
    pub const COUNTS: [Self; 4] = [Self::Requests, Self::Input, Self::Cached, Self::Output];
    pub const ALL: [Self; 8] = [
        Self::Time,
        Self::Requests,
        Self::Input,
        Self::Cached,
        Self::Output,
        Self::Model,
        Self::Tenant,
        Self::Feature,
    ];

    pub fn word(self) -> &'static str {
        Self::OPTIONS[self as usize].0
    }
}

choice! {
    pub enum TimeUnit {
        Seconds = ("s", "Seconds"),
        Milliseconds = ("ms", "Milliseconds"),
        Microseconds = ("us", "Microseconds"),
        Nanoseconds = ("ns", "Nanoseconds"),
        Minutes = ("min", "Minutes"),
        Hours = ("h", "Hours"),
        Days = ("d", "Days"),
        Spreadsheet = ("spreadsheet", "Spreadsheet dates"),
    }
}

choice! {
    pub enum DateOrder {
        MonthFirst = ("mdy", "Month first"),
        DayFirst = ("dmy", "Day first"),
    }
}

choice! {
    pub enum DecimalMark {
        Point = ("point", "Point: 1,234.5"),
        Comma = ("comma", "Comma: 1.234,5"),
    }
}

choice! {
    pub enum RowsAre {
        Requests = ("requests", "One request"),
        Buckets = ("buckets", "A total for a stretch of time"),
    }
}

choice! {
    pub enum Values {
        Counts = ("counts", "Totals for each bucket"),
        PerSecond = ("per-second", "Rates a second"),
        PerMinute = ("per-minute", "Rates a minute"),
        PerHour = ("per-hour", "Rates an hour"),
        Counter = ("counter", "Running totals"),
        PerRequest = ("per-request", "Means for one request"),
    }
}

impl Values {
    /// For a rate, the seconds in its unit of time.
    pub fn per_s(self) -> Option<f64> {
        match self {
            Self::PerSecond => Some(1.0),
            Self::PerMinute => Some(60.0),
            Self::PerHour => Some(3_600.0),
            Self::Counts | Self::Counter | Self::PerRequest => None,
        }
    }
}

impl From<DecimalMark> for Decimal {
    fn from(mark: DecimalMark) -> Self {
        if mark == DecimalMark::Point { Self::Point } else { Self::Comma }
    }
}
