//! Numbers as spreadsheets and dashboards write them: `1,234.5`, `1.234,5`, `1 234`, `3.5 Mil`, `12 req/s`.

const BLANKS: [&str; 14] =
    ["", "-", "–", "—", "null", "none", "nil", "nan", "na", "n/a", "#n/a", "<na>", "\\n", "undefined"];

const MULTIPLES: [(&[&str], f64); 4] = [
    (&["k", "thousand"], 1e3),
    (&["m", "mil", "mio", "million"], 1e6),
    (&["b", "g", "bn", "bil", "billion"], 1e9),
    (&["t", "tri", "trillion"], 1e12),
];

/// Words that may follow a count without changing it.
const THINGS: [&str; 12] =
    ["", "tokens", "token", "tok", "t", "requests", "request", "req", "reqs", "calls", "ops", "c"];

/// Whether a cell says that it has no value.
pub fn is_blank(text: &str) -> bool {
    BLANKS.iter().any(|blank| text.trim().eq_ignore_ascii_case(blank))
}

/// The mark before a number's fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// The mark that cells show beyond doubt. `1,234` shows nothing, and `1,5` is a slip if it stands alone.
    pub fn shown<'a>(cells: impl IntoIterator<Item = &'a str>, separator: u8) -> Option<Self> {
        let (mut points, mut commas) = (0, 0);
        for cell in cells.into_iter().filter(|cell| cell.len() < 40 && cell.contains(['.', ','])) {
            match (Number::parse(cell, Self::Point), Number::parse(cell, Self::Comma)) {
                (Some(_), None) => points += 1,
                (None, Some(_)) => commas += 1,
                _ => {}
            }
        }
        if commas > points && (commas > 1 || separator != b',') {
            Some(Self::Comma)
        } else {
            (points > 0).then_some(Self::Point)
        }
    }

    /// The mark that cells show, or else the one that goes with the separator.
    pub fn guess<'a>(cells: impl IntoIterator<Item = &'a str>, separator: u8) -> Self {
        Self::shown(cells, separator).unwrap_or(if separator == b';' { Self::Comma } else { Self::Point })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    /// Always finite.
    pub value: f64,
    /// Whether it was shortened with a multiple such as `K`.
    pub rounded: bool,
    /// For a rate, the seconds in its unit of time.
    pub per_s: Option<f64>,
}

impl Number {
    /// Whether text is a number in any locale.
    pub fn is_written(text: &str) -> bool {
        text.len() < 40
            && [Decimal::Point, Decimal::Comma].into_iter().any(|mark| Self::parse(text, mark).is_some())
    }

    pub fn parse(text: &str, decimal: Decimal) -> Option<Self> {
        // Excel keeps a number as text behind `'` or inside `="…"`.
        let text = text.trim().trim_start_matches(['\'', '=']).trim_matches('"');
        let text: String = text.chars().map(plain_char).collect();
        let digits_end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let (digits, unit) = text.split_at(digits_end);
        let (multiple, per_s) = parse_unit(&unit.trim().to_ascii_lowercase())?;
        let (mantissa, exponent) = digits.split_at(digits.find(['e', 'E']).unwrap_or(digits.len()));
        // Scientific notation has no thousands, so its one mark is the decimal mark.
        let decimal = match exponent {
            "" => decimal,
            _ if mantissa.contains(',') => Decimal::Comma,
            _ => Decimal::Point,
        };
        let plain = without_groups(mantissa, decimal)? + exponent;
        let mut value = plain.parse::<f64>().ok()? * multiple;
        if multiple > 1.0 {
            // 1.1 × 1,000 is not quite 1,100 in binary.
            value = (value * 1e3).round() / 1e3;
        }
        value.is_finite().then_some(Self { value, rounded: multiple > 1.0, per_s })
    }
}

fn plain_char(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        '\u{a0}' | '\u{2009}' | '\u{202f}' | '\'' | '’' | '_' => ' ',
        '−' => '-',
        _ => c,
    }
}

