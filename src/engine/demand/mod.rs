//! What users ask for: imported usage, estimates without a file, overlays and levers.

pub mod burst;
mod load;
pub mod settings;
mod stream;
mod timeline;
pub mod usage;

pub use burst::Burstiness;
pub use load::Load;
pub use settings::DemandSettings;
pub use stream::{CallChain, Class, Demand, Share, Stream, Windows};
pub use timeline::{Clock, Timeline};
pub use usage::{LoggedRequest, Profile, RequestSize, TenantSeries};
