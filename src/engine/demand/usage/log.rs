//! Usage as single requests.

use std::sync::Arc;

use super::{Prefixes, Reach, Request};
use crate::engine::stats::ratio;

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LoggedRequest {
    /// On the profile's clock.
    pub time_s: f64,
    /// Includes the cached part.
    pub input_tokens: u32,
    pub cached_input_tokens: u32,
    pub output_tokens: u32,
    /// An index into the profile's `tenants`; one past the end stands for everyone else.
    pub tenant: u16,
}

/// The requests that the filters keep, in time order. Clones share them.
#[derive(Debug, Clone)]
pub struct RequestLog {
    pub(super) requests: Arc<Vec<Request>>,
    /// Indexes into `requests`, when there are filters.
    pub(super) picks: Option<Arc<[u32]>>,
    pub(super) tenant_by_label: Arc<[u16]>,
    pub(super) grid_s: Option<f64>,
    /// With the tokens of a block.
    pub(super) prefixes: Option<(Arc<Prefixes>, u32)>,
}

impl RequestLog {
    pub fn len(&self) -> usize {
        self.picks.as_ref().map_or(self.requests.len(), |picks| picks.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// `index` is below [`Self::len`].
    #[inline]
    pub fn get(&self, index: usize) -> LoggedRequest {
        let request = self.requests[self.row(index)];
        LoggedRequest {
            time_s: request.time_s,
            input_tokens: request.input_tokens,
            cached_input_tokens: request.cached_input_tokens,
            output_tokens: request.output_tokens,
            tenant: self.tenant_by_label[request.label as usize],
        }
    }

    /// A request's place among those of all the files, by which [`Prefixes`] knows it.
    #[inline]
    pub fn row(&self, index: usize) -> usize {
        self.picks.as_ref().map_or(index, |picks| picks[index] as usize)
    }

    /// What the requests share, and the tokens of a block.
    #[inline]
    pub fn prefixes(&self) -> Option<(&Prefixes, u32)> {
        self.prefixes.as_ref().map(|(prefixes, block_tokens)| (&**prefixes, *block_tokens))
    }

    /// The share of a request's prompt that its session had sent before, in a log of sessions.
    #[inline]
    pub fn reusable_share(&self, index: usize) -> Option<f64> {
        let row = self.row(index);
        let Reach::Session { reusable_tokens, .. } = self.prefixes()?.0.reaches[row] else { return None };
        Some(ratio(reusable_tokens.into(), self.requests[row].input_tokens.into()))
    }

    /// The index of the first request at or after an instant.
    pub fn position(&self, time_s: f64) -> usize {
        let index = self.requests.partition_point(|request| request.time_s < time_s);
        self.picks.as_ref().map_or(index, |picks| picks.partition_point(|pick| (*pick as usize) < index))
    }

    /// The step that times were rounded to, if they were. A replay spreads each request over one step.
    pub fn grid_s(&self) -> Option<f64> {
        self.grid_s
    }
}

/// The step of the grid that times were rounded to. It counts only if it made requests coincide,
/// and they may miss it by a little: Mooncake's 3 s grid has 3536.999.
pub(super) fn time_grid_s(requests: &[Request]) -> Option<f64> {
    let gaps = || requests.windows(2).take(200_000).map(|pair| pair[1].time_s - pair[0].time_s);
    let mut steps: Vec<f64> = gaps().filter(|gap_s| *gap_s > 0.0025).collect();
    if steps.len() < 20 || steps.len() == gaps().count() {
        return None;
    }
    let rank = steps.len() / 100;
    let grid_s = (*steps.select_nth_unstable_by(rank, f64::total_cmp).1 * 100.0).round() / 100.0;
    let is_on_grid = |gap_s: &&f64| (*gap_s - (*gap_s / grid_s).round() * grid_s).abs() < 0.0025;
    (grid_s >= 0.1 && steps.iter().filter(is_on_grid).count() * 100 >= steps.len() * 98).then_some(grid_s)
}
