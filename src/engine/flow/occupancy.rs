//! A pool's behaviour at each fill, as a table: a run looks it up at every tick.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use super::{
    ageing::Ageing,
    curve::Curve,
    pool::{Chances, Pool},
};
use crate::engine::{
    serving::router::Routing,
    stats::{lesser, ratio, sort_by},
};

/// Rows lie so many standard deviations of the fill to either side of each place where chances turn.
const AROUND: [f64; 6] = [0.0, 0.5, 1.2, 2.2, 3.5, 5.5];
/// And at these parts of a batch from which a replica gets no faster, where queues grow steeply.
const UNDER_FULL: [f64; 6] = [0.995, 0.985, 0.97, 0.95, 0.92, 0.87];
/// The most departures in a tick that one more request is taken to hold up.
const MOST_SLOWING: f64 = 0.3;
const EVEN_ROWS: u32 = 12;
const OVERLOAD_ROWS: usize = 12;
/// Pools up to this size have a table each. Larger ones share one with those within a tenth of them.
const EXACT_REPLICAS: u32 = 16;

/// All that a table depends on, but for its kind of traffic.
#[derive(Debug, Clone, Copy)]
pub struct Rules {
    pub routing: Routing,
    pub tick_s: f64,
    /// Whether a request that finds the pool at its threshold has nowhere to go but a free place, and else fails.
    pub fails_when_full: bool,
    pub degrades: bool,
}

type Key = (usize, u32, u32, u64, bool, bool);

/// The tables made so far. Designs that a search tries share most of them.
#[derive(Debug, Default)]
pub struct Tables(RefCell<BTreeMap<Key, Rc<Table>>>);

impl Tables {
    pub fn get(
        &self,
        kind: usize,
        curve: &Rc<Curve>,
        rules: Rules,
        (reserved, ready): (u32, u32),
    ) -> Rc<Table> {
        let spare_bits = (ready / EXACT_REPLICAS).checked_ilog2().map_or(0, |bits| bits + 1);
        let replicas = ready >> spare_bits << spare_bits;
        let parts = replicas.min(2 * EXACT_REPLICAS);
        let reserved_parts = (f64::from(reserved) * f64::from(parts) / f64::from(ready)).round() as u32;
        let threshold = rules.routing.requests_held(curve.useful_batch, curve.requests_per_work_s);
        let key =
            (kind, replicas, reserved_parts, threshold.to_bits(), rules.fails_when_full, rules.degrades);
        let table = || {
            let pool = Pool {
                curve: curve.clone(),
                replicas: replicas.into(),
                reserved: f64::from(reserved_parts) * f64::from(replicas) / f64::from(parts),
                fill: threshold.min(curve.largest_batch),
                degrades: rules.degrades,
            };
            let threshold =
                if rules.fails_when_full { threshold.max(curve.largest_batch) } else { threshold };
            Rc::new(Table::new(pool, threshold, rules.tick_s))
        };
        self.0.borrow_mut().entry(key).or_insert_with(table).clone()
    }
}

/// Everything here is work for each replica, in seconds.
#[derive(Debug)]
pub struct Table {
    pool: Pool,
    /// What was held before a tick and came in it, less what was already due to leave, if the tick ends on each row.
    intakes: Vec<f64>,
    rows: Vec<Row>,
    /// The requests in the pool from which the router moves on.
    most: f64,
    threshold: usize,
    overloaded: [OnceCell<Chances>; OVERLOAD_ROWS + 1],
    /// What the largest batch holds. More than that is queued.
    pub running: f64,
    /// What a reserved replica holds before a burst replica gets any.
    pub fill: f64,
}

#[derive(Debug)]
struct Row {
    requests: f64,
    held: f64,
    /// The part of a tick's departures at this fill that follows it late, and [`Ageing::again`].
    late: f64,
    again: f64,
    /// One over the distance to the next row's intake.
    per_intake: f64,
    /// Where requests over the threshold stay in the pool, and where they leave it.
    holding: OnceCell<Chances>,
    spilling: OnceCell<Chances>,
}

/// A place between two rows.
#[derive(Debug, Clone, Copy, Default)]
pub struct Place {
    row: usize,
    along: f64,
}

impl Table {
    fn new(pool: Pool, threshold: f64, tick_s: f64) -> Self {
        let (curve, replicas) = (&pool.curve, pool.replicas);
        let most = (threshold * replicas * (1.0 - 1e-12)).ceil().max(1.0);
        let mut counts: Vec<f64> = batches(&pool, most / replicas).map(|batch| batch * replicas).collect();
        counts.retain(|count| *count >= 0.0 && (count - most).abs() > 1e-6 * most);
        counts.push(most);
        sort_by(&mut counts, f64::total_cmp);
        counts.dedup_by(|next, kept| *next - *kept < 1e-7 * *next || *next == 0.0);
        let to_work = 1.0 / (curve.requests_per_work_s * replicas);
        let (mut intakes, mut lags) = (Vec::new(), Vec::new());
        let (mut below, mut leaving, mut late) = (0.0, 0.0_f64, 0.0);
        for &count in &counts {
            let more_leaving = (pool.departures(count) * tick_s - leaving).max(0.0);
            let [running, before] = [count, below].map(|count| count.min(curve.largest_batch * replicas));
            let turns = ratio(leaving + 0.5 * more_leaving, running.midpoint(before));
            let ageing = Ageing::new(turns, curve.service_variation);
            // Newcomers also slow the others, so departures can fall as a pool fills. The table has to keep rising.
            late += ageing.put_off
                * (turns * (running - before)).min(more_leaving + MOST_SLOWING * (running - before));
            (below, leaving) = (count, leaving + more_leaving);
            intakes.push((count + leaving - late) * to_work);
            lags.push((late * to_work, ageing.again));
        }
        let row = |(index, requests): (usize, &f64)| Row {
            requests: *requests,
            held: requests * to_work,
            late: lags[index].0,
            again: lags[index].1,
            per_intake: intakes.get(index + 1).map_or(0.0, |next| 1.0 / (next - intakes[index]).max(1e-300)),
            holding: OnceCell::new(),
            spilling: OnceCell::new(),
        };
        Self {
            rows: counts.iter().enumerate().map(row).collect(),
            threshold: counts.partition_point(|count| *count < most),
            running: curve.largest_batch / curve.requests_per_work_s,
            fill: pool.fill / curve.requests_per_work_s,
            overloaded: Default::default(),
            intakes,
            most,
            pool,
        }
    }

