//! The orders that make the months cheapest.
//!
//! An order adds GPUs to a run of months, and each month's cost is convex in its GPUs. That is a minimum-cost flow:
//! the nodes are the turns of the months, an order leads from its start to its end, and the months lead back. It is
//! solved by cancelling negative cycles, in ever finer steps. Least sizes and whole nodes are then met by branch and
//! bound.

use super::curve::Curve;
use crate::engine::{contracts::MONTH_HOURS, contracts::Quote, stats::sort_by, study::runner::Runner};

/// Costs are counted in GPU-months of the dearest offer. Each GPU that a month lacks for its target costs this many, so a
/// schedule falls short only where no order can arrive in time.
const LACKING: f64 = 1e4;
/// Of schedules that cost the same, this takes the fewer GPUs and the shorter terms.
const TIE: f64 = 1e-6;
const ROUNDING: f64 = 1e-8;
/// After so many branches it keeps the best schedule that it has.
const MOST_BRANCHES: usize = 300;

/// Months count from 0 here.
pub struct Problem<'a> {
    /// For each month: its cost, and the GPUs that it has already.
    pub months: &'a [(Curve, u64)],
    /// Orders in later months only stand for what could be bought then. They may have any size, and are not returned.
    pub decided_months: usize,
    /// Each quote, with the months in which an order on it can start.
    pub quotes: &'a [(&'a Quote, Vec<usize>)],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Chosen {
    pub month: usize,
    pub quote: usize,
    pub gpus: u64,
}

pub async fn schedule(problem: &Problem<'_>, runner: &impl Runner) -> Vec<Chosen> {
    let network = Network::new(problem);
    let mut root =
        Branch { sizes: vec![Size { gpus: 0, least: 0, most: u64::MAX }; network.orders.len()], cost: 0.0 };
    let most_gpus = problem.months.iter().map(|(curve, _)| curve.fewest_gpus()).fold(1.0, f64::max);
    network.relax(&mut root, most_gpus as u64);
    let (mut open, mut best, mut branches) = (vec![root], None::<Branch>, 0);
    while let Some(branch) = open.pop().filter(|_| best.is_none() || branches < MOST_BRANCHES) {
        if best.as_ref().is_some_and(|best| branch.cost >= best.cost - ROUNDING) {
            continue;
        }
        runner.pause().await;
        branches += 1;
        match network.split(&branch) {
            Some(halves) => open.extend(halves),
            None => best = Some(branch),
        }
    }
    let sized = network.orders.iter().zip(best.map_or_else(Vec::new, |best| best.sizes));
    let decided = sized.filter(|(order, size)| size.gpus > 0 && order.from < problem.decided_months);
    decided.map(|(order, size)| Chosen { month: order.from, quote: order.quote, gpus: size.gpus }).collect()
}

struct Network<'a> {
    problem: &'a Problem<'a>,
    /// In order of time.
    orders: Vec<Possible>,
    /// What counts as a cost of 1.
    money: f64,
    /// The GPUs of which every order is a multiple.
    grain: u64,
}

struct Possible {
    quote: usize,
    from: usize,
    to: usize,
    per_gpu: f64,
}

#[derive(Clone)]
struct Branch {
    sizes: Vec<Size>,
    cost: f64,
}

#[derive(Clone, Copy)]
struct Size {
    gpus: u64,
    least: u64,
    most: u64,
}

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
    cost: f64,
    /// The order that it changes, and whether upward.
    order: Option<(usize, bool)>,
}

