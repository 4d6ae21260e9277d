//! A document's usage files, the user's say in how they are read, and what came of it.

use std::sync::Arc;

use loadline::{
    engine::{
        demand::{
            Profile,
            usage::{Summary, UsageSettings},
        },
        scenario::{Settings, pricing::rate_limits},
        split,
    },
    formats::usage::{Mapping, Options, Report, file_names},
    worker::jobs::import::{Survey, Surveyed},
};
use send_wrapper::SendWrapper;
use serde::{Deserialize, Serialize};
use web_sys::File;

use crate::workers::Rows;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Files {
    /// A page cannot keep hold of a file through a reload.
    #[serde(skip)]
    handles: Vec<SendWrapper<File>>,
    /// Each file's name and size, by which it is known when it is opened again.
    known_by: Vec<(String, f64)>,
    /// One for each file.
    pub mappings: Vec<Mapping>,
    /// For each file, what the reader makes of it when it is left to itself.
    pub automatic: Vec<Mapping>,
    pub options: Options,
}

impl Files {
    pub fn new(files: Vec<File>) -> Self {
        let mappings = vec![Mapping::default(); files.len()];
        Self {
            known_by: files.iter().map(|file| (file.name(), file.size())).collect(),
            handles: files.into_iter().map(SendWrapper::new).collect(),
            automatic: mappings.clone(),
            mappings,
            options: Options::default(),
        }
    }

    pub fn handles(&self) -> Vec<File> {
        self.handles.iter().map(|file| File::clone(file)).collect()
    }

    pub fn names(&self) -> String {
        file_names(&self.known_by.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>())
    }

    pub fn is_at_hand(&self) -> bool {
        !self.handles.is_empty()
    }

    pub fn and(mut self, more: Self) -> Self {
        self.handles.extend(more.handles);
        self.known_by.extend(more.known_by);
        self.mappings.extend(more.mappings);
        self.automatic.extend(more.automatic);
        self
    }

    /// Those of these files that are not among the `others`.
    pub fn except(&self, others: &Self) -> Option<Self> {
        fn keep<T: Clone>(all: &[T], kept: &[usize]) -> Vec<T> {
            kept.iter().filter_map(|index| all.get(*index).cloned()).collect()
        }
        let is_kept = |index: &usize| !others.known_by.contains(&self.known_by[*index]);
        let kept: Vec<usize> = (0..self.known_by.len()).filter(is_kept).collect();
        (!kept.is_empty()).then(|| Self {
            handles: keep(&self.handles, &kept),
            known_by: keep(&self.known_by, &kept),
            mappings: keep(&self.mappings, &kept),
            automatic: keep(&self.automatic, &kept),
            ..self.clone()
        })
    }

    /// Takes over what the user said about any of these files when they were open before.
    pub fn with_answers_of(mut self, earlier: &Self) -> Self {
        for (index, file) in self.known_by.iter().enumerate() {
            if let Some(place) = earlier.known_by.iter().position(|known| known == file) {
                self.mappings[index] = earlier.mappings.get(place).cloned().unwrap_or_default();
                self.automatic[index] = earlier.automatic.get(place).cloned().unwrap_or_default();
            }
        }
        if self.known_by == earlier.known_by {
            self.options.clone_from(&earlier.options);
        }
        self
    }
}

/// What the rows come to under some filters and a window.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub survey: Survey,
    pub summary: Summary,
    #[serde(default)]
    parts: Vec<Summary>,
    pub warnings: Vec<String>,
}

impl Totals {
    pub fn split(
        Surveyed { survey, profile, summary, parts, warnings }: Surveyed,
    ) -> (Arc<Self>, Arc<Profile>) {
        (Arc::new(Self { survey, summary, parts, warnings }), profile)
    }

    /// The totals of the workload that has these filters. If none has, the totals of the whole.
    pub fn under(self: &Arc<Self>, filters: &UsageSettings) -> Arc<Self> {
        let part = self.survey.parts.iter().zip(&self.parts).find(|((own, _), _)| own == filters);
        let Some(((_, window), summary)) = part else { return self.clone() };
        let mut summary = summary.clone();
        summary
            .groups
            .iter_mut()
            .zip(&self.summary.groups)
            .for_each(|(group, whole)| group.names.clone_from(&whole.names));
        let survey = Survey {
            settings: filters.clone(),
            window: *window,
            parts: Vec::new(),
            filters: Vec::new(),
            limits: self.survey.limits.clone(),
        };
        Arc::new(Self { survey, summary, parts: Vec::new(), warnings: Vec::new() })
    }
}

#[derive(Clone)]
pub struct UsageImport {
    pub files: Files,
    /// `None` after a reload.
    pub rows: Option<Rows>,
    pub report: Arc<Report>,
    /// The totals that the scenario's profile was made from.
    pub totals: Arc<Totals>,
    /// Kept while a filter acts, so that it can be lifted without the rows.
    pub unfiltered: Option<(Arc<Totals>, Arc<Profile>)>,
    /// The files that these took the place of.
    pub replaced: Option<Files>,
}

/// The totals that the settings ask for.
pub fn survey_of(settings: &Settings) -> Survey {
    Survey {
        settings: settings.usage.clone(),
        window: settings.demand.window,
        limits: rate_limits(&settings.business.plans),
        parts: split::wanted_parts(settings),
        filters: split::filters(settings),
    }
}

pub fn without_filters(settings: &UsageSettings) -> UsageSettings {
    UsageSettings { models: Vec::new(), tenants: Vec::new(), features: Vec::new(), ..settings.clone() }
}
