//! The corpus's sweeps, and errors of predictions on them.

use std::{env, fs, path::PathBuf};

use loadline::{
    engine::{
        fit::{Answers, Fit, Point, Results, Spread},
        serving::hardware::{Deployment, Mix},
    },
    formats::benchmark,
};

pub struct Corpus(PathBuf);

impl Corpus {
    pub fn find() -> Option<Self> {
        let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared");
        let root = env::var_os("LOADLINE_CORPUS").map_or_else(beside, PathBuf::from).join("benchmarks");
        root.is_dir().then_some(Self(root))
    }

    pub fn file(&self, path: &str) -> PathBuf {
        self.0.join(path)
    }

    /// The files of a folder whose names begin so, by name.
    pub fn read(&self, folder: &str, prefix: &str) -> Vec<(String, Results)> {
        let names = fs::read_dir(self.0.join(folder))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> =
            names.filter(|name| name.starts_with(prefix) && name.ends_with(".csv")).collect();
        names.sort();
        let read = |name: String| {
            let results =
                benchmark::read(&name, &fs::read(self.0.join(folder).join(&name)).unwrap()).unwrap();
            (name.replace(".csv", ""), results)
        };
        names.into_iter().map(read).collect()
    }

    pub fn sweeps(&self, prefix: &str) -> Vec<(String, Vec<Point>)> {
        self.read("sweeps", prefix).into_iter().map(|(name, results)| (name, results.points)).collect()
    }
}

pub fn fit(points: impl IntoIterator<Item = Point>) -> Fit {
    Fit::new(&points.into_iter().collect(), &Answers::default(), &Deployment::default()).unwrap()
}

pub fn mix(point: &Point) -> Mix {
    Mix::new(point.input_tokens.unwrap(), point.output_tokens.unwrap())
}

/// Relative errors of throughput, TPOT and TTFT.
#[derive(Default)]
pub struct Errors([Vec<f64>; 3]);

impl Errors {
    pub fn add(&mut self, predicted: &Point, measured: &Point) {
        let figures = |point: &Point| [point.output_tokens_per_s, point.mean_tpot_ms, point.mean_ttft_ms];
        for ((errors, predicted), measured) in
            self.0.iter_mut().zip(figures(predicted)).zip(figures(measured))
        {
            errors.extend(measured.map(|measured| predicted.unwrap_or(0.0) / measured - 1.0));
        }
    }

    /// Fits the runs that are not `held_out`, and adds the errors on those that are.
    pub fn add_held_out(&mut self, points: &[Point], held_out: impl Fn(usize) -> bool) {
        let (unseen, seen): (Vec<usize>, Vec<usize>) = (0..points.len()).partition(|index| held_out(*index));
        let fit = fit(seen.into_iter().map(|index| points[index].clone()));
        unseen.into_iter().for_each(|index| self.add(&fit.predict(&points[index]).unwrap(), &points[index]));
    }

    pub fn throughput_share_within(&self, share: f64) -> f64 {
        self.0[0].iter().filter(|error| error.abs() <= share).count() as f64 / self.0[0].len() as f64
    }

    pub fn print_header(title: &str) {
        println!("\n{title}: median error (90th percentile)");
        println!("  {:<58} {:>5} {:>15} {:>15} {:>15}", "", "Runs", "Throughput", "TPOT", "Mean TTFT");
    }

    pub fn print(&self, label: &str) {
        let [throughput, tpot, ttft] = self.0.each_ref().map(|errors| {
            let Spread { median, p90 } = Spread::of(errors.iter().copied()).unwrap();
            format!("{:.2}% ({:.0}%)", 100.0 * median, 100.0 * p90)
        });
        println!("  {label:<58} {:>5} {throughput:>15} {tpot:>15} {ttft:>15}", self.0[0].len());
    }
}