/// A unit's multiple and, for a rate, its seconds.
fn parse_unit(unit: &str) -> Option<(f64, Option<f64>)> {
    let endings = [
        ("/s", 1.0),
        ("/sec", 1.0),
        ("ps", 1.0),
        ("/m", 60.0),
        ("/min", 60.0),
        ("pm", 60.0),
        ("/h", 3_600.0),
    ];
    let rate = endings.into_iter().find_map(|(ending, per_s)| Some((unit.strip_suffix(ending)?, per_s)));
    let (amount, per_s) = match rate {
        Some((amount, per_s)) if !unit.ends_with("ops") => (amount.trim(), Some(per_s)),
        _ => (unit, None),
    };
    let is_thing = |word: &str| THINGS.contains(&word.trim()) || (per_s.is_some() && word.trim() == "r");
    if is_thing(amount) && (amount != "t" || per_s.is_some()) {
        return Some((1.0, per_s));
    }
    let leads = |word: &&str| amount.strip_prefix(word).is_some_and(is_thing);
    MULTIPLES.iter().find(|(words, _)| words.iter().any(leads)).map(|(_, multiple)| (*multiple, per_s))
}

/// Digits with a decimal point and no thousands separators; `None` if the groups are not thousands.
fn without_groups(text: &str, decimal: Decimal) -> Option<String> {
    let (mark, separator) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (sign, unsigned) =
        text.strip_prefix('-').map_or(("", text.trim_start_matches('+')), |rest| ("-", rest));
    let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
    let groups: Vec<&str> = whole.split([separator, ' ']).collect();
    let grouped_well = match groups.as_slice() {
        [first, middle @ .., last] => {
            // India groups by two above the thousands.
            let middle_is = |size: usize| middle.iter().all(|group| group.len() == size);
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && (middle_is(3) || (middle_is(2) && first.len() < 3 && separator == ','))
        }
        _ => true,
    };
    let whole = groups.concat();
    let all_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    (grouped_well && all_digits && whole.len() + fraction.len() > 0)
        .then(|| format!("{sign}0{whole}.{fraction}0"))
}

#[cfg(test)]
mod tests {
    use super::{Decimal::*, *};

    #[test]
    fn reads_numbers_as_locales_and_dashboards_write_them() {
        for (text, decimal, value) in [
            ("1,234.5", Point, 1234.5),
            ("1.234,5", Comma, 1234.5),
            ("1\u{a0}234,5", Comma, 1234.5),
            ("1'234'567", Point, 1_234_567.0),
            ("12,34,567", Point, 1_234_567.0),
            ("1,5E+03", Comma, 1500.0),
            ("1.000E+03", Comma, 1000.0),
            ("1,000E+03", Point, 1000.0),
            ("1.1 K", Point, 1100.0),
            ("3.5 Mil", Point, 3.5e6),
            ("2 Bil", Point, 2e9),
            ("120 tokens", Point, 120.0),
            ("１２", Point, 12.0),
            ("-.5", Point, -0.5),
        ] {
            assert_eq!(Number::parse(text, decimal).map(|number| number.value), Some(value), "{text}");
        }
        let rate = Number::parse("1.2K req/s", Point);
        assert_eq!(rate, Some(Number { value: 1200.0, rounded: true, per_s: Some(1.0) }));
    }

    #[test]
    fn refuses_what_only_looks_like_a_number() {
        for text in ["3,4", "0,123", "1,23,4", "about 12", "12 ms", "$5", "5%", "inf", "1e999", "1.2.3", "e5"]
        {
            assert_eq!(Number::parse(text, Point), None, "{text}");
        }
    }

    #[test]
    fn the_decimal_mark_is_taken_from_cells_that_show_it() {
        assert_eq!(Decimal::shown(["1.234", "31.01.2026"], b';'), None);
        assert_eq!(Decimal::shown(["1.234", "0,5"], b';'), Some(Comma));
        assert_eq!(Decimal::shown(["1,234", "1,234,567"], b';'), Some(Point));
        assert_eq!(Decimal::shown(["3,4"], b','), None);
    }
}
