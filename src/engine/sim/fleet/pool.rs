//! The replicas of one tier: which is due next, which has room, and which are starting or draining.

use std::collections::VecDeque;

use crate::engine::{
    demand::sharing::Prefix,
    serving::hardware::ReplicaModel,
    sim::{Replica, Request, Served, Work, tournament::Tournament},
};

/// A key of `by_load` holds the requests from this bit on, below that the replica's turn, and last its index.
const LOAD_BIT: u32 = 45;
const TURN_BIT: u32 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Off,
    Starting,
    Ready,
    /// Takes no more requests, and stops after its last.
    Draining,
    /// A spot replica that has had its notice. It drains too, and cannot be taken back.
    Noticed,
}

#[derive(Debug)]
struct Member {
    replica: Replica,
    state: State,
    requested_s: f64,
    noticed_s: f64,
    /// Of equally loaded replicas, that with the lowest is next. It is in its place in the key.
    turn: u64,
}

#[derive(Debug)]
pub(in crate::engine::sim) struct Pool {
    members: Vec<Member>,
    /// By the bits of the time at which their runs end.
    pub by_due: Tournament,
    /// Ready replicas that have room, by the requests that they hold.
    by_load: Tournament,
    /// With the time at which each will be ready, earliest first.
    starting: VecDeque<(f64, usize)>,
    ready: Vec<u32>,
    draining: u32,
    /// Requests on ready replicas.
    outstanding: u32,
    counted_until_s: f64,
    ready_s: f64,
    billed_s: f64,
    measured_s: (f64, f64),
    /// The measured part of the lifetimes of replicas that have stopped.
    stopped_lifetimes_s: f64,
    /// Read and written since the autoscaler's last poll.
    pub tokens: [u64; 2],
    pub starts: u64,
    pub interruptions: u64,
}

/// A pool's state, added up over time.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::engine::sim) struct PoolTotals {
    pub work: Work,
    pub ready_s: f64,
    /// Starting, ready or draining.
    pub billed_s: f64,
}

impl Pool {
    pub fn new(model: &ReplicaModel, most: u32, measured_s: (f64, f64)) -> Self {
        let member = |_| Member {
            replica: Replica::new(model),
            state: State::Off,
            requested_s: 0.0,
            noticed_s: 0.0,
            turn: 0,
        };
        Self {
            members: (0..most).map(member).collect(),
            by_due: Tournament::new(most as usize),
            by_load: Tournament::new(most as usize),
            starting: VecDeque::new(),
            ready: Vec::new(),
            draining: 0,
            outstanding: 0,
            counted_until_s: 0.0,
            ready_s: 0.0,
            billed_s: 0.0,
            measured_s,
            stopped_lifetimes_s: 0.0,
            tokens: [0; 2],
            starts: 0,
            interruptions: 0,
        }
    }

    /// The most replicas that it may have.
    pub fn cap(&self) -> u32 {
        self.members.len() as u32
    }

    pub fn ready(&self) -> u32 {
        self.ready.len() as u32
    }

    /// Replicas that are ready or on their way.
    pub fn size(&self) -> u32 {
        self.ready() + self.starting.len() as u32
    }

    pub fn outstanding(&self) -> u32 {
        self.outstanding
    }

    /// Orders pools by their least loaded replica with room.
    #[inline(always)]
    pub fn load_rank(&self) -> u64 {
        self.by_load.least() >> LOAD_BIT
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.by_load.winner().is_some()
    }

    /// The least loaded replica. The pool must have room.
    #[inline(always)]
    pub fn least_loaded(&self) -> usize {
        self.by_load.winner().expect("the pool has room")
    }

    #[inline]
    pub fn nth_ready(&self, number: usize) -> Option<usize> {
        self.ready.get(number).map(|index| *index as usize)
    }

    #[inline]
    pub fn ready_replica(&self, index: usize) -> Option<&Replica> {
        Some(&self.members[index]).filter(|member| member.state == State::Ready).map(|member| &member.replica)
    }

