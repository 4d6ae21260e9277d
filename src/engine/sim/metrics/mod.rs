//! Outcomes, kept in histograms and fixed buckets of time.

mod histogram;
mod rows;
mod series;
mod summary;

pub use self::rows::Row;
use self::{histogram::Histogram, rows::Rows, series::Buckets};
use super::{Cause, Request, Served, System, fleet::Fleet, report::Counts};
use crate::engine::{demand::Class, evaluation::Tier, stats::greater};

/// A time this little over its target meets it: the rest is rounding.
const ROUNDING_S: f64 = 1e-7;

/// One tenant's requests of one class.
#[derive(Debug, Default)]
struct Cell {
    /// `completed` is left to the histogram.
    counts: Counts,
    ttft: Histogram,
}

#[derive(Debug)]
pub(super) struct Recorder {
    measured_s: (f64, f64),
    /// The gateway's fixed delay. It holds up every request alike, so it is added here.
    delay_s: f64,
    targets_s: [(f64, f64); 2],
    /// By tenant, then by class.
    cells: Vec<Cell>,
    tpot: Histogram,
    latency: Histogram,
    wait: Histogram,
    task_time: Histogram,
    failed_tasks: u64,
    late_by_tier: [u64; 3],
    started_late: u64,
    /// Of completed requests.
    input_tokens: u64,
    cached_input_tokens: u64,
    causes: Vec<(Cause, u64)>,
    buckets: Buckets,
    rows: Rows,
    next_id: u32,
    waiting: i64,
    waiting_at_end: i64,
}

impl Recorder {
    pub fn new(system: &System) -> Self {
        Self {
            measured_s: system.measured_s(),
            delay_s: system.settings.gateway.delay_ms * 1e-3,
            targets_s: [Class::Interactive, Class::Batch].map(|class| system.settings.target_s(class)),
            cells: (0..2 * (system.demand.tenants.len() + 1)).map(|_| Cell::default()).collect(),
            tpot: Histogram::default(),
            latency: Histogram::default(),
            wait: Histogram::default(),
            task_time: Histogram::default(),
            failed_tasks: 0,
            late_by_tier: [0; 3],
            started_late: 0,
            input_tokens: 0,
            cached_input_tokens: 0,
            causes: Vec::new(),
            buckets: Buckets::new(system.measured_s()),
            rows: Rows::new(system),
            next_id: 0,
            waiting: 0,
            waiting_at_end: 0,
        }
    }

    pub fn keep_rows(&mut self) {
        self.rows.are_kept = true;
    }

    pub fn next_row(&mut self) -> Option<Row> {
        self.rows.next()
    }

    /// Counts an arrival.
    #[inline(always)]
    pub fn offer(&mut self, request: &Request) {
        if self.counts(request) {
            self.cell(request).counts.offered += 1;
        }
    }

    /// Gives an arrival the number by which its row is put back in order.
    pub fn number(&mut self, request: &mut Request) {
        if self.counts(request) {
            request.id = self.next_id;
            self.next_id = self.next_id.wrapping_add(1);
        }
    }

