//! The revenue that slow service loses, plan by plan.

use std::{cell::OnceCell, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{evaluator::Outcome, growth::Projection};
use crate::engine::{
    demand::{Profile, usage::Roster},
    design::Design,
    evaluation::Attainment,
    flow::Flow,
    scenario::{Scenario, settings::Business},
    stats::ratio,
    workload::{Workload, customers::CustomerBase},
};

/// Misses are placed in time to within this part of the period.
const MOST_SLICES: f64 = 3_000.0;

/// What slow service does to revenue under one design.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Harm {
    /// Of requests, with each plan's weighted by its revenue.
    pub missed_share: f64,
    /// The share of ARR that leaves in a year for it.
    pub churn: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanChurn {
    /// Empty for the customers with no plan, and for a plan with no name.
    pub name: String,
    /// Its place among the scenario's plans.
    pub place: Option<usize>,
    pub revenue_share: f64,
    pub missed_share: f64,
    /// The share of this plan's revenue that leaves in a year for it.
    pub churn: f64,
}

/// Who pays, and when they ask.
pub struct Churn {
    business: Business,
    /// As typed, or else what the plans bring in the next twelve months, with growth.
    pub arr: f64,
    /// `None` without any revenue from plans. All customers then count as one.
    roster: Option<Arc<Roster>>,
    /// One for each of the roster's plans.
    groups: Vec<Group>,
    /// The demand of the plans that are served first.
    first: OnceCell<Flow>,
}

struct Group {
    /// Its place among the scenario's plans.
    place: Option<usize>,
    revenue_share: f64,
    base_churn: f64,
    is_first: bool,
}

impl Churn {
    pub fn new(scenario: &Scenario, projection: &Projection) -> Self {
        let business = scenario.settings.business.clone();
        let (mut groups, mut roster, mut revenue) = (Vec::new(), None, 0.0);
        if let Some(base) = CustomerBase::of(scenario) {
            let mut revenues = vec![0.0; base.roster.plans.len()];
            base.roster.accounts.iter().for_each(|account| revenues[account.plan] += base.revenue(account));
            revenue = revenues.iter().sum();
            let group = |(plan, own): (usize, f64)| {
                let terms = base.place_of(plan).map(|place| &business.plans[place]);
                Group {
                    place: base.place_of(plan),
                    revenue_share: ratio(own, revenue),
                    base_churn: terms.and_then(|terms| terms.base_churn).unwrap_or(business.base_churn),
                    is_first: terms.is_some_and(|terms| terms.priority),
                }
            };
            groups = revenues.into_iter().enumerate().map(group).collect();
            roster = (revenue > 0.0).then_some(base.roster);
        }
        let months: f64 = (1..=12).map(|month| projection.level(month)).sum();
        let arr = if business.arr > 0.0 { business.arr } else { months * revenue };
        Self { business, arr, roster, groups, first: OnceCell::new() }
    }

    /// The ordinary churn: the share of all revenue that leaves in a year for any reason.
    pub fn base_churn(&self) -> f64 {
        let by_plan = || self.groups.iter().map(|group| group.revenue_share * group.base_churn).sum();
        if self.roster.is_some() { by_plan() } else { self.business.base_churn }
    }

    /// `outcome` is one of `flow`'s workload, by either evaluator.
    pub fn harm(&self, flow: &Flow, outcome: &Outcome) -> Harm {
        let all = outcome.missed_share;
        let Some(roster) = &self.roster else {
            return Harm { missed_share: all, churn: self.churn(self.business.base_churn, all) };
        };
        let mut harm = Harm::default();
        for (group, missed) in self.groups.iter().zip(self.missed_shares(roster, flow, outcome)) {
            harm.missed_share += group.revenue_share * missed;
            harm.churn += group.revenue_share * self.churn(group.base_churn, missed);
        }
        harm
    }

    /// For each plan that has usage or revenue.
    pub fn by_plan(&self, flow: &Flow, outcome: &Outcome) -> Vec<PlanChurn> {
        let Some(roster) = &self.roster else { return Vec::new() };
        let missed = self.missed_shares(roster, flow, outcome);
        let mut plans: Vec<usize> = (0..self.groups.len()).collect();
        plans.retain(|plan| roster.accounts.iter().any(|account| account.plan == *plan));
        plans.sort_unstable_by_key(|plan| (self.groups[*plan].place.unwrap_or(usize::MAX), *plan));
        let row = |plan: usize| {
            let group = &self.groups[plan];
            PlanChurn {
                name: group
                    .place
                    .map_or(&roster.plans[plan].name, |place| &self.business.plans[place].name)
                    .clone(),
                place: group.place,
                revenue_share: group.revenue_share,
                missed_share: missed[plan],
                churn: self.churn(group.base_churn, missed[plan]),
            }
        };
        let mut rows: Vec<PlanChurn> = plans.into_iter().map(row).collect();
        // The default plan has two parts: its own customers, and those with no plan.
        rows.dedup_by(|next, kept| {
            let (is_same, share) = (kept.place.is_some() && next.place == kept.place, next.revenue_share);
            if is_same {
                kept.revenue_share += share;
                kept.missed_share +=
                    (next.missed_share - kept.missed_share) * ratio(share, kept.revenue_share);
                kept.churn += (next.churn - kept.churn) * ratio(share, kept.revenue_share);
            }
            is_same
        });
        rows
    }

    fn churn(&self, base_churn: f64, missed_share: f64) -> f64 {
        base_churn
            * self.business.slow_service_share
            * (missed_share / self.business.fully_felt_missed_share).min(1.0)
    }

    /// The flow model says when requests miss, and each plan takes its share of the traffic then.
    fn missed_shares(&self, roster: &Roster, flow: &Flow, outcome: &Outcome) -> Vec<f64> {
        let has_priority = self.groups.iter().any(|group| group.is_first);
        let alike = vec![outcome.missed_share; self.groups.len()];
        if outcome.missed_share == 0.0 || !(has_priority || roster.is_timed()) {
            return alike;
        }
        let mut plans = counted(roster, flow, &outcome.design);
        let Attainment { judged, missed } = plans.iter().copied().sum();
        if missed <= 0.0 {
            return alike;
        }
        if has_priority {
            self.serve_first(&mut plans, roster, flow, &outcome.design);
        }
        let to_outcome = outcome.missed_share * judged / missed;
        let share = |Attainment { judged, missed }| {
            if judged > 0.0 { (to_outcome * missed / judged).min(1.0) } else { outcome.missed_share }
        };
        plans.into_iter().map(share).collect()
    }

    /// The plans that are served first miss as they would with the fleet to themselves. The others take the rest, as
    /// far as they have requests to miss.
    fn serve_first(&self, plans: &mut [Attainment], roster: &Roster, flow: &Flow, design: &Design) {
        let sum = |is_first: bool| {
            let own = plans.iter().zip(&self.groups).filter(|(_, group)| group.is_first == is_first);
            own.map(|(plan, _)| *plan).sum::<Attainment>()
        };
        let (first, others) = (sum(true), sum(false));
        let alone = self.first.get_or_init(|| self.first_alone(roster, flow));
        let alone = alone.with_terms(|settings| settings.providers.clone_from(&flow.settings().providers));
        let spared = (first.missed - first.judged * alone.evaluate(design).overall().missed_share())
            .min(others.judged - others.missed)
            .max(0.0);
        for (plan, group) in plans.iter_mut().zip(&self.groups) {
            plan.missed += match group.is_first {
                true => -spared * ratio(plan.missed, first.missed),
                false => spared * ratio(plan.judged - plan.missed, others.judged - others.missed),
            };
        }
    }

    fn first_alone(&self, roster: &Roster, flow: &Flow) -> Flow {
        let share_at = |time_s: f64| {
            let first = self.groups.iter().enumerate().filter(|(_, group)| group.is_first);
            first.map(|(plan, _)| roster.share_at(plan, time_s)).sum::<f64>().min(1.0)
        };
        let Scenario { settings, profile } = &flow.workload().scenario;
        let Some(profile) = profile.as_deref().filter(|_| roster.is_timed()) else {
            return flow.scaled(share_at(0.0));
        };
        let loads = profile
            .loads
            .iter()
            .enumerate()
            .map(|(step, load)| *load * share_at(profile.timeline.time_s(step)));
        let profile = Some(Arc::new(Profile { loads: loads.collect(), ..profile.clone() }));
        Flow::new(&Workload::new(&Scenario { settings: settings.clone(), profile }, None))
    }
}

/// For each of the roster's plans, its requests and those of them that miss.
fn counted(roster: &Roster, flow: &Flow, design: &Design) -> Vec<Attainment> {
    let (from_s, to_s) = flow.workload().demand.covered_s;
    // Slices need not begin where the roster's steps do, so there are several to a step.
    let length_s = (f64::from(roster.step_s) / 4.0).max((to_s - from_s) / MOST_SLICES);
    let mut plans = vec![Attainment::default(); roster.plans.len()];
    for slice in flow.trace(design, length_s, 0.0) {
        let (all, middle_s) = (slice.evaluation.overall(), f64::midpoint(slice.from_s, slice.to_s));
        for (plan, Attainment { judged, missed }) in plans.iter_mut().enumerate() {
            *judged += all.judged * roster.share_at(plan, middle_s);
            *missed += all.missed * roster.share_at(plan, middle_s);
        }
    }
    plans
}
