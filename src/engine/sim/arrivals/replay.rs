//! A request log played again. Scale and levers drop, copy and resize its requests, and never move time.

use crate::engine::{
    demand::{Load, LoggedRequest, usage::RequestLog},
    random::{Purpose, Random},
    serving::{event_queue::EventQueue, hardware::Mix},
    sim::{Origin, Request, System},
    stats::ratio,
};

#[derive(Debug)]
pub(super) struct Replay {
    originals: Originals,
    stream: usize,
    change: Change,
    /// The copies still to come of each recent request, by the time of the next.
    copies: EventQueue<Copies>,
    next: Request,
    /// Gives each row of the log its own random numbers.
    seeded: Random,
    /// And each session, since its calls must be dropped, copied and moved together or they would share nothing.
    by_session: Random,
}

#[derive(Debug, Clone)]
struct Copies {
    request: Request,
    row: usize,
    left: u32,
    until_s: f64,
    random: Random,
}

impl Replay {
    /// `None` without a log, or without a stream for it to stand for.
    pub fn new(system: &System) -> Option<Self> {
        let stream = system.demand.streams.iter().position(|stream| stream.logged.is_some())?;
        let mut replay = Self {
            originals: Originals::new(system, system.log.clone()?),
            stream,
            change: Change::NONE,
            copies: EventQueue::default(),
            next: Request::new(f64::NEG_INFINITY, 0, 0),
            seeded: Random::new(system.settings.seed, Purpose::Replay),
            by_session: Random::new(system.settings.seed, Purpose::Sessions),
        };
        while replay.next_s() < system.start_s() {
            replay.move_on(system);
        }
        Some(replay)
    }

    pub fn stream(&self) -> usize {
        self.stream
    }

    #[inline(always)]
    pub fn next_s(&self) -> f64 {
        self.next.arrival_s
    }

    #[inline(always)]
    pub fn first(&self) -> &Request {
        &self.next
    }

    #[inline(never)]
    pub fn move_on(&mut self, system: &System) {
        let following = self.following(system).filter(|request| request.arrival_s < self.originals.cut_off_s);
        self.next = following.unwrap_or(Request::new(f64::INFINITY, 0, 0));
    }

    #[inline(always)]
    fn following(&mut self, system: &System) -> Option<Request> {
        loop {
            if let Some((arrival_s, copies)) = self.copies.pop_due(self.originals.next_s) {
                let request =
                    Request { arrival_s, origin: Origin::logged(copies.row, copies.left), ..copies.request };
                self.plan(Copies { left: copies.left - 1, ..copies }, arrival_s);
                return Some(request);
            }
            let index = self.originals.index;
            let mut random = self.seeded.at(index as u64);
            let (logged, arrival_s) = self.originals.pop()?;
            let (log, row) = (&self.originals.log, self.originals.log.row(index));
            if logged.time_s >= self.change.until_s {
                self.change = Change::at(system, self.stream, logged.time_s);
            }
            let request = Request {
                tenant: logged.tenant.min(self.change.other_tenant),
                origin: Origin::logged(row, 0),
                stream: self.stream as u16,
                class: system.demand.streams[self.stream].class,
                ..self.change.resize(&logged, arrival_s, &mut random)
            };
            if let Some(session) = log.prefixes().and_then(|(prefixes, _)| prefixes.session(row)) {
                random = self.by_session.at(session.into());
            }
            let (left, is_kept) = (random.round(self.change.copies), random.round(self.change.kept) > 0);
            let until_s = arrival_s + system.settings.demand.burst.copy_shift_s;
            self.plan(Copies { request, row, left, until_s, random }, arrival_s);
            if is_kept {
                return Some(request);
            }
        }
    }

    #[inline(always)]
    fn plan(&mut self, mut copies: Copies, after_s: f64) {
        if copies.left > 0 {
            self.copies.push(copies.random.earliest(copies.left, after_s, copies.until_s).max(0.0), copies);
        }
    }
}

/// The log's own requests, with those that share a rounded time spread over its step.
#[derive(Debug)]
struct Originals {
    log: RequestLog,
    index: usize,
    end: usize,
    origin_s: f64,
    cut_off_s: f64,
    grid_s: Option<f64>,
    /// The end of the requests that share the next one's time, and of the time that they stand for.
    group: (usize, f64),
    next_s: f64,
    seeded: Random,
}

