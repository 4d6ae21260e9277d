//! A finished fit: the deployment that it gives, its error, and its predictions.

use serde::{Deserialize, Serialize};

use super::{
    Answers, Errors, Lack, Point, Results, Setup,
    cross_validation::{cross_validate, shapes},
    evidence::{Evidence, Metric},
    limits::{Limits, NO_BATCH_LIMIT},
    run::Run,
    search::Search,
    terms::{self, Terms},
    workload::{Effort, Workload},
};
use crate::engine::{
    hardware::{Benchmark, Deployment, MeasuredPoint, ReplicaModel, StepCost},
    words::{count, percent, plural},
};

const MAX_RUNS: usize = 500;
/// The spread of lengths to try where a file does not give one, beside none: a real data set's.
const OTHER_SPREAD: f64 = 0.5;
/// A run whose throughput or TPOT is further than this from the fit is pointed out.
const FAR: f64 = 0.2;
/// A scenario keeps this many runs, so that its link stays short.
const KEPT_RUNS: usize = 20;

#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum FitError {
    #[error("The results are of {0} deployments, and a fit is of one")]
    ManyDeployments(usize),
    #[error("Nothing was fitted: the results lack {0}")]
    Lacks(Lack),
    #[error("Nothing was fitted: every run is left out")]
    NoRuns,
    #[error("Nothing was fitted: there are {0} runs, and a fit takes at most {MAX_RUNS}")]
    TooManyRuns(usize),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// The deployment that the fit was given, on the fitted hardware.
    pub deployment: Deployment,
    pub errors: Option<Errors>,
    /// A batch limit that a plateau in the runs showed.
    pub found_max_batch: Option<u32>,
    /// Neither the files nor the user said how many GPUs served the runs.
    pub assumes_one_gpu: bool,
    pub warnings: Vec<String>,
    /// For runs that do not say how their lengths vary.
    length_spread: f64,
}

impl Fit {
    /// Fits the runs of one deployment. Limits that `base` states are held fixed.
    pub fn new(results: &Results, answers: &Answers, base: &Deployment) -> Result<Self, FitError> {
        let setups = results.setups();
        if setups.len() > 1 {
            return Err(FitError::ManyDeployments(setups.len()));
        }
        let (points, mut warnings) = usable_points(results, answers)?;
        let evidence = Evidence::new(&points, &results.replays);
        if evidence.figures.is_empty() {
            return Err(FitError::Lacks(Lack::Results));
        }
        let (search, length_spread) = best_search(evidence, Limits::given_in(base));
        let errors = cross_validate(&search);
        let setup = setups.into_iter().next().unwrap_or_default();
        let gpus = answers.gpus.or(setup.gpus).or(base.gpus_per_replica);
        warnings.extend(caveats(&search));
        let benchmark = Benchmark {
            gpu: clipped(answers.gpu.as_ref().unwrap_or(&setup.gpu)),
            gpus: gpus.unwrap_or(1).clamp(1, 1024),
            error: errors
                .and_then(|errors| errors.of_capacity())
                .map(|error| significant(error.min(100.0), 2)),
            ..record(&search, &setup, &points)
        };
        let hardware = Deployment {
            step_ms: Some(rounded(search.best.terms)),
            benchmark: Some(benchmark),
            ..Deployment::default()
        };
        Ok(Self {
            deployment: base.with_preset(&hardware),
            assumes_one_gpu: gpus.is_none(),
            errors,
            found_max_batch: search.best.limits.max_batch,
            warnings,
            length_spread,
        })
    }

    /// What the fitted replica would score under a point's load, at any batch that its limits allow.
    pub fn predict(&self, point: &Point) -> Result<Point, Lack> {
        let load = Point {
            output_tokens_per_s: None,
            mean_ttft_ms: None,
            mean_tpot_ms: None,
            mean_latency_ms: None,
            ..point.clone()
        };
        let run = Run::of(&Point {
            input_tokens: point.known_input_tokens(),
            output_tokens: point.known_output_tokens(),
            ..load.clone()
        })?;
        let max_batch = self.deployment.max_batch.or(self.found_max_batch).unwrap_or(NO_BATCH_LIMIT);
        let model = ReplicaModel { max_batch, ..self.deployment.model() };
        let most = (10.0 * run.clients.map_or(0.0, f64::from)).clamp(20_000.0, 200_000.0);
        let means = Workload::new(run, self.length_spread, Effort { least: 2_000.0, most }).means(&model);
        // Requests that do not fit in KV memory are never served.
        let figure = |value: f64| Some(value).filter(|value| *value > 0.0 && means.ttft_ms.is_finite());
        Ok(Point {
            output_tokens_per_s: figure(means.output_tokens_per_s),
            mean_ttft_ms: figure(means.ttft_ms),
            mean_tpot_ms: figure(means.tpot_ms),
            ..load
        })
    }
}

/// The runs that can be fitted, and a warning for each of the others that the user did not leave out.
fn usable_points(results: &Results, answers: &Answers) -> Result<(Vec<Point>, Vec<String>), FitError> {
    let kept = results.points.iter().filter(|point| !point.left_out).map(|point| answers.fill(point));
    let (usable, lacking): (Vec<Point>, Vec<Point>) = kept.partition(|point| point.lack().is_none());
    if usable.is_empty() && results.replays.is_empty() {
        return Err(lacking.iter().find_map(Point::lack).map_or(FitError::NoRuns, FitError::Lacks));
    }
    if usable.len() > MAX_RUNS {
        return Err(FitError::TooManyRuns(usable.len()));
    }
    let warning =
        |point: &Point| Some(format!("{}: it lacks {}, so it is not fitted.", point.origin, point.lack()?));
    Ok((usable, lacking.iter().filter_map(warning).collect()))
}

