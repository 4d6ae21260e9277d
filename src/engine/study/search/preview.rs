//! A design's figures by the flow model on a sample of days.

use super::corrections::Figures;
use crate::engine::{
    bill::Cost,
    design::Design,
    flow::Flow,
    study::luck::{Missed, Risks},
    verdict::judged_share,
};

pub struct Preview {
    /// The first gives the cost, and a design has to keep to the target on each.
    views: Vec<View>,
}

struct View {
    sample: Flow,
    /// Where the seed matters too much to go by one.
    risks: Option<Risks>,
}

impl Preview {
    pub fn new(samples: impl IntoIterator<Item = Flow>) -> Self {
        Self { views: samples.into_iter().map(|sample| View { sample, risks: None }).collect() }
    }

    /// Of whole periods, each with the hours in which `designs` miss under several seeds.
    pub fn with_luck<'a>(flows: impl Iterator<Item = &'a Flow>, designs: &[Design]) -> Self {
        Self {
            views: flows
                .map(|flow| View { sample: flow.sampled(), risks: Some(Risks::of(flow, designs)) })
                .collect(),
        }
    }

    pub fn figures(&self, design: &Design) -> Figures {
        let each = self.views.iter().map(|view| view.figures(design));
        let worse =
            |first: Figures, next: Figures| Figures { missed: first.missed.max(next.missed), ..first };
        each.reduce(worse).unwrap_or(Figures { cost: 0.0, missed: 0.0 })
    }

    /// The steps of the flow model that one design takes at most.
    pub fn ticks(&self) -> usize {
        self.views.iter().map(|view| view.sample.ticks() + view.risks.as_ref().map_or(0, Risks::ticks)).sum()
    }
}

impl View {
    fn figures(&self, design: &Design) -> Figures {
        let (settings, used) = (self.sample.settings(), self.sample.evaluate(design));
        let missed = match (judged_share(settings, &used), &self.risks) {
            // A request that is never served is worse than a slow one, which matters where every design misses them all.
            (own @ 0.9.., _) => own + used.shares().unserved,
            (_, Some(risks)) => Missed::over(&risks.shares(design, &used)).range.1,
            (own, None) => own,
        };
        Figures { cost: Cost::of(self.sample.workload(), design.fleet, &used).per_month, missed }
    }
}