impl Originals {
    fn new(system: &System, log: RequestLog) -> Self {
        let grid_s = log.grid_s().filter(|_| system.settings.demand.burst.spread_rounded_times);
        let earliest_s =
            system.stretch.warm_up_from_s - system.settings.demand.burst.copy_shift_s - grid_s.unwrap_or(0.0);
        let (origin_s, cut_off_s) = (system.origin_s(), system.cut_off_s());
        let (index, end) = (log.position(earliest_s.max(origin_s)), log.position(origin_s + cut_off_s));
        let seeded = Random::new(system.settings.seed, Purpose::RoundedTimes);
        let mut originals =
            Self { log, index, end, origin_s, cut_off_s, grid_s, group: (0, 0.0), next_s: 0.0, seeded };
        originals.time_next();
        originals
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<(LoggedRequest, f64)> {
        let next = (self.index < self.end).then(|| (self.log.get(self.index), self.next_s))?;
        self.index += 1;
        self.time_next();
        Some(next)
    }

    #[inline(always)]
    fn time_next(&mut self) {
        if self.index >= self.end {
            self.next_s = f64::INFINITY;
            return;
        }
        let time_s = |index: usize| self.log.get(index).time_s - self.origin_s;
        if self.index >= self.group.0 {
            self.next_s = time_s(self.index).max(self.next_s);
            let Some(grid_s) = self.grid_s else { return };
            let is_later = |index: &usize| time_s(*index) > self.next_s + 0.1 * grid_s;
            let later = (self.index + 1..self.end).find(is_later);
            self.group =
                (later.unwrap_or(self.end), later.map_or(f64::INFINITY, time_s).min(self.next_s + grid_s));
            if self.group.0 == self.index + 1 {
                return;
            }
        }
        let mut random = self.seeded.at(self.index as u64);
        self.next_s = random.earliest((self.group.0 - self.index) as u32, self.next_s, self.group.1);
    }
}

/// How one step's demand differs from what the log holds for it.
#[derive(Debug, Clone, Copy)]
struct Change {
    until_s: f64,
    /// The chance that a request is played, and how many copies of it are on average.
    kept: f64,
    copies: f64,
    /// The mean sizes in the log and in the demand, where they differ.
    sizes: Option<(Mix, Mix)>,
    other_tenant: u16,
}

impl Change {
    const NONE: Self =
        Self { until_s: f64::NEG_INFINITY, kept: 1.0, copies: 0.0, sizes: None, other_tenant: 0 };

    #[cold]
    fn at(system: &System, stream: usize, time_s: f64) -> Self {
        let (timeline, stream) = (&system.demand.timeline, &system.demand.streams[stream]);
        let step = timeline.step_at(time_s);
        let logged = stream.logged.as_ref().map_or(Load::default(), |logged| logged[step]);
        let scale = ratio(stream.loads[step].requests, logged.requests);
        let (was, is) = (Mix::of(&logged), Mix::of(&stream.loads[step]));
        let differ = |length: fn(&Mix) -> f64| (length(&was) - length(&is)).abs() > 1e-9 * length(&was);
        let is_resized = differ(|mix| mix.input_tokens)
            || differ(|mix| mix.cached_input_tokens)
            || differ(|mix| mix.output_tokens);
        Self {
            until_s: timeline.time_s(step + 1),
            kept: scale.min(1.0) * system.fraction,
            copies: (scale - 1.0).max(0.0) * system.fraction,
            sizes: is_resized.then_some((was, is)),
            other_tenant: system.demand.tenants.len() as u16,
        }
    }

    #[inline(always)]
    fn resize(&self, logged: &LoggedRequest, arrival_s: f64, random: &mut Random) -> Request {
        let request = Request::new(arrival_s, logged.input_tokens, logged.output_tokens);
        let Some((was, is)) = self.sizes else {
            return Request {
                cached_input_tokens: logged.cached_input_tokens.min(logged.input_tokens),
                ..request
            };
        };
        // Where the log has no tokens of a kind, every request takes the assumed mean.
        let resized =
            |tokens: u32, was: f64, is: f64| if was > 0.0 { f64::from(tokens) * is / was } else { is };
        let input = resized(logged.input_tokens, was.input_tokens, is.input_tokens);
        let cached_share = |mix: Mix| ratio(mix.cached_input_tokens, mix.input_tokens);
        let own_share = ratio(logged.cached_input_tokens.into(), logged.input_tokens.into());
        let share = if cached_share(is) <= cached_share(was) {
            own_share * ratio(cached_share(is), cached_share(was))
        } else {
            1.0 - (1.0 - own_share) * (1.0 - cached_share(is)) / (1.0 - cached_share(was))
        };
        let input_tokens = random.round(input);
        Request {
            input_tokens,
            cached_input_tokens: random.round(input * share).min(input_tokens),
            output_tokens: random.round(resized(logged.output_tokens, was.output_tokens, is.output_tokens)),
            ..request
        }
    }
}