    /// The most that a tick can take in and end at the threshold, and the part of that which does not arrive in it
    /// when the pool stays there.
    #[inline]
    pub fn at_threshold(&self) -> (f64, f64) {
        (self.intakes[self.threshold], self.rows[self.threshold].held - self.rows[self.threshold].late)
    }

    /// Where a tick ends that takes in so much. `near` is a guess.
    #[inline]
    pub fn place(&self, intake: f64, near: Place) -> Place {
        let row = match self.intakes.get(near.row..near.row + 2) {
            Some(&[low, high]) if low <= intake && intake < high => near.row,
            _ => self.intakes.partition_point(|low| *low <= intake).clamp(1, self.rows.len() - 1) - 1,
        };
        Place { row, along: (intake - self.intakes[row]) * self.rows[row].per_intake }
    }

    /// What is held at the end of a tick, and what is due to leave in the next, given what was due in this one.
    #[inline]
    pub fn held_and_due(&self, place: Place, was_due: f64) -> (f64, f64) {
        let (low, high) = (&self.rows[place.row], &self.rows[place.row + 1]);
        let late = low.late + place.along * (high.late - low.late);
        (low.held + place.along * (high.held - low.held), late - high.again * (late - was_due))
    }

    #[inline]
    pub fn holding(&self, place: Place) -> Chances {
        let of = |row: &Row| *row.holding.get_or_init(|| self.around(row.requests, f64::INFINITY));
        between(of(&self.rows[place.row]), of(&self.rows[place.row + 1]), place.along)
    }

    /// At a place under the threshold.
    #[inline]
    pub fn spilling(&self, place: Place) -> Chances {
        let of = |row: &Row| *row.spilling.get_or_init(|| self.around(row.requests, self.most));
        between(of(&self.rows[place.row]), of(&self.rows[place.row + 1]), place.along)
    }

    /// At the threshold, with `excess` of the arrivals more than it can serve. Chance blocks a share of the rest.
    #[inline]
    pub fn overloaded(&self, excess: f64) -> Chances {
        // The rows are closest where the excess is small, since chance matters most there.
        let position = excess.sqrt() * OVERLOAD_ROWS as f64;
        let row = (position as usize).min(OVERLOAD_ROWS - 1);
        let of = |row: usize| {
            *self.overloaded[row].get_or_init(|| {
                let excess = ((row * row) as f64 / (OVERLOAD_ROWS * OVERLOAD_ROWS) as f64).min(0.99);
                let arrivals = self.pool.departures(self.most) / (1.0 - excess);
                let chances = self.pool.chances(arrivals, self.most, self.most);
                Chances { blocked: ((chances.blocked - excess) / (1.0 - excess)).max(0.0), ..chances }
            })
        };
        between(of(row), of(row + 1), position - row as f64)
    }

    #[cold]
    fn around(&self, requests: f64, most: f64) -> Chances {
        self.pool.chances(self.pool.departures(requests), requests, most)
    }
}

#[inline(always)]
fn between(low: Chances, high: Chances, along: f64) -> Chances {
    let along = lesser(along, 1.0);
    Chances {
        blocked: low.blocked + along * (high.blocked - low.blocked),
        missed: low.missed + along * (high.missed - low.missed),
        on_burst: low.on_burst + along * (high.on_burst - low.on_burst),
    }
}

/// The requests a replica at which the table has rows.
fn batches(pool: &Pool, threshold: f64) -> impl Iterator<Item = f64> {
    let (curve, full) = (&pool.curve, pool.curve.largest_batch);
    let in_time = curve.slack_s.max(0.0) * curve.at(full).0;
    let turns = [threshold, curve.useful_batch, full, full + in_time];
    let around = turns.into_iter().flat_map(move |turn| {
        AROUND.into_iter().flat_map(move |sigmas| {
            [-1.0, 1.0].map(|side| turn + side * sigmas * (turn / pool.replicas).sqrt())
        })
    });
    let even = (0..=EVEN_ROWS).map(move |row| pool.fill * f64::from(row) / f64::from(EVEN_ROWS));
    let under_full = UNDER_FULL.into_iter().flat_map(move |part| [part, part * full]);
    let queued = [0.25, 0.5, 1.5, 2.0, 4.0, 16.0, 1e3].map(|times| full + times * (in_time + 1.0));
    let reserved_full = pool.fill * pool.reserved / pool.replicas;
    let levels = curve.levels.iter().map(|level| level.batch);
    around.chain(even).chain(under_full).chain(queued).chain(levels).chain([reserved_full, 2.0 * threshold])
}
