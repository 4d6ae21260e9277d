//! The serving system, request by request.

mod load_test;
mod replica;
mod request;
pub mod settings;

pub use load_test::{Timing, load_test};
pub use replica::{Replica, Served, Work};
pub use request::Request;
