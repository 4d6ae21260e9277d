//! A scenario's demand, built from its usage or its estimate.

use super::{Scenario, Settings};
use crate::engine::{
    demand::{Demand, Source, Windows},
    param::Span,
};

impl Scenario {
    pub fn source(&self) -> Source<'_> {
        Source::of(&self.settings.demand, self.profile.as_deref())
    }

    /// The window that demand is sized by.
    pub fn window(&self) -> Span {
        self.source().window(self.settings.demand.window)
    }

    /// Demand as it reaches the gateway, in steps of `step_s`: after scale, overlays and levers, and
    /// before quotas and priority, which a simulation applies itself.
    pub fn demand(&self, step_s: u32) -> Demand {
        let (source, settings) = (self.source(), &self.settings.demand);
        source.refine(source.demand(settings), settings, step_s.max(1))
    }

    /// Demand as the estimate sizes it.
    pub fn windowed_demand(&self) -> (Demand, Windows) {
        let window = self.window();
        let mut demand = self.demand(window.seconds());
        if let Some(asked) = self.settings.demand.window.filter(|asked| *asked != window) {
            demand.assumptions.push(format!(
                "The sizing window is {window}, since {asked} is finer than the data and would make too many windows."
            ));
        }
        let windows = demand.windows();
        (demand, windows)
    }
}

impl Settings {
    /// Multiplies all demand.
    pub fn scale_demand(&mut self, factor: f64) {
        self.demand.scale *= factor;
    }
}
