//! The `[deployment]` table.

use super::{Benchmark, Specs, StepCost};
use crate::engine::param::{Param, section};

section! {
    /// An optional limit here is one that the user gave. Those that came with a fit are in `benchmark`,
    /// and go when the hardware does.
    pub struct Deployment {
        /// Try faster or slower hardware: every step time is divided by this.
        speed: f64 = 1.0 => Param::number("GPU throughput", "×", 0.01, 100.0).log_slider(0.25, 4.0).main();
        /// GPUs that together hold one copy of the model. Left out: as in the benchmark, or 1.
        gpus_per_replica: Option<u32> = None => Param::whole("GPUs a replica", "GPUs", 1.0, 1024.0).slider(1.0, 16.0);
        /// Most requests that a replica serves at once. Left out: the largest batch that the benchmark measured, or 256.
        max_batch: Option<u32> = None => Param::whole("Batch limit", "requests", 1.0, 65_536.0).log_slider(1.0, 1024.0);
        /// Most tokens in one step; longer prompts are read in chunks. Left out: as fitted, or 8,192.
        step_token_budget: Option<u32> = None => Param::whole("Step budget", "tokens", 1.0, 1e7).log_slider(256.0, 65_536.0);
        /// Tokens that a replica's attention cache (KV memory) holds. Left out: as fitted or estimated, or no limit.
        kv_tokens: Option<u64> = None => Param::whole("KV memory", "tokens", 1.0, 1e12).log_slider(1e4, 1e8);
        /// Keeps prompts in spare KV memory, so that what a later one repeats is not read again. Off: every prompt is read in full.
        prefix_cache: bool = true => Param::flag("Prefix cache");
        /// What a step costs, from a preset, from a benchmark or typed in.
        step_ms: Option<StepCost> = None => Param::table("Step cost", StepCost::TABLE);
        /// One throughput figure in place of a step cost.
        flat: Option<FlatRate> = None => Param::table("Flat rate", FlatRate::TABLE).main();
        /// The GPU's and the model's specifications, to estimate a step cost without a benchmark.
        specs: Option<Specs> = None => Param::table("Specifications", Specs::TABLE).main();
        /// The load test that `step_ms` was fitted to, written by the fit.
        benchmark: Option<Benchmark> = None => Param::table("Benchmark", Benchmark::TABLE).unlisted();
    }
}

section! {
    pub struct FlatRate {
        /// Answer tokens that one GPU writes in a second, over all its requests.
        output_tokens_per_s: f64 = 100.0 => Param::number("Output rate", "tokens/s a GPU", 0.01, 1e9).log_slider(10.0, 1e5).main();
        /// Prompt tokens that one GPU reads in a second. Left out: prompts are free.
        input_tokens_per_s: Option<f64> = None => Param::number("Input rate", "tokens/s a GPU", 0.01, 1e9).log_slider(100.0, 1e6).main();
    }
}
