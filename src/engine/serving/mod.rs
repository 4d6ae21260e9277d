//! What serves requests: a replica's step cost and capacity, providers' limits, and the router's and the
//! autoscaler's rules. Both evaluators take them from here.

pub mod autoscaler;
pub mod event_queue;
pub mod hardware;
pub mod hit_rate;
pub mod provider;
pub mod router;
pub mod settings;
