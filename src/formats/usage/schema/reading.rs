//! All that is decided about a file before its rows are read, or why they cannot be.

use std::rc::Rc;

use super::{
    roles::{self, Roles},
    shape::Shape,
    time_form::{Clues, find_form},
};
use crate::formats::{
    text::{Decimal, time::TimeForm},
    usage::{
        field::{Field, Fit},
        mapping::{Mapping, Preview, Question, Role, RowsAre, Values},
        problem::Problem,
        report::Remarks,
        sample::Sample,
        spelling::{has_word, squash},
        vendors::Monitor,
        vocabulary::{field, meaning},
    },
};

pub struct Schema {
    pub sample: Rc<Sample>,
    /// The user's mapping, with `*` spelt out and what the file's name says added.
    pub mapping: Mapping,
    pub roles: Roles,
    pub time: TimeForm,
    pub rows: RowsAre,
    /// For each of [`Role::COUNTS`].
    pub values: [Values; 4],
    /// `None` if nothing in the file shows it.
    pub decimal: Option<Decimal>,
    /// The columns that tell one kind of traffic from another.
    pub dimensions: Vec<usize>,
    /// Whether a row describes the time before its stamp, as in Prometheus.
    pub stamps_end: bool,
    pub remarks: Remarks,
}

impl Schema {
    pub fn find(name: &str, sample: Rc<Sample>, mapping: &Mapping, is_alone: bool) -> Result<Self, Problem> {
        let mut remarks = Remarks::default();
        let layout = sample.layout;
        let mapping = complete(name, &sample, mapping, &mut remarks)?;
        let roles = Roles::find(&sample.columns, &sample, &mapping);
        check(&sample, &roles, &mapping)?;
        let (time, times) =
            find_form(&Clues { sample: &sample, columns: &roles.time, mapping: &mapping }, &mut remarks)?;
        let decimal = match (mapping.decimal, sample.facts.separator) {
            (Some(mark), _) => Some(mark.into()),
            (None, None) => Some(Decimal::Point),
            (None, Some(separator)) => {
                let counts = Role::COUNTS.into_iter().flat_map(|role| roles.columns(role));
                Decimal::shown(counts.flat_map(|column| sample.cells(column)), separator)
            }
        };
        let shape = Shape::new(&sample, &roles, &times, decimal);
        let values = shape.values(&mapping, &mut remarks);
        let rows = mapping
            .rows
            .or(layout.and_then(|layout| layout.rows))
            .unwrap_or_else(|| shape.rows(values, &mut remarks));
        remarks.notes.extend(layout.and_then(|layout| layout.note).map(str::to_owned));
        remarks.warnings.extend(layout.and_then(|layout| layout.warning).map(str::to_owned));
        let is_promql = |column: &usize| {
            ["rate(", "increase(", "vllm:"].iter().any(|mark| sample.columns[*column].contains(mark))
        };
        let stamps_end = sample.facts.series == Some(Monitor::Prometheus)
            || Role::COUNTS.into_iter().any(|role| roles.columns(role).iter().any(is_promql));
        // A log's other columns matter only to tell it from another's, as a region does.
        let is_constant = |column: &usize| sample.cells(*column).min() == sample.cells(*column).max();
        let mut dimensions = shape.dimensions;
        dimensions.retain(|column| rows == RowsAre::Buckets || !is_alone && is_constant(column));
        let mut schema =
            Self { sample, mapping, roles, time, rows, values, decimal, dimensions, stamps_end, remarks };
        schema.remark_on_columns();
        Ok(schema)
    }

    /// Each role's columns in words: `input tokens from a + b`.
    pub fn describe(&self) -> String {
        let part = |role: Role| {
            let columns = self.roles.columns(role);
            let mut names: Vec<&str> =
                columns.iter().take(4).map(|column| self.sample.columns[*column].as_str()).collect();
            let more = format!("{} more", columns.len() - names.len());
            names.extend((columns.len() > names.len()).then_some(more.as_str()));
            (!names.is_empty()).then(|| format!("{} from {}", role.label().to_lowercase(), names.join(" + ")))
        };
        let shared = self.roles.blocks.or(self.roles.session).filter(|_| self.rows == RowsAre::Requests);
        let shared = shared
            .and_then(|column| Some(format!("what prompts share from {}", self.sample.columns.get(column)?)));
        Role::ALL.into_iter().filter_map(part).chain(shared).collect::<Vec<_>>().join("; ")
    }

    pub fn preview(&self) -> Preview {
        let mut preview = preview(&self.sample, &self.mapping);
        preview.found.rows = Some(self.rows);
        preview.found.time_unit = self.time.unit;
        let mut used = Role::COUNTS
            .into_iter()
            .zip(self.values)
            .filter(|(role, _)| !self.roles.columns(*role).is_empty());
        preview.found.values = used.next().map(|(_, values)| values);
        preview
    }

    fn remark_on_columns(&mut self) {
        if self.roles.is_guess {
            self.remarks.warnings.push(format!(
                "Its columns were guessed from their names: {}. Check the mapping.",
                self.describe()
            ));
        }
        if self.sample.layout.is_none()
            && self.roles.recipes[0].parts(|part| part.is_apart && part.is_known && !part.is_output) != 0
        {
            let note = "Its input count is taken to leave out cache reads and writes, which are added to it.";
            self.remarks.notes.push(note.to_owned());
        }
    }
}

