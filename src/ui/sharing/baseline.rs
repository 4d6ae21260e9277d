//! A pinned baseline: each headline's change as sliders move, and both scenarios side by side.

use std::sync::Arc;

use loadline::{
    engine::scenario::Scenario,
    explain::compare::{self, Change, Difference, Headline},
};

use super::storage;
use crate::{
    document::{Document, stored},
    prelude::*,
    state::noted,
};

#[derive(Clone, Copy, Default)]
pub struct Baseline {
    pinned: RwSignal<Option<Arc<Document>>>,
    /// The pinned document's plan, once it is settled.
    plan: RwSignal<Option<Arc<Plan>>>,
    pub side_by_side: RwSignal<bool>,
    task: Task,
}

pub fn start() {
    if let Some(document) = storage::baseline().and_then(|record| stored::open(&record).ok()) {
        lasting::<Baseline>().pin(Arc::new(document));
    }
}

impl Baseline {
    pub fn pin(self, document: Arc<Document>) {
        self.pinned.set(Some(document.clone()));
        self.plan.set(None);
        self.task.start(async move {
            let store = async || {
                storage::set_baseline(
                    stored::record(&document, &noted(&document), String::new()).await.ok().as_ref(),
                );
            };
            store().await;
            self.plan.set(Some(Arc::new(Plan::settled(&document, document.basis(), self.task).await?)));
            store().await;
            Ok(())
        });
    }

    fn unpin(self) {
        self.task.cancel();
        self.pinned.set(None);
        self.plan.set(None);
        storage::set_baseline(None);
    }

    /// Shows the baseline and pins what was shown, so that neither is lost.
    fn swap(self) {
        let Some(pinned) = self.pinned.get_untracked() else { return };
        self.pin(app().document.get_untracked());
        app().open(pinned);
    }

    /// Each headline against the baseline's; nothing until both plans are there.
    pub fn changes(self) -> Vec<Change> {
        self.changes_in(|plan| compare::headlines(&plan.workload, plan.outcome()))
    }

    fn changes_in(self, figures: fn(&Plan) -> Vec<Headline>) -> Vec<Change> {
        let both = self.plan.get().and_then(|pinned| Some((pinned, settling().last.get()?)));
        both.map(|(pinned, shown)| compare::changes(&figures(&pinned), &figures(&shown))).unwrap_or_default()
    }

    pub fn differences(self) -> Vec<Difference> {
        let differences =
            |pinned: Arc<Document>| compare::differences(&pinned.scenario, &app().scenario.read());
        self.pinned.get().map(differences).unwrap_or_default()
    }
}

pub fn button() -> AnyView {
    let baseline = lasting::<Baseline>();
    let on_click = move |_| {
        if baseline.pinned.read_untracked().is_some() {
            baseline.side_by_side.set(true);
        } else {
            baseline.pin(app().document.get_untracked());
        }
    };
    view! {
        <button title="Keep this plan as a baseline, and see what each change does to it" on:click=on_click>
            {move || if baseline.pinned.read().is_some() { "Compare" } else { "Pin baseline" }}
        </button>
        <Dialog open=baseline.side_by_side title="Side by side" wide=true>{side_by_side(baseline)}</Dialog>
    }
    .into_any()
}

pub fn strip() -> AnyView {
    let baseline = lasting::<Baseline>();
    let changes = Memo::new(move |_| baseline.changes());
    let count = Memo::new(move |_| changes.read().len());
    let cells = move || {
        (0..count.get())
            .map(|index| cell(Memo::new(move |_| changes.read().get(index).cloned())))
            .collect_view()
    };
    let actions = move || {
        view! {
            <button class="quiet" on:click=move |_| baseline.side_by_side.set(true)>"Side by side"</button>
            <button class="quiet" on:click=move |_| baseline.pin(app().document.get_untracked())>"Pin this instead"</button>
            <button class="quiet" on:click=move |_| baseline.swap()>"Swap"</button>
            <button class="quiet" on:click=move |_| baseline.unpin()>"Unpin"</button>
        }
    };
    view! {
        <Show when=move || baseline.pinned.read().is_some()>
            <Card title="Against the baseline" actions>
                <p class="hint" hidden=move || count.get() != 0>"The baseline's plan is being worked out."</p>
                <dl class="changes" class:outdated=|| settling().confirmed().is_none() data-testid="changes">{cells}</dl>
            </Card>
        </Show>
    }
    .into_any()
}

