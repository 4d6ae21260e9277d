//! The orders of provisioned throughput that a search may choose from: a ladder for each count that is left open.

use crate::engine::{
    design::Purchase,
    scenario::MAX_PROVIDERS,
    serving::provider::{Units, provisioned::UnitKind, units_for},
    stats::Ranked,
    workload::Workload,
};

pub const MOST_LADDERS: usize = 2 * MAX_PROVIDERS;
/// No order is larger than this many times what the busiest window needs.
const REACH: f64 = 200.0;

/// One on each ladder. Rung 0 orders nothing, rung 1 is the smallest order, and each above it is a step more.
pub type Rungs = [i64; MOST_LADDERS];

pub struct Ladders {
    given: Purchase,
    all: Vec<Ladder>,
}

struct Ladder {
    provider: usize,
    /// Of its kind among the provider's.
    place: usize,
    kind: UnitKind,
    held: u32,
    /// What all of the traffic needs in the middle window, and in the busiest.
    median: f64,
    peak: f64,
}

impl Ladders {
    pub fn new(workload: &Workload) -> Self {
        let mut all = Vec::new();
        for (index, provider, terms) in workload.settings().provisioned().filter(|(_, _, it)| it.is_open()) {
            for (place, kind) in terms.kinds().enumerate().filter(|(_, kind)| kind.units.is_none()) {
                let loads = workload.windows.counted_loads();
                let needs =
                    Ranked::new(loads.map(|load| units_for(provider, &load, workload.window_s())[place]));
                let (held, median, peak) =
                    (terms.held_units().counts()[place], needs.percentile(50.0), needs.max());
                all.push(Ladder { provider: index, place, kind, held, median, peak });
            }
        }
        Self { given: Purchase::given(workload.settings()), all }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn purchase(&self, rungs: &[i64]) -> Purchase {
        self.all.iter().zip(rungs).fold(self.given, |purchase, (ladder, rung)| {
            let mut counts = purchase.of(ladder.provider).counts();
            counts[ladder.place] = ladder.units(*rung);
            purchase.with(ladder.provider, Units::of(counts))
        })
    }

    /// Those for `scale` times the units of a purchase.
    pub fn rungs(&self, purchase: Purchase, scale: f64) -> Rungs {
        self.each(|_, ladder| match purchase.of(ladder.provider).counts()[ladder.place] {
            units if units <= ladder.held => 0,
            units => ladder.rung(f64::from(units) * scale),
        })
    }

    /// The nearest that can be ordered and are of use: a provider's two kinds are bought together or not at all.
    pub fn allowed(&self, rungs: &[i64]) -> Rungs {
        let lacks = |provider: usize| {
            self.all.iter().zip(rungs).any(|(it, rung)| it.provider == provider && it.held == 0 && *rung <= 0)
        };
        self.each(|index, ladder| match lacks(ladder.provider) {
            true => 0,
            false => rungs[index].clamp(0, ladder.rung(REACH * ladder.peak).max(1)),
        })
    }

    /// With each provider alone: at the middle window's need, and with room above the busiest window's.
    pub fn starts(&self) -> Vec<Rungs> {
        let levels: [fn(&Ladder) -> f64; 2] = [|ladder| ladder.median, |ladder| ladder.peak / 0.7];
        self.providers().flat_map(|provider| levels.map(|level| self.of_one(provider, level))).collect()
    }

    /// With `times` the busiest window's need from the first provider.
    pub fn ample(&self, times: f64) -> Rungs {
        let first = self.providers().next();
        first.map_or_else(Rungs::default, |provider| self.of_one(provider, |ladder| times * ladder.peak))
    }

    /// The ways in which a walk may go from `rungs`, each with about how many such moves make up the order there.
    /// Two kinds of unit also move together, in the proportion that the traffic needs them.
    pub fn moves(&self, rungs: &[i64]) -> Vec<(Rungs, i64)> {
        let mut moves = Vec::new();
        for (index, ladder) in self.all.iter().enumerate() {
            if let Some(other) = self.all.get(index + 1).filter(|other| other.provider == ladder.provider) {
                let steps = |it: &Ladder| (it.peak / f64::from(it.kind.unit_step)).max(1.0);
                let fewer = steps(ladder).min(steps(other));
                let both = self.each(|_, it| {
                    i64::from(it.provider == ladder.provider) * (steps(it) / fewer).round() as i64
                });
                moves.push((both, rungs[index].min(rungs[index + 1])));
            }
            moves.push((self.each(|other, _| i64::from(other == index)), rungs[index]));
        }
        moves
    }

    fn providers(&self) -> impl Iterator<Item = usize> {
        self.all.chunk_by(|a, b| a.provider == b.provider).map(|ladders| ladders[0].provider)
    }

    fn of_one(&self, provider: usize, level: impl Fn(&Ladder) -> f64) -> Rungs {
        self.each(
            |_, ladder| if ladder.provider == provider { ladder.rung(level(ladder).max(1.0)) } else { 0 },
        )
    }

    fn each(&self, rung: impl Fn(usize, &Ladder) -> i64) -> Rungs {
        std::array::from_fn(|index| self.all.get(index).map_or(0, |ladder| rung(index, ladder)))
    }
}

impl Ladder {
    fn first(&self) -> u32 {
        self.kind.order_for(f64::from(self.held) + 1.0)
    }

    fn units(&self, rung: i64) -> u32 {
        let (first, step) = (self.first(), self.kind.unit_step);
        match rung {
            ..=0 => self.held,
            1 => first,
            _ => self.kind.order_for((f64::from(first / step) + (rung - 1) as f64) * f64::from(step)),
        }
    }

    /// The lowest with so many units.
    fn rung(&self, units: f64) -> i64 {
        let steps = |units: u32| i64::from(units / self.kind.unit_step);
        match units <= f64::from(self.held) {
            true => 0,
            false => 1 + steps(self.kind.order_for(units)) - steps(self.first()),
        }
    }
}
