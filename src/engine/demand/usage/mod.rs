//! Imported usage: its rows, and the profile that is totalled from them.

mod log;
mod profile;
mod settings;

pub use log::LoggedRequest;
pub use profile::{Profile, RequestSize, TenantSeries};
pub use settings::UsageSettings;
