//! Which columns give which figure: what the user chose, and for the rest what names and cells show.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    finder::Finder,
    recipe::{MAX_PARTS, Part, Recipe, Term},
};
use crate::{
    engine::demand::usage::MAX_PLANS,
    formats::{
        text::{date::looks_like_date, is_blank},
        usage::{
            field::Field,
            mapping::{Mapping, Role},
            sample::Sample,
            spelling::squash,
        },
    },
};

#[derive(Debug, Clone, PartialEq)]
pub struct Roles {
    /// A time, or its pieces from the largest to the smallest.
    pub time: Term,
    pub end: Option<usize>,
    pub requests: Term,
    /// The first whose input has a value counts. There is always one.
    pub recipes: Vec<Recipe>,
    /// The sum of all calls so far, where a log has it.
    pub running: Option<Recipe>,
    /// Model, tenant, feature and plan.
    pub labels: [Option<usize>; 4],
    /// The ids of a call, its parent and its trace.
    pub ids: [Option<usize>; 3],
    /// What says which prompts begin alike. Blocks are exact, so they go before a session.
    pub blocks: Option<usize>,
    pub session: Option<usize>,
    /// Whether counts were found only by some words of their names.
    pub is_guess: bool,
}

impl Roles {
    /// `columns` are the sample's, and any that later rows have added.
    pub fn find(columns: &[String], sample: &Sample, mapping: &Mapping) -> Self {
        let finder = Finder::new(columns, sample);
        let chosen = |role: Role| mapping.columns(role).map(|names| named(columns, names));
        let first = |field: Field| finder.filled(field).next();
        let label = |role: Role, field: Field| {
            chosen(role).map_or_else(|| first(field), |term| term.first().copied())
        };
        let mut recipes = finder.recipes();
        let is_running = |recipe: &Recipe| {
            finder.is_running(recipe) || recipes.iter().any(|step| adds_up(sample, recipe, step))
        };
        let running = recipes.iter().position(is_running).filter(|_| chosen(Role::Input).is_none());
        let running =
            running.map(|index| if recipes.len() > 1 { recipes.remove(index) } else { recipes[0].clone() });
        recipes
            .iter_mut()
            .for_each(|recipe| choose(recipe, [Role::Input, Role::Cached, Role::Output].map(chosen)));
        // A list that is called `requests` has no cells.
        let requests = finder
            .terms(&[Field::Requests], None)
            .into_iter()
            .find(|term| sample.cells(term[0]).next().is_some());
        let ids = ids(columns, sample, &finder, &recipes[0]);
        // In a tree of calls, a count of requests only says how many lie below.
        let requests = requests.filter(|_| ids[1].is_none());
        let tenant = label(Role::Tenant, Field::Tenant);
        // An agent's log may have a `plan` too, which is another text in every row.
        let names_plans = |column: &usize| {
            let is_short_list = || HashSet::from_iter(sample.cells(*column)).len() <= MAX_PLANS;
            chosen(Role::Plan).is_some() || tenant.is_some() && is_short_list()
        };
        let mut roles = Self {
            time: in_order(sample, chosen(Role::Time).unwrap_or_else(|| time(sample, &finder))),
            end: first(Field::End),
            requests: chosen(Role::Requests).or(requests).unwrap_or_default(),
            recipes,
            running,
            labels: [
                label(Role::Model, Field::Model),
                tenant,
                label(Role::Feature, Field::Feature),
                label(Role::Plan, Field::Plan).filter(names_plans),
            ],
            ids,
            blocks: first(Field::Blocks),
            session: first(Field::Session),
            is_guess: false,
        };
        let is_guessed = |role: Role| {
            chosen(role).is_none() && roles.columns(role).first().is_some_and(|it| finder.is_guess(it))
        };
        roles.is_guess = [Role::Requests, Role::Input, Role::Output].into_iter().any(is_guessed);
        roles
    }

