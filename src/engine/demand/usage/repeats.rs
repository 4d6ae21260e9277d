//! Measures the summary of what a log's prompts share.

use std::collections::BTreeMap;

use super::{Prefixes, Reach, Request};
use crate::engine::{
    demand::sharing::{CommonPrefixes, Gap, Sharing},
    stats::{ratio, significant},
};

/// Gaps are sorted into those under 4 s, under 16 s and so on; the last kind takes all from three days.
const GAP_KINDS: usize = 10;
/// With less than this share of its tokens repeated, a log is taken to say nothing of sharing.
const LEAST_REUSABLE: f64 = 0.001;

#[derive(Default)]
struct Tally {
    calls: f64,
    tokens: f64,
    /// Of the text after the common prefixes.
    own_tokens: f64,
    sessions: f64,
    first_tokens: f64,
    /// The repeated tokens of each kind of gap, and the sum of their gaps.
    gaps: [(f64, f64); GAP_KINDS],
    /// The calls and their common tokens, by the run in which those end.
    common: BTreeMap<u32, (f64, f64)>,
}

/// `rows` are indexes into `requests`, in order.
pub(super) fn measure(
    prefixes: &Prefixes,
    requests: &[Request],
    rows: impl Iterator<Item = usize>,
    block_tokens: u32,
) -> Option<Sharing> {
    let mut tally = Tally::default();
    // For each run, the block up to which it has been sent. For each session, the time of its last call.
    let (mut sent, mut last_s) = (vec![0; prefixes.runs.len()], vec![None; prefixes.runs.len()]);
    for row in rows {
        let Request { time_s, input_tokens, .. } = requests[row];
        let at = |blocks: u32| (f64::from(blocks) * f64::from(block_tokens)).min(input_tokens.into());
        let (mut common, mut repeated) = (None, 0.0);
        match prefixes.reaches[row] {
            Reach::Nothing => {}
            Reach::Session { reusable_tokens, .. } => repeated = reusable_tokens.into(),
            Reach::Blocks { run, shared, .. } => {
                for (run, start, end) in prefixes.path(run, shared) {
                    if prefixes.runs[run as usize].session.is_none() {
                        common = Some((run, at(end)));
                        break;
                    }
                    repeated += at(end.min(sent[run as usize]).max(start)) - at(start);
                    sent[run as usize] = sent[run as usize].max(end);
                }
            }
        }
        let before_s = prefixes.session(row).and_then(|session| last_s[session as usize].replace(time_s));
        tally.add(input_tokens.into(), common, before_s.map(|before_s| (time_s - before_s, repeated)));
    }
    Some(tally.summary()).filter(|sharing| sharing.reusable_share() >= LEAST_REUSABLE)
}

impl Tally {
    /// `repeat` is the gap and the repeated tokens of a call that is not its session's first.
    fn add(&mut self, tokens: f64, common: Option<(u32, f64)>, repeat: Option<(f64, f64)>) {
        let own_tokens = tokens - common.map_or(0.0, |(_, tokens)| tokens);
        self.calls += 1.0;
        self.tokens += tokens;
        self.own_tokens += own_tokens;
        if let Some((run, tokens)) = common {
            let sums = self.common.entry(run).or_default();
            *sums = (sums.0 + 1.0, sums.1 + tokens);
        }
        let Some((gap_s, repeated)) = repeat else {
            self.sessions += 1.0;
            self.first_tokens += own_tokens;
            return;
        };
        let sums = &mut self.gaps[(power_of_four(gap_s) as usize).min(GAP_KINDS - 1)];
        *sums = (sums.0 + repeated, sums.1 + repeated * gap_s);
    }

    fn summary(&self) -> Sharing {
        let mut kinds = BTreeMap::<u32, [f64; 3]>::new();
        for (calls, tokens) in self.common.values() {
            let kind = kinds.entry(power_of_four(*calls)).or_default();
            *kind = [kind[0] + 1.0, kind[1] + calls, kind[2] + tokens];
        }
        // Short figures keep a link short.
        let (share, repeated) =
            (|part, whole| significant(ratio(part, whole), 3), self.gaps.iter().map(|gap| gap.0).sum());
        let prefixes = kinds.into_values().map(|[count, calls, tokens]| CommonPrefixes {
            count,
            share: share(calls, self.calls),
            length: share(tokens / calls, self.tokens / self.calls),
        });
        let gaps = self.gaps.iter().map(|(tokens, sum_s)| Gap {
            gap_s: significant(ratio(*sum_s, *tokens).max(0.1), 2),
            share: significant(ratio(*tokens, repeated), 2),
        });
        let sharing = Sharing {
            prefixes: prefixes.collect(),
            turns: share(self.calls, self.sessions).max(1.0),
            first_share: share(self.first_tokens * self.calls, self.own_tokens * self.sessions).min(1.0),
            repeated_share: share(repeated, self.own_tokens).min(1.0),
            gaps: gaps.collect(),
        };
        sharing.with_largest_kinds()
    }
}

/// 0 under 4, 1 under 16, and so on.
fn power_of_four(value: f64) -> u32 {
    (value as u64).max(1).ilog(4)
}
