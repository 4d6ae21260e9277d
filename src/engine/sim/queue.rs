//! A queue with deadlines, priority by class and fair sharing among tenants.

use std::collections::VecDeque;

use super::{Request, System};
use crate::engine::demand::Class;

/// A queue refuses requests past this length, so that an overloaded run with a long timeout stays bounded.
const LONGEST: usize = 2_000_000;
/// In fair sharing, all who are not followed by name count as this many tenants.
const OTHER_TENANTS: f64 = 100.0;

#[derive(Debug, Clone)]
pub(super) struct Queue {
    /// By class, then by tenant where sharing is fair.
    lanes: Vec<Lane>,
    has_priority: bool,
    /// For each priority, the start tag of the request last served.
    served_tag: [f64; 2],
    len: usize,
}

#[derive(Debug, Clone, Default)]
struct Lane {
    /// With deadlines, which never fall.
    entries: VecDeque<(Request, f64)>,
    /// Start-time fair queueing: the tokens that the lane has had, counted from when it last filled.
    tag: f64,
}

impl Queue {
    pub fn new(system: &System) -> Self {
        let tenants = if system.settings.tenancy.fair_share { system.demand.tenants.len() + 1 } else { 1 };
        let lanes = vec![Lane::default(); 2 * tenants];
        Self { lanes, has_priority: system.settings.tenancy.priority, served_tag: [0.0; 2], len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn is_full(&self) -> bool {
        self.len >= LONGEST
    }

    pub fn push(&mut self, request: Request, deadline_s: f64) {
        let tenants = self.tenants();
        let index = request.class as usize * tenants + usize::from(request.tenant).min(tenants - 1);
        let served_tag = self.served_tag[self.rank(request.class)];
        let lane = &mut self.lanes[index];
        let deadline_s = lane.entries.back().map_or(deadline_s, |(_, last_s)| deadline_s.max(*last_s));
        lane.tag = lane.tag.max(served_tag);
        lane.entries.push_back((request, deadline_s));
        self.len += 1;
    }

    pub fn first(&self) -> Option<&Request> {
        self.lanes[self.first_lane()?].entries.front().map(|(request, _)| request)
    }

    pub fn pop(&mut self) -> Option<Request> {
        let (index, tenants) = (self.first_lane()?, self.tenants());
        let request = self.take(index)?;
        if tenants > 1 {
            let weight = if index % tenants == tenants - 1 { OTHER_TENANTS } else { 1.0 };
            self.served_tag[self.rank(request.class)] = self.lanes[index].tag;
            self.lanes[index].tag += request.tokens() as f64 / weight;
        }
        Some(request)
    }

    /// A request whose deadline has come.
    pub fn pop_expired(&mut self, now_s: f64) -> Option<Request> {
        self.take(self.lanes.iter().position(|lane| lane.deadline_s() <= now_s)?)
    }

    pub fn next_deadline_s(&self) -> f64 {
        self.lanes.iter().map(Lane::deadline_s).fold(f64::INFINITY, f64::min)
    }

    fn tenants(&self) -> usize {
        self.lanes.len() / 2
    }

    fn rank(&self, class: Class) -> usize {
        if self.has_priority { class as usize } else { 0 }
    }

    fn first_lane(&self) -> Option<usize> {
        let mut first = None;
        for (index, lane) in self.lanes.iter().enumerate() {
            let Some((request, _)) = lane.entries.front() else { continue };
            let place = (self.rank(request.class), lane.tag, request.arrival_s);
            if first.is_none_or(|(_, best)| place < best) {
                first = Some((index, place));
            }
        }
        first.map(|(index, _)| index)
    }

    fn take(&mut self, lane: usize) -> Option<Request> {
        let (request, _) = self.lanes[lane].entries.pop_front()?;
        self.len -= 1;
        Some(request)
    }
}

impl Lane {
    fn deadline_s(&self) -> f64 {
        self.entries.front().map_or(f64::INFINITY, |(_, deadline_s)| *deadline_s)
    }
}
