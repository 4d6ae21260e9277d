//! Settling a plan, and the studies of one.

use serde::{Deserialize, Serialize};

use crate::{
    engine::{
        design::Design,
        scenario::Scenario,
        sim::{Report, Simulation, System},
        study::{
            alternatives::{Alternative, alternatives},
            answer::{Answer, Simulate, settle, sketch},
            backtest::{Backtest, backtest},
            breaking_point::{BreakingPoint, breaking_point},
            budget::{Outlook, outlook},
            evaluator::Outcome,
            hosting::{Hosting, hosting},
            levers::{Ranking, rank},
            other_hardware::{OtherHardware, other_hardware},
            provisioned::{Offer, provisioned},
            remedies::{Remedied, remedies},
            roi::{HeadroomLevel, Roi, roi},
            rounding::{Rounding, rounding},
            rules::{Rule, rules_of_thumb},
            runner::Runner,
            search::Hint,
            sensitivity::{Sensitivity, sensitivities},
            simulate::{SeedRange, Simulated, over_seeds},
            sourcing::{Sourcing, sourcing},
            stress::{Stress, StressResult, stress_tests},
            trial::Trial,
        },
        workload::{Workload, customers::with_customers_grouped},
    },
    formats::deploy,
    worker::{Context, Job, Place},
};

/// A few milliseconds' work.
const SLICE_REQUESTS: u64 = 10_000;

/// A job is sent its customers in about so many groups, since it asks only what each plan brings.
const MOST_ACCOUNTS: usize = 200;

/// What a job plans on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Subject {
    pub scenario: Scenario,
    /// Whether to replay the requests that its usage was totalled from.
    pub replay: bool,
}

impl Subject {
    pub fn new(scenario: &Scenario, replay: bool) -> Self {
        Self { scenario: with_customers_grouped(scenario, MOST_ACCOUNTS), replay }
    }

    fn place(&self) -> Place {
        if self.replay { Place::WithUsage } else { Place::Anywhere }
    }

    fn workload(&self, context: &Context) -> Result<Workload, String> {
        let log = self.replay.then(|| context.held.log(&self.scenario.settings)).flatten();
        if self.replay && log.is_none() {
            return Err(
                "The imported requests are no longer in memory. Open the usage file again.".to_owned()
            );
        }
        Ok(Workload::new(&self.scenario, log))
    }
}

/// Runs simulations in slices, so that a cancellation and other jobs get in.
struct InSlices<'a> {
    context: &'a Context,
    done: std::cell::Cell<f64>,
    /// Whether the job is one round of simulations, whose progress is then the job's.
    is_one_round: bool,
}

impl Runner for InSlices<'_> {
    async fn simulate(&self, systems: Vec<System>) -> Vec<Report> {
        let (count, mut reports) = (systems.len() as f64, Vec::new());
        for mut simulation in systems.into_iter().map(Simulation::new) {
            while let done @ ..1.0 = simulation.advance(SLICE_REQUESTS) {
                if self.is_one_round {
                    self.report((reports.len() as f64 + done) / count);
                }
                self.pause().await;
            }
            reports.push(simulation.finish());
        }
        reports
    }

    async fn pause(&self) {
        self.context.progress(self.done.get()).await;
    }

    fn report(&self, done: f64) {
        self.done.set(self.done.get().max(done));
    }
}

/// Declares a job with a `subject` and further fields. Its body sees the job, its workload and a runner.
macro_rules! job {
    ($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* } -> $output:ty, one_round: $is_one_round:literal, |$job:ident, $workload:ident, $runner:ident| $body:expr) => {
        $(#[$doc])*
        #[derive(Serialize, Deserialize)]
        pub struct $name {
            pub subject: Subject,
            $(pub $field: $type,)*
        }

        impl Job for $name {
            const NAME: &str = stringify!($name);
            type Output = $output;

            fn place(&self) -> Place {
                self.subject.place()
            }

            async fn run(self, context: &Context) -> Result<$output, String> {
                let ($job, $workload) = (&self, &self.subject.workload(context)?);
                let $runner = &InSlices { context, done: 0.0.into(), is_one_round: $is_one_round };
                Ok($body)
            }
        }
    };
}

