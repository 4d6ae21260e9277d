//! Each month's units of provisioned throughput.
//!
//! An offer that is left to the search is scheduled as GPUs are, on a month's cost against its units. Meanwhile the
//! plan's GPUs, and the other offers, follow the demand in proportion. In the `Quote` and the `Curve`s that this hands
//! to `schedule`, a "GPU" is therefore one unit.

use super::{
    basis::Basis,
    curve::Curve,
    level::{Level, least_that},
    outline::Outline,
    schedule::{Problem, schedule},
    surface::{Surface, thinned},
};
use crate::engine::{
    contracts::{MONTH_HOURS, Quote},
    design::{Design, FleetSize, Purchase},
    scenario::{Settings, settings::whole_replicas},
    serving::provider::{Provider, Provisioned, Units, provisioned::MAX_UNITS},
    stats::{ratio, sort_by},
    study::{
        evaluator::{Evaluator, Outcome},
        headroom::{Severity, ceiling},
        provisioned::needed_at_peak,
        runner::Runner,
        search::UNIT_PENALTY,
    },
};

/// The orders that are tried, as parts of the plan's own, and of what the busiest window needs.
const OF_THE_PLAN: [f64; 8] = [0.5, 0.75, 0.87, 0.95, 1.0, 1.06, 1.15, 1.3];
const OF_THE_PEAK: [f64; 8] = [0.0, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1.0];
/// Month 1 keeps the search's units unless others save this share of the months that they run in.
const WORTH_OTHER_UNITS: f64 = 0.005;
/// No order is tried that is more than this many times the busiest window's need.
const REACH: f64 = 8.0;

#[derive(Default)]
pub struct UnitDraft(Vec<Open>);

/// An offer that is left to the search. Its *size* is a count of its main units, with output units in proportion.
struct Open {
    provider: usize,
    terms: Provisioned,
    output_per_unit: f64,
    /// The size that the busiest window of month 1 fills.
    peak: f64,
    quote: Quote,
    /// For the months that are planned, and then as many as an order can last.
    curves: Vec<Curve>,
}

impl UnitDraft {
    pub async fn new(basis: &Basis<'_>, outline: &Outline<'_>, runner: &impl Runner) -> Self {
        let (evaluator, plan) = (basis.evaluator, &basis.plan);
        let (levels, mut all) = (outline.levels(), Vec::new());
        let repeats = |terms: &Provisioned| {
            levels.iter().all(|level| *level == 1.0)
                && terms.held.iter().all(|held| held.months_left.is_none())
        };
        let open =
            evaluator.settings().provisioned().filter(|(_, _, terms)| terms.is_open() && !repeats(terms));
        for (index, provider, terms) in open.filter(|_| evaluator.workload().has_demand()) {
            let mut offer =
                Open::new(evaluator, index, provider, terms, plan.design.fleet.provisioned.of(index));
            let mut measured = Vec::new();
            for times in thinned(&levels, f64::MAX) {
                let level = basis.level(times, plan.design.fleet.provisioned);
                measured.push((times, offer.measure(&level, basis, runner).await));
            }
            let (surface, planned) = (Surface::of(measured), levels.len() as u32);
            let later =
                (planned + 1..planned + offer.quote.months).map(|month| outline.projection.level(month));
            let all_levels =
                levels.iter().copied().chain(later.map(|level| level.min(levels[levels.len() - 1])));
            offer.curves = all_levels.map(|level| surface.at(level)).collect();
            all.push(offer);
        }
        Self(all)
    }

    /// For each month that is planned, where the first has `first`.
    pub async fn by_month(
        &self,
        outline: &Outline<'_>,
        first: Purchase,
        runner: &impl Runner,
    ) -> Vec<Purchase> {
        let given = |month: u32| {
            Purchase::by(outline.settings, |index, _, terms| match terms.is_open() || month == 1 {
                true => first.of(index),
                false => terms.given_in(month),
            })
        };
        let mut all: Vec<Purchase> = (1..=outline.months.len() as u32).map(given).collect();
        for offer in &self.0 {
            let own = first.of(offer.provider);
            let sizes = offer.sizes(outline, Some(own.units), runner).await;
            for (purchase, size) in all.iter_mut().zip(sizes) {
                *purchase = purchase
                    .with(offer.provider, if size == u64::from(own.units) { own } else { offer.units(size) });
            }
        }
        all
    }

