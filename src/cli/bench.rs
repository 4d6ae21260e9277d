//! `loadline bench`, and the hardware options of the planning commands.

mod report;

use std::{fs, path::PathBuf};

use loadline::{
    engine::{
        fit::{Answers, Fit, FitError, Lack, Point, Results},
        hardware::{Deployment, presets},
        scenario::Settings,
    },
    formats::benchmark,
};

use crate::output::{Output, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Results of a load-test tool, its console text, a sweep table or a timed request log
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Predict the loads in this sweep table
    #[arg(long, value_name = "POINTS.csv")]
    predict: Option<PathBuf>,
    /// Hold a known limit fixed: deployment.max_batch, deployment.kv_tokens or deployment.step_token_budget
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Print the fitted [deployment] table of a scenario
    #[arg(long)]
    toml: bool,
    #[command(flatten)]
    options: Options,
}

/// What benchmark files do not say.
#[derive(clap::Args)]
#[group(id = "benchmark")]
struct Options {
    /// GPUs that served the benchmark
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    gpus: Option<u32>,
    /// What the GPU is called
    #[arg(long, value_name = "NAME")]
    gpu: Option<String>,
    /// Of several deployments in the files: its number, words of its name, or "all" to fit them as one
    #[arg(long, value_name = "WHICH")]
    deployment: Option<String>,
    /// Mean prompt length, for runs that lack it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    input_tokens: Option<u32>,
    /// Mean answer length, for runs that lack it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    output_tokens: Option<u32>,
    /// Requests in flight, for runs that name no load
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=65_536))]
    concurrency: Option<u32>,
    /// Keep these runs out of the fit, by their numbers in the list that `loadline bench` prints
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    leave_out: Vec<usize>,
}

pub fn run(args: &Args) -> Result<Output> {
    let settings = Settings::from_document(serde_json::json!({}))?;
    let settings = args.set.iter().try_fold(settings, |settings, change| settings.with_assignment(change))?;
    let results = args.options.read(&args.files)?;
    let (fit, mut warnings) = args.options.fit(&results, &settings.deployment);
    let loads = args
        .predict
        .as_ref()
        .map(|path| Ok::<_, Box<dyn std::error::Error>>(benchmark::read_loads(&name(path), &bytes(path)?)?));
    let loads = loads.transpose()?;
    let fit = match fit {
        Err(problem) if args.toml => return Err(problem.into()),
        fit => fit.map_err(|problem| warnings.push(problem)).ok(),
    };
    let predictions = loads.map(|loads| predict(fit.as_ref(), loads, &mut warnings));
    let text = match &fit {
        Some(fit) if args.toml => fit.deployment.to_toml(),
        _ => report::text(&results, fit.as_ref(), predictions.as_deref()),
    };
    Ok(Output {
        text,
        json: report::json(&results, fit.as_ref(), predictions.as_deref()),
        warnings,
        ..Output::default()
    })
}

/// Where the planning commands take their hardware from, in place of the scenario's.
#[derive(clap::Args)]
pub struct HardwareArgs {
    /// A load-test result to fit the hardware to. Give it again for more files
    #[arg(long = "bench", value_name = "FILE")]
    results: Vec<PathBuf>,
    /// Built-in hardware, by its number or words of its name. Any other word lists them
    #[arg(long, value_name = "WHICH", conflicts_with = "results")]
    preset: Option<String>,
    #[command(flatten)]
    options: Options,
}

impl HardwareArgs {
    /// `base` on the hardware that was asked for, with what the user should know of it; `None` if none was.
    pub fn apply(&self, base: &Deployment) -> Result<Option<(Deployment, Vec<String>)>> {
        if let Some(which) = &self.preset {
            let labels: Vec<String> = presets::DEPLOYMENTS.iter().map(Deployment::long_label).collect();
            let index = choose(which, &labels)
                .map_err(|list| format!("--preset {which} does not name one of these:{list}"))?;
            return Ok(Some((base.with_preset(&presets::DEPLOYMENTS[index]), Vec::new())));
        }
        if self.results.is_empty() {
            return Ok(None);
        }
        let (fit, warnings) = self.options.fit(&self.options.read(&self.results)?, base);
        Ok(Some((fit?.deployment, warnings)))
    }
}

