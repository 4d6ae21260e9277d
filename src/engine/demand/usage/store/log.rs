//! The single requests of all files, and those that one file repeats from another.

use std::{cmp::Ordering, ops::Range, sync::Arc};

use super::{
    labels::LabelTable,
    merge::Gives,
    prefix_tree::{Link, PrefixTree},
    reduce::{Reducer, digest},
};
use crate::engine::demand::{
    Burstiness,
    usage::{Prefixes, Request, Rows},
};

/// Marks a request that is counted elsewhere.
const REPEAT: u32 = u32::MAX;

struct Segment {
    rows: Range<usize>,
    labels: Vec<u32>,
}

/// How a file stands to those before it.
#[derive(Default)]
pub struct Overlap {
    pub shares_time: bool,
    pub repeats: u64,
}

pub struct Log {
    max_requests: usize,
    adds_overlaps: bool,
    requests: Vec<Request>,
    /// The files that have been read, each in time order.
    segments: Vec<Segment>,
    /// Past the limit: the files that have been read, and the one being read.
    reduced: Option<Box<(Reducer, Reducer)>>,
    pub gives: Option<Gives>,
    pub prefix_tree: PrefixTree,
    /// What requests of the file being read share, by their place. Few logs say, so requests have no field for it.
    links: Vec<(u32, Link)>,
    /// The same for the files that have been read, by the request itself, since its place changes with each sort.
    linked: Vec<(Request, Link)>,
}

impl Log {
    pub fn new(max_requests: usize, adds_overlaps: bool) -> Self {
        Self {
            max_requests,
            adds_overlaps,
            requests: Vec::new(),
            segments: Vec::new(),
            reduced: None,
            gives: None,
            prefix_tree: PrefixTree::default(),
            links: Vec::new(),
            linked: Vec::new(),
        }
    }

    fn file_start(&self) -> usize {
        self.segments.last().map_or(0, |segment| segment.rows.end)
    }

    /// Whether requests are only added up, and so can no longer be changed.
    pub fn is_reduced(&self) -> bool {
        self.reduced.is_some()
    }

    /// Where the next request will stand until its file ends.
    pub fn next_index(&self) -> u32 {
        self.requests.len() as u32
    }

    pub fn get_mut(&mut self, index: u32) -> Option<&mut Request> {
        self.requests.get_mut(index as usize).filter(|request| request.label != REPEAT)
    }

    pub fn remove(&mut self, index: u32) {
        self.get_mut(index).into_iter().for_each(|request| request.label = REPEAT);
    }

    /// Notes what the request that was pushed last shares.
    pub fn link_last(&mut self, link: Link) {
        self.links.push((self.next_index() - 1, link));
    }

    /// Whether any request has said what it shares.
    pub fn has_links(&self) -> bool {
        !self.links.is_empty() || !self.linked.is_empty()
    }

    /// The requests of the file being read, and their input, cached input and output.
    pub fn file_sums(&self) -> (u64, [f64; 3]) {
        let mut sums = [0_u64; 4];
        for request in self.requests[self.file_start()..].iter().filter(|request| request.label != REPEAT) {
            let Request { input_tokens, cached_input_tokens, output_tokens, .. } = *request;
            sums = [
                sums[0] + 1,
                sums[1] + input_tokens as u64,
                sums[2] + cached_input_tokens as u64,
                sums[3] + output_tokens as u64,
            ];
        }
        (sums[0], [sums[1] as f64, sums[2] as f64, sums[3] as f64])
    }

    /// `repeat_s` is how much later its local time came again, when clocks went back.
    /// Nothing tells in which of two equal local hours a request came, so each gets half of them.
    #[inline]
    pub fn push(&mut self, mut request: Request, repeat_s: f64) {
        if repeat_s > 0.0 && digest(&request) >> 63 == 1 {
            request.time_s += repeat_s;
        }
        if self.requests.len() == self.requests.capacity().min(self.max_requests) && self.reduced.is_none() {
            self.make_room();
        }
        match &mut self.reduced {
            None => self.requests.push(request),
            Some(reducers) => reducers.1.add(request),
        }
    }

