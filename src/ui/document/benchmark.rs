//! A document's benchmark runs, the user's answers and edits, and their fit.

use loadline::engine::fit::{Answers, Fit, FitError, Results};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    pub runs: Runs,
    /// The fit of exactly these runs.
    pub outcome: Result<Fit, FitError>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Runs {
    /// Of every deployment in the files.
    pub all: Results,
    /// Which of their setups is fitted; `None` for all as one.
    pub setup: Option<usize>,
    /// Its runs, as the user edited them.
    pub picked: Results,
    /// What the user typed about the picked runs, such as their GPU count.
    pub answers: Answers,
    /// The runs that these took the place of, with their answers written in.
    pub earlier: Option<Results>,
}

impl Runs {
    pub fn new(all: Results, earlier: Option<&Self>) -> Self {
        let mut runs = Self { earlier: earlier.map(Self::answered), all, ..Self::default() };
        runs.pick(Some(runs.all.best_measured()));
        runs
    }

    /// The GPUs that were typed for one deployment say nothing of another.
    pub fn pick(&mut self, setup: Option<usize>) {
        self.setup = setup;
        self.picked = setup.map_or_else(|| self.all.merged(), |setup| self.all.only(setup));
        (self.answers.gpu, self.answers.gpus) = (None, None);
    }

    /// Runs of another deployment stay apart, and can be picked.
    pub fn add_earlier(&mut self) {
        let Some(mut all) = self.earlier.take() else { return };
        let (later, answers) = (self.answered(), self.answers.clone());
        let own = later.setups().into_iter().next().unwrap_or_default();
        all.extend(later);
        self.all = all;
        self.pick(Some(self.all.setups().iter().position(|setup| setup.agrees_with(&own)).unwrap_or(0)));
        self.answers = answers;
    }

    /// The picked runs, as if their files had said what the user did.
    fn answered(&self) -> Results {
        let mut results = self.picked.clone();
        for point in &mut results.points {
            *point = self.answers.fill(point);
            point.setup.gpus = self.answers.gpus.or(point.setup.gpus);
            self.answers.gpu.iter().for_each(|gpu| point.setup.gpu.clone_from(gpu));
        }
        results
    }
}