fn predict(fit: Option<&Fit>, loads: Vec<Point>, warnings: &mut Vec<String>) -> Vec<Point> {
    let Some(fit) = fit else { return loads };
    let predict = |load: Point| match fit.predict(&load) {
        Ok(prediction) => {
            if prediction.mean_ttft_ms.is_none() {
                warnings
                    .push(format!("{}: such requests do not fit in the replica's KV memory.", load.origin));
            }
            prediction
        }
        Err(lack) => {
            warnings.push(format!("{}: it lacks {lack}, so it is not predicted.", load.origin));
            load
        }
    };
    loads.into_iter().map(predict).collect()
}

impl Options {
    fn read(&self, paths: &[PathBuf]) -> Result<Results> {
        let mut results = Results::default();
        for path in paths {
            results.extend(benchmark::read(&name(path), &bytes(path)?)?);
        }
        let labels: Vec<String> = results.setups().iter().map(|setup| setup.label()).collect();
        let mut results = match self.deployment.as_deref() {
            None => results,
            Some("all") => results.merged(),
            Some(which) => results.only(
                choose(which, &labels)
                    .map_err(|list| format!("--deployment {which} does not name one of these:{list}"))?,
            ),
        };
        let count = results.points.len();
        for number in &self.leave_out {
            let point = results.points.get_mut(number.wrapping_sub(1));
            point
                .ok_or_else(|| format!("--leave-out {number}: the runs are numbered from 1 to {count}."))?
                .left_out = true;
        }
        Ok(results)
    }

    /// The fit, or what to do to get one; and the warnings either way.
    fn fit(&self, results: &Results, base: &Deployment) -> (std::result::Result<Fit, String>, Vec<String>) {
        let answers = Answers {
            gpus: self.gpus,
            gpu: self.gpu.clone(),
            input_tokens: self.input_tokens.map(f64::from),
            output_tokens: self.output_tokens.map(f64::from),
            concurrency: self.concurrency.map(f64::from),
        };
        let fit = Fit::new(results, &answers, base)
            .map_err(|error| format!("{error}. {}", advice(&error, results)));
        let mut warnings = results.problems();
        if let Ok(fit) = &fit {
            let gpus = "The results do not say how many GPUs served them, so 1 is assumed. Give --gpus.";
            warnings.extend(fit.assumes_one_gpu.then(|| gpus.to_owned()));
            warnings.extend(fit.warnings.iter().cloned());
        }
        (fit, warnings)
    }
}

fn advice(error: &FitError, results: &Results) -> String {
    match error {
        FitError::ManyDeployments(_) => {
            let labels = results.setups().into_iter().map(|setup| setup.label());
            format!("Pick one with --deployment:{}", numbered(labels.enumerate()))
        }
        FitError::Lacks(Lack::InputTokens) => "Give it with --input-tokens.".to_owned(),
        FitError::Lacks(Lack::OutputTokens) => "Give it with --output-tokens.".to_owned(),
        FitError::Lacks(Lack::Load) => "Give --concurrency.".to_owned(),
        FitError::Lacks(Lack::Results) | FitError::NoRuns => {
            "Add a run that was measured in full.".to_owned()
        }
        FitError::TooManyRuns(_) => "Keep those nearest to your traffic.".to_owned(),
    }
}

/// The one label with this number or with all these words, or else a list of those to choose from.
fn choose(which: &str, labels: &[String]) -> std::result::Result<usize, String> {
    if let Some(index) = which
        .parse::<usize>()
        .ok()
        .and_then(|number| number.checked_sub(1))
        .filter(|index| *index < labels.len())
    {
        return Ok(index);
    }
    let words = |text: &str| -> Vec<String> {
        text.split([' ', ',', '/', '(', ')']).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let has_words = |index: &usize| words(which).iter().all(|word| words(&labels[*index]).contains(word));
    match (0..labels.len()).filter(has_words).collect::<Vec<_>>()[..] {
        [index] => Ok(index),
        [] => Err(numbered(labels.iter().cloned().enumerate())),
        ref several => Err(numbered(several.iter().map(|index| (*index, labels[*index].clone())))),
    }
}

fn numbered(labels: impl Iterator<Item = (usize, String)>) -> String {
    labels.map(|(index, label)| format!("\n  {:>2}  {label}", index + 1)).collect()
}

fn name(path: &std::path::Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn bytes(path: &std::path::Path) -> Result<Vec<u8>> {
    benchmark::check_size(&name(path), fs::metadata(path).map_or(0, |file| file.len()))?;
    Ok(fs::read(path).map_err(|error| format!("{} cannot be read: {error}.", path.display()))?)
}