    #[cold]
    fn make_room(&mut self) {
        let len = self.requests.len();
        if len < self.max_requests {
            // WebAssembly never gives memory back, so a long log gets its full room at once and not by
            // doubling. Pages that stay untouched cost nothing.
            self.requests.reserve_exact(if len < 1 << 18 {
                len.max(1 << 10)
            } else {
                self.max_requests - len
            });
            return;
        }
        let (start, mut requests) = (self.file_start(), std::mem::take(&mut self.requests));
        let (earlier, current) = requests.split_at_mut(start);
        let reduce = |requests: &mut [Request]| {
            sort(requests);
            let kept = || requests.iter().filter(|request| request.label != REPEAT);
            let mut reducer = Reducer::default();
            kept().for_each(|request| reducer.add(*request));
            reducer.burstiness = Burstiness::measure(kept().map(|request| request.time_s));
            reducer
        };
        self.reduced = Some(Box::new((reduce(earlier), reduce(current))));
        self.segments.clear();
        (self.prefix_tree, self.links, self.linked) = Default::default();
    }

    /// Forgets the file being read, so that it can be read again.
    pub fn drop_file(&mut self) {
        self.requests.truncate(self.file_start());
        self.links.clear();
        if let Some(reducers) = &mut self.reduced {
            reducers.1 = Reducer::default();
        }
    }

    /// Ends a file, keeping what lies in `period_s`.
    pub fn end_file(&mut self, gives: Gives, period_s: Option<&Range<f64>>, table: &LabelTable) -> Overlap {
        self.gives = Some(gives.clone().with(self.gives.as_ref()));
        if let Some(reducers) = &mut self.reduced {
            let mut file = std::mem::take(&mut reducers.1);
            period_s.inspect(|period_s| file.keep(period_s));
            let (shares_time, repeats) = reducers.0.absorb(file, self.adds_overlaps);
            return Overlap { shares_time, repeats };
        }
        let start = self.file_start();
        let links = std::mem::take(&mut self.links).into_iter();
        self.linked.extend(links.map(|(index, link)| (self.requests[index as usize], link)));
        sort(&mut self.requests[start..]);
        if let Some(period_s) = period_s {
            let from = |time_s: f64| {
                start + self.requests[start..].partition_point(|request| request.time_s < time_s)
            };
            let kept = from(period_s.start)..from(period_s.end);
            self.requests.truncate(kept.end);
            self.requests.drain(start..kept.start);
        }
        let (earlier, file) = self.requests.split_at_mut(start);
        let mut overlap = Overlap::default();
        for segment in &self.segments {
            let both = |key: u32| segment.labels.contains(&key) && gives.labels.contains(&key);
            if let Some(repeats) =
                repeats(&earlier[segment.rows.clone()], file, |label| table.digest(label, both))
            {
                overlap.shares_time = true;
                for index in repeats.into_iter().filter(|_| !self.adds_overlaps) {
                    file[index as usize].label = REPEAT;
                    overlap.repeats += 1;
                }
            }
        }
        self.segments.push(Segment { rows: start..self.requests.len(), labels: gives.labels });
        overlap
    }

    /// The rows, the time that they cover and what they share, with each label replaced by `renumbered`'s.
    pub fn finish(mut self, renumbered: &[u32]) -> (Rows, (f64, f64), Option<Prefixes>) {
        if let Some(reducers) = self.reduced {
            let (first_s, last_s) = reducers.0.range_s;
            let mut reduced = reducers.0.finish();
            reduced.labelled = super::merge::relabel(reduced.labelled, renumbered);
            let (from_s, to_s) = reduced.fine.range_s();
            return (Rows::Reduced(reduced), (first_s.max(from_s), last_s.min(to_s)), None);
        }
        let relabel = |request: &mut Request| {
            renumbered.get(request.label as usize).map(|label| request.label = *label).is_some()
        };
        self.requests.retain_mut(relabel);
        self.linked.retain_mut(|(request, _)| relabel(request));
        sort(&mut self.requests);
        self.requests.shrink_to_fit();
        let time_s = |request: Option<&Request>| request.map_or(0.0, |request| request.time_s);
        let covered_s = (time_s(self.requests.first()), time_s(self.requests.last()));
        let prefixes = (!self.linked.is_empty())
            .then(|| self.prefix_tree.finish(&links_of(&self.requests, self.linked), &self.requests));
        (Rows::Requests(Arc::new(self.requests)), covered_s, prefixes)
    }
}