impl<'a> Network<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let per_month = |quote: &Quote| quote.per_gpu_hour * MONTH_HOURS;
        let money = problem.quotes.iter().map(|(quote, _)| per_month(quote)).fold(1.0, f64::max);
        let mut orders = Vec::new();
        for (index, (quote, starts)) in problem.quotes.iter().enumerate() {
            let each_month = per_month(quote) / money + TIE * f64::from(quote.months);
            orders.extend(starts.iter().map(|&from| {
                let to = (from + quote.months as usize).min(problem.months.len());
                Possible { quote: index, from, to, per_gpu: each_month * (to - from) as f64 }
            }));
        }
        sort_by(&mut orders, |a, b| a.from.cmp(&b.from));
        let grain = problem.quotes.iter().map(|(quote, _)| quote.step_gpus).fold(0, greatest_divisor).max(1);
        Self { problem, orders, money, grain }
    }

    /// The two branches on either side of the first order that its seller would not take, the cheaper last.
    fn split(&self, branch: &Branch) -> Option<Vec<Branch>> {
        let terms = |index: usize| self.problem.quotes[self.orders[index].quote].0;
        let mut decided =
            (0..self.orders.len()).filter(|index| self.orders[*index].from < self.problem.decided_months);
        let gpus = |index: usize| branch.sizes[index].gpus;
        let index =
            decided.find(|index| gpus(*index) > 0 && terms(*index).size_for(gpus(*index)) != gpus(*index))?;
        let (quote, size) = (terms(index), branch.sizes[index]);
        let above = quote.size_for(size.gpus);
        let below = if above > quote.least_gpus { above - quote.step_gpus } else { 0 };
        let half = |size: Size| {
            let mut half = branch.clone();
            half.sizes[index] = size;
            self.relax(&mut half, above - below);
            half
        };
        let mut halves = vec![
            half(Size { gpus: below, most: below, ..size }),
            half(Size { gpus: above, least: above, ..size }),
        ];
        sort_by(&mut halves, |a, b| b.cost.total_cmp(&a.cost));
        Some(halves)
    }

    /// Makes a branch the cheapest within its bounds. It is likely to lie about `distance` GPUs from that.
    fn relax(&self, branch: &mut Branch, distance: u64) {
        let mut step = self.grain * (distance / self.grain).next_power_of_two();
        while step >= self.grain {
            match negative_cycle(&self.edges(branch, step), self.problem.months.len() + 1) {
                Some(cycle) => {
                    for (index, is_up) in cycle.into_iter().filter_map(|edge| edge.order) {
                        let gpus = &mut branch.sizes[index].gpus;
                        *gpus = if is_up { *gpus + step } else { *gpus - step };
                    }
                    // A long way is gone in growing steps.
                    step *= 2;
                }
                None => step /= 2,
            }
        }
        let ordered =
            self.orders.iter().zip(&branch.sizes).map(|(order, size)| order.per_gpu * size.gpus as f64);
        let months = self.reserved(branch).into_iter().enumerate();
        branch.cost = ordered.sum::<f64>()
            + months.map(|(month, gpus)| self.saving(month, gpus, f64::MAX)).sum::<f64>();
    }

    fn reserved(&self, branch: &Branch) -> Vec<f64> {
        let mut gpus: Vec<f64> = self.problem.months.iter().map(|(_, signed)| *signed as f64).collect();
        for (order, size) in self.orders.iter().zip(&branch.sizes).filter(|(_, size)| size.gpus > 0) {
            gpus[order.from..order.to].iter_mut().for_each(|sum| *sum += size.gpus as f64);
        }
        gpus
    }

    /// What a month saves from one count to a higher.
    fn saving(&self, month: usize, from: f64, to: f64) -> f64 {
        let curve = &self.problem.months[month].0;
        let lacking = |gpus: f64| if curve.allows(gpus) { 0.0 } else { (curve.fewest_gpus() - gpus).ceil() };
        LACKING * (lacking(from) - lacking(to)) + curve.saving(from, to, LACKING * self.money) / self.money
    }

    /// Each way to change one order or one month by `step` GPUs, with its cost for each GPU.
    fn edges(&self, branch: &Branch, step: u64) -> Vec<Edge> {
        let mut edges = Vec::new();
        for (index, (&Possible { from, to, per_gpu, .. }, size)) in
            self.orders.iter().zip(&branch.sizes).enumerate()
        {
            if size.most - size.gpus >= step {
                edges.push(Edge { from, to, cost: per_gpu, order: Some((index, true)) });
            }
            if size.gpus - size.least >= step {
                edges.push(Edge { from: to, to: from, cost: -per_gpu, order: Some((index, false)) });
            }
        }
        let (reserved, step) = (self.reserved(branch), step as f64);
        let months = || reserved.iter().copied().enumerate();
        let more = |(month, gpus): (usize, f64)| (month + 1, month, -self.saving(month, gpus, gpus + step));
        let fewer = |(month, gpus): (usize, f64)| (month, month + 1, self.saving(month, gpus - step, gpus));
        let of_months = months().rev().map(more).chain(months().filter(|(_, gpus)| *gpus >= step).map(fewer));
        edges.extend(of_months.map(|(from, to, cost)| Edge { from, to, cost: cost / step, order: None }));
        edges
    }
}