/// Declares a job that runs one study on a settled answer.
macro_rules! study {
    ($($name:ident: $study:ident -> $output:ty;)*) => {$(
        job! {
            $name { answer: Answer } -> $output, one_round: false,
            |job, workload, runner| $study(&job.answer.evaluator(workload), &job.answer.outcome, runner).await
        }
    )*};
}

job! {
    /// The first figure.
    Sketch { hint: Option<Hint> } -> Answer, one_round: false,
    |job, workload, runner| sketch(workload, job.hint.as_ref(), runner).await
}

job! {
    Settle { simulate: Simulate } -> Answer, one_round: false,
    |job, workload, runner| settle(workload, job.simulate, runner).await
}

job! {
    /// The answer around an outcome that was settled earlier, for a scenario that fixes or notes its design.
    Recall { outcome: Outcome } -> Answer, one_round: false,
    |job, workload, runner| Answer::recalled(workload, job.outcome, runner).await
}

job! {
    FindOutlook { answer: Answer } -> Outlook, one_round: false,
    |job, workload, runner| outlook(&job.answer.evaluator(workload), &job.answer.outcome, &job.answer.budget, runner).await
}

job! {
    WriteDeployFiles { outcome: Outcome } -> Vec<deploy::File>, one_round: false,
    |job, workload, _runner| deploy::files(workload, &job.outcome)
}

job! {
    FindOtherHardware {} -> Vec<OtherHardware>, one_round: false,
    |_job, workload, runner| other_hardware(workload, runner).await
}

study! {
    FindAlternatives: alternatives -> Vec<(Alternative, Outcome)>;
    WeighUnits: provisioned -> Vec<Offer>;
    FindRules: rules_of_thumb -> Vec<(Rule, Outcome)>;
    FindRoi: roi -> Roi;
    FindSourcing: sourcing -> Sourcing;
    FindHosting: hosting -> Hosting;
    FindSensitivities: sensitivities -> Vec<Sensitivity>;
    FindBacktest: backtest -> Option<Backtest>;
    RankLevers: rank -> Ranking;
}

job! {
    RunTrial { trial: Trial } -> Simulated, one_round: true,
    |job, workload, runner| Simulated::new(workload, &job.trial, runner.simulate(vec![job.trial.system(workload)]).await.remove(0))
}

job! {
    RunSeeds { trial: Trial, seeds: u64 } -> SeedRange, one_round: true,
    |job, workload, runner| over_seeds(workload, &job.trial, None, job.seeds, runner).await
}

job! {
    RunStressTests { design: Design, stresses: Vec<Stress> } -> Vec<StressResult>, one_round: false,
    |job, workload, runner| stress_tests(workload, &job.design, &job.stresses, runner).await
}

job! {
    FindBreakingPoint { design: Design } -> BreakingPoint, one_round: false,
    |job, workload, runner| breaking_point(workload, &job.design, runner).await
}

#[derive(Serialize, Deserialize)]
pub struct FindRemedies {
    pub subject: Subject,
    pub answer: Answer,
    pub planned: HeadroomLevel,
    /// Whether the usage's rows are held, be they requests or totals.
    pub has_rows: bool,
}

impl Job for FindRemedies {
    const NAME: &str = "FindRemedies";
    type Output = Vec<Remedied>;

    fn place(&self) -> Place {
        if self.has_rows { Place::WithUsage } else { Place::Anywhere }
    }

    async fn run(self, context: &Context) -> Result<Self::Output, String> {
        let evaluator = self.answer.evaluator(&self.subject.workload(context)?);
        let rows = self.has_rows.then(|| context.held.usage()).transpose()?;
        let runner = InSlices { context, done: 0.0.into(), is_one_round: false };
        Ok(remedies(&evaluator, &self.planned, rows.as_deref(), &runner).await)
    }
}

#[derive(Serialize, Deserialize)]
pub struct FindRounding {
    pub exact: Scenario,
    pub rounded: Scenario,
    pub design: Design,
}

impl Job for FindRounding {
    const NAME: &str = "FindRounding";
    type Output = Rounding;

    async fn run(self, _: &Context) -> Result<Rounding, String> {
        Ok(rounding(&self.exact, &self.rounded, &self.design))
    }
}
