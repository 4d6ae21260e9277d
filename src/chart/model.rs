//! A whole chart: its words, axes, series and annotations.

use super::{Axis, Form, Ink, Scale, Series, Unit, shape::POINT_SHAPES};

#[derive(Debug, Clone, PartialEq)]
pub struct Chart {
    pub title: String,
    /// States the finding, and is also the text alternative.
    pub caption: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub markers: Vec<Marker>,
    pub shades: Vec<Shade>,
    pub heat: Option<Heat>,
    /// The x axis runs down the side, as for bars with long names.
    pub horizontal: bool,
    height_px: Option<f64>,
}

/// A labelled line across the chart, or a labelled point where both values are given.
#[derive(Debug, Clone, PartialEq)]
pub struct Marker {
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub label: String,
    pub ink: Ink,
}

/// A tinted range of one axis. Its label goes in the legend.
#[derive(Debug, Clone, PartialEq)]
pub struct Shade {
    pub along_x: bool,
    pub from: f64,
    pub to: f64,
    pub label: String,
    pub ink: Ink,
}

/// A value for each pair of categories. Negative values take [`Ink::Bad`] and a minus sign.
#[derive(Debug, Clone, PartialEq)]
pub struct Heat {
    pub name: String,
    pub unit: Unit,
    pub ink: Ink,
    /// A row for each category of the y axis, from the top.
    pub rows: Vec<Vec<f64>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct LegendEntry {
    pub name: String,
    pub ink: Ink,
    /// How its swatch is drawn, as a class name.
    pub swatch: &'static str,
}

impl Marker {
    pub fn x(x: f64, label: impl Into<String>, ink: Ink) -> Self {
        Self { x: Some(x), y: None, label: label.into(), ink }
    }

    pub fn y(y: f64, label: impl Into<String>, ink: Ink) -> Self {
        Self { x: None, y: Some(y), label: label.into(), ink }
    }

    pub fn point(x: f64, y: f64, label: impl Into<String>, ink: Ink) -> Self {
        Self { x: Some(x), y: Some(y), label: label.into(), ink }
    }
}

impl Shade {
    pub fn x(from: f64, to: f64, label: impl Into<String>, ink: Ink) -> Self {
        Self { along_x: true, from, to, label: label.into(), ink }
    }

    pub fn y(from: f64, to: f64, label: impl Into<String>, ink: Ink) -> Self {
        Self { along_x: false, ..Self::x(from, to, label, ink) }
    }
}

impl Heat {
    pub(super) fn largest(&self) -> f64 {
        self.rows.iter().flatten().filter(|value| value.is_finite()).fold(0.0, |most, v| v.abs().max(most))
    }

    fn legend(&self) -> Vec<LegendEntry> {
        let values = || self.rows.iter().flatten().copied().filter(|value| value.is_finite());
        let entry = |end: f64, ink| LegendEntry {
            name: format!("{}, {} to {}", self.name, self.unit.write(0.0), self.unit.write(end)),
            ink,
            swatch: "ramp",
        };
        let (least, most) = (values().fold(0.0, f64::min), values().fold(0.0, f64::max));
        let mut entries = vec![entry(most, self.ink)];
        entries.extend((least < 0.0).then(|| entry(least, Ink::Bad)));
        entries
    }
}

impl Chart {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            caption: String::new(),
            x,
            y,
            series: Vec::new(),
            markers: Vec::new(),
            shades: Vec::new(),
            heat: None,
            horizontal: false,
            height_px: None,
        }
    }

    pub fn caption(self, finding: impl Into<String>) -> Self {
        Self { caption: finding.into(), ..self }
    }

    pub fn with(self, series: Series) -> Self {
        self.with_all([series])
    }

    pub fn with_all(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }

    pub fn marker(self, marker: Marker) -> Self {
        self.markers([marker])
    }

    pub fn markers(mut self, markers: impl IntoIterator<Item = Marker>) -> Self {
        self.markers.extend(markers);
        self
    }

    pub fn shades(mut self, shades: impl IntoIterator<Item = Shade>) -> Self {
        self.shades.extend(shades);
        self
    }

    /// Fills the grid of two category axes. Series are drawn over it, at category indices.
    pub fn heat(self, name: impl Into<String>, unit: Unit, ink: Ink, rows: Vec<Vec<f64>>) -> Self {
        Self { heat: Some(Heat { name: name.into(), unit, ink, rows }), ..self }
    }

    pub fn horizontal(self) -> Self {
        Self { horizontal: true, ..self }
    }

    pub fn height(self, height_px: f64) -> Self {
        Self { height_px: Some(height_px), ..self }
    }

    /// The height that was asked for, or one that gives each row its room.
    pub fn height_px(&self) -> f64 {
        self.height_px.unwrap_or(match &self.x.scale {
            Scale::Category(names) if self.horizontal => 52.0 + 28.0 * names.len() as f64,
            _ => 250.0,
        })
    }

    /// Whether a range of x can be picked and shown alone.
    pub fn can_zoom(&self) -> bool {
        matches!(self.x.scale, Scale::Time(_)) && !self.horizontal
    }

    pub fn legend(&self) -> Vec<LegendEntry> {
        let mut entries = self.heat.as_ref().map(Heat::legend).unwrap_or_default();
        let of_series = self.series.iter().enumerate().map(|(index, series)| {
            let swatch = match series.form {
                Form::Line if series.dashed => "dashed",
                Form::Line => "line",
                Form::Points => POINT_SHAPES[self.rank_in_form(index) % POINT_SHAPES.len()],
                Form::Area if !series.floors.is_empty() => "pale",
                Form::Area | Form::Bars => "solid",
            };
            LegendEntry { name: series.name.clone(), ink: series.ink, swatch }
        });
        let of_shades = (self.shades.iter()).map(|shade| LegendEntry {
            name: shade.label.clone(),
            ink: shade.ink,
            swatch: "pale",
        });
        for entry in of_series.chain(of_shades) {
            if !entry.name.is_empty() && !entries.contains(&entry) {
                entries.push(entry);
            }
        }
        entries
    }

    pub(super) fn name_of(&self, series: &Series) -> String {
        if series.name.is_empty() { self.y.label.clone() } else { series.name.clone() }
    }

    pub(super) fn value_text(&self, series: &Series, index: usize) -> String {
        let value = self.y.unit.write(series.points[index].1);
        let value = match series.floors.get(index) {
            Some(floor) if *floor != 0.0 => format!("{} to {value}", self.y.unit.write(*floor)),
            _ => value,
        };
        match series.labels.get(index) {
            Some(label) if !label.is_empty() && *label != value => format!("{value} ({label})"),
            _ => value,
        }
    }

    /// How many series before this one have its form.
    pub(super) fn rank_in_form(&self, index: usize) -> usize {
        self.series[..index].iter().filter(|other| other.form == self.series[index].form).count()
    }
}
