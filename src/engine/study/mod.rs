//! Studies: free functions that put designs to the two evaluators, and return typed findings.
//!
//! `answer` settles the plan. The others take its workload and its outcome, and ask one question each.

pub mod alternatives;
pub mod answer;
pub mod backtest;
pub mod breaking_point;
pub mod budget;
pub mod cache;
pub mod churn;
pub mod confirm;
pub mod customers;
pub mod deployments;
pub mod evaluator;
pub mod figures;
pub mod growth;
pub mod headroom;
pub mod hosting;
pub mod levers;
pub mod limits;
mod luck;
pub mod other_hardware;
pub mod provisioned;
pub mod regret;
pub mod remedies;
pub mod roi;
pub mod rounding;
pub mod rules;
pub mod runner;
pub mod runway;
pub mod search;
pub mod sensitivity;
pub mod simulate;
pub mod sizing;
pub mod sourcing;
pub mod strain;
pub mod stress;
pub mod totals;
pub mod trial;
