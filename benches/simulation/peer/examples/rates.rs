//! Prints the requests a second that inference-lab simulates: one replica, 10 requests a second, about
//! 1,000 tokens in and 200 out. Its speed depends on the hardware simulated, so there is a line for a fast and for a slow one.

use std::{error::Error, time::Instant};

use inference_lab::{config::ModelConfig, simulation::Simulator};

const REQUESTS: u32 = 10_000;

fn requests_per_s(model: &str, gpu: &str) -> Result<f64, Box<dyn Error>> {
    let deployment = ModelConfig::from_toml(&format!(
        r#"model = "{model}"
        scheduler = {{ max_num_batched_tokens = 8192, max_num_seqs = 64, policy = "fcfs", enable_chunked_prefill = true, block_size = 16 }}
        hardware.{gpu}.tp = 2"#
    ))?;
    let workload = toml::from_str(&format!(
        r#"arrival_pattern = "poisson"
        arrival_rate = 10.0
        num_requests = {REQUESTS}
        seed = 1
        input_len_dist = {{ type = "lognormal", mean = 6.796, std_dev = 0.472 }}
        output_len_dist = {{ type = "lognormal", mean = 5.187, std_dev = 0.472 }}"#
    ))?;
    let mut simulator = Simulator::new(deployment.deployment(Some(gpu))?.with_workload(workload), None)?;
    let started = Instant::now();
    simulator.run_with_callback(|_| {})?;
    let elapsed_s = started.elapsed().as_secs_f64();
    assert_eq!(simulator.summary().requests.completed, u64::from(REQUESTS));
    Ok(f64::from(REQUESTS) / elapsed_s)
}

fn main() -> Result<(), Box<dyn Error>> {
    for (model, gpu) in [("gpt-oss-120b", "b200"), ("llama-3-70b-fp8", "h100")] {
        println!("{model} on 2 {gpu}\t{}", requests_per_s(model, gpu)?);
    }
    Ok(())
}
