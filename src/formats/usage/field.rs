//! What a column can mean.

use super::mapping::Values;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Time,
    End,
    Requests,
    /// Input that includes what was cached.
    Prompt,
    /// Input that leaves out the cache if `CacheRead` or `CacheWrite` stand beside it.
    Input,
    Uncached,
    Output,
    /// Cache reads that are usually part of the input.
    Cached,
    CacheRead,
    CacheWrite,
    /// Cache writes of one lifetime, which add up to `CacheWrite`.
    CacheWritePart,
    /// What tools gave the model, which the input usually leaves out.
    ToolInput,
    /// Reasoning that the output usually includes, and that it usually leaves out.
    Reasoning,
    Thinking,
    Total,
    Model,
    Tenant,
    Feature,
    Plan,
    /// A call's id, that of the step that it is nested in, and that of the trace that holds both.
    Id,
    Parent,
    Trace,
    /// The conversation that a call belongs to, and the ids of its prompt's blocks.
    Session,
    Blocks,
    /// Something else that only a single request has, such as a latency.
    RequestMark,
    /// What a source fills with something other than its name says.
    Misleading,
}

impl Field {
    pub fn is_count(self) -> bool {
        (Self::Requests as u8..=Self::Total as u8).contains(&(self as u8))
    }

    /// Whether it is a count, and not a part or a total of others.
    pub fn is_main(self) -> bool {
        (Self::Requests as u8..=Self::Output as u8).contains(&(self as u8))
    }

    pub fn marks_request(self) -> bool {
        matches!(
            self,
            Self::Id | Self::Parent | Self::Trace | Self::Session | Self::Blocks | Self::RequestMark
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Meaning {
    pub field: Field,
    pub fit: Fit,
    /// Of several names for a field, the lowest is best.
    pub rank: usize,
    /// What the name says of its values.
    pub values: Option<Values>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// The right words among others, as in the name of a chart's series.
    Partial,
    /// A word such as `input`, which is a count only where nothing better is and the cells are numbers.
    Bare,
}