fn cell(change: Memo<Option<Change>>) -> AnyView {
    let text = move |part: fn(Change) -> String| move || change.get().map(part);
    let tone = move || match change.get().and_then(|change| change.is_better) {
        Some(true) => Tone::Good.class(),
        Some(false) => Tone::Bad.class(),
        None => "",
    };
    view! {
        <div>
            <dt>{text(|change| change.label.to_owned())}</dt>
            <dd class="moved">
                {text(|change| if change.before == change.after { change.after } else { format!("{} → {}", change.before, change.after) })}
            </dd>
            <dd class=tone>{text(difference)}</dd>
        </div>
    }
    .into_any()
}

fn difference(change: Change) -> String {
    match change.difference.is_empty() {
        true if change.before == change.after => "same".to_owned(),
        true => String::new(),
        false => change.difference,
    }
}

pub fn change_table([what, before, after]: [&str; 3], changes: &[Change]) -> TableData {
    let row = |change: &Change| {
        [change.label.to_owned(), change.before.clone(), change.after.clone(), difference(change.clone())]
    };
    TableData::new([what, before, after, "Change"], changes.iter().map(row))
}

pub fn difference_table(differences: Vec<Difference>) -> TableData {
    let row = |Difference { group, label, before, after }| [format!("{group}: {label}"), before, after];
    TableData::new(["Input", "Baseline", "This plan"], differences.into_iter().map(row))
}

fn side_by_side(baseline: Baseline) -> Option<AnyView> {
    let pinned = baseline.pinned.get_untracked()?;
    let column = |title: &'static str, scenario: &Scenario, plan: Signal<Option<Arc<Plan>>>| {
        let name = Some(scenario.settings.name.clone())
            .filter(|name| !name.is_empty())
            .map(|name| format!(": {name}"));
        let told = move |tell: fn(&Plan) -> String| plan.get().map(|plan| tell(&plan));
        view! {
            <div>
                <h3>{title}{name}</h3>
                <p>{move || told(Plan::headline).unwrap_or("Working out the plan…".to_owned())}</p>
                <p class="hint">{move || told(Plan::verdict)}</p>
            </div>
        }
    };
    let columns = [
        column("Baseline", &pinned.scenario, baseline.plan.into()),
        column("This plan", &app().scenario.read_untracked(), Signal::derive(|| settling().confirmed())),
    ];
    let results = move || {
        let further = match overview().is_several.get()
            || baseline.pinned.read().as_ref().is_some_and(|it| it.is_several())
        {
            true => baseline.changes_in(|plan| compare::cost_headlines(&plan.workload, plan.outcome())),
            false => baseline.changes_in(|plan| compare::further_headlines(&plan.workload, plan.outcome())),
        };
        let all = settling().confirmed().map(|_| [baseline.changes(), further].concat());
        change_table(["Result", "Baseline", "This plan"], &all.unwrap_or_default())
    };
    let inputs = match baseline.differences() {
        none if none.is_empty() => view! {
            <p class="hint">"None yet. Move a slider, or open another scenario: the baseline stays."</p>
        }
        .into_any(),
        some => view! { <Table label="Inputs that differ" data=move || difference_table(some.clone()) /> }
            .into_any(),
    };
    let view = view! {
        <div class="sides">{columns}</div>
        <Table label="Results side by side" data=results />
        <h3>"Inputs that differ"</h3>
        {inputs}
    };
    Some(view.into_any())
}
