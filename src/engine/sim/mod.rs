//! The serving system, request by request.

pub mod settings;
