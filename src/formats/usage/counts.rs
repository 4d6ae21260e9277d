//! The numbers in a row.

use super::{
    Values,
    report::{Reason, Skip},
    rows::Row,
    schema::{Recipe, Schema},
};
use crate::formats::text::{Decimal, Number, is_blank};

const MAX_COUNT: f64 = 1e16;

/// Stands for a cell with no value.
const BLANK: f64 = -1.0;

/// A cell that is not a count.
#[derive(Debug, Clone, Copy)]
pub struct BadCell {
    pub column: usize,
    pub problem: &'static str,
}

/// Requests, input, cached input and output, each `None` where the row has no value.
pub type Counts = [Option<f64>; 4];

pub struct CountReader {
    decimal: Option<Decimal>,
    separator: u8,
    takes_rates: bool,
    /// A cell that was shortened, such as `3.5 Mil`.
    pub rounded: Option<String>,
    /// A cell that could be read either way, such as `1.234`, and how it was.
    pub ambiguous: Option<(String, f64)>,
    /// Cells such as `n/a`.
    pub placeholders: Skip,
    /// Rows with more cached input than input, which therefore leaves it out.
    pub cache_apart: u64,
    /// Rows whose total shows that their input holds the cache, where it usually does not.
    pub cache_within: u64,
}

impl CountReader {
    pub fn new(schema: &Schema) -> Self {
        Self {
            decimal: schema.decimal,
            separator: schema.sample.facts.separator.unwrap_or(b','),
            takes_rates: schema
                .values
                .iter()
                .any(|values| !matches!(values, Values::Counts | Values::Counter)),
            rounded: None,
            ambiguous: None,
            placeholders: Skip::new(Reason::BadNumber),
            cache_apart: 0,
            cache_within: 0,
        }
    }

    #[inline]
    pub fn read(&mut self, row: &Row, schema: &Schema) -> Result<Counts, BadCell> {
        let roles = &schema.roles;
        let (requests, _) = self.figure(row, &roles.requests)?;
        let (mut input, cached) = self.figure(row, &roles.input)?;
        let (output, _) = self.figure(row, &roles.output)?;
        if cached > input && input >= 0.0 && schema.values[1] == schema.values[2] {
            input += cached;
            self.cache_apart += 1;
        }
        Ok([requests, input, cached, output].map(|count| (count >= 0.0).then_some(count)))
    }

    /// A figure and its cached part, by the first recipe for which the row has a value.
    #[inline(always)]
    fn figure(&mut self, row: &Row, recipes: &[Recipe]) -> Result<(f64, f64), BadCell> {
        for recipe in recipes {
            let main = self.sum(row, &recipe.main)?;
            if main >= 0.0 {
                let is_plain = recipe.extra.is_empty() && recipe.cached.is_empty();
                return if is_plain { Ok((main, BLANK)) } else { self.with_parts(row, recipe, main) };
            }
        }
        recipes.first().map_or(Ok((BLANK, BLANK)), |recipe| self.with_parts(row, recipe, BLANK))
    }

    fn with_parts(&mut self, row: &Row, recipe: &Recipe, main: f64) -> Result<(f64, f64), BadCell> {
        let extra = self.sum(row, &recipe.extra)?;
        let total = self.sum(row, recipe.total.as_slice())?;
        let mut cached = BLANK;
        for term in &recipe.cached {
            cached = cached.max(self.sum(row, term)?);
        }
        let rest = self.sum(row, &recipe.rest_of_total)?.max(0.0);
        let holds_extra = total >= 0.0 && extra > 0.0 && extra <= main && main + extra + rest > total;
        self.cache_within += u64::from(holds_extra);
        Ok((if holds_extra || extra < 0.0 { main } else { main.max(0.0) + extra }, cached))
    }

    #[inline(always)]
    fn sum(&mut self, row: &Row, columns: &[usize]) -> Result<f64, BadCell> {
        let mut sum = BLANK;
        for column in columns {
            if let Some(value) = self.cell(row, *column)? {
                sum = if sum < 0.0 { value } else { sum + value };
            }
        }
        Ok(sum)
    }

    #[inline(always)]
    pub fn cell(&mut self, row: &Row, column: usize) -> Result<Option<f64>, BadCell> {
        let raw = row.raw(column);
        if raw.is_empty() {
            return Ok(None);
        }
        let (mut value, mut all_digits) = (0_u32, raw.len() < 10);
        for byte in raw.iter().take(10) {
            let digit = byte.wrapping_sub(b'0');
            all_digits &= digit < 10;
            value = value.wrapping_mul(10).wrapping_add(digit.into());
        }
        if all_digits { Ok(Some(value.into())) } else { self.written(row, column) }
    }

    #[cold]
    fn written(&mut self, row: &Row, column: usize) -> Result<Option<f64>, BadCell> {
        let text = row.text(column);
        let bad = |problem| BadCell { column, problem };
        if is_blank(&text) {
            if !text.is_empty() && !text.eq_ignore_ascii_case("null") && !text.eq_ignore_ascii_case("none") {
                self.placeholders.add(row.line, || format!("column {}: \"{text}\"", row.columns[column]));
            }
            return Ok(None);
        }
        let plain =
            text.parse::<f64>().ok().filter(|_| self.decimal == Some(Decimal::Point) || !text.contains('.'));
        match plain.or_else(|| self.by_locale(&text)) {
            Some(value) if value < 0.0 => Err(bad("is negative")),
            Some(value) if value <= MAX_COUNT => Ok(Some(value + 0.0)),
            Some(value) if value.is_finite() => Err(bad("is too large")),
            _ => Err(bad("is not a number")),
        }
    }

    fn by_locale(&mut self, text: &str) -> Option<f64> {
        let read =
            |mark| Some(text).filter(|text| text.len() < 60).and_then(|text| Number::parse(text, mark));
        let number = match (self.decimal, read(Decimal::Point), read(Decimal::Comma)) {
            (Some(Decimal::Point), point, _) => point?,
            (Some(Decimal::Comma), _, comma) => comma?,
            (None, Some(point), Some(comma)) if point != comma => {
                // A plain count is whole, so its mark parts thousands. Otherwise the separator tells the locale.
                let is_comma = if self.takes_rates || point.rounded {
                    self.separator == b';'
                } else {
                    comma.value > point.value
                };
                let number = if is_comma { comma } else { point };
                if is_comma != (self.separator == b';') || self.takes_rates {
                    self.ambiguous.get_or_insert_with(|| (text.to_owned(), number.value));
                }
                number
            }
            (None, Some(point), _) => point,
            (None, None, comma) => {
                comma.filter(|comma| self.separator != b',' || comma.value.fract() == 0.0)?
            }
        };
        if number.rounded {
            self.rounded.get_or_insert_with(|| text.to_owned());
        }
        (number.per_s.is_none() || self.takes_rates).then_some(number.value)
    }
}
