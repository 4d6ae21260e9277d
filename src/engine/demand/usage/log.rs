//! Usage as single requests.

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