/// What the mapping screen shows of a file, even of one that cannot be read yet.
pub fn preview(sample: &Sample, mapping: &Mapping) -> Preview {
    let (columns, rows) = sample.preview();
    let roles = Roles::find(&sample.columns, sample, mapping);
    let mut found = mapping.clone();
    for role in Role::ALL {
        found.set_columns(
            role,
            Some(roles.columns(role).iter().map(|column| sample.columns[*column].clone()).collect()),
        );
    }
    Preview { columns, rows, found, ..Preview::default() }
}

/// Grafana names a file after its panel, and Prometheus drops a metric's name under `rate()`, so the
/// name of the file may be all that says what its numbers are.
fn complete(
    name: &str,
    sample: &Sample,
    mapping: &Mapping,
    remarks: &mut Remarks,
) -> Result<Mapping, Problem> {
    let roles = Roles::find(&sample.columns, sample, mapping);
    let numbers =
        || number_columns(sample, &roles).map(|column| sample.columns[column].clone()).collect::<Vec<_>>();
    let mut mapping = mapping.clone();
    for role in Role::ALL {
        let names = mapping.columns(role).unwrap_or_default();
        if names == [Mapping::ALL_NUMBERS] {
            mapping.set_columns(role, Some(numbers()));
        } else if let Some(name) =
            names.iter().find(|name| roles::named(&sample.columns, &[name.to_string()]).is_empty())
        {
            return Err(Problem::Mapping(format!("has no column \"{name}\". {}", list_columns(sample))));
        }
    }
    let is_unmapped = Role::COUNTS.into_iter().all(|role| mapping.columns(role).is_none());
    let is_chart =
        sample.facts.series.is_some() || sample.columns.first().is_some_and(|first| squash(first) == "time");
    let is_vague = |column: usize| field(&sample.columns[column]).is_none_or(|field| field == Field::Total);
    if is_unmapped
        && !roles.has_counts()
        && (is_chart || numbers().len() == 1)
        && number_columns(sample, &roles).all(is_vague)
        && let Some(role) = role_in_file_name(name).filter(|_| !numbers().is_empty())
    {
        mapping.set_columns(role, Some(numbers()));
        remarks.warnings.push(format!(
            "Its numbers are read as {} because of the file's name.",
            role.label().to_lowercase()
        ));
    }
    Ok(mapping)
}

fn role_in_file_name(name: &str) -> Option<Role> {
    let has = |list: &str| has_word(name, list);
    match (has("input prompt"), has("output completion generation generated")) {
        _ if has("cost latency cached cache error errors duration") => None,
        (true, false) => Some(Role::Input),
        (false, true) => Some(Role::Output),
        (false, false) => (has("requests invocations") && !has("tokens")).then_some(Role::Requests),
        (true, true) => None,
    }
}

/// The columns of numbers that are not a time, a label or a mark of single requests.
fn number_columns(sample: &Sample, roles: &Roles) -> impl Iterator<Item = usize> {
    let is_other = |column: usize| {
        meaning(&sample.columns[column])
            .is_some_and(|meaning| !meaning.field.is_count() && meaning.fit == Fit::Exact)
    };
    (0..sample.columns.len()).filter(move |column| {
        !roles.time.contains(column) && !is_other(*column) && sample.is_numeric(*column)
    })
}

fn check(sample: &Sample, roles: &Roles, mapping: &Mapping) -> Result<(), Problem> {
    let columns = list_columns(sample);
    if let Some(refusal) = sample.layout.and_then(|layout| layout.refusal).filter(|_| !roles.has_counts()) {
        return Err(Problem::Refused(refusal.to_owned()));
    }
    if sample.rows.is_empty() {
        return Err(Problem::NoRows);
    }
    if roles.time.is_empty() || roles.time.len() > 6 {
        return Err(Problem::Mapping(format!(
            "has no column that was recognised as the time. Choose it. {columns}"
        )));
    }
    let has = |list: &str| sample.columns.iter().any(|name| has_word(name, list));
    // OpenAI and Anthropic report an idle period as buckets with nothing but their times.
    let is_idle_report = roles.end.is_some() && sample.named("results endtimeiso").is_some();
    if roles.has_counts() || is_idle_report || mapping.rows == Some(RowsAre::Requests) {
        return Ok(());
    }
    if sample.facts.series.is_none() && number_columns(sample, roles).next().is_none() {
        let problem = format!("has times, but no tokens or requests, so it may not be usage. {columns}");
        let is_log = has_word(&sample.columns[roles.time[0]], "arrival arrived");
        return if is_log { Ok(()) } else { Err(Problem::Asks(problem, Question::AreRequests)) };
    }
    let is_cache = |name: &String| {
        matches!(field(name), Some(Field::CacheRead | Field::CacheWrite | Field::CacheWritePart))
    };
    Err(Problem::Mapping(if sample.columns.iter().any(is_cache) {
        format!(
            "has cache tokens without the input that they add to. Put the metrics in one file; JSON files can be joined end to end. {columns}"
        )
    } else if has("tokens token") {
        format!(
            "does not tell input tokens from output tokens. Export them apart, or choose the columns. {columns}"
        )
    } else if has("cost spend usd amount") {
        format!(
            "seems to have money and no tokens. Export usage and not cost, or choose the columns. {columns}"
        )
    } else {
        format!("has no column that was recognised as tokens or requests. Choose them. {columns}")
    }))
}

fn list_columns(sample: &Sample) -> String {
    let names: Vec<String> = sample.preview().0.iter().map(|name| name.chars().take(60).collect()).collect();
    let more = if names.len() > 20 { format!(" and {} more", names.len() - 20) } else { String::new() };
    format!("Its columns are: {}{more}.", names[..names.len().min(20)].join(", "))
}
