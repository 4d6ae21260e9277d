//! The six views, each with its questions and the inputs that matter to them.

mod business;
mod capacity;
mod demand;
mod plan;
mod queue;
mod risks;

use leptos::prelude::AnyView;

use crate::{
    inputs::{estimate, hardware},
    state::{Plan, Topic},
    usage,
    widgets::Live,
    workloads,
};

pub struct View {
    pub name: &'static str,
    pub pages: &'static [Page],
}

pub type Content = fn(Live<Plan>) -> AnyView;

/// What a view shows for one topic.
pub struct Page {
    pub topic: Topic,
    pub name: &'static str,
    pub question: &'static str,
    /// What stands above the reports of imports.
    pub lead: Option<Content>,
    pub content: Content,
    /// Whether its figures wait for the plan. Those of the demand and the hardware do not.
    pub shows_plan: bool,
    pub inputs: &'static [Group],
}

/// A part of the side panel.
pub struct Group {
    pub title: &'static str,
    /// What the parameter table cannot say: presets, imports and where values came from.
    pub controls: &'static [fn() -> AnyView],
    pub keys: &'static [&'static str],
}

const fn keys(title: &'static str, keys: &'static [&'static str]) -> Group {
    Group { title, controls: &[], keys }
}

const SCALE: Group = Group { title: "Demand", controls: &[usage::controls], keys: &["demand.scale"] };
const HARDWARE: Group =
    Group { title: "Hardware", controls: &[hardware::controls], keys: &["deployment.speed"] };
const PRICES: Group =
    keys("GPU prices", &["fleet.on_demand_per_gpu_hour", "fleet.reserved_discount", "fleet.term_months"]);
const GROWTH: Group = keys("The months ahead", &["runway.growth_per_month", "runway.steps"]);
const CONTRACTS: Group =
    Group { title: "Contracts", controls: &[plan::budget::timing], keys: &["held", "offers", "fleet.spot"] };
const SPEED: Group = keys("Speed target", &["target.ttft_ms", "target.tpot_ms"]);
const TARGET: Group = keys("Speed target", &["target.ttft_ms", "target.tpot_ms", "target.percentile"]);
const FLEET: Group = keys("Fix the fleet yourself", &["fleet.reserved_replicas", "fleet.max_burst_replicas"]);
const PRICING: Group = keys("Pricing", &["business.plans", "business.reprice_listed"]);
const EVENTS: Group = keys("Future events", &["overlays.growth", "overlays.new_customer"]);
const API: Group = keys("API", &["providers"]);

/// A page's inputs for a plan that rules out GPUs. The pages that are about GPUs keep theirs.
pub fn inputs_without_gpus(page: &'static Page) -> &'static [Group] {
    match page.topic {
        Topic::Plan => &[SCALE, GROWTH, API, SPEED, FLEET],
        Topic::Customers => &[PRICING, SCALE],
        Topic::Forecast => &[SCALE, GROWTH, EVENTS],
        Topic::Levers => &[SCALE],
        _ => page.inputs,
    }
}

pub static VIEWS: [View; 6] = [
    View {
        name: "Plan",
        pages: &[
            Page {
                topic: Topic::Plan,
                name: "What to sign",
                question: "What should we sign, and what will it cost?",
                lead: Some(plan::lead),
                content: plan::view,
                shows_plan: true,
                inputs: &[SCALE, HARDWARE, GROWTH, PRICES, CONTRACTS, SPEED, FLEET],
            },
            Page {
                topic: Topic::Commitment,
                name: "Why this many",
                question: "What would a smaller or a larger commitment cost?",
                lead: None,
                content: plan::commitment::view,
                shows_plan: true,
                inputs: &[SCALE, PRICES, FLEET],
            },
            Page {
                topic: Topic::Sourcing,
                name: "Self-host or not",
                question: "Are our own GPUs cheaper than an API?",
                lead: None,
                content: plan::sourcing::view,
                shows_plan: true,
                inputs: &[
                    SCALE,
                    PRICES,
                    keys(
                        "What self-hosting adds",
                        &["fleet.gpus_per_node", "fleet.spare_replicas", "fleet.staff_cost_per_month"],
                    ),
                    API,
                ],
            },
        ],
    },
    View {
        name: "Demand",
        pages: &[
            Page {
                topic: Topic::Usage,
                name: "Usage",
                question: "How much is asked for, when, and by whom?",
                lead: None,
                content: demand::usage::view,
                shows_plan: false,
                inputs: &[Group {
                    title: "Demand",
                    controls: &[usage::controls, estimate::controls, workloads::opener],
                    keys: &["demand.scale", "demand.prompt_scale", "demand.window", "demand.burst"],
                }],
            },
            Page {
                topic: Topic::Levers,
                name: "Levers",
                question: "What is cheaper than more GPUs?",
                lead: None,
                content: demand::levers::view,
                shows_plan: true,
                inputs: &[SCALE, PRICES],
            },
        ],
    },
    View {
        name: "Capacity",
        pages: &[
            Page {
                topic: Topic::Sizing,
                name: "GPUs needed",
                question: "How many GPUs does this demand need?",
                lead: None,
                content: capacity::sizing::view,
                shows_plan: true,
                inputs: &[
                    keys(
                        "Size by percentile",
                        &[
                            "fleet.reserved_percentile",
                            "fleet.burst_percentile",
                            "fleet.safety_factor",
                            "demand.window",
                        ],
                    ),
                    SCALE,
                    HARDWARE,
                    Group { title: "Prefix cache", controls: &[capacity::cache::controls], keys: &[] },
                ],
            },
            Page {
                topic: Topic::Hardware,
                name: "Hardware",
                question: "How much can one copy of the model serve?",
                lead: None,
                content: capacity::hardware::view,
                shows_plan: false,
                inputs: &[
                    Group { controls: &[hardware::controls, hardware::details], keys: &[], ..HARDWARE },
                    TARGET,
                ],
            },
            Page {
                topic: Topic::Limits,
                name: "API limits",
                question: "Do the API providers' rate limits hold?",
                lead: None,
                content: capacity::limits::view,
                shows_plan: true,
                inputs: &[SCALE, keys("Overflow", &["providers"])],
            },
        ],
    },
    View {
        name: "Queue",
        pages: &[Page {
            topic: Topic::Queue,
            name: "Queue",
            question: "Will users get the speed that they were promised?",
            lead: None,
            content: queue::view,
            shows_plan: true,
            inputs: &[
                SCALE,
                FLEET,
                TARGET,
                keys("Rules", &["fleet.provisioning_minutes", "router", "autoscaler", "overload", "tenancy"]),
            ],
        }],
    },
    View {
        name: "Risks",
        pages: &[
            Page {
                topic: Topic::Headroom,
                name: "Headroom",
                question: "How close is the ceiling, and when is it reached?",
                lead: None,
                content: risks::headroom::view,
                shows_plan: true,
                inputs: &[
                    keys("Growth", &["runway.growth_per_month", "runway.steps", "runway.lead_time_days"]),
                    keys(
                        "Alerts",
                        &[
                            "alerts.watch_level",
                            "alerts.order_level",
                            "alerts.urgent_level",
                            "alerts.min_duration_minutes",
                        ],
                    ),
                ],
            },
            Page {
                topic: Topic::Forecast,
                name: "A wrong forecast",
                question: "What does it cost if demand turns out otherwise?",
                lead: None,
                content: risks::forecast::view,
                shows_plan: true,
                inputs: &[SCALE, GROWTH, PRICES, EVENTS],
            },
            Page {
                topic: Topic::Stress,
                name: "Stress tests",
                question: "What would break the plan?",
                lead: None,
                content: risks::stress::view,
                shows_plan: true,
                inputs: &[
                    FLEET,
                    keys("Reserves", &["fleet.spare_replicas", "fleet.provisioning_minutes"]),
                    keys(
                        "Plan for an event",
                        &["overlays.surge", "overlays.cascade", "overlays.batch_window"],
                    ),
                ],
            },
        ],
    },
    View {
        name: "Business",
        pages: &[
            Page {
                topic: Topic::Customers,
                name: "Customers and plans",
                question: "Do our prices survive the heaviest customers?",
                lead: None,
                content: business::customers::view,
                shows_plan: true,
                inputs: &[PRICING, SCALE, FLEET],
            },
            Page {
                topic: Topic::Return,
                name: "Headroom and churn",
                question: "Does spare capacity pay for itself?",
                lead: None,
                content: business::churn::view,
                shows_plan: true,
                inputs: &[
                    keys("Revenue", &["business.arr", "business.gross_margin", "business.customers"]),
                    keys(
                        "Churn",
                        &[
                            "business.churn_avoided",
                            "business.base_churn",
                            "business.slow_service_share",
                            "business.fully_felt_missed_share",
                        ],
                    ),
                    keys("Headroom", &["business.headroom_cost_per_month", "business.horizon_years"]),
                ],
            },
        ],
    },
];

/// The view on screen, by its place among [`VIEWS`], and its page.
pub fn shown() -> (usize, &'static Page) {
    let topic = Topic::shown();
    let mut pages =
        VIEWS.iter().enumerate().flat_map(|(index, view)| view.pages.iter().map(move |page| (index, page)));
    pages.find(|(_, page)| page.topic == topic).unwrap_or((0, &VIEWS[0].pages[0]))
}