    /// Gives a request to a ready replica, with or without room, and returns the tokens that it has cached for it.
    #[inline]
    pub fn submit_to(
        &mut self,
        index: usize,
        request: Request,
        prefix: Option<&Prefix>,
        turn: u64,
        now_s: f64,
    ) -> u32 {
        let member = &mut self.members[index];
        member.turn = turn << TURN_BIT & ((1 << LOAD_BIT) - 1);
        let cached_tokens = match prefix {
            Some(prefix) => member.replica.submit_sharing(request, prefix, now_s),
            None => {
                member.replica.submit(&request, now_s);
                request.cached_input_tokens
            }
        };
        self.outstanding += 1;
        self.rank(index);
        cached_tokens
    }

    /// Gives a request to the least loaded replica, and returns that and when its run now ends. The pool must have room.
    #[inline(always)]
    pub fn submit_unranked(&mut self, request: &Request, now_s: f64) -> (usize, f64) {
        let index = self.least_loaded();
        let replica = &mut self.members[index].replica;
        replica.submit(request, now_s);
        self.outstanding += 1;
        (index, replica.due_s())
    }

    /// Returns the time at which the run ended.
    #[inline(always)]
    pub fn finish_run(&mut self, index: usize, finished: impl FnMut(Served)) -> f64 {
        let member = &mut self.members[index];
        let before = member.replica.outstanding();
        let [read, written] = member.replica.finish_run(finished);
        self.tokens = [self.tokens[0] + read, self.tokens[1] + written];
        if member.state == State::Ready {
            self.outstanding -= before - member.replica.outstanding();
        }
        member.replica.due_s()
    }

    #[inline(always)]
    pub fn start_run(&mut self, index: usize, now_s: f64) {
        let member = &mut self.members[index];
        member.replica.start_run();
        if matches!(member.state, State::Draining | State::Noticed) && member.replica.outstanding() == 0 {
            self.set_state(index, State::Off, now_s);
        }
        self.rank(index);
    }

    /// Enters a replica's present state in both tournaments.
    #[inline(always)]
    pub fn rank(&mut self, index: usize) {
        let Member { replica, state, turn, .. } = &self.members[index];
        self.by_due.set(index, replica.due_s().to_bits());
        let has_room = (*state == State::Ready) & replica.has_room();
        self.by_load.set(
            index,
            if has_room { u64::from(replica.outstanding()) << LOAD_BIT | turn } else { Tournament::ABSENT },
        );
    }

    /// Takes draining replicas back first, then starts new ones that are ready after `delay_s`.
    pub fn grow_to(&mut self, size: u32, now_s: f64, delay_s: f64) {
        for from in [State::Draining, State::Off] {
            for index in 0..self.members.len() {
                if self.size() >= size {
                    return;
                }
                if self.members[index].state != from {
                    continue;
                }
                if from == State::Off {
                    self.members[index].requested_s = now_s;
                    self.members[index].replica.forget();
                    self.starts += u64::from(now_s > self.measured_s.0);
                }
                let is_ready = from == State::Draining || delay_s == 0.0;
                self.set_state(index, if is_ready { State::Ready } else { State::Starting }, now_s);
                if !is_ready {
                    self.starting.push_back((now_s + delay_s, index));
                }
            }
        }
    }

    /// Cancels the latest orders first, then drains ready replicas.
    pub fn shrink_to(&mut self, size: u32, now_s: f64) {
        while self.size() > size
            && let Some(&(_, index)) = self.starting.back()
        {
            self.set_state(index, State::Off, now_s);
            self.starting.pop_back();
        }
        for index in (0..self.members.len()).rev() {
            let member = &self.members[index];
            if self.size() > size && member.state == State::Ready {
                let is_idle = member.replica.outstanding() == 0;
                self.set_state(index, if is_idle { State::Off } else { State::Draining }, now_s);
            }
        }
    }

