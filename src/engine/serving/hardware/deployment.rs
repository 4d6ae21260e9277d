//! A deployment's settings resolved into one replica, and where its numbers came from.

use super::{
    Benchmark, Deployment, Mix, ReplicaModel, Specs, StepCost, catalogue::CATALOGUE, settings::FlatRate,
    specs,
};
use crate::engine::stats::significant;

/// Marks in a checkpoint's name, and the bits that a weight then takes.
const QUANTISED: [(&str, f64); 5] = [("FP8", 8.0), ("INT8", 8.0), ("FP4", 4.0), ("INT4", 4.0), ("AWQ", 4.0)];
/// The 90th-percentile error in throughput of a fit to one run, against real sweeps; see `docs/hardware.md`.
const FEW_RUNS_ERROR: f64 = 0.35;
/// What each doubling of length beyond the measured shapes adds to that percentile; see `docs/figures.md`.
const ERROR_PER_DOUBLING: f64 = 0.15;

/// Where a step cost came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    /// To measured runs.
    Fitted,
    /// From specifications.
    Estimated,
    Typed,
}

impl Provenance {
    pub fn label(self) -> &'static str {
        match self {
            Self::Fitted => "fitted",
            Self::Estimated => "estimated",
            Self::Typed => "typed",
        }
    }
}

