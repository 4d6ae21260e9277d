//! All that a plan can serve: its replicas, its units, the providers' limits, and never more than the gateway passes.

use super::resource::{Kind, MAX_USE, Resource, reaches, used};
use crate::engine::{
    demand::Load,
    design::Purchase,
    scenario::settings::whole_replicas,
    serving::provider::{Provider, counting, units_for},
    stats::ratio,
    workload::Workload,
};

pub struct Ceiling<'a> {
    workload: &'a Workload,
    /// What the providers' rate limits let through in each window, in replicas. It may be infinite.
    api_room: Vec<f64>,
    /// The same for provisioned throughput.
    unit_room: Vec<f64>,
    /// Each window's use of the gateway, if that has a limit.
    pub gateway: Option<Vec<f64>>,
}

impl<'a> Ceiling<'a> {
    /// With the units that the scenario fixes or holds.
    pub fn new(workload: &'a Workload) -> Self {
        Self::with_units(workload, Purchase::given(workload.settings()))
    }

    pub fn with_units(workload: &'a Workload, purchase: Purchase) -> Self {
        let (settings, loads) = (workload.settings(), &workload.windows.loads);
        let mut api_room = vec![0.0; loads.len()];
        for provider in by_token(workload) {
            api_room.iter_mut().zip(room(workload, provider)).for_each(|(room, own)| *room += own);
        }
        let mut unit_room = vec![0.0; loads.len()];
        for (index, provider, _) in
            settings.provisioned().filter(|(index, ..)| !purchase.of(*index).is_none())
        {
            for ((room, load), need) in unit_room.iter_mut().zip(loads).zip(&workload.need.replicas) {
                let asked = units_for(provider, load, workload.window_s())
                    .into_iter()
                    .zip(purchase.of(index).counts());
                *room += need
                    * ratio(1.0, asked.map(|(asked, units)| used(asked, units.into())).fold(1e-9, f64::max));
            }
        }
        let uses =
            |limit: f64| loads.iter().map(|load| used(load.requests, limit * workload.window_s())).collect();
        Self { workload, api_room, unit_room, gateway: settings.gateway.requests_per_s.map(uses) }
    }

    /// Its use with so many replicas. `None` if some provider has no limit and the gateway has none either.
    pub fn resource(&self, replicas: u32) -> Option<Resource> {
        let has_no_limit = by_token(self.workload).any(|provider| provider.limits().next().is_none());
        if has_no_limit && self.gateway.is_none() {
            return None;
        }
        let own: Vec<f64> = self.unit_room.iter().map(|room| f64::from(replicas) + room).collect();
        let windows =
            self.workload.need.replicas.iter().zip(&own).zip(&self.api_room).zip(self.allowance_use(&own));
        // A daily or monthly allowance that is nearly spent raises a window's use, but no higher than its use would be
        // with no provider at all. A quiet hour that the replicas cover is in no danger.
        let use_of = |(((need, own), room), allowance): (((&f64, &f64), &f64), f64)| {
            used(*need, own + room).max(allowance.min(used(*need, *own)))
        };
        let mut uses: Vec<f64> = windows.map(use_of).collect();
        uses.iter_mut()
            .zip(self.gateway.iter().flatten())
            .for_each(|(used, gateway)| *used = used.max(*gateway));
        Some(Resource::new(self.workload, Kind::Ceiling, uses))
    }

    /// `None` if no number of replicas keeps today's use under `level`.
    pub fn fewest_replicas_under(&self, level: f64) -> Option<u32> {
        let is_under =
            |replicas: u32| self.resource(replicas).is_none_or(|ceiling| !reaches(ceiling.today, level));
        let (mut least, mut most) = (0, whole_replicas(self.workload.need.ranked.max() / level + 1.0));
        let is_possible = is_under(most);
        while is_possible && least < most {
            let middle = least.midpoint(most);
            if is_under(middle) { most = middle } else { least = middle + 1 }
        }
        is_possible.then_some(most)
    }

    /// How much of the providers' daily and monthly allowances the overflow asks for. `own` is each window's replicas and
    /// units, and the overflow is the load above that. Two providers that could each carry it once are half used.
    fn allowance_use(&self, own: &[f64]) -> Vec<f64> {
        let (providers, windows) = (|| by_token(self.workload), &self.workload.windows);
        let has_allowance = |provider: &Provider| provider.limits().any(|(limit, _)| limit.is_allowance());
        let mut times_carried = vec![0.0; windows.loads.len()];
        if providers().next().is_none() || !providers().all(has_allowance) {
            return times_carried;
        }
        let above = |((load, need), own): ((&Load, &f64), &f64)| *load * ratio((need - own).max(0.0), *need);
        let overflow: Vec<Load> =
            windows.loads.iter().zip(&self.workload.need.replicas).zip(own).map(above).collect();
        for provider in providers() {
            let mut limits =
                counting::limit_use(provider, &overflow, self.workload.need.mix.input_cv, &windows.timeline);
            limits.retain(|(limit, _)| limit.is_allowance());
            for (window, carried) in times_carried.iter_mut().enumerate() {
                *carried += 1.0 / limits.iter().map(|(_, uses)| uses[window]).fold(0.0, f64::max);
            }
        }
        times_carried.into_iter().map(|carried| ratio(1.0, carried).min(MAX_USE)).collect()
    }
}

fn by_token(workload: &Workload) -> impl Iterator<Item = &Provider> {
    workload.settings().providers.iter().filter(|provider| provider.sells_tokens())
}

fn room(workload: &Workload, provider: &Provider) -> Vec<f64> {
    let (windows, need) = (&workload.windows, &workload.need.replicas);
    let mut room = vec![f64::INFINITY; need.len()];
    for (limit, value) in provider.limits().filter(|(limit, value)| !limit.is_allowance() || *value == 0.0) {
        let asked =
            counting::needs(provider, limit, &windows.loads, workload.need.mix.input_cv, &windows.timeline);
        for ((room, asked), need) in
            room.iter_mut().zip(asked).zip(need).filter(|((_, asked), _)| *asked > 0.0)
        {
            *room = room.min(need * value / asked);
        }
    }
    room
}
