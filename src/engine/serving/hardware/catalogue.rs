//! Dated specifications of GPUs and models.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::engine::param::asset;

pub static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| asset(include_str!("../../../../assets/specs.toml")));

#[derive(Debug, Deserialize)]
pub struct Catalogue {
    pub date: String,
    pub gpus: Vec<Gpu>,
    pub models: Vec<Model>,
}

#[derive(Debug, Deserialize)]
pub struct Gpu {
    pub name: String,
    pub(super) memory_gb: f64,
    pub(super) bandwidth_gb_per_s: f64,
    pub(super) bf16_tflops: f64,
    pub(super) fp8_tflops: Option<f64>,
    /// On demand, from `seller`.
    pub price_per_hour: f64,
    pub seller: String,
}

#[derive(Debug, Deserialize)]
pub struct Model {
    pub name: String,
    /// Another model of the same shape.
    also: Option<String>,
    pub(super) parameters_billion: f64,
    pub(super) active_parameters_billion: Option<f64>,
    pub(super) kv_bytes_per_token: f64,
    pub(super) kv_heads: u32,
    /// As the model is published.
    pub(super) weight_bits: f64,
}

impl Catalogue {
    pub fn gpu(&self, name: &str) -> Option<&Gpu> {
        self.gpus.iter().find(|gpu| gpu.name.eq_ignore_ascii_case(name))
    }

    pub fn model(&self, name: &str) -> Option<&Model> {
        self.models.iter().find(|model| model.name.eq_ignore_ascii_case(name))
    }

    /// The model that a checkpoint such as `meta-llama/Llama-3.1-70B-Instruct` is of.
    pub fn model_of(&self, checkpoint: &str) -> Option<&Model> {
        let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
        // A distilled model has its teacher's name, and another shape.
        let checkpoint = Some(plain(checkpoint)).filter(|name| !name.contains("distill"))?;
        let is_named = |name: &String| checkpoint.contains(&plain(name));
        self.models.iter().find(|model| is_named(&model.name) || model.also.as_ref().is_some_and(is_named))
    }
}
