//! A headline number that can show its arithmetic.

use leptos::prelude::*;

use super::{Badge, Dialog, Tone};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Figure {
    pub label: String,
    pub value: String,
    pub note: String,
    pub tone: Tone,
    /// The text of its [`Badge`].
    pub basis: String,
    /// The steps that lead to the value, with the user's own figures.
    pub arithmetic: Vec<String>,
}

impl Figure {
    pub fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into(), ..Self::default() }
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub fn basis(self, basis: impl Into<String>) -> Self {
        Self { basis: basis.into(), ..self }
    }

    pub fn arithmetic(self, steps: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { arithmetic: steps.into_iter().map(Into::into).collect(), ..self }
    }
}

/// A row of figures.
#[component]
pub fn Stats(figures: impl Fn() -> Vec<Figure> + Send + Sync + 'static) -> impl IntoView {
    row(Box::new(figures))
}

fn row(figures: Box<dyn Fn() -> Vec<Figure> + Send + Sync>) -> AnyView {
    let (figures, element) = super::memo_while_seen(figures);
    let count = Memo::new(move |_| figures.read().len());
    let stat = move |index| stat(Memo::new(move |_| figures.read().get(index).cloned().unwrap_or_default()));
    view! { <div class="stats" node_ref=element>{move || (0..count.get()).map(stat).collect_view()}</div> }
        .into_any()
}

fn stat(figure: Memo<Figure>) -> AnyView {
    let open = RwSignal::new(false);
    let steps =
        move || figure.get().arithmetic.into_iter().map(|step| view! { <li>{step}</li> }).collect_view();
    view! {
        <div class="stat">
            <div class="stat-label">
                <span>{move || figure.read().label.clone()}</span>
                <Badge text=move || figure.read().basis.clone() />
            </div>
            <div class="stat-line">
                <span class=move || format!("stat-value {}", figure.read().tone.class())>
                    {move || figure.read().value.clone()}
                </span>
                <button
                    class="link"
                    hidden=move || figure.read().arithmetic.is_empty()
                    title="Show the arithmetic"
                    aria-label=move || format!("How? Show the arithmetic of {}", figure.read().label)
                    on:click=move |_| open.set(true)
                >
                    "How?"
                </button>
            </div>
            <div class="stat-note" title=move || figure.read().note.clone()>{move || figure.read().note.clone()}</div>
            <Dialog open title=move || figure.with(|figure| format!("{}: {}", figure.label, figure.value))>
                <ol class="arithmetic">{steps}</ol>
            </Dialog>
        </div>
    }
    .into_any()
}
