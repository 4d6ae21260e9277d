//! The plan: the fleet that the scenario fixes, or else the recommended one.

use serde::{Deserialize, Serialize};

use super::{
    budget::{self, Budget, Draft},
    confirm::{confirm, judge},
    evaluator::{Evaluator, Outcome},
    headroom::{Severity, ceiling},
    runner::Runner,
    search::{Hint, cheapest_near, recommend},
};
use crate::engine::{
    contracts::orders_follow_from_fleet,
    design::{BurstPool, Design, Pools},
    flow::{Flow, Overflow},
    scenario::Scenario,
    sim::Cause,
    workload::Workload,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Of month 1, which has the demand as given.
    pub outcome: Outcome,
    pub budget: Budget,
    /// Whether the search chose it, now or before its link was made.
    pub is_recommended: bool,
    /// False for the first figure, which is from a few days of the flow model.
    pub is_settled: bool,
    /// Today's use of all that the plan can serve, where there is such a ceiling, and whether that is urgent.
    pub ceiling_use: Option<f64>,
    pub ceiling_is_urgent: bool,
    /// Why the search found no plan that passes.
    pub obstacle: Option<Obstacle>,
    /// The designs that the search simulated, in order.
    pub tried: Vec<Outcome>,
    /// For each provider. Empty until it is settled.
    pub overflow: Vec<Overflow>,
    pub hint: Hint,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    /// An idle replica is too slow for the mean request, and no provider makes up for it.
    SlowHardware,
    /// The gateway passes too few requests, or is too close to its limit.
    Gateway,
    /// The pool that the scenario fixes is too small.
    FixedPool,
    /// The requests that miss do so on any fleet. The outcome's bottleneck says why.
    OtherMisses,
}

/// When a fleet that the scenario fixes is simulated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Simulate {
    IfClose,
    Always,
}

impl Answer {
    /// What `--check` asks.
    pub fn passes(&self) -> bool {
        self.outcome.meets_target() && !self.ceiling_is_urgent
    }

    /// For the studies of this plan. They see the scenario as its author left it, with the search's keys open.
    pub fn evaluator(&self, workload: &Workload) -> Evaluator {
        let open = workload.with_terms(|settings| *settings = settings.reopened());
        let evaluator = Evaluator::beside(open, &self.outcome);
        self.tried.iter().for_each(|outcome| evaluator.remember(*outcome));
        evaluator
    }

    /// The scenario with this plan fixed.
    pub fn fixed_in(&self, scenario: &Scenario) -> Scenario {
        let mut settings = self.outcome.design.applied_to(&scenario.settings);
        self.budget.fix_in(&mut settings);
        Scenario { settings, ..scenario.clone() }
    }

    /// The scenario for a link, whose reader then needs no search. See [`Design::noted_in`].
    pub fn noted_in(&self, scenario: &Scenario) -> Scenario {
        if !(self.is_recommended && self.is_settled && self.obstacle.is_none()) {
            return scenario.clone();
        }
        let mut settings = self.outcome.design.noted_in(&scenario.settings);
        self.budget.fix_units_in(&mut settings);
        let given = &scenario.settings.reopened().budget;
        let mut fixed = settings.clone();
        self.budget.fix_in(&mut fixed);
        let is_plain = fixed.budget.fleets.is_empty() && orders_follow_from_fleet(&settings);
        if !is_plain && given.fleets.is_empty() {
            fixed.searched.push("budget.fleets".to_owned());
            match given.orders.is_empty() {
                true => fixed.searched.push("budget.orders".to_owned()),
                false => fixed.budget.orders.clone_from(&given.orders),
            }
            settings = fixed;
        }
        Scenario { settings, ..scenario.clone() }
    }

    /// The answer around an outcome that was settled earlier, for a scenario that fixes or notes its design.
    pub async fn recalled(workload: &Workload, outcome: Outcome, runner: &impl Runner) -> Self {
        let is_recommended = Design::fixed(workload).is_none() || !workload.settings().searched.is_empty();
        let evaluator = Evaluator::new(Flow::new(workload));
        let draft = Draft::new(&evaluator, &outcome, runner).await;
        let (budget, _) = draft.finish(&outcome, false, runner).await;
        let overflow = evaluator.flow.overflow(&outcome.design);
        Self { budget, is_settled: true, overflow, ..Self::new(workload, outcome, is_recommended) }
    }

