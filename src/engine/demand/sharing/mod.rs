//! What prompts have in common: exactly for one request, and as a summary for a whole stream.

mod prefix;
mod reuse;
mod sessions;
mod summary;

pub use prefix::{Prefix, SharedRun};
pub use reuse::{Common, Pace, Reuse};
pub use sessions::{Repeated, Sessions};
pub use summary::{CommonPrefixes, Gap, MAX_KINDS, Sharing};