    /// `otherwise` is to blame for a request that was slow though nothing held it up.
    #[inline(always)]
    pub fn complete(&mut self, served: &Served, tier: Tier, otherwise: Cause) {
        let request = &served.request;
        if !self.counts(request) {
            return;
        }
        let ttft_s = served.first_token_s - request.arrival_s + self.delay_s;
        let (decode_s, steps) = (served.finished_s - served.first_token_s, f64::from(request.decode_steps()));
        let wait_s = greater(served.wait_s, 0.0);
        self.cell(request).ttft.add(ttft_s);
        self.latency.add(ttft_s + decode_s);
        self.wait.add(wait_s);
        self.input_tokens += u64::from(request.input_tokens);
        self.cached_input_tokens += u64::from(request.cached_input_tokens);
        if steps > 0.0 {
            self.tpot.add(decode_s / steps);
        }
        let bucket = self.buckets.at(request.arrival_s);
        bucket.completed[tier as usize] += 1;
        bucket.wait_s += wait_s;
        bucket.max_wait_s = greater(wait_s, bucket.max_wait_s);

        let (ttft_target_s, tpot_target_s) = self.targets_s[request.class as usize];
        let started_late = ttft_s > ttft_target_s + ROUNDING_S;
        let is_late = started_late | (decode_s > tpot_target_s * steps + ROUNDING_S);
        if is_late | request.held_by.is_some() {
            self.judge(request, is_late.then_some((tier, started_late)), otherwise);
        }
        if request.chained && request.calls_left == 0 {
            self.task_time.add(f64::from(request.task_elapsed_s) + ttft_s + decode_s);
        }
        if self.rows.are_kept {
            self.rows.put(request, Some((ttft_s * 1e3, (ttft_s + decode_s) * 1e3)));
        }
    }

    /// `lateness` holds the tier that was late, and whether the first token was.
    #[inline(never)]
    fn judge(&mut self, request: &Request, lateness: Option<(Tier, bool)>, otherwise: Cause) {
        let cause = request.held_by.unwrap_or(otherwise);
        if cause == Cause::Quota {
            self.cell(request).counts.over_quota += 1;
        } else if let Some((tier, started_late)) = lateness {
            let is_delay = started_late && self.delay_s > 0.5 * self.targets_s[request.class as usize].0;
            self.late_by_tier[tier as usize] += 1;
            self.miss(request, if is_delay { Cause::Gateway } else { cause }, started_late);
        }
    }

    pub fn fail(&mut self, request: &Request, cause: Cause) {
        if !self.counts(request) {
            return;
        }
        self.cell(request).counts.failed += 1;
        self.buckets.at(request.arrival_s).failed += 1;
        self.failed_tasks += u64::from(request.chained);
        if cause == Cause::Quota {
            self.cell(request).counts.over_quota += 1;
        } else {
            self.miss(request, cause, true);
        }
        if self.rows.are_kept {
            self.rows.put(request, None);
        }
    }

    fn miss(&mut self, request: &Request, cause: Cause, started_late: bool) {
        self.cell(request).counts.missed += 1;
        self.buckets.at(request.arrival_s).missed += 1;
        self.started_late += u64::from(started_late);
        match self.causes.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, misses)) => *misses += 1,
            None => self.causes.push((cause, 1)),
        }
    }

    pub fn degrade(&mut self, request: &Request) {
        self.cell(request).counts.degraded += u64::from(request.arrival_s >= self.measured_s.0);
    }

    /// Counts a 429.
    pub fn refuse(&mut self, now_s: f64) {
        if now_s >= self.measured_s.0 {
            self.buckets.at(now_s).refused_calls += 1;
        }
    }

    /// Follows the number of requests that are waiting.
    #[inline(always)]
    pub fn wait(&mut self, change: i64, now_s: f64) {
        self.waiting += change;
        if change > 0 && now_s >= self.measured_s.0 {
            let bucket = self.buckets.at(now_s);
            bucket.queue_depth = bucket.queue_depth.max(self.waiting);
        }
    }

    pub fn is_anyone_waiting(&self) -> bool {
        self.waiting > 0
    }

    /// Returns when the next bucket closes.
    pub fn close_bucket(&mut self, fleet: &mut Fleet, now_s: f64) -> Option<f64> {
        self.waiting_at_end = self.waiting;
        self.buckets.close(fleet.pools.each_mut().map(|pool| pool.totals(now_s)), self.waiting)
    }

    /// Whether a request arrived after the warm-up.
    #[inline(always)]
    fn counts(&self, request: &Request) -> bool {
        request.arrival_s >= self.measured_s.0
    }

    #[inline(always)]
    fn cell(&mut self, request: &Request) -> &mut Cell {
        &mut self.cells[2 * usize::from(request.tenant) + request.class as usize]
    }
}
