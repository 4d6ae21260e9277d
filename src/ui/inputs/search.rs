//! Reaching every input: by its name, or by its table.

use loadline::engine::{
    param::{Kind, Prominence, Table},
    scenario::{Scenario, Settings},
};
use serde_json::Value;

use super::{conditions::shown_when, field::Field, tables};
use crate::prelude::*;

const MOST_FOUND: usize = 12;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Entry {
    key: String,
    /// The labels of the tables around it.
    place: String,
}

/// Every table, folded.
pub fn all_inputs() -> AnyView {
    let input = |field: Field| tables::if_of_use(field, tables::lazy_section);
    Field::all("", Settings::TABLE).into_iter().map(input).collect_view().into_any()
}

/// The inputs that hold every word of the query, with matches in the label before matches in the help.
pub fn matching(query: Signal<String>) -> AnyView {
    let found = Memo::new(move |_| {
        let (scenario, query) = (app().committed.get(), query.read().to_lowercase());
        let mut search =
            Search { scenario: &scenario, words: query.split_whitespace().collect(), found: Vec::new() };
        search.visit(Settings::TABLE, &scenario.settings.to_document(), "", "");
        sort_by(&mut search.found, |a, b| a.0.cmp(&b.0));
        search.found.into_iter().map(|(_, entry)| entry).collect::<Vec<_>>()
    });
    let summary = move || match found.read().len() {
        0 => "No input has that name. Try one word, such as price, cache or delay.".to_owned(),
        all @ 1..=MOST_FOUND => words::plural(all as f64, "input"),
        all => format!("The closest {MOST_FOUND} of {all} inputs"),
    };
    let result = |Entry { key, place }| {
        view! { <div class="found-input"><p class="place">{place}</p>{Field::find(&key).map(tables::input)}</div> }
    };
    view! {
        <p class="hint" role="status">{summary}</p>
        <For each=move || found.get().into_iter().take(MOST_FOUND) key=Entry::clone children=result />
    }
    .into_any()
}

struct Search<'a> {
    scenario: &'a Scenario,
    words: Vec<&'a str>,
    /// Each with how far it is from the query.
    found: Vec<(usize, Entry)>,
}

impl Search<'_> {
    fn visit(&mut self, table: &Table, values: &Value, prefix: &str, place: &str) {
        for param in table.params {
            let (key, value) = (format!("{prefix}{}", param.name), &values[param.name]);
            let is_listed = param.prominence != Prominence::Unlisted;
            if !shown_when(&key).map_or(is_listed, |is_shown| is_shown(self.scenario)) {
                continue;
            }
            let within =
                |name: &str| if place.is_empty() { name.to_owned() } else { format!("{place} › {name}") };
            let mut help = param.help.to_owned();
            match param.kind {
                Kind::Table(inner)
                    if (table.defaults)()[param.name].is_object() || shown_when(&key).is_some() =>
                {
                    self.visit(inner, value, &format!("{key}."), &within(param.label));
                    continue;
                }
                Kind::List { item, .. } if value.as_array().is_some_and(|items| !items.is_empty()) => {
                    for (index, value) in value.as_array().into_iter().flatten().enumerate() {
                        let name = value["name"].as_str().map_or((index + 1).to_string(), str::to_owned);
                        self.visit(
                            item,
                            value,
                            &format!("{key}.{index}."),
                            &format!("{} › {name}", within(param.label)),
                        );
                    }
                }
                // A table with a switch, or an empty list, stands for the inputs that it would hold.
                Kind::Table(inner) | Kind::List { item: inner, .. } => {
                    help.extend(inner.params.iter().map(|it| format!(" {} {key}.{}", it.label, it.name)));
                }
                _ => {}
            }
            self.consider(Entry { key, place: place.to_owned() }, param.label, &help);
        }
    }

    fn consider(&mut self, entry: Entry, label: &str, help: &str) {
        let named = format!("{label} {} {}", entry.place, entry.key);
        let holds_all = |text: &str| {
            let text = text.to_lowercase();
            self.words.iter().all(|word| text.contains(word))
        };
        let closeness = [
            self.words == [&entry.key],
            holds_all(label),
            holds_all(&named),
            holds_all(&format!("{named} {help}")),
        ];
        self.found.extend(closeness.into_iter().position(|holds| holds).map(|distance| (distance, entry)));
    }
}
