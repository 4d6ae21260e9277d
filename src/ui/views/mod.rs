//! The eight views, of which one shows at a time.

pub mod cost;
pub mod demand;
pub mod hardware;
pub mod headroom;
pub mod limits;
pub mod queue;
pub mod sizing;
pub mod what_if;

use leptos::prelude::AnyView;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    Demand,
    Hardware,
    Sizing,
    Queue,
    Limits,
    Headroom,
    Cost,
    WhatIf,
}

pub struct Tab {
    pub view: View,
    pub name: &'static str,
    /// What the view answers.
    pub question: &'static str,
    pub content: fn() -> AnyView,
}

const fn tab(view: View, name: &'static str, question: &'static str, content: fn() -> AnyView) -> Tab {
    Tab { view, name, question, content }
}

/// In the order of [`View`].
pub static TABS: [Tab; 8] = [
    tab(View::Demand, "Demand", "How much is asked for, when, and by whom?", demand::view),
    tab(View::Hardware, "Hardware", "How much can one copy of the model serve?", hardware::view),
    tab(View::Sizing, "Sizing", "How many GPUs does this demand need?", sizing::view),
    tab(View::Queue, "Queue", "Will users get the speed that they were promised?", queue::view),
    tab(View::Limits, "Limits", "Do the API providers' rate limits hold?", limits::view),
    tab(View::Headroom, "Headroom", "How close is the ceiling, and when is it reached?", headroom::view),
    tab(View::Cost, "Cost and ROI", "What does it cost, and does spare capacity pay?", cost::view),
    tab(
        View::WhatIf,
        "What if",
        "What is cheaper than more GPUs, and what would break the plan?",
        what_if::view,
    ),
];