/// The table that gives the step cost.
#[derive(Clone, Copy)]
pub enum SpeedSource<'a> {
    Flat(&'a FlatRate),
    Specs(&'a Specs),
    Steps(StepCost),
}

impl Deployment {
    /// vLLM's defaults: its batch limit on smaller GPUs, and its step budget on an H100.
    pub const DEFAULT_MAX_BATCH: u32 = 256;
    pub const DEFAULT_STEP_TOKEN_BUDGET: u32 = 8192;

    pub fn source(&self) -> SpeedSource<'_> {
        match (self.step_ms, &self.flat, &self.specs) {
            (None, Some(flat), _) => SpeedSource::Flat(flat),
            (None, None, Some(specs)) => SpeedSource::Specs(specs),
            (step_ms, ..) => SpeedSource::Steps(step_ms.unwrap_or_default()),
        }
    }

    /// The load test behind the step cost in use.
    pub fn measured(&self) -> Option<&Benchmark> {
        self.benchmark.as_ref().filter(|_| self.step_ms.is_some())
    }

    pub fn has_hardware(&self) -> bool {
        self.step_ms.is_some() || self.flat.is_some() || self.specs.is_some()
    }

    /// The user's speed and limits on a preset, which brings its own GPU count.
    pub fn with_preset(&self, preset: &Self) -> Self {
        Self { gpus_per_replica: None, ..self.with_hardware_of(preset) }
    }

    /// The label, and for a fitted deployment its source.
    pub fn long_label(&self) -> String {
        match self.measured().filter(|benchmark| !benchmark.source.is_empty()) {
            Some(benchmark) => format!("{} ({})", self.label(), benchmark.source),
            None => self.label(),
        }
    }

    /// The user's speed, GPU count and limits on the hardware of `other`.
    pub fn with_hardware_of(&self, other: &Self) -> Self {
        let Self { step_ms, flat, specs, benchmark, .. } = other.clone();
        Self { step_ms, flat, specs, benchmark, ..self.clone() }
    }

    /// GPUs in one replica.
    pub fn gpus(&self) -> u32 {
        self.gpus_per_replica.unwrap_or_else(|| match self.source() {
            SpeedSource::Specs(specs) => specs.fewest_gpus(),
            _ => self.measured().map_or(1, |benchmark| benchmark.gpus),
        })
    }

    pub fn model(&self) -> ReplicaModel {
        let gpus = f64::from(self.gpus());
        let measured = self.measured();
        let (step_ms, kv_tokens) = match self.source() {
            SpeedSource::Flat(flat) => (flat.step_cost(gpus), None),
            SpeedSource::Specs(specs) => (specs.step_cost(gpus), Some(specs.kv_tokens(gpus).max(1.0) as u64)),
            SpeedSource::Steps(step_ms) => (step_ms, measured.and_then(|benchmark| benchmark.kv_tokens)),
        };
        let max_batch = self.max_batch.or(measured.and_then(|benchmark| benchmark.largest_batch));
        let budget = self.step_token_budget.or(measured.and_then(|benchmark| benchmark.step_token_budget));
        ReplicaModel {
            step_ms: step_ms.at_speed(self.speed),
            max_batch: max_batch.unwrap_or(Self::DEFAULT_MAX_BATCH),
            step_token_budget: budget.unwrap_or(Self::DEFAULT_STEP_TOKEN_BUDGET),
            kv_tokens: self.kv_tokens.or(kv_tokens).unwrap_or(u64::MAX),
        }
    }

    /// KV memory by the specifications of the GPU and the model that the load test names, if both are known.
    pub fn estimated_kv_tokens(&self) -> Option<u64> {
        let Benchmark { gpu, model, .. } = self.measured()?;
        let mut specs = Specs::default().with_gpu(CATALOGUE.gpu(gpu)?).with_model(CATALOGUE.model_of(model)?);
        let named = QUANTISED.into_iter().find(|(mark, _)| model.to_uppercase().contains(mark));
        specs.weight_bits = named.map_or(specs.weight_bits, |(_, bits)| bits);
        Some(significant(specs.kv_tokens(self.gpus().into()).max(0.0), 2) as u64).filter(|tokens| *tokens > 0)
    }

    /// With that estimate where the load test never filled the memory. A prefix cache always does.
    pub fn with_estimated_memory(&self) -> Self {
        let mut deployment = self.clone();
        if let Some(benchmark) = &mut deployment.benchmark {
            benchmark.kv_tokens = benchmark.kv_tokens.or_else(|| self.estimated_kv_tokens());
        }
        deployment
    }

    pub fn provenance(&self) -> Provenance {
        match (self.source(), self.measured()) {
            (SpeedSource::Specs(_), _) => Provenance::Estimated,
            (_, Some(benchmark)) if !benchmark.edited => Provenance::Fitted,
            _ => Provenance::Typed,
        }
    }

    /// How far a replica's capacity for this traffic may be off either way, as a share. It grows with the
    /// traffic's distance from the measured shapes. `None`: there is no telling.
    pub fn error_for(&self, mix: Mix) -> Option<f64> {
        let doublings = self.measured().map_or(0.0, |benchmark| benchmark.runs.doublings_outside(mix));
        Some(self.error()? + ERROR_PER_DOUBLING * doublings)
    }

    /// The same for traffic like that which was measured.
    pub fn error(&self) -> Option<f64> {
        match self.provenance() {
            Provenance::Fitted => self.measured()?.error.or(Some(FEW_RUNS_ERROR)),
            Provenance::Estimated => Some(specs::ERROR),
            Provenance::Typed => None,
        }
    }

    /// The served model's and the GPU's names; empty where unknown.
    fn names(&self) -> (&str, &str) {
        match (self.source(), self.measured()) {
            (SpeedSource::Specs(specs), _) => (&specs.model, &specs.gpu),
            (_, Some(benchmark)) => (&benchmark.model, &benchmark.gpu),
            _ => ("", ""),
        }
    }

    pub fn model_name(&self) -> &str {
        self.names().0
    }

    /// `H100`, or `GPU` where the kind is not known.
    pub fn gpu(&self) -> &str {
        Some(self.names().1).filter(|gpu| !gpu.is_empty()).unwrap_or("GPU")
    }

    /// `gpt-oss-120b on 2 × H100`.
    pub fn label(&self) -> String {
        let model = Some(self.model_name()).filter(|model| !model.is_empty()).unwrap_or("Your model");
        format!("{model} on {} × {}", self.gpus(), self.gpu())
    }
}

impl FlatRate {
    fn step_cost(&self, gpus: f64) -> StepCost {
        let ms_per_token = |tokens_per_s: f64| 1e3 / (tokens_per_s * gpus);
        StepCost {
            per_sequence: ms_per_token(self.output_tokens_per_s),
            per_prefill_token: self.input_tokens_per_s.map_or(0.0, ms_per_token),
            ..StepCost::default()
        }
    }
}
