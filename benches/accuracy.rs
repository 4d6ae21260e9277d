//! How well the hardware model predicts real runs that it has not seen. Needs the corpus of real sweeps.

#[path = "accuracy/autoscaling.rs"]
mod autoscaling;
#[path = "accuracy/capacity.rs"]
mod capacity;
#[path = "accuracy/estimates.rs"]
mod estimates;
#[path = "accuracy/fleet.rs"]
mod fleet;
#[path = "accuracy/held_out.rs"]
mod held_out;
#[path = "accuracy/limits.rs"]
mod limits;
#[path = "accuracy/prefix_cache.rs"]
mod prefix_cache;
#[path = "accuracy/replicas.rs"]
mod replicas;
#[path = "accuracy/routing.rs"]
mod routing;
#[path = "accuracy/sweeps.rs"]
mod sweeps;

use std::env;

/// A name that selects it on the command line, and what prints it.
type Part = (&'static str, fn(&sweeps::Corpus));

fn main() {
    let parts: [Part; _] = [
        ("held-out", held_out::print),
        ("other-sweeps", held_out::print_other_sweeps),
        ("distance", held_out::print_by_distance),
        ("saturation", limits::print_saturation),
        ("replays", limits::print_replays),
        ("hit-rates", prefix_cache::print_hit_rates),
        ("routing", routing::print),
        ("replicas", replicas::print),
        ("cached-flow", prefix_cache::print_flow),
        ("cached-speed", |_| prefix_cache::print_speed()),
        ("estimates", estimates::print),
        ("capacity", |_| capacity::print()),
        ("autoscaling", |corpus| _ = autoscaling::print(&corpus.file("../fleets/autoscaling.csv"))),
        ("speed", held_out::print_speed),
    ];
    let Some(corpus) = sweeps::Corpus::find() else {
        return println!("Accuracy: skipped, since LOADLINE_CORPUS names no corpus.");
    };
    let asked: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, print) in parts {
        if asked.is_empty() || asked.iter().any(|part| part == name) {
            print(&corpus);
        }
    }
}
