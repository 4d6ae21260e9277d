//! Scenarios whose lists have several items each. `Random::settings` reaches only a list's first.

use loadline::engine::scenario::Scenario;

use crate::random::{self, Random};

/// Keys that no random value moves, since they must name a preset or an offer.
pub const NOT_FREE: [&str; 2] = ["offers.0.preset", "budget.orders.0.offer"];

/// The assignments without which a key's table or list item is refused.
pub fn required_beside(key: &str) -> impl Iterator<Item = &'static str> {
    let has_step_cost = ["step_ms", "flat", "specs"].iter().any(|table| key.contains(table));
    let own = match key {
        _ if key.starts_with("offers.0.deployment.") && !has_step_cost => {
            Some("offers.0.deployment.flat.output_tokens_per_s=500")
        }
        _ if key.contains(".windows.0.") => {
            Some("providers.0.provisioned.windows=[{from_units=1,window_s=30}]")
        }
        _ if key.contains(".later.0.") => {
            Some("providers.0.provisioned={units=10,later=[{month=3,units=20}]}")
        }
        _ => None,
    };
    random::required_beside(key).chain(own)
}

const TWO_OF_EACH: [&str; 16] = [
    "workloads.0.name=One",
    "workloads.1.name=Two",
    "workloads.1.demand.scale=0.3",
    "held=[{gpus=4,per_gpu_hour=2,months_left=3},{gpus=6,per_gpu_hour=3,months_left=14}]",
    "offers.0.per_gpu_hour=2.2",
    "offers.1.per_gpu_hour=3",
    "offers.1.months=3",
    "business.plans.0.name=Free",
    "business.plans.1.name=Pro",
    "business.plans.1.price_per_month=50",
    "providers.0.provisioned.per_unit_month=200",
    "providers.0.account=Ours",
    "providers.1.name=Second",
    "providers.1.output_per_million=5",
    "runway.steps.0.adds=0.2",
    "runway.steps.1.adds=0.1",
];

/// Two of each, sometimes pooled, and then moves of any item's keys, at the top level or within a workload.
pub fn assignments(random: &mut Random) -> Vec<String> {
    let mut settings = Scenario::sample().settings;
    let mut made = Vec::from(TWO_OF_EACH.map(str::to_owned));
    if random.below(3) == 0 {
        made.extend(["workloads.0.pool=Both", "workloads.1.pool=Both"].map(str::to_owned));
    }
    for assignment in &made {
        settings =
            settings.with_assignment(assignment).unwrap_or_else(|error| panic!("{assignment}: {error}"));
    }
    let all = random::keys();
    let of_lists: Vec<_> = all.iter().filter(|(key, _)| key.contains(".0.")).cloned().collect();
    for _ in 0..random.pick(&[4, 12, 30]) {
        let is_of_list = random.below(2) == 0;
        let (key, kind) = random.pick(if is_of_list { &of_lists } else { &all });
        let within = random.pick(&["", "workloads.0.", "workloads.1."]);
        let key = format!("{within}{}", key.replacen(".0.", random.pick(&[".0.", ".1."]), 1));
        let value = random.value(kind);
        if let Ok(moved) = settings.with(&key, value.clone()) {
            settings = moved;
            made.push(format!("{key}={value}"));
        }
    }
    made
}