    /// Other units for month 1 than the plan's, where the months that an order runs in call for them.
    pub async fn other_first_month(
        &self,
        outline: &Outline<'_>,
        plan: Purchase,
        runner: &impl Runner,
    ) -> Option<Purchase> {
        let mut other = plan;
        for offer in self.0.iter().filter(|offer| offer.quote.months > 1) {
            let as_planned = offer.sizes(outline, Some(plan.of(offer.provider).units), runner).await;
            let free = offer.sizes(outline, None, runner).await;
            if offer.cost(&free) < (1.0 - WORTH_OTHER_UNITS) * offer.cost(&as_planned) {
                other = other.with(offer.provider, offer.units(free[0]));
            }
        }
        (other != plan).then_some(other)
    }

    /// For a month that misses the target on `design`: has it take the fewest units of the first offer with which it
    /// passes. Says whether there are such.
    pub fn mend(&mut self, month: u32, level: &Level, design: &Design) -> bool {
        let Some(offer) = self.0.first_mut() else { return false };
        let size = u64::from(design.fleet.provisioned.of(offer.provider).units);
        let step = offer.quote.step_gpus * (1 + size / offer.quote.step_gpus / 50);
        let passes =
            |steps: u64| steps > 0 && level.in_full(&offer.in_design(design, size + steps * step)).passes;
        let Some(steps) = least_that(offer.most(level).saturating_sub(size) / step, 1, passes) else {
            return false;
        };
        let curve = &mut offer.curves[month as usize - 1];
        *curve = curve.not_below((size + steps * step) as f64);
        true
    }
}

impl Open {
    fn new(
        evaluator: &Evaluator,
        index: usize,
        provider: &Provider,
        terms: &Provisioned,
        own: Units,
    ) -> Self {
        let peak = needed_at_peak(evaluator.workload(), provider);
        let shape = if own.units > 0 { own.counts().map(f64::from) } else { peak };
        let (output_per_unit, step) = (ratio(shape[1], shape[0]), u64::from(terms.unit_step));
        // Only units that are held throughout keep every later order above the vendor's smallest.
        let is_topped_up = !terms.held_in(u32::MAX).is_none();
        let least = if is_topped_up { step } else { u64::from(terms.min_units) };
        let quote = Quote {
            name: String::new(),
            months: terms.term_months.max(1),
            per_gpu_hour: (1.0 + UNIT_PENALTY) * terms.price_of([1.0, output_per_unit]) / MONTH_HOURS,
            prepaid_share: 0.0,
            step_gpus: step,
            least_gpus: least.next_multiple_of(step),
            lead_days: 0.0,
        };
        Self {
            provider: index,
            terms: terms.clone(),
            output_per_unit,
            peak: peak[0],
            quote,
            curves: Vec::new(),
        }
    }

    fn units(&self, size: u64) -> Units {
        let main = size.min(MAX_UNITS.into()) as u32;
        let output =
            self.terms.order_for([f64::from(main), f64::from(main) * self.output_per_unit]).output_units;
        self.terms.units_by(|place, kind| kind.units.unwrap_or([main, output][place]))
    }

    fn most(&self, level: &Level) -> u64 {
        self.quote.size_for((REACH * self.peak * level.times) as u64)
    }

    fn in_design(&self, design: &Design, size: u64) -> Design {
        design.with_units(design.fleet.provisioned.with(self.provider, self.units(size)))
    }

