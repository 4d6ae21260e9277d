//! The levers of the mitigation hierarchy, each as a change to the settings.

use serde::{Deserialize, Serialize};

use crate::engine::scenario::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeverKind {
    Fewer,
    Shaped,
    Capacity,
}

impl LeverKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Fewer => "fewer or smaller",
            Self::Shaped => "shaped",
            Self::Capacity => "more capacity",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lever {
    ResponseCache,
    PromptCache,
    Duplicates,
    MergedCalls,
    ShorterPrompts,
    Quota,
    Priority,
    Stagger,
    OffPeak,
    BatchApi,
    SmallerModel,
    ApiTier,
    AnotherProvider,
    MoreGpus,
}

impl Lever {
    /// Cheapest first, which is also the order in which savings are credited.
    pub const ALL: [Self; 14] = [
        Self::ResponseCache,
        Self::PromptCache,
        Self::Duplicates,
        Self::MergedCalls,
        Self::ShorterPrompts,
        Self::Quota,
        Self::Priority,
        Self::Stagger,
        Self::OffPeak,
        Self::BatchApi,
        Self::SmallerModel,
        Self::ApiTier,
        Self::AnotherProvider,
        Self::MoreGpus,
    ];

    pub fn kind(self) -> LeverKind {
        match self as usize {
            place if place < Self::Quota as usize => LeverKind::Fewer,
            place if place < Self::SmallerModel as usize => LeverKind::Shaped,
            _ => LeverKind::Capacity,
        }
    }

    /// The key that is there, or true, while it is on. A purchase has none: once made it is simply
    /// part of the plan, and it can be made again.
    pub fn key(self) -> Option<&'static str> {
        Some(match self {
            Self::ResponseCache => "levers.response_cache",
            Self::PromptCache => "levers.prompt_cache",
            Self::Duplicates => "levers.duplicates",
            Self::MergedCalls => "levers.merged_calls",
            Self::ShorterPrompts => "levers.shorter_prompts",
            Self::Quota => "tenancy.quota_tokens_per_minute",
            Self::Priority => "tenancy.priority",
            Self::Stagger => "levers.stagger",
            Self::OffPeak => "levers.off_peak",
            Self::BatchApi => "levers.batch_api",
            Self::SmallerModel => "levers.smaller_model",
            Self::ApiTier | Self::AnotherProvider | Self::MoreGpus => return None,
        })
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Quota => "Tenant quotas",
            Self::Priority => "Priority for interactive work",
            Self::ApiTier => "A higher API tier",
            Self::AnotherProvider => "Another provider or region",
            Self::MoreGpus => "More GPUs",
            _ => self.key().and_then(|key| Settings::TABLE.find(key)).map_or("", |param| param.label),
        }
    }

    /// What it is, for those that have a switch.
    pub fn help(self) -> &'static str {
        self.key().and_then(|key| Settings::TABLE.find(key)).map_or("", |param| param.help)
    }

    /// The keys of its own settings. A table stands for all of its keys.
    pub fn settings_keys(self) -> Vec<&'static str> {
        let more = match self {
            Self::Quota => Some("tenancy.over_quota"),
            Self::Priority => return vec!["tenancy.batch_wait_s"],
            _ => None,
        };
        self.key().into_iter().chain(more).collect()
    }

    pub fn is_on(self, settings: &Settings) -> bool {
        let mut without = settings.clone();
        self.switch_off(&mut without);
        without != *settings
    }

    /// The settings with no lever on, and the levers that were.
    pub fn all_off(settings: &Settings) -> (Settings, Vec<Self>) {
        let on: Vec<Self> = Self::ALL.into_iter().filter(|lever| lever.is_on(settings)).collect();
        let mut bare = settings.clone();
        on.iter().for_each(|lever| lever.switch_off(&mut bare));
        (bare, on)
    }

    pub fn switch_off(self, settings: &mut Settings) {
        self.copy(&Settings::default(), settings);
    }

    /// Gives `to` this lever as `from` has it.
    pub fn copy(self, from: &Settings, to: &mut Settings) {
        let (source, levers) = (&from.levers, &mut to.levers);
        match self {
            Self::ResponseCache => levers.response_cache.clone_from(&source.response_cache),
            Self::PromptCache => levers.prompt_cache.clone_from(&source.prompt_cache),
            Self::Duplicates => levers.duplicates.clone_from(&source.duplicates),
            Self::MergedCalls => levers.merged_calls.clone_from(&source.merged_calls),
            Self::ShorterPrompts => levers.shorter_prompts.clone_from(&source.shorter_prompts),
            Self::Stagger => levers.stagger.clone_from(&source.stagger),
            Self::OffPeak => levers.off_peak.clone_from(&source.off_peak),
            Self::BatchApi => levers.batch_api.clone_from(&source.batch_api),
            Self::SmallerModel => levers.smaller_model.clone_from(&source.smaller_model),
            Self::Quota => to.tenancy.quota_tokens_per_minute = from.tenancy.quota_tokens_per_minute,
            Self::Priority => to.tenancy.priority = from.tenancy.priority,
            Self::ApiTier | Self::AnotherProvider | Self::MoreGpus => {}
        }
    }
}