    pub fn open_started(&mut self, now_s: f64) {
        while let Some(&(_, index)) = self.starting.front().filter(|(ready_s, _)| *ready_s <= now_s + 1e-6) {
            self.set_state(index, State::Ready, now_s);
            self.starting.pop_front();
        }
    }

    /// Stops `count` replicas at once, and returns the requests that were on them.
    pub fn crash(&mut self, count: u32, now_s: f64) -> Vec<Request> {
        let mut lost = Vec::new();
        for index in 0..count.min(self.cap()) as usize {
            self.set_state(index, State::Off, now_s);
            lost.append(&mut self.members[index].replica.crash(now_s));
            self.rank(index);
        }
        lost
    }

    /// Gives notice to the ready replica at this place among them, from 0 to 1, and returns it.
    pub fn give_notice(&mut self, place: f64, now_s: f64) -> Option<usize> {
        let mut ready = (0..self.members.len()).filter(|index| self.members[*index].state == State::Ready);
        let index = ready.nth((place * f64::from(self.ready())) as usize)?;
        let is_idle = self.members[index].replica.outstanding() == 0;
        self.members[index].noticed_s = now_s;
        self.interruptions += u64::from((self.measured_s.0..self.measured_s.1).contains(&now_s));
        self.set_state(index, if is_idle { State::Off } else { State::Noticed }, now_s);
        Some(index)
    }

    /// Stops a replica that still runs on the notice of that time, and returns the requests that were on it.
    pub fn reclaim(&mut self, index: usize, noticed_s: f64, now_s: f64) -> Vec<Request> {
        let member = &self.members[index];
        if member.state != State::Noticed || member.noticed_s != noticed_s {
            return Vec::new();
        }
        self.set_state(index, State::Off, now_s);
        let lost = self.members[index].replica.crash(now_s);
        self.rank(index);
        lost
    }

    pub fn totals(&mut self, now_s: f64) -> PoolTotals {
        self.count_until(now_s);
        let work = self.members.iter().map(|member| member.replica.work_until(now_s)).sum();
        PoolTotals { work, ready_s: self.ready_s, billed_s: self.billed_s }
    }

    /// Every replica's time from being asked for to stopping, as far as it lies in the measured period.
    pub fn lifetimes_s(&self) -> f64 {
        let live = self.members.iter().filter(|member| member.state != State::Off);
        live.fold(self.stopped_lifetimes_s, |sum, member| {
            sum + self.measured_part_s(member.requested_s, f64::INFINITY)
        })
    }

    fn measured_part_s(&self, from_s: f64, to_s: f64) -> f64 {
        (to_s.min(self.measured_s.1) - from_s.max(self.measured_s.0)).max(0.0)
    }

    fn count_until(&mut self, now_s: f64) {
        let elapsed_s = now_s - std::mem::replace(&mut self.counted_until_s, now_s);
        self.ready_s += elapsed_s * f64::from(self.ready());
        self.billed_s += elapsed_s * f64::from(self.size() + self.draining);
    }

    #[cold]
    fn set_state(&mut self, index: usize, state: State, now_s: f64) {
        self.count_until(now_s);
        let member = &mut self.members[index];
        let (was, held, requested_s) = (member.state, member.replica.outstanding(), member.requested_s);
        member.state = state;
        let recount = |count: u32, of: State, each: u32| {
            count + each * u32::from(state == of) - each * u32::from(was == of)
        };
        match (was == State::Ready, state == State::Ready) {
            (false, true) => self.ready.push(index as u32),
            (true, false) => {
                _ = self.ready.iter().rposition(|it| *it == index as u32).map(|at| self.ready.remove(at))
            }
            _ => {}
        }
        self.outstanding = recount(self.outstanding, State::Ready, held);
        self.draining = recount(recount(self.draining, State::Draining, 1), State::Noticed, 1);
        if state == State::Off && was != State::Off {
            self.stopped_lifetimes_s += self.measured_part_s(requested_s, now_s);
        }
        self.rank(index);
    }
}
