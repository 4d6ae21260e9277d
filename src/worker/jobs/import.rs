//! Reading usage files, and the questions that only their rows can answer.

use crate::engine::demand::usage::within_limits;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use web_sys::File;

use crate::{
    engine::{
        demand::{
            Profile,
            usage::{RateLimits, Summary, Usage, UsageSettings, WindowStats, windows_from},
        },
        param::Span,
        scenario::pricing::PricePlan,
    },
    explain,
    formats::usage::{Import, Imported, Input, Mapping, Options, Preview, Report, UsageError},
    worker::{Context, Job, Place, file_reader::ReadAhead, prices},
};

/// Reads the job's files. The usage that is held stays until they have been read to the end.
#[derive(Serialize, Deserialize)]
pub struct ReadUsage {
    /// One for each file.
    pub mappings: Vec<Mapping>,
    pub options: Options,
    pub survey: Survey,
    /// Files that put customers on any other are refused.
    pub plans: Vec<PricePlan>,
}

impl Job for ReadUsage {
    const NAME: &str = "import";
    type Output = (Report, Surveyed);

    fn place(&self) -> Place {
        Place::LoadsUsage
    }

    async fn run(self, context: &Context) -> Result<Self::Output, String> {
        let ahead = ReadAhead::default();
        let input = |(file, mapping): (File, Mapping)| {
            let (name, size, ahead) = (file.name(), file.size() as u64, ahead.clone());
            Input { name, size, open: Box::new(move || Ok(Box::new(ahead.open(file.clone())))), mapping }
        };
        let mut import =
            Import::new(context.files.iter().cloned().zip(self.mappings).map(input).collect(), self.options);
        let refuse = |error: UsageError| {
            context.held.unread.replace(error.preview);
            error.message
        };
        while import.advance().map_err(refuse)? {
            context.progress(0.95 * import.progress()).await;
            ahead.fill().await;
        }
        let Imported { mut usage, mut report } = import.finish().map_err(refuse)?;
        report.remarks.warnings.extend(prices::look_up(&mut usage).await.err());
        if let Some(problem) =
            explain::customers::unknown_plans(&self.plans, usage.subscriptions.named_plans())
        {
            return Err(problem);
        }
        let mut survey = self.survey;
        let dropped = usage
            .drop_unmatched_filters(&mut survey.settings)
            .into_iter()
            .map(explain::usage::dropped_filter);
        let limited = within_limits(&usage, &survey.limits);
        let mut surveyed = survey.of(&usage, limited.as_ref().unwrap_or(&usage));
        surveyed.warnings.extend(dropped);
        // The last chance to be cancelled, before the usage that is on screen is given up.
        context.progress(0.99).await;
        context.held.hold(usage);
        Ok((report, surveyed))
    }
}

/// The first rows of the file that the last import failed on, if another mapping may help.
#[derive(Serialize, Deserialize)]
pub struct Unread;

impl Job for Unread {
    const NAME: &str = "unread";
    type Output = Option<Box<Preview>>;

    fn place(&self) -> Place {
        Place::WithUsage
    }

    async fn run(self, context: &Context) -> Result<Self::Output, String> {
        Ok(context.held.unread.take())
    }
}

/// Totals the held usage under some settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub settings: UsageSettings,
    pub window: Option<Span>,
    pub limits: RateLimits,
    /// The further totals that workloads need, and each workload's filters.
    #[serde(default)]
    pub parts: Vec<(UsageSettings, Option<Span>)>,
    #[serde(default)]
    pub filters: Vec<UsageSettings>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Surveyed {
    /// What was asked, less any filter that names nothing in new files.
    pub survey: Survey,
    pub profile: Arc<Profile>,
    pub summary: Summary,
    /// For each of the survey's parts, without the lists of names that `summary` has.
    pub parts: Vec<Summary>,
    pub warnings: Vec<String>,
}

impl Survey {
    /// The summary is of the files as they are, and the profile of what the limits leave.
    fn of(self, usage: &Usage, limited: &Usage) -> Surveyed {
        let parts = self.parts.iter().map(|(filters, window)| limited.part(filters, *window)).collect();
        let profile = Arc::new(Profile { parts, ..limited.profile(&self.settings, self.window) });
        let summary = Summary::of(usage, &self.settings, self.window);
        let of_part = |(filters, window): &(UsageSettings, Option<Span>)| {
            let mut summary = Summary::of(usage, filters, *window);
            summary.groups.iter_mut().for_each(|group| group.names = Vec::new());
            summary
        };
        Surveyed {
            warnings: [
                explain::usage::of_settings(usage, &self.settings),
                explain::usage::of_workloads(usage, &self.settings, &self.filters),
            ]
            .concat(),
            parts: self.parts.iter().map(of_part).collect(),
            survey: self,
            profile,
            summary,
        }
    }
}

impl Job for Survey {
    const NAME: &str = "survey";
    type Output = Surveyed;

    fn place(&self) -> Place {
        Place::WithUsage
    }

    async fn run(self, context: &Context) -> Result<Surveyed, String> {
        let limited = context.held.within(&self.limits)?;
        Ok(self.of(&*context.held.usage()?, &limited))
    }
}

/// Percentiles at every window from a second to a day that the held usage can show.
#[derive(Serialize, Deserialize)]
pub struct Windows(pub UsageSettings);

impl Job for Windows {
    const NAME: &str = "windows";
    type Output = Vec<WindowStats>;

    fn place(&self) -> Place {
        Place::WithUsage
    }

    async fn run(self, context: &Context) -> Result<Vec<WindowStats>, String> {
        let usage = context.held.usage()?;
        let windows_s = windows_from(usage.bucket_s(&self.0).unwrap_or(1), usage.span_s());
        let mut all = Vec::new();
        for window_s in &windows_s {
            all.push(WindowStats::of(&usage, &self.0, *window_s));
            context.progress(all.len() as f64 / windows_s.len() as f64).await;
        }
        Ok(all)
    }
}
