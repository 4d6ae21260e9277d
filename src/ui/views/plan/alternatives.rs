//! The recommendation and a few other plans, each one click from being the plan.

use loadline::{engine::study::evaluator::Outcome, explain::alternatives};

use crate::{
    prelude::*,
    studies::{Choice, choices},
};

pub fn card() -> AnyView {
    studied(choices(), "Pricing the alternatives", table)
}

fn table(found: Live<Found<Vec<Choice>>>) -> AnyView {
    let heading = |text: &'static str| view! { <th scope="col" class="num">{text}</th> };
    let names = Memo::new(move |_| found.read().value.iter().map(|choice| choice.name).collect::<Vec<_>>());
    view! {
        <Card title="Alternatives" caption="Each on your demand, prices and target. One click makes it the plan, and one brings the recommendation back.">
            <div class="table rows choices" tabindex="0" role="group" aria-label="Alternatives">
                <table>
                    <thead>
                        <tr>
                            <th scope="col">"Plan"</th>
                            {alternatives::HEADINGS.map(heading)}
                            <th scope="col">"Speed target"</th>
                            <th scope="col"><span class="unseen">"Choose"</span></th>
                        </tr>
                    </thead>
                    <tbody><For each=move || names.get() key=|name| *name children=move |name| row(found, name) /></tbody>
                </table>
            </div>
        </Card>
    }
    .into_any()
}

fn row(found: Live<Found<Vec<Choice>>>, name: &'static str) -> AnyView {
    let choice = Memo::new(move |_| found.read().value.iter().find(|choice| choice.name == name).cloned());
    let of = move |tell: fn(&Plan, &Outcome) -> String| {
        move || choice.get().map(|choice| tell(&found.read().plan, &choice.outcome))
    };
    let is_plan =
        move || choice.get().is_some_and(|choice| choice.outcome.design == found.read().plan.design());
    // After an edit the old rows stay on screen until they are priced again. They cannot be chosen meanwhile.
    let is_on_offer =
        move || settling().confirmed().is_some_and(|plan| std::sync::Arc::ptr_eq(&plan, &found.read().plan));
    let choose = move |_| match choice.get_untracked().filter(|_| untrack(|| is_on_offer() && !is_plan())) {
        Some(Choice { is_recommended: true, .. }) => app().change(|document| document.take_recommendation()),
        Some(choice) => app().change(|document| document.choose(&choice.outcome.design)),
        None => {}
    };
    let figures = move || {
        choice.get().map(|choice| {
            cells(alternatives::HEADINGS, alternatives::cells(found.read().plan.outcome(), &choice.outcome))
        })
    };
    let text = move || if is_plan() { "In use" } else { "Use" };
    view! {
        <tr class:marked=is_plan>
            <th scope="row">{name}<span class="hint">{of(|plan, outcome| explain::answer::purchase(plan.settings(), outcome))}</span></th>
            {figures}
            <td>
                <span class=move || choice.get().map(|choice| Tone::of(choice.outcome.verdict).class())>
                    {of(|_, outcome| explain::answer::verdict_word(outcome.verdict).to_owned())}
                </span>
                <span class="hint">{of(|plan, outcome| alternatives::reason(plan.settings(), outcome))}</span>
            </td>
            <td>
                <button aria-label=move || format!("{}: {name}", text()) aria-disabled=move || (is_plan() || !is_on_offer()).to_string() on:click=choose>{text}</button>
            </td>
        </tr>
    }
    .into_any()
}
