//! The recommended plan against simulating every design on a grid, on a day of small demand.

use std::ops::RangeInclusive;

use loadline::engine::{
    design::{Design, FleetSize},
    flow::Flow,
    serving::{autoscaler::Scaling, router::Routing},
    study::{
        answer::{Simulate, settle},
        evaluator::Outcome,
        headroom::{Ceiling, Severity},
        runner::{InTurn, finish},
    },
    workload::Workload,
};

use crate::cases::{TOTALS, describe, report, simulate};

/// A design passes if it meets the target on each of these. With fewer, some design on the grid would by luck.
const SEEDS: RangeInclusive<u64> = 1..=20;
const BURST_CAPS: [u32; 6] = [0, 1, 2, 4, 8, 16];
const ROUTINGS: [Routing; 4] = [
    Routing::Use { threshold: 0.5 },
    Routing::Use { threshold: 0.8 },
    Routing::Use { threshold: 1.0 },
    Routing::Wait { max_wait_ms: 500.0 },
];
const TARGET_USES: [f64; 3] = [0.5, 0.7, 0.9];
const HOLD_MINUTES: [f64; 2] = [5.0, 30.0];

pub fn print() -> bool {
    println!("\nThe recommended plan against an exhaustive search by simulation");
    println!("  {:<28}{:<34}{:>9}  {:<34}{:>8}", "", "recommended", "a month", "cheaper", "dearer");
    let mut worst = 0.0_f64;
    for mut shape in TOTALS {
        (shape.days, shape.mean_need) =
            (shape.days.map(|(first, _)| (first + 1.0, 1.0)), shape.mean_need.sqrt() / 2.0);
        for case in shape.cases() {
            let answer = finish(settle(&case.workload, Simulate::IfClose, &InTurn));
            let plan = answer.outcome;
            let cost = mean_cost(&case.workload, &plan.design).unwrap_or(f64::INFINITY);
            let best = cheapest_under(&case.workload, plan.cost.per_month);
            let dearer = best.map_or(0.0, |(_, least)| 100.0 * (cost / least - 1.0));
            worst = worst.max(dearer);
            let other = best.map_or("none".to_owned(), |(design, _)| describe(&design));
            println!(
                "  {:<28}{:<34}{cost:>9.0}  {other:<34}{dearer:>7.1}%",
                case.name,
                describe(&plan.design)
            );
        }
    }
    report("Dearer than the best on the grid, at worst", format!("{worst:.1}%"), "3%", worst <= 3.0)
}

/// `None` if it misses the target on any seed.
fn mean_cost(workload: &Workload, design: &Design) -> Option<f64> {
    let cost = |seed| {
        Some(simulate(workload, design, seed)).filter(|(_, missed)| *missed <= 0.01).map(|(cost, _)| cost)
    };
    SEEDS.map(cost).sum::<Option<f64>>().map(|sum| sum / SEEDS.count() as f64)
}

fn cheapest_under(workload: &Workload, cost: f64) -> Option<(Design, f64)> {
    let (flow, ceiling) = (Flow::new(workload), Ceiling::new(workload));
    // What the flow model finds dearer, or three times over the target, is spared the simulation.
    let may_win = |estimate: &Outcome| {
        let used = ceiling.resource(estimate.design.fleet.max_replicas());
        estimate.cost.per_month < cost
            && estimate.judged_share < 0.03
            && used.is_none_or(|used| used.severity != Some(Severity::Urgent))
    };
    let mut rivals: Vec<Outcome> =
        grid(workload).iter().map(|design| Outcome::estimate(&flow, design)).filter(may_win).collect();
    rivals.sort_by(|a, b| a.cost.per_month.total_cmp(&b.cost.per_month));
    rivals.dedup_by_key(|rival| (rival.cost, rival.judged_share));
    rivals
        .into_iter()
        .find_map(|rival| Some((rival.design, mean_cost(workload, &rival.design)?)))
        .filter(|(_, own)| *own < cost)
}

fn grid(workload: &Workload) -> Vec<Design> {
    let (settings, mut designs) = (workload.settings(), Vec::new());
    let scalings = TARGET_USES
        .map(|target_use| HOLD_MINUTES.map(|scale_down_minutes| Scaling { target_use, scale_down_minutes }));
    for reserved in 0..=(8.0 * workload.need.ranked.max()).ceil() as u32 {
        for fleet in BURST_CAPS.map(|burst| FleetSize::new(settings, reserved, burst)) {
            for (routing, scaling) in ROUTINGS
                .iter()
                .flat_map(|routing| scalings.as_flattened().iter().map(move |scaling| (*routing, *scaling)))
            {
                let design =
                    Design { routing, scaling, ..Design::new(settings, fleet) }.with_fleet(settings, fleet);
                if !designs.contains(&design) {
                    designs.push(design);
                }
            }
        }
    }
    designs
}