    /// The columns of a role, by the first recipe.
    pub fn columns(&self, role: Role) -> Term {
        let recipe = &self.recipes[0];
        let with_parts = |main: Option<&Term>, is_output: bool| {
            [
                main.cloned().unwrap_or_default(),
                recipe.columns(|part| part.is_apart && part.is_output == is_output),
            ]
            .concat()
        };
        match role {
            Role::Time => self.time.clone(),
            Role::Requests => self.requests.clone(),
            Role::Input => with_parts(Some(&recipe.input), false),
            Role::Cached => recipe.columns(|part| part.is_cached),
            Role::Output => with_parts(recipe.output.first(), true),
            Role::Model | Role::Tenant | Role::Feature | Role::Plan => {
                self.labels[role as usize - Role::Model as usize].into_iter().collect()
            }
        }
    }

    pub fn has_counts(&self) -> bool {
        Role::COUNTS.into_iter().any(|role| !self.columns(role).is_empty())
    }
}

/// The columns with these names, exactly or else but for case and punctuation.
pub fn named(columns: &[String], names: &[String]) -> Term {
    let find = |name: &String| {
        let loosely = || columns.iter().position(|column| squash(column) == squash(name));
        columns.iter().position(|column| column == name).or_else(loosely)
    };
    names.iter().filter_map(find).collect()
}

/// Columns that the user chose are the whole figure, and no total overrules them.
fn choose(recipe: &mut Recipe, [input, cached, output]: [Option<Term>; 3]) {
    if let Some(input) = input {
        recipe.parts.retain(|part| part.is_output || part.is_cached && !input.is_empty());
        recipe.parts.iter_mut().for_each(|part| part.is_apart &= part.is_output);
        (recipe.input, recipe.total) = (input, Term::new());
    }
    if let Some(output) = output {
        recipe.parts.retain(|part| !part.is_output);
        (recipe.output, recipe.total) =
            (Vec::from_iter(Some(output).filter(|term| !term.is_empty())), Term::new());
    }
    if let Some(cached) = cached {
        recipe.parts.retain(|part| !part.is_cached || part.is_apart);
        recipe.parts.iter_mut().for_each(|part| part.is_cached = part.ways.contains(&cached));
        if !cached.is_empty() && recipe.parts(|part| part.is_cached) == 0 {
            recipe.parts.truncate(MAX_PARTS - 1);
            recipe.parts.push(Part {
                ways: vec![cached],
                is_known: true,
                is_cached: true,
                ..Part::default()
            });
        }
    }
}

fn input_of(row: &[String], recipe: &Recipe) -> Option<f64> {
    row.get(*recipe.input.first()?)?.parse().ok()
}

/// Whether one input mostly rises from row to row by the other.
fn adds_up(sample: &Sample, running: &Recipe, step: &Recipe) -> bool {
    let pairs: Vec<_> =
        sample.rows.iter().filter_map(|row| input_of(row, running).zip(input_of(row, step))).collect();
    let changes = || pairs.windows(2).filter(|pair| pair[0].0 != pair[1].0 && pair[1].0 != pair[1].1);
    changes().filter(|pair| pair[1].0 - pair[0].0 == pair[1].1).count() * 2 > changes().count()
}

/// The columns of a call's id, its parent's and its trace's. With parents, the id is the one that they name.
fn ids(columns: &[String], sample: &Sample, finder: &Finder, recipe: &Recipe) -> [Option<usize>; 3] {
    let trace = finder.filled(Field::Trace).next();
    let tree = finder.filled(Field::Parent).find_map(|parent| {
        let (name, parents) = (squash(&columns[parent]), HashSet::from_iter(sample.cells(parent)));
        let mut ids = finder.filled(Field::Id).chain(sample.named(&name.replace("parent", "")));
        let id = ids.find(|id| sample.cells(*id).any(|id| parents.contains(id)))?;
        let is_sum = |row: &Vec<String>| {
            let children = sample.rows.iter().filter(|child| child.get(parent) == row.get(id));
            let inputs: Vec<f64> = children.filter_map(|child| input_of(child, recipe)).collect();
            inputs.len() > 1 && input_of(row, recipe) == Some(inputs.iter().sum())
        };
        // In a chat's log, `parent_id` is the message before.
        (trace.is_some() || name != "parentid" || sample.rows.iter().take(200).any(is_sum))
            .then_some((id, parent))
    });
    let id = || finder.filled(Field::Id).find(|id| names_calls(sample, *id, recipe));
    [tree.map(|(id, _)| id).or_else(id), tree.map(|(_, parent)| parent), trace]
}