    /// A month's cost beside this offer's units, at the sizes that pass.
    async fn measure(&self, level: &Level, basis: &Basis<'_>, runner: &impl Runner) -> Curve {
        let (plan, calibration) = (&basis.plan, basis.calibration());
        let (sample, step) = (level.sample(), self.quote.step_gpus);
        let design = in_proportion(sample.settings(), &plan.design, level.times);
        let own = f64::from(plan.design.fleet.provisioned.of(self.provider).units) * level.times;
        let cost = |size: u64| {
            let design = self.in_design(&design, size);
            let outcome = Outcome::estimate(sample, &design);
            let is_urgent = || {
                ceiling(sample.workload(), design.fleet)
                    .is_some_and(|it| it.severity == Some(Severity::Urgent))
            };
            let is_the_plan = level.times == 1.0 && size as f64 == own;
            let passes = is_the_plan || (outcome.judged_share <= calibration.aim && !is_urgent());
            passes.then(|| outcome.cost.per_month - self.terms.per_month(self.units(size)))
        };
        let fewest =
            least_that(self.most(level) / step, own as u64 / step, |steps| cost(steps * step).is_some());
        let parts = OF_THE_PLAN
            .map(|part| part * own)
            .into_iter()
            .chain(OF_THE_PEAK.map(|part| part * self.peak * level.times));
        let mut sizes: Vec<u64> = parts.map(|size| (size / step as f64).round() as u64 * step).collect();
        sizes.extend(fewest.map(|steps| steps * step).into_iter().chain([own.round() as u64]));
        sort_by(&mut sizes, u64::cmp);
        sizes.dedup();
        let mut points = Vec::new();
        for size in sizes {
            runner.pause().await;
            points.extend(cost(size).map(|cost| (size as f64, cost)));
        }
        Curve::under(points).unwrap_or(Curve::needing(own, 0.0))
    }

    /// The cheapest size in each month that has a curve. `first` is that of month 1, if it is decided.
    async fn sizes(&self, outline: &Outline<'_>, first: Option<u32>, runner: &impl Runner) -> Vec<u64> {
        let (term, every) = (self.quote.months as usize, outline.settings.budget.order_every_months as usize);
        let held = |month: usize| u64::from(self.terms.held_in(month as u32 + 1).units);
        let signed = u64::from(first.unwrap_or(0)).saturating_sub(held(0));
        let mut sizes: Vec<u64> =
            (0..self.curves.len()).map(|month| held(month) + if month < term { signed } else { 0 }).collect();
        let months: Vec<(Curve, u64)> = self.curves.iter().cloned().zip(sizes.iter().copied()).collect();
        // An order can always be renewed when it ends.
        let is_turn = |month: &usize| month.is_multiple_of(every) || month.is_multiple_of(term);
        let starts = (usize::from(first.is_some())..months.len()).filter(is_turn).collect();
        let problem =
            Problem { months: &months, decided_months: months.len(), quotes: &[(&self.quote, starts)] };
        for order in schedule(&problem, runner).await {
            sizes.iter_mut().skip(order.month).take(term).for_each(|size| *size += order.gpus);
        }
        sizes
    }

    fn cost(&self, sizes: &[u64]) -> f64 {
        let month = |(curve, size): (&Curve, &u64)| {
            curve.cost(*size as f64) + *size as f64 * self.quote.per_gpu_hour * MONTH_HOURS
        };
        self.curves.iter().zip(sizes).take(self.quote.months as usize).map(month).sum()
    }
}

/// With so many times the GPUs that are left to the search, and the units that are.
fn in_proportion(settings: &Settings, plan: &Design, times: f64) -> Design {
    let scaled =
        |replicas: u32, given: Option<u32>| given.unwrap_or(whole_replicas(f64::from(replicas) * times));
    let (own, given) = (plan.fleet, &settings.fleet);
    let fleet = FleetSize::new(
        settings,
        scaled(own.committed_replicas, given.reserved_replicas),
        scaled(own.max_burst_replicas, given.max_burst_replicas),
    );
    plan.with_fleet(settings, fleet).with_units(own.provisioned.following(settings, times))
}
