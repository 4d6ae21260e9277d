//! A plan as text for the terminal.

use loadline::{
    chart::table,
    engine::{
        scenario::Settings,
        study::{
            cache::cache,
            evaluator::Outcome,
            headroom::{self, Kind, Resource, Severity},
            rules::Rule,
            runway::runway,
            sizing::sizing,
        },
        words,
        workload::Workload,
    },
    explain::{self, answer, arithmetic, business, caveats},
};

use super::{
    customers,
    findings::{Cheapest, Findings},
    provisioned,
};
use crate::output::{columns, document, lines};

pub fn plan(workload: &Workload, found: &Findings, check: bool) -> String {
    let (settings, plan, sizing) = (workload.settings(), &found.answer.outcome, sizing(workload));
    let resources = headroom::resources(workload, plan.design.fleet, &found.answer.overflow);
    let ceiling = resources.iter().find(|resource| resource.kind == Kind::Ceiling);
    let runway = runway(workload, ceiling);
    let header = explain::sizing::header(&sizing).into_iter().map(str::to_owned).collect();
    let headroom = [
        explain::headroom::summary(ceiling),
        explain::headroom::growth(runway.growth),
        explain::budget::runway(workload, &found.answer.budget, &runway),
    ];
    let sourcing = [business::sourcing(&found.sourcing), business::break_even(&found.sourcing)];
    let [budget, outlook, other_hardware] = super::budget::sections(settings, found);
    let of_gpus = |body: String| if settings.weighs_only_units() { String::new() } else { body };
    let mut sections = vec![
        ("Rules".to_owned(), lines(answer::rules(settings, &plan.design))),
        ("Cost".to_owned(), lines(arithmetic::cost(workload, plan))),
        budget,
        outlook,
        other_hardware,
        cheapest(workload, found),
        (
            format!("Demand on {}", settings.deployment.label()),
            of_gpus(
                lines([explain::sizing::shape(&sizing)])
                    + &columns(&[vec![header], explain::sizing::rows(&sizing)].concat()),
            ),
        ),
        ("Prefix cache".to_owned(), prefix_cache(workload, found)),
        ("Headroom".to_owned(), lines(headroom) + &uses(settings, &resources)),
        ("Rules of thumb".to_owned(), rules(&found.rules)),
        (
            "Self-host or not".to_owned(),
            lines(
                sourcing
                    .into_iter()
                    .chain(business::api_limits_warning(&found.sourcing))
                    .chain(explain::workloads::other_model(&workload.scenario)),
            ),
        ),
        ("Customers and plans".to_owned(), customers::text(settings, found.margins.as_ref())),
        ("Churn against infrastructure".to_owned(), lines([business::roi(&settings.business, &found.roi)])),
        (
            "Remedies for slow service".to_owned(),
            customers::remedies_text(settings, &found.roi, &found.remedies),
        ),
        ("Backtest".to_owned(), lines(found.backtest.as_ref().map(business::backtest))),
        ("Assumed".to_owned(), lines(caveats::assumptions(workload))),
        ("Check".to_owned(), lines(check.then(|| answer::check(workload, &found.answer)))),
    ];
    let of_units = provisioned::sections(workload, &found.answer, &found.offers);
    sections.splice(2..2, of_units.into_iter().map(|(title, body)| (title, lines(body))));
    let opening = [
        answer::sentence(workload, &found.answer),
        answer::verdict_with_later_months(settings, &found.answer),
        answer::next_step(workload, &found.answer),
    ];
    document(&opening, sections)
}

fn prefix_cache(workload: &Workload, found: &Findings) -> String {
    let plan = &found.answer.outcome;
    let Some(study) = cache(workload, plan.design.fleet) else { return String::new() };
    let sentences =
        [explain::cache::finding(workload, &study), explain::cache::by_size(&study, plan.design.replica_by)];
    lines(
        sentences
            .into_iter()
            .chain(found.other_routing.iter().map(|other| explain::cache::saving(plan, other))),
    )
}

fn cheapest(workload: &Workload, found: &Findings) -> (String, String) {
    match &found.cheapest {
        Cheapest::Confirmed(_, None) if found.answer.is_recommended => Default::default(),
        Cheapest::Confirmed(best, busiest) => {
            let rules = answer::rules(workload.settings(), &best.outcome.design).into_iter();
            let rules = rules.filter(|_| !found.answer.is_recommended && best.obstacle.is_none());
            let sentences = [answer::recommendation(workload, best)]
                .into_iter()
                .chain(busiest.as_ref().map(answer::busiest));
            ("Cheapest in simulation".to_owned(), lines(sentences.chain(rules)))
        }
        Cheapest::ByFlow(best) => {
            ("Cheapest, which --confirm would simulate".to_owned(), lines([answer::by_flow(workload, best)]))
        }
    }
}

fn uses(settings: &Settings, resources: &[Resource]) -> String {
    let row = |resource: &Resource| {
        let alert = resource.severity.map_or("None", Severity::label).to_owned();
        [
            explain::headroom::name(settings, resource.kind),
            words::percent(resource.today),
            words::percent(resource.peak),
            alert,
        ]
    };
    if resources.is_empty() {
        String::new()
    } else {
        columns(&table(["Resource", "Today", "Busiest", "Alert"], resources.iter().map(row)))
    }
}

fn rules(rules: &[(Rule, Outcome)]) -> String {
    if rules.is_empty() {
        return String::new();
    }
    let row = |(rule, outcome): &(Rule, Outcome)| {
        let fleet = outcome.design.fleet;
        let [reserved, most] = [fleet.reserved_gpus, fleet.max_gpus].map(|gpus| words::count(gpus as f64));
        [
            explain::sizing::rule(*rule).to_owned(),
            reserved,
            most,
            words::money(outcome.cost.per_month),
            words::percent(outcome.missed_share),
            answer::verdict_label(outcome.verdict).to_owned(),
        ]
    };
    columns(&table(
        ["Rule", "Reserved GPUs", "With burst", "A month", "Missed", "Verdict"],
        rules.iter().map(row),
    ))
}
