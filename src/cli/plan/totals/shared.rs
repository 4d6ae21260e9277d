//! What the text and the JSON both say of several workloads.

use loadline::{
    engine::{
        study::{
            answer::{Simulate, settle},
            evaluator::Outcome,
            hosting::{Hosting, hosting},
            provisioned::{Offer, provisioned},
            runner::finish,
            totals::Planned,
        },
        workload::Workload,
    },
    explain::{caveats, workloads},
};

use crate::{
    opened::Opened,
    threads::{Threads, on_all_cores},
};

/// The studies that only several workloads have. Each list is empty for one.
#[derive(Default)]
pub struct Shared {
    /// For each unit.
    pub hosting: Vec<Hosting>,
    /// For each unit, the plans of its workloads apart, if it is a pool.
    pub apart: Vec<Vec<Outcome>>,
    /// For each unit, its provisioned throughput.
    pub offers: Vec<Vec<Offer>>,
}

impl Shared {
    pub fn of(all: &[Planned]) -> Self {
        let alone =
            |scenario| finish(settle(&Workload::new(&scenario, None), Simulate::IfClose, &Threads)).outcome;
        Self {
            hosting: on_all_cores(all, |it| {
                finish(hosting(&it.answer.evaluator(it.workload), &it.answer.outcome, &Threads))
            }),
            offers: on_all_cores(all, |it| {
                finish(provisioned(&it.answer.evaluator(it.workload), &it.answer.outcome, &Threads))
            }),
            apart: all.iter().map(|it| on_all_cores(it.unit.apart(), alone)).collect(),
        }
    }

    pub fn pools<'a>(
        &'a self,
        all: &'a [Planned<'a>],
    ) -> impl Iterator<Item = (&'a Planned<'a>, &'a Vec<Outcome>)> {
        all.iter().zip(&self.apart).filter(|(it, _)| it.unit.is_pool())
    }
}

/// What only some workloads assume is put under their names.
pub fn assumptions(opened: &Opened, all: &[Planned]) -> Vec<String> {
    let each: Vec<Vec<String>> = all.iter().map(|it| caveats::assumptions(it.workload)).collect();
    [workloads::gathered(all, &each), workloads::assumptions(&opened.split)].concat()
}