/// By Bellman and Ford. It ends as soon as the best ways to the nodes form a ring.
fn negative_cycle(edges: &[Edge], nodes: usize) -> Option<Vec<Edge>> {
    let (mut distances, mut ways) = (vec![0.0; nodes], vec![None::<Edge>; nodes]);
    for _ in 0..=nodes {
        let mut last = None;
        for edge in edges {
            if distances[edge.from] + edge.cost < distances[edge.to] - ROUNDING {
                (distances[edge.to], ways[edge.to], last) =
                    (distances[edge.from] + edge.cost, Some(*edge), Some(edge.to));
            }
        }
        let back = |node: usize| std::iter::successors(ways[node], |edge| ways[edge.from]);
        if let Some(on_ring) = back(last?).nth(nodes) {
            let rest = back(on_ring.from).take_while(|edge| edge.to != on_ring.to);
            return Some([on_ring].into_iter().chain(rest).collect());
        }
    }
    None
}

fn greatest_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{
        random::{Purpose, Random},
        study::runner::{InTurn, finish},
    };

    const MONTHS: usize = 3;
    const MOST_GPUS: u64 = 6;

    /// Infinite if a month has too few GPUs. An order is paid for to its end, and nothing is needed after the months.
    fn cost(months: &[(Curve, u64)], quotes: &[Quote], orders: &[Chosen]) -> f64 {
        let of_month = |(month, (curve, signed)): (usize, &(Curve, u64))| {
            let running = orders
                .iter()
                .filter(|it| (it.month..it.month + quotes[it.quote].months as usize).contains(&month));
            let gpus = (signed + running.map(|order| order.gpus).sum::<u64>()) as f64;
            if curve.allows(gpus) { curve.cost(gpus) } else { f64::INFINITY }
        };
        let ordered = orders.iter().map(|order| quotes[order.quote].contract(1, order.gpus).total());
        ordered.sum::<f64>() + months.iter().enumerate().map(of_month).sum::<f64>()
    }

    fn least_cost(months: &[(Curve, u64)], quotes: &[Quote], orders: &mut Vec<Chosen>) -> f64 {
        let (month, quote) = (orders.len() / quotes.len(), orders.len() % quotes.len());
        if month == MONTHS {
            return cost(months, quotes, orders);
        }
        let sizes = (0..=quotes[quote].size_for(MOST_GPUS))
            .filter(|gpus| *gpus == 0 || quotes[quote].size_for(*gpus) == *gpus);
        let with = |gpus: u64| {
            orders.push(Chosen { month, quote, gpus });
            let least = least_cost(months, quotes, orders);
            orders.pop();
            least
        };
        sizes.map(with).fold(f64::INFINITY, f64::min)
    }

    #[test]
    fn it_costs_what_the_best_of_all_schedules_costs() {
        for seed in 0..150 {
            let mut random = Random::new(seed, Purpose::Sampling);
            let mut below = |count: u64| random.bits() % count;
            let quotes = [0, 1].map(|_| {
                let step_gpus = 1 + below(3);
                Quote {
                    name: String::new(),
                    months: 1 + below(3) as u32,
                    per_gpu_hour: 1.0 + 0.13 * below(20) as f64,
                    prepaid_share: 0.0,
                    step_gpus,
                    least_gpus: step_gpus * (1 + below(3)),
                    lead_days: 0.0,
                }
            });
            let mut months = Vec::new();
            for _ in 0..MONTHS {
                let points = (below(3)..=MOST_GPUS)
                    .map(|gpus| (gpus as f64, 3e3 * ((MOST_GPUS - gpus) + below(3)) as f64));
                months.push((Curve::under(points.collect()).unwrap(), below(3)));
            }
            let with_tail = [months.clone(), vec![(Curve::needing(0.0, 0.0), 0); 2]].concat();
            let starts: Vec<_> = quotes.iter().map(|quote| (quote, (0..MONTHS).collect())).collect();
            let orders = finish(schedule(
                &Problem { months: &with_tail, decided_months: MONTHS, quotes: &starts },
                &InTurn,
            ));
            assert!(
                orders.iter().all(|order| quotes[order.quote].size_for(order.gpus) == order.gpus),
                "{seed}"
            );
            let (found, least) =
                (cost(&months, &quotes, &orders), least_cost(&months, &quotes, &mut Vec::new()));
            assert!((found - least).abs() <= 1e-5 * least, "{seed}: {found} against {least}");
        }
    }
}
