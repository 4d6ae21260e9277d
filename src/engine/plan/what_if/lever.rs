//! The levers of the mitigation hierarchy, each as a change to the settings.

use serde::{Deserialize, Serialize};

use crate::engine::{
    demand::{Class, Demand, day::HOUR_S, lever::Levers},
    plan::{Plan, Settings, settings::Fleet},
    provider::{Provider, presets::PRESETS},
    stats::{Ranked, ceil_whole, ratio},
};

const QUOTA_PERCENTILE: f64 = 90.0;
const BATCH_WAIT_S: f64 = 2.0 * HOUR_S;
const MORE_GPUS_SHARE: f64 = 0.1;
const MAX_SAFETY_FACTOR: f64 = 3.0;
const MAX_PROVIDERS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Fewer,
    Shaped,
    Capacity,
}

impl Tier {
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

    pub fn tier(self) -> Tier {
        match self as usize {
            place if place < Self::Quota as usize => Tier::Fewer,
            place if place < Self::SmallerModel as usize => Tier::Shaped,
            _ => Tier::Capacity,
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

    /// The plan's settings with this lever pulled by a usual amount.
    pub fn pulled(self, plan: &Plan) -> Settings {
        let mut pulled = plan.settings.clone();
        match self {
            Self::Quota => pulled.tenancy.quota_tokens_per_minute = Some(usual_quota(&plan.demand)),
            Self::Priority => {
                pulled.tenancy.priority = true;
                pulled.tenancy.batch_wait_s.get_or_insert(BATCH_WAIT_S);
            }
            Self::ApiTier => {
                if let Some(provider) = pulled.providers.first_mut() {
                    *provider = next_tier(provider);
                }
            }
            Self::AnotherProvider => pulled.providers.extend(another_region(&plan.settings.providers)),
            Self::MoreGpus => add_replicas(&mut pulled.fleet, plan),
            _ => self.copy(&Settings { levers: Levers::all_on(), ..Settings::default() }, &mut pulled),
        }
        pulled
    }

    /// Why pulling it would do nothing as things stand.
    pub fn obstacle(self, plan: &Plan) -> Option<&'static str> {
        let settings = &plan.settings;
        let has_batch = plan.demand.streams.iter().any(|stream| stream.class == Class::Batch);
        let has_limits = settings.providers.first().is_some_and(|first| first.limits().next().is_some());
        let has_price = |input: Option<f64>, output: Option<f64>| {
            !settings.providers.is_empty() || input.and(output).is_some()
        };
        let (levers, no_price) = (&settings.levers, "Needs its prices, or an API provider to take them from");
        let (holds, obstacle) = match self {
            Self::Quota => (!plan.demand.tenants.is_empty(), "The demand names no tenants"),
            Self::Priority => (has_batch, "The demand has no batch work"),
            Self::Stagger => (has_batch, "Needs batch work, or a share of the rest that is jobs"),
            Self::BatchApi => {
                let api = levers.batch_api.clone().unwrap_or_default();
                (has_price(api.input_per_million, api.output_per_million), no_price)
            }
            Self::SmallerModel => {
                let model = levers.smaller_model.clone().unwrap_or_default();
                (has_price(model.input_per_million, model.output_per_million), no_price)
            }
            Self::ApiTier => (has_limits, "The plan has no API limit to raise"),
            Self::AnotherProvider => {
                (another_region(&settings.providers).is_some(), "Needs one to seven API providers")
            }
            Self::MoreGpus => {
                (plan.fleet.max_gpus > 0, "The plan has no GPUs. Cost and ROI weighs hosting your own")
            }
            _ => return None,
        };
        (!holds).then_some(obstacle)
    }
}

/// What the largest tenant stays under in nine windows of ten.
fn usual_quota(demand: &Demand) -> f64 {
    let minutes = f64::from(demand.timeline.step_s) / 60.0;
    let usual = |tenant: usize| {
        let loads = demand.tenant_loads(tenant).into_iter().filter(|load| load.tokens() > 0.0);
        Ranked::new(loads.map(|load| load.tokens() / minutes)).percentile(QUOTA_PERCENTILE)
    };
    let tokens = (0..demand.tenants.len()).map(usual).fold(1.0, f64::max);
    let unit = libm::pow(10.0, libm::log10(tokens).floor() - 1.0);
    ceil_whole(tokens / unit) * unit
}

/// The vendor's next tier, or twice the limits where none is known.
fn next_tier(provider: &Provider) -> Provider {
    let listed = PRESETS
        .vendor_of(provider)
        .and_then(|vendor| vendor.tiers_for(provider).skip_while(|tier| tier.tier != provider.tier).nth(1));
    listed.unwrap_or_else(|| provider.with_limits_times(2.0))
}

fn another_region(providers: &[Provider]) -> Option<Provider> {
    let first = providers.first().filter(|_| providers.len() < MAX_PROVIDERS)?;
    Some(Provider { name: format!("{}, region {}", first.name, providers.len() + 1), ..first.clone() })
}

/// A fleet that follows a percentile would only swap burst replicas for spares, so there it is the
/// safety factor that rises.
fn add_replicas(fleet: &mut Fleet, plan: &Plan) {
    let replicas = f64::from(plan.fleet.max_replicas());
    let more = ceil_whole(replicas * MORE_GPUS_SHARE).max(1.0);
    let factor = ratio(replicas + more, plan.ranked_need.percentile(fleet.burst_percentile));
    let factor = (factor * 100.0).floor() / 100.0;
    let follows_percentile = fleet.max_burst_replicas.is_none() && fleet.burst_percentile > 0.0;
    if follows_percentile && factor > fleet.safety_factor && factor <= MAX_SAFETY_FACTOR {
        fleet.safety_factor = factor;
    } else {
        fleet.spare_replicas += more as u32;
    }
}