/// For each of the sorted `requests`, the link of an equal one.
fn links_of(requests: &[Request], mut linked: Vec<(Request, Link)>) -> Vec<Option<Link>> {
    linked.sort_by(|a, b| order(&a.0, &b.0));
    let mut linked = linked.into_iter().peekable();
    let link = |request: &Request| {
        while linked.next_if(|(other, _)| order(other, request).is_lt()).is_some() {}
        linked.next_if(|(other, _)| other == request).map(|(_, link)| link)
    };
    requests.iter().map(link).collect()
}

#[inline]
fn order(a: &Request, b: &Request) -> Ordering {
    let rest = |request: &Request| {
        (request.input_tokens, request.output_tokens, request.cached_input_tokens, request.label)
    };
    a.time_s.total_cmp(&b.time_s).then_with(|| rest(a).cmp(&rest(b)))
}

/// Logs are written nearly in order, or nearly in reverse, and insertion sorts those in linear time.
fn sort(requests: &mut [Request]) {
    if requests.first().zip(requests.last()).is_some_and(|(first, last)| first.time_s > last.time_s) {
        requests.reverse();
    }
    let mut moves = 0;
    for index in 1..requests.len() {
        let (request, mut place) = (requests[index], index);
        if request.time_s > requests[index - 1].time_s {
            continue;
        }
        while place > 0 && order(&request, &requests[place - 1]).is_lt() {
            requests[place] = requests[place - 1];
            place -= 1;
        }
        requests[place] = request;
        moves += index - place;
        if moves > 30 * index + 10_000 {
            return requests.sort_unstable_by(order);
        }
    }
}

/// The requests of `later` that `earlier` has too; `None` if they share no time. Two sources may have
/// an equal request by chance, so nothing counts as a repeat unless half of the shared stretch does.
fn repeats(earlier: &[Request], later: &[Request], project: impl Fn(u32) -> u64) -> Option<Vec<u32>> {
    // A copy that went through a spreadsheet has lost its fractions of a second.
    let has_fractions =
        |requests: &[Request]| requests.iter().take(1_000).any(|request| request.time_s.fract() != 0.0);
    let is_fine = has_fractions(earlier) && has_fractions(later);
    let tick = |request: &Request| if is_fine { (request.time_s * 1e3).round() } else { request.time_s.floor() } as i64;
    let from = tick(earlier.first()?).max(tick(later.first()?));
    let to = tick(earlier.last()?).min(tick(later.last()?));
    let within = |requests: &[Request]| {
        requests.partition_point(|request| tick(request) < from)
            ..requests.partition_point(|request| tick(request) <= to)
    };
    let (mut ours, mut theirs) = (within(earlier), within(later));
    let live = |requests: &[Request]| requests.iter().filter(|request| request.label != REPEAT).count();
    let fewer = live(earlier.get(ours.clone()).filter(|_| from <= to)?).min(live(later.get(theirs.clone())?));
    // Moves past the requests at a tick, and gives them in an order in which equal ones meet.
    let take = |requests: &[Request], rest: &mut Range<usize>, at: i64| {
        let first =
            rest.start + requests[rest.clone()].iter().take_while(|request| tick(request) < at).count();
        rest.start =
            first + requests[first..rest.end].iter().take_while(|request| tick(request) == at).count();
        let key = |request: &Request| (request.input_tokens, request.output_tokens, project(request.label));
        let live = (first..rest.start).filter(|index| requests[*index].label != REPEAT);
        let mut keys: Vec<_> = live.map(|index| (key(&requests[index]), index as u32)).collect();
        keys.sort_unstable();
        keys
    };
    let mut found = Vec::new();
    while !theirs.is_empty() {
        let at = tick(&later[theirs.start]);
        let mut known = take(earlier, &mut ours, at).into_iter().map(|(key, _)| key).peekable();
        for (key, index) in take(later, &mut theirs, at) {
            while known.next_if(|other| *other < key).is_some() {}
            found.extend(known.next_if_eq(&key).map(|_| index));
        }
    }
    if found.len() * 2 < fewer {
        found.clear();
    }
    (to > from || !found.is_empty()).then_some(found)
}
