//! What to sign, whether it is on target, and what to do next.

use loadline::explain::answer;

use crate::{document::Document, prelude::*, sharing};

pub fn card(plan: Live<Plan>) -> AnyView {
    let is_settled = Memo::new(move |_| plan.read().answer.is_settled);
    let next = move || plan.with(|plan| answer::next_step(&plan.workload, &plan.answer));
    let terms = move || plan.with(|plan| explain::budget::commitment(plan.settings(), &plan.answer.budget));
    let rules = move || plan.with(|plan| answer::rules(plan.settings(), &plan.design()).join(" "));
    let verdict = move || match is_settled.get() {
        true => plan.read().verdict(),
        false => "Not confirmed yet. These figures are from a few days of the demand, and may still move."
            .to_owned(),
    };
    let tone = move || if is_settled.get() { Tone::of(plan.read().outcome().verdict).class() } else { "" };
    let is_carried_in_vain = move || {
        let plan = plan.read();
        plan.answer.is_settled && !plan.answer.passes() && !plan.basis.scenario.settings.searched.is_empty()
    };
    let actions = move || {
        view! {
            <button class="link" hidden=move || plan.read().answer.is_recommended on:click=|_| app().change(Document::take_recommendation)>
                {move || if plan.read().buys_another_model() { "Weigh GPUs of our own too" } else { "Back to the recommendation" }}
            </button>
            <button class="link" hidden=move || !is_carried_in_vain() on:click=|_| app().change(|document| document.carried.clear())>
                "Search again"
            </button>
            <button
                class="quiet"
                title="A scenario file with this fleet, these rules and these orders fixed"
                disabled=|| !overview().is_confirmed.get()
                on:click=|_| sharing::download_plan()
            >
                "Download the plan"
            </button>
        }
    };
    let title = move || match &*plan.read().answer {
        answer if answer.obstacle.is_some() => "The closest plan",
        answer if answer.is_recommended => "The recommended plan",
        _ => "Your plan",
    };
    view! {
        <div class="decision-card" data-testid="decision">
            <Card title actions>
                <dl class="terms">
                    <dt>"Next"</dt><dd class="next">{next}</dd>
                    <dt>"Commitment"</dt><dd>{terms}</dd>
                    <dt>"Speed"</dt><dd><span class=tone></span>{verdict}</dd>
                    <dt>"Rules"</dt><dd>{move || Some(rules()).filter(|rules| !rules.is_empty()).unwrap_or("None: every request goes to the one tier.".to_owned())}</dd>
                </dl>
            </Card>
        </div>
    }
    .into_any()
}