/// Rows of one call have one input. An id that rows of many sizes share is a session's, and one that
/// never changes is a placeholder.
fn names_calls(sample: &Sample, id: usize, recipe: &Recipe) -> bool {
    let (mut inputs, mut same, mut other) = (HashMap::new(), 0, 0);
    for row in sample.rows.iter().filter(|row| row.get(id).is_some_and(|id| !is_blank(id))) {
        let Some(input) = input_of(row, recipe).filter(|input| *input > 0.0) else { continue };
        if let Some(earlier) = inputs.insert(&row[id], input) {
            *if earlier == input { &mut same } else { &mut other } += 1;
        }
    }
    let is_placeholder = inputs.len() == 1 && same > 0 && inputs.keys().all(|id| id.len() < 2 || same > 300);
    other <= same.max(inputs.len() / 10) && !is_placeholder
}

const PIECES: [&str; 6] = [
    "year yr yyyy jahr",
    "month mon mo mm monat",
    "day dayofmonth dd tag",
    "hour hourofday hourutc hr hh stunde",
    "minute min",
    "second sec",
];

/// Puts the pieces of a time in order, if their names tell it.
fn in_order(sample: &Sample, mut columns: Term) -> Term {
    let place = |column: &usize| PIECES.iter().position(|names| sample.named(names) == Some(*column));
    if columns.iter().all(|column| place(column).is_some()) {
        columns.sort_by_key(place);
    }
    columns
}

fn time(sample: &Sample, finder: &Finder) -> Term {
    let is_date = |column: &usize| sample.is_mostly(*column, looks_like_date);
    let is_clock =
        |column: &usize| sample.is_mostly(*column, |cell| cell.contains(':') && !looks_like_date(cell));
    // A bare `time` or `day` that holds small numbers is a duration or an index when there is also a date.
    let is_small =
        |column: &usize| sample.is_mostly(*column, |cell| cell.parse::<f64>().is_ok_and(|value| value < 1e9));
    let times: Term = finder
        .filled(Field::Time)
        .filter(|it| is_date(it) || is_clock(it) || sample.is_numeric(*it))
        .collect();
    let date = times.iter().copied().find(is_date).or_else(|| (0..sample.columns.len()).find(is_date));
    let pieces = |from: usize| PIECES[from..].iter().map_while(|names| sample.named(names));
    let time_of_day =
        || match times.iter().copied().find(is_clock).or(sample.named(PIECES[3]).filter(is_clock)) {
            Some(clock) => vec![clock],
            None => pieces(3).take_while(|piece| sample.is_numeric(*piece)).collect(),
        };
    let has_clock =
        |date: usize| sample.cells(date).any(|cell| cell.contains(':') && !cell.contains("00:00"));
    match (times.first(), date) {
        (_, Some(date)) if !has_clock(date) && !time_of_day().is_empty() => {
            [vec![date], time_of_day()].concat()
        }
        (Some(first), Some(date)) if is_small(first) => vec![date],
        (_, None) if pieces(0).count() > 1 && times.iter().all(|it| is_small(it) || is_clock(it)) => {
            let day: Term = pieces(0).take(3).collect();
            if day.len() == 3 { [day, time_of_day()].concat() } else { day }
        }
        (first, date) => first.copied().or(date).into_iter().collect(),
    }
}
