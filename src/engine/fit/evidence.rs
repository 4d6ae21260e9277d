//! The measured figures that a model has to reproduce, and the simulations that predict them.

use super::{
    Point, Replay, ReplayedRequest,
    replay::mean_mix,
    run::Run,
    workload::{Effort, Workload},
};
use crate::engine::{
    serving::hardware::{Mix, ReplicaModel},
    sim::{Request, load_test},
    stats::ratio,
};

/// A replay's timed requests are compared in this many groups of neighbours.
const REPLAY_GROUPS: usize = 25;
/// Requests that one pass over all runs may simulate, which keeps a fit quick however long they were.
const REQUEST_BUDGET: f64 = 12_000.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Metric {
    /// As time for each output token, so that every metric rises with every term.
    Throughput,
    Tpot,
    Ttft,
    Latency,
}

impl Metric {
    /// How much the log of this figure differs between two runs of the same load.
    pub fn noise(self) -> f64 {
        match self {
            Self::Throughput | Self::Tpot | Self::Latency => 0.03,
            Self::Ttft => 0.15,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Figure {
    pub metric: Metric,
    pub measured_ms: f64,
    pub noise: f64,
    /// Its place in [`Evidence::samples`].
    pub sample: usize,
}

/// One run, or one group of a replay's requests.
#[derive(Debug, Clone)]
pub(super) struct Sample {
    pub origin: String,
    pub mix: Mix,
    /// Sequences that decoded together on average, as far as the measurements tell.
    pub batch: f64,
    /// Prompts that the mean request waited for because they were all sent at the start.
    pub prompts_ahead: f64,
    /// `None` for a group.
    pub run: Option<Run>,
}

#[derive(Debug, Clone)]
enum Simulation {
    Run {
        workload: Box<Workload>,
        effort: Effort,
        run: Run,
        metrics: Vec<Metric>,
    },
    /// For each figure, the requests that it is the mean of.
    Replay {
        requests: Vec<Request>,
        figures: Vec<(Metric, Vec<usize>)>,
    },
}

#[derive(Debug, Clone, Default)]
pub(super) struct Evidence {
    pub samples: Vec<Sample>,
    pub figures: Vec<Figure>,
    /// The largest batch and the most KV tokens that the measurements show.
    pub seen: (f64, f64),
    /// Each yields the next of `figures`.
    simulations: Vec<Simulation>,
}

impl Evidence {
    pub fn new(points: &[Point], replays: &[Replay]) -> Self {
        let mut evidence = Self::default();
        let runs: Vec<(&Point, Run)> =
            points.iter().filter_map(|point| Some((point, Run::of(point).ok()?))).collect();
        // Enough for the batch to fill and settle; where that is too much for all runs, the longest give way.
        let in_flight = |(point, run): &(&Point, Run)| match run.is_paced() {
            true => point.mean_in_flight().unwrap_or(run.most_in_flight()),
            false => run.most_in_flight(),
        };
        let least = (REQUEST_BUDGET / runs.len() as f64 / 3.0).clamp(60.0, 400.0);
        let wanted = |run: &(&Point, Run), turns: f64| (turns * in_flight(run)).clamp(least, 8_000.0);
        let total = |turns| runs.iter().map(|run| wanted(run, turns).min(run.1.requests)).sum::<f64>();
        let turns = [10.0, 7.0, 5.0].into_iter().find(|turns| total(*turns) <= REQUEST_BUDGET).unwrap_or(3.0);
        for run in &runs {
            evidence.add_run(run.0, run.1, Effort { least, most: wanted(run, turns).round() });
        }
        replays.iter().for_each(|replay| evidence.add_replay(replay));
        evidence.widen_near_saturation();
        evidence
    }

    /// Under a paced load a slower step makes a larger batch, which makes a slower step. So an error is
    /// amplified about as much as TPOT has grown.
    fn widen_near_saturation(&mut self) {
        let tpots: Vec<Figure> =
            self.figures.iter().filter(|figure| figure.metric == Metric::Tpot).copied().collect();
        let fastest_ms = tpots.iter().map(|figure| figure.measured_ms).fold(f64::INFINITY, f64::min);
        for tpot in
            tpots.iter().filter(|tpot| self.samples[tpot.sample].run.is_some_and(|run| run.is_paced()))
        {
            let times = self
                .figures
                .iter_mut()
                .filter(|figure| figure.sample == tpot.sample && figure.metric != Metric::Throughput);
            times.for_each(|figure| figure.noise *= tpot.measured_ms / fastest_ms);
        }
    }

    fn add_run(&mut self, point: &Point, run: Run, effort: Effort) {
        let tokens_per_s = point.known_output_tokens_per_s().filter(|rate| *rate > 0.0);
        let tpot_ms = point.mean_tpot_ms.filter(|_| run.mix.output_tokens >= 2.0);
        // A run without a prompt measures decoding alone, and its throughput only repeats its TPOT.
        let token_ms = tokens_per_s
            .filter(|_| run.mix.prefill_tokens() > 0.0 || tpot_ms.is_none())
            .map(|rate| 1e3 / rate);
        let measured =
            [(Metric::Throughput, token_ms), (Metric::Tpot, tpot_ms), (Metric::Ttft, point.mean_ttft_ms)];
        let metrics = measured.into_iter().filter_map(|(metric, ms)| self.add_figure(metric, ms)).collect();
        let batch =
            tokens_per_s.zip(tpot_ms).map(|(rate, tpot_ms)| (rate * tpot_ms / 1e3).min(run.most_in_flight()));
        let guess = if run.is_paced() {
            run.per_s * run.mix.output_tokens * tpot_ms.unwrap_or(20.0) / 1e3
        } else {
            256.0
        };
        let batch = batch.unwrap_or(guess.min(run.most_in_flight())).max(1.0);
        self.note_seen(batch, batch * run.mix.context_tokens());
        let prompts_ahead = 0.5 * (run.first_wave() - 1.0) * run.first_wave() / run.requests;
        self.samples.push(Sample {
            origin: point.origin.clone(),
            mix: run.mix,
            batch,
            prompts_ahead,
            run: Some(run),
        });
        self.simulations.push(Simulation::Run {
            workload: Box::new(Workload::new(run, 0.0, effort)),
            effort,
            run,
            metrics,
        });
    }

    fn add_replay(&mut self, replay: &Replay) {
        let timed: Vec<usize> =
            (0..replay.requests.len()).filter(|index| replay.requests[*index].is_timed()).collect();
        let mut figures = Vec::new();
        for group in timed.chunks(timed.len().div_ceil(REPLAY_GROUPS).max(1)) {
            type Measure = fn(&ReplayedRequest) -> Option<f64>;
            let measures: [(Metric, Measure); 3] = [
                (Metric::Tpot, ReplayedRequest::tpot_ms),
                (Metric::Ttft, |request| request.ttft_ms),
                (Metric::Latency, |request| request.latency_ms),
            ];
            for (metric, measure) in measures {
                let (members, values): (Vec<usize>, Vec<f64>) = group
                    .iter()
                    .filter_map(|&index| Some((index, measure(&replay.requests[index])?)))
                    .unzip();
                let mean_ms = ratio(values.iter().sum(), values.len() as f64);
                figures.extend(self.add_figure(metric, Some(mean_ms)).map(|metric| (metric, members)));
            }
            let middle = &replay.requests[group[group.len() / 2]];
            self.samples.push(Sample {
                origin: replay.origin.clone(),
                mix: mean_mix(group.iter().map(|index| &replay.requests[*index])),
                batch: middle
                    .decoding_s()
                    .map_or(1.0, |(from, to)| replay.batch_at(0.5 * (from + to)))
                    .max(1.0),
                prompts_ahead: 0.0,
                run: None,
            });
        }
        let (batch, kv_tokens) = replay.peaks();
        self.note_seen(batch, kv_tokens);
        let requests = replay.requests.iter().map(ReplayedRequest::request).collect();
        self.simulations.push(Simulation::Replay { requests, figures });
    }

    /// Adds a figure of the sample that is pushed next, if it was measured.
    fn add_figure(&mut self, metric: Metric, measured_ms: Option<f64>) -> Option<Metric> {
        let measured_ms = measured_ms.filter(|ms| ms.is_normal() && *ms > 0.0)?;
        self.figures.push(Figure { metric, measured_ms, noise: metric.noise(), sample: self.samples.len() });
        Some(metric)
    }

    fn note_seen(&mut self, batch: f64, kv_tokens: f64) {
        self.seen = (self.seen.0.max(batch), self.seen.1.max(kv_tokens));
    }

    pub fn measured_ms(&self, sample: usize, metric: Metric) -> Option<f64> {
        let figure = self.figures.iter().find(|figure| figure.sample == sample && figure.metric == metric);
        figure.map(|figure| figure.measured_ms)
    }

    /// For each sample, the number of its request shape, counted from 0.
    pub fn shapes(&self) -> Vec<usize> {
        let mut known = Vec::new();
        let shape = |sample: &Sample| {
            known.iter().position(|mix| sample.mix.is_like(mix)).unwrap_or_else(|| {
                known.push(sample.mix);
                known.len() - 1
            })
        };
        self.samples.iter().map(shape).collect()
    }

    pub fn lacks_spread(&self) -> bool {
        self.samples.iter().filter_map(|sample| sample.run).any(|run| run.length_spread.is_none())
    }

    /// The same, with this spread of lengths in the runs that do not give theirs.
    pub fn with_spread(&self, spread: f64) -> Self {
        let mut evidence = self.clone();
        for simulation in &mut evidence.simulations {
            if let Simulation::Run { workload, effort, run, .. } = simulation {
                **workload = Workload::new(*run, spread, *effort);
            }
        }
        evidence
    }

    /// For each figure, the log of predicted over measured.
    pub fn residuals(&self, model: &ReplicaModel) -> Vec<f64> {
        let predicted = self.simulations.iter().flat_map(|simulation| simulation.predict_ms(model));
        // A request that does not fit in memory has no time at all.
        let residual = |(ms, figure): (f64, &Figure)| match libm::log(ms / figure.measured_ms) {
            residual if residual.is_nan() => 20.0,
            residual => residual.clamp(-20.0, 20.0),
        };
        predicted.zip(&self.figures).map(residual).collect()
    }

    /// The most requests that the model serves at once under the measured loads.
    pub fn largest_batch(&self, model: &ReplicaModel) -> f64 {
        let of_simulation = |(index, simulation): (usize, &Simulation)| match simulation {
            Simulation::Run { workload, run, .. } => {
                let (peak, mean) = (workload.peak_batch(model), self.samples[index].batch);
                match run.is_paced() {
                    // Near saturation a small error in the model makes a large one in its batch.
                    true => peak.min(mean + 2.0 * mean.sqrt()),
                    // Those that are reading their prompt are in the batch too.
                    false if peak >= 0.8 * run.most_in_flight() && model.kv_tokens == u64::MAX => {
                        run.most_in_flight()
                    }
                    false => peak,
                }
            }
            Simulation::Replay { requests, .. } => {
                super::workload::peak_batch(&load_test(model, requests, None))
            }
        };
        let largest = self.simulations.iter().enumerate().map(of_simulation).fold(1.0, f64::max);
        largest.ceil().min(f64::from(model.max_batch))
    }
}

impl Simulation {
    fn predict_ms(&self, model: &ReplicaModel) -> Vec<f64> {
        match self {
            Self::Run { workload, metrics, .. } => {
                let means = workload.means(model);
                let of = |metric: &Metric| match metric {
                    Metric::Throughput => 1e3 / means.output_tokens_per_s,
                    Metric::Tpot => means.tpot_ms,
                    Metric::Ttft | Metric::Latency => means.ttft_ms,
                };
                metrics.iter().map(of).collect()
            }
            Self::Replay { requests, figures } => {
                let timings = load_test(model, requests, None);
                let of = |metric: Metric, index: usize| match (metric, timings[index]) {
                    (Metric::Ttft, timing) => timing.ttft_ms,
                    (Metric::Tpot, timing) => {
                        (timing.latency_ms - timing.ttft_ms) / f64::from(requests[index].output_tokens - 1)
                    }
                    (_, timing) => timing.latency_ms,
                };
                let mean = |(metric, members): &(Metric, Vec<usize>)| {
                    members.iter().map(|index| of(*metric, *index)).sum::<f64>() / members.len() as f64
                };
                figures.iter().map(mean).collect()
            }
        }
    }
}