/// Equal lengths keep a closed loop in waves and unequal ones do not, so where the file is silent both are tried.
fn best_search(evidence: Evidence, given: Limits) -> (Search, f64) {
    let varied = evidence.lacks_spread().then(|| Search::run(evidence.with_spread(OTHER_SPREAD), given));
    let equal = Search::run(evidence, given);
    match varied {
        Some(varied) if varied.best.loss + 1.0 < equal.best.loss => (varied, OTHER_SPREAD),
        _ => (equal, 0.0),
    }
}

fn caveats(search: &Search) -> Vec<String> {
    let samples = &search.evidence.samples;
    let is_one_shape = shapes(samples).iter().all(|shape| *shape == 0);
    let mut caveats = Vec::new();
    if samples.len() < 4 {
        caveats.push(format!(
            "With only {}, how speed changes with load and length is taken from a prior, not measured. Add runs at \
             other concurrencies and lengths.",
            plural(samples.len() as f64, "run")
        ));
    }
    let Limits { max_batch, kv_tokens, .. } = search.best.limits;
    let plateau = max_batch
        .map(|batch| format!("a batch limit of {batch}"))
        .or(kv_tokens.map(|tokens| format!("KV memory of {} tokens", count(tokens as f64))));
    caveats.extend(plateau.filter(|_| is_one_shape).map(|limit| {
        format!(
            "The runs level off, which the fit takes for {limit}. With one request shape a batch limit and KV memory \
             look alike: give the server's own max_batch or kv_tokens if you know it."
        )
    }));
    let errors = search.best.residuals.iter().zip(&search.evidence.figures).filter(|(_, figure)| {
        matches!(figure.metric, Metric::Throughput | Metric::Tpot) && samples[figure.sample].run.is_some()
    });
    let mut far: Vec<&str> = errors
        .filter(|(residual, _)| residual.abs() > FAR)
        .map(|(_, figure)| samples[figure.sample].origin.as_str())
        .collect();
    far.dedup();
    if !far.is_empty() {
        let more = if far.len() > 3 { format!(" and {} more", far.len() - 3) } else { String::new() };
        caveats.push(format!(
            "The fit is over {} off in throughput or TPOT for {}{more}. Such runs may have stalled, or come from other \
             settings.",
            percent(FAR),
            far[..far.len().min(3)].join("; ")
        ));
    }
    caveats
}

fn record(search: &Search, setup: &Setup, points: &[Point]) -> Benchmark {
    let model = search.model();
    let tool = points.first().map_or("Request log", |point| &point.tool);
    let engine = if setup.engine.is_empty() { String::new() } else { format!(", {}", setup.engine) };
    Benchmark {
        model: clipped(setup.model.rsplit('/').next().unwrap_or_default()),
        source: clipped(&format!("{tool}{engine}")),
        largest_batch: Some(search.evidence.largest_batch(&model) as u32),
        step_token_budget: search.best.limits.step_token_budget,
        kv_tokens: search.best.limits.kv_tokens,
        runs: kept_runs(&search.evidence).into_iter().collect(),
        ..Benchmark::default()
    }
}

/// Evenly thinned, but always with the longest and shortest lengths, which give the measured range.
fn kept_runs(evidence: &Evidence) -> Vec<MeasuredPoint> {
    let measured_ms = |sample: usize, metric: Metric| {
        let figure =
            evidence.figures.iter().find(|figure| figure.sample == sample && figure.metric == metric);
        figure.map(|figure| figure.measured_ms)
    };
    let mixes: Vec<_> = evidence.samples.iter().map(|sample| sample.mix).collect();
    let extreme =
        |length: &dyn Fn(usize) -> f64| (0..mixes.len()).max_by(|a, b| length(*a).total_cmp(&length(*b)));
    let extremes = [1.0, -1.0].map(|sign| {
        [
            extreme(&|index| sign * mixes[index].input_tokens),
            extreme(&|index| sign * mixes[index].output_tokens),
        ]
    });
    let stride = mixes.len().div_ceil(KEPT_RUNS);
    let kept = (0..mixes.len())
        .filter(|index| index % stride == 0 || extremes.as_flattened().contains(&Some(*index)));
    kept.map(|index| MeasuredPoint {
        input_tokens: significant(mixes[index].input_tokens, 2),
        output_tokens: significant(mixes[index].output_tokens, 2),
        output_tokens_per_s: measured_ms(index, Metric::Throughput)
            .map_or(0.0, |ms| significant((1e3 / ms).min(1e12), 3)),
        tpot_ms: measured_ms(index, Metric::Tpot).map_or(0.0, |ms| significant(ms.min(1e9), 3)),
    })
    .collect()
}

/// Four digits are more than a fit knows, and keep a scenario readable.
fn rounded(terms: Terms) -> StepCost {
    terms::step_cost(&terms.map(|term| significant(term, 4)))
}

fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// Names come from files, and a scenario's text has a limit.
fn clipped(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(80).collect()
}
