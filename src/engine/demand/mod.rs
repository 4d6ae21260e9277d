//! What users ask for: imported usage, estimates without a file, overlays and levers.

mod assumption;
pub mod burst;
pub mod day;
pub mod estimate;
mod held_back;
mod imported;
pub mod lever;
mod load;
pub mod overlay;
mod pattern;
pub mod pulse;
mod regrid;
pub mod settings;
pub mod sharing;
mod sizes;
mod source;
mod spells;
mod stream;
mod timeline;
pub mod usage;
mod windows;

pub use assumption::Assumption;
pub use burst::Burstiness;
pub use held_back::{HeldBack, Hold};
pub use load::Load;
pub use pattern::groups_at;
pub use settings::DemandSettings;
pub use source::Source;
pub use spells::Spells;
pub use stream::{CallChain, Class, Demand, Margins, Share, SideStream, Stream};
pub use timeline::{Clock, Timeline};
pub use usage::{LoggedRequest, Profile, RequestSize, TenantSeries};
pub use windows::Windows;
