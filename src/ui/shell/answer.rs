//! The answer in a sentence, with how far it is settled and what it rests on.

use loadline::engine::{scenario::Scenario, study::totals::Totals, verdict::Verdict};

use super::{figures, in_force};
use crate::prelude::*;

pub fn answer() -> AnyView {
    let sentence = || match overview().headline().or_else(|| app().document.read().lack()) {
        Some(headline) => headline,
        None if has_stopped() => "There is no plan yet.".to_owned(),
        None => "Working out the plan…".to_owned(),
    };
    let verdict = || {
        let verdict = match overview().is_several.get() {
            true => overview().confirmed().map(|all| Totals::of(&all.planned()).verdict),
            false => settling().confirmed().map(|plan| plan.outcome().verdict),
        };
        verdict.map(|verdict| match verdict {
            Verdict::Meets => "meets",
            Verdict::Misses => "misses",
            Verdict::Close => "close",
        })
    };
    view! {
        <div class="answer" class:provisional=|| !overview().is_confirmed.get()>
            <div class="sentence">
                {subject()}
                <p data-testid="answer" data-verdict=verdict>{sentence}</p>
                <div class="marks">{status()} {in_force::marks()}</div>
            </div>
            {figures::figures()}
        </div>
    }
    .into_any()
}

/// Whether the work on the plan ended in an error.
fn has_stopped() -> bool {
    !overview().is_confirmed.get() && !is_working() && app().document.read().is_totalled()
}

fn is_working() -> bool {
    settling().task.is_running() || overview().task.is_running()
}

/// Whether the figures are final, and how far the work on them has come.
fn status() -> AnyView {
    let (standing, task) = (settling().standing, settling().task);
    let text = Memo::new(move |_| match (overview().confirmed(), settling().confirmed(), standing.get()) {
        (Some(all), ..) => explain::workloads::standing(&all.planned()),
        (_, Some(_), _) if overview().is_several.get() => "Provisional",
        (_, Some(plan), _) => explain::answer::standing(&plan.answer),
        (_, None, Standing::Provisional) => "Provisional",
        _ if app().document.read().lack().is_some() => "Waiting for the usage",
        _ => "Updating",
    });
    view! {
        <div class="standing" data-testid="standing">
            <span role="status">{text}</span>
            <progress aria-label="Confirming the plan" hidden=|| !is_working() value=move || task.progress().or(overview().task.progress()).unwrap_or(0.0)></progress>
            <button class="link" hidden=move || !has_stopped() on:click=|_| { settling().follow(); overview().follow() }>"Try again"</button>
        </div>
    }
    .into_any()
}

/// Which scenario this is, and the way to its assumptions.
fn subject() -> impl IntoView {
    let sample = Scenario::sample().settings;
    let is_sample = Memo::new(move |_| {
        let scenario = app().scenario.read();
        scenario.profile.is_none() && scenario.settings.demand.estimate == sample.demand.estimate
    });
    let name = Memo::new(move |_| match app().document.read().title() {
        title if title == sample.name && is_sample.get() => {
            "Made-up demand. Drop in your own usage and benchmark.".to_owned()
        }
        title => title,
    });
    let undo = || {
        let before = app().opened_over.get()?;
        let text = format!("Undo: back to {}", before.title());
        Some(
            view! { <button class="link undo" on:click=move |_| app().open(before.clone())><span>{text}</span></button> },
        )
    };
    let open = RwSignal::new(false);
    let assumptions = move || {
        let all = overview().assumptions();
        all.into_iter().map(|text| view! { <li>{text}</li> }).collect_view()
    };
    view! {
        <div class="subject">
            <b class="sample" hidden=move || !is_sample.get()>"Sample"</b>
            <span>{name}</span>
            <button class="link" on:click=move |_| open.set(true)>"Assumptions"</button>
            {undo}
            <Dialog open title="What this plan assumes"><ol class="arithmetic">{assumptions}</ol></Dialog>
        </div>
    }
}
