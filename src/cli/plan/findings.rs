//! The studies that `loadline plan` reports.

use loadline::engine::{
    demand::usage::Usage,
    study::{
        answer::{Answer, Simulate, settle},
        backtest::{Backtest, backtest},
        budget::{Outlook, outlook},
        cache::under_other_routing,
        customers::Margins,
        evaluator::{Evaluator, Outcome},
        other_hardware::{OtherHardware, other_hardware},
        provisioned::{Offer, provisioned},
        regret::{Regret, regrets},
        remedies::{Remedied, remedies},
        roi::{Roi, roi},
        rules::{Rule, rules_of_thumb},
        runner::finish,
        search::{Space, cheapest_by_flow},
        sensitivity::{Sensitivity, sensitivities},
        simulate::{SeedRange, over_seeds},
        sourcing::{Sourcing, sourcing},
        trial::{Period, Trial},
    },
    workload::Workload,
};

use crate::threads::Threads;

/// The busiest stretch is run on so many seeds, since one says little of so short a time.
const BUSIEST_SEEDS: u64 = 4;

/// A study that only the JSON gives, or that the text omits for this plan, is run only for the JSON.
pub struct Findings {
    pub answer: Answer,
    pub outlook: Option<Outlook>,
    pub other_hardware: Vec<OtherHardware>,
    pub other_routing: Option<Outcome>,
    pub cheapest: Cheapest,
    pub rules: Vec<(Rule, Outcome)>,
    pub offers: Vec<Offer>,
    pub roi: Roi,
    pub remedies: Vec<Remedied>,
    pub margins: Option<Margins>,
    pub sourcing: Sourcing,
    pub backtest: Option<Backtest>,
    pub regrets: Vec<Regret>,
    pub sensitivities: Vec<Sensitivity>,
}

pub enum Cheapest {
    /// With its busiest stretch, if that was asked for.
    Confirmed(Box<Answer>, Option<SeedRange>),
    ByFlow(Box<Outcome>),
}

impl Findings {
    pub fn new(
        evaluator: &Evaluator,
        answer: Answer,
        confirm: bool,
        rows: Option<&Usage>,
        margins: Option<Margins>,
        as_json: bool,
    ) -> Self {
        let plan = &answer.outcome;
        let runs_gpus = answer.budget.months().iter().any(|month| month.design.fleet.max_gpus > 0);
        let weighs_gpus = !evaluator.settings().weighs_only_units();
        let cheapest = cheapest(evaluator, &answer, confirm);
        let roi = finish(roi(evaluator, plan, &Threads));
        Self {
            cheapest,
            outlook: (as_json || runs_gpus)
                .then(|| finish(outlook(evaluator, plan, &answer.budget, &Threads))),
            other_hardware: finish(other_hardware(evaluator.workload(), &Threads)),
            other_routing: finish(under_other_routing(evaluator, plan, &Threads)),
            rules: list_if(as_json || weighs_gpus, rules_of_thumb(evaluator, plan, &Threads)),
            offers: finish(provisioned(evaluator, plan, &Threads)),
            remedies: finish(remedies(evaluator, &roi.planned, rows, &Threads)),
            roi,
            margins,
            sourcing: finish(sourcing(evaluator, plan, &Threads)),
            backtest: finish(backtest(evaluator, plan, &Threads)),
            regrets: list_if(as_json, regrets(evaluator, plan, &Threads)),
            sensitivities: list_if(as_json, sensitivities(evaluator, plan, &Threads)),
            answer,
        }
    }
}

fn list_if<T>(is_wanted: bool, study: impl Future<Output = Vec<T>>) -> Vec<T> {
    if is_wanted { finish(study) } else { Vec::new() }
}

fn cheapest(evaluator: &Evaluator, answer: &Answer, confirm: bool) -> Cheapest {
    let open: Workload = evaluator.workload().with_terms(|settings| *settings = settings.with_open_pools());
    let found = match answer.is_recommended {
        true => answer.clone(),
        false if confirm => finish(settle(&open, Simulate::Always, &Threads)),
        false => {
            let design = finish(cheapest_by_flow(&evaluator.flow, Space::new(&open), None, &Threads));
            return Cheapest::ByFlow(Box::new(evaluator.outcome(&design)));
        }
    };
    // Where the search tried the plan's own design, the headline's figures stand.
    found
        .tried
        .iter()
        .filter(|tried| tried.design != answer.outcome.design)
        .for_each(|tried| evaluator.remember(*tried));
    let trial = Trial::new(open.settings(), found.outcome.design, Period::Busiest);
    let busiest = (confirm && found.obstacle.is_none())
        .then(|| finish(over_seeds(&open, &trial, None, BUSIEST_SEEDS, &Threads)));
    Cheapest::Confirmed(Box::new(found), busiest)
}
