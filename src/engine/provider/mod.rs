//! API providers: their prices and their rate limits.

pub mod settings;

pub use settings::Provider;