    fn new(workload: &Workload, outcome: Outcome, is_recommended: bool) -> Self {
        let ceiling = ceiling(workload, outcome.design.fleet);
        Self {
            outcome,
            budget: Budget::default(),
            is_recommended,
            is_settled: false,
            ceiling_use: ceiling.as_ref().map(|ceiling| ceiling.today),
            ceiling_is_urgent: ceiling.is_some_and(|ceiling| ceiling.severity == Some(Severity::Urgent)),
            obstacle: None,
            tried: Vec::new(),
            overflow: Vec::new(),
            hint: Hint::new(workload, outcome.design),
        }
    }
}

pub async fn settle(workload: &Workload, simulate: Simulate, runner: &impl Runner) -> Answer {
    let evaluator = Evaluator::new(Flow::new(workload));
    let mut answer = first_month(&evaluator, simulate, runner).await;
    let (draft, mut is_other) = (Draft::new(&evaluator, &answer.outcome, runner).await, false);
    if let Some(settings) = draft.other_first_month() {
        let other =
            search(&Evaluator::new(evaluator.flow.with_terms(|terms| *terms = settings)), runner).await;
        is_other = other.passes() || !answer.passes();
        if is_other {
            answer = other;
        }
    }
    let (budget, outcome) = draft.finish(&answer.outcome, is_other, runner).await;
    // The search ran before there was a budget, so its costs had no growth yet.
    for tried in &mut answer.tried {
        let is_plan = tried.design == outcome.design;
        tried.cost =
            if is_plan { outcome.cost } else { tried.cost.in_year_of(outcome.cost.year_in_months()) };
    }
    Answer { outcome, budget, is_settled: true, overflow: evaluator.flow.overflow(&outcome.design), ..answer }
}

/// The plan for the demand as given, with no budget yet.
pub async fn first_month(evaluator: &Evaluator, simulate: Simulate, runner: &impl Runner) -> Answer {
    let workload = evaluator.workload();
    let was_searched = !workload.settings().searched.is_empty();
    match Design::fixed(workload) {
        Some(design) if was_searched || simulate == Simulate::Always => {
            Answer::new(workload, confirm(evaluator, &design, runner).await, was_searched)
        }
        Some(design) => Answer::new(workload, judge(evaluator, &design, runner).await, false),
        None => search(evaluator, runner).await,
    }
}

async fn search(evaluator: &Evaluator, runner: &impl Runner) -> Answer {
    let (workload, found) = (evaluator.workload(), recommend(evaluator, runner).await);
    let answer = Answer { tried: found.tried, ..Answer::new(workload, found.best, true) };
    Answer { obstacle: (!answer.passes()).then(|| obstacle(workload, &answer)), ..answer }
}

/// A first figure. `hint` is that of the last answer, if the scenario has only been edited since.
pub async fn sketch(workload: &Workload, hint: Option<&Hint>, runner: &impl Runner) -> Answer {
    let (sample, fixed) = (Flow::new(workload).sampled(), Design::fixed(workload));
    let design = match fixed {
        Some(design) => design,
        None => cheapest_near(&sample, hint, None, runner).await,
    };
    let is_recommended = fixed.is_none() || !workload.settings().searched.is_empty();
    let (budget, outcome) = budget::sketch(workload, &Outcome::estimate(&sample, &design), runner).await;
    Answer { budget, ..Answer::new(workload, outcome, is_recommended) }
}

fn obstacle(workload: &Workload, answer: &Answer) -> Obstacle {
    let (pools, outcome) = (Pools::given(workload), &answer.outcome);
    let is_short_of_gpus = matches!(outcome.bottleneck, Some(Cause::ProvisioningLag | Cause::NoCapacity));
    let has_gateway_limit = workload.settings().gateway.requests_per_s.is_some();
    match outcome.bottleneck {
        _ if outcome.meets_target() && has_gateway_limit => Obstacle::Gateway,
        Some(Cause::Gateway) if has_gateway_limit => Obstacle::Gateway,
        _ if !workload.need.can_meet_target => Obstacle::SlowHardware,
        _ if is_short_of_gpus && (pools.committed_replicas.is_some() || pools.burst != BurstPool::Open) => {
            Obstacle::FixedPool
        }
        _ => Obstacle::OtherMisses,
    }
}
