//! Everything that decides a plan's numbers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    contracts::{BudgetSettings, Held, MAX_CONTRACTS, Offer},
    entry::{Entry, Heading},
    settings::{Alerts, Business, Fleet, RunwaySettings},
};
use crate::engine::{
    demand::{
        Class, DemandSettings, Profile, Source,
        settings::{Levers, Overlays},
        usage::{Price, UsageSettings},
    },
    param::{Param, Span, section},
    serving::{
        hardware::Deployment,
        provider::{Provider, Provisioned},
        settings::{Autoscaler, Gateway, Overload, Router, Target, Tenancy},
    },
};

pub const VERSION: u32 = 2;
pub const MAX_PROVIDERS: usize = 8;
pub const MAX_WORKLOADS: usize = 24;
pub const MAX_PRICES: usize = 1_000;

/// The settings, and the imported usage if there is any. Imported usage takes the place of an estimate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub settings: Settings,
    pub profile: Option<Arc<Profile>>,
}

impl Scenario {
    pub fn source(&self) -> Source<'_> {
        Source::of(&self.settings.demand, self.profile.as_deref())
    }

    /// The window that demand is sized by.
    pub fn window(&self) -> Span {
        self.source().window(self.settings.demand.window)
    }

    /// Whether both hold the very same import, or neither has any. It does not compare their figures.
    pub fn shares_usage_with(&self, other: &Self) -> bool {
        self.profile.as_ref().map(Arc::as_ptr) == other.profile.as_ref().map(Arc::as_ptr)
    }
}

section! {
    /// The root of the parameter table.
    pub struct Settings {
        /// The version of the scenario format. Left out: the current one.
        version: u32 = VERSION => Param::whole("Version", "", 1.0, VERSION as f64).unlisted();
        /// What the scenario is called.
        name: String = String::new() => Param::text("Name").unlisted();
        /// Chooses the simulation's random numbers. The same seed gives the same result.
        seed: u64 = 1 => Param::whole("Seed", "", 0.0, 9e15).slider(1.0, 100.0);
        /// In a link, the keys whose values the search chose. The page chooses them again when an input changes.
        searched: Vec<String> = Vec::new() => Param::texts("Chosen by the search").unlisted();
        /// How much is asked for, and when.
        demand: DemandSettings = DemandSettings::default() => Param::table("Demand", DemandSettings::TABLE);
        /// Which part of the imported usage counts.
        usage: UsageSettings = UsageSettings::default() => Param::table("Imported usage", UsageSettings::TABLE);
        /// Future events laid over the demand.
        overlays: Overlays = Overlays::default() => Param::table("Overlays", Overlays::TABLE);
        /// Ways to need less capacity.
        levers: Levers = Levers::default() => Param::table("Levers", Levers::TABLE);
        /// One replica of the model on its GPUs.
        deployment: Deployment = Deployment::default() => Param::table("Hardware", Deployment::TABLE);
        /// Reserved and on-demand GPUs, and their prices.
        fleet: Fleet = Fleet::default() => Param::table("GPU tiers", Fleet::TABLE);
        /// GPUs that are signed for already, and paid for whether used or not.
        held: Vec<Held> = Vec::new() => Param::list("Contracts held", Held::TABLE, MAX_CONTRACTS).main();
        /// Quotes for reserved GPUs. With none, they cost the list price less the reserved discount.
        offers: Vec<Offer> = Vec::new() => Param::list("Offers", Offer::TABLE, MAX_CONTRACTS).main();
        /// The months ahead.
        budget: BudgetSettings = BudgetSettings::default() => Param::table("Budget", BudgetSettings::TABLE);
        /// APIs that take what the GPUs cannot, tried in order.
        providers: Vec<Provider> = Vec::new() => Param::list("API providers", Provider::TABLE, MAX_PROVIDERS);
        /// How requests are shared out over the tiers.
        router: Router = Router::default() => Param::table("Router", Router::TABLE);
        /// When burst replicas start and stop.
        autoscaler: Autoscaler = Autoscaler::default() => Param::table("Burst scaling", Autoscaler::TABLE);
        /// Quotas, priority and fair sharing.
        tenancy: Tenancy = Tenancy::default() => Param::table("Tenants and classes", Tenancy::TABLE);
        /// The stage that every request passes first.
        gateway: Gateway = Gateway::default() => Param::table("Gateway", Gateway::TABLE);
        /// What happens when every tier is full.
        overload: Overload = Overload::default() => Param::table("Overload", Overload::TABLE);
        /// The speed that users were promised.
        target: Target = Target::default() => Param::table("Target", Target::TABLE);
        /// The levels of use that call for action.
        alerts: Alerts = Alerts::default() => Param::table("Headroom alerts", Alerts::TABLE);
        /// Growth from here on, and the time that an order takes.
        runway: RunwaySettings = RunwaySettings::default() => Param::table("Runway", RunwaySettings::TABLE);
        /// Revenue, and what slow service does to it.
        business: Business = Business::default() => Param::table("Business", Business::TABLE);
        /// Your own prices for models of the imported usage, in place of the list's.
        prices: Vec<Price> = Vec::new() => Param::list("Prices by model", Price::TABLE, MAX_PRICES).unlisted();
        /// Parts of the demand that are planned apart. Each may also state any table above but prices, and copies the rest.
        workloads: Vec<Entry> = Vec::new() => Param::list("Workloads", Heading::TABLE, MAX_WORKLOADS).unlisted();
    }
}

impl Settings {
    /// Multiplies all demand.
    pub fn scale_demand(&mut self, factor: f64) {
        self.demand.scale *= factor;
        self.overlays.scale(factor);
    }

    /// The longest wait for a first token and the longest time a token that meet a class's target.
    pub fn target_s(&self, class: Class) -> (f64, f64) {
        match (class, self.tenancy.batch_wait_s) {
            (Class::Batch, Some(wait_s)) => (wait_s, f64::MAX),
            _ => (self.target.ttft_ms * 1e-3, self.target.tpot_ms * 1e-3),
        }
    }

    /// Whether a provider's assumed latency is within the target.
    pub fn is_timely(&self, provider: &Provider) -> bool {
        provider.ttft_ms + self.gateway.delay_ms <= self.target.ttft_ms
            && provider.tpot_ms <= self.target.tpot_ms
    }

    /// With what the search chose left open again.
    pub fn reopened(&self) -> Self {
        let mut open = Self { searched: Vec::new(), ..self.clone() };
        open.workloads = self.workloads.iter().map(Entry::reopened).collect();
        for key in &self.searched {
            match key.as_str() {
                "fleet.reserved_replicas" => open.fleet.reserved_replicas = None,
                "fleet.max_burst_replicas" => open.fleet.max_burst_replicas = None,
                "router.by" => open.router.by = None,
                "router.use_threshold" => open.router.use_threshold = None,
                "router.max_wait_ms" => open.router.max_wait_ms = None,
                "router.replica_by" => open.router.replica_by = None,
                "autoscaler.target_use" => open.autoscaler.target_use = None,
                "autoscaler.scale_down_minutes" => open.autoscaler.scale_down_minutes = None,
                "budget.orders" => open.budget.orders.clear(),
                "budget.fleets" => open.budget.fleets.clear(),
                _ => {}
            }
        }
        for (index, provider) in open.providers.iter_mut().enumerate() {
            let Some(terms) = &mut provider.provisioned else { continue };
            for (count, key) in terms.counts_mut().zip(Self::unit_keys(index)) {
                count.take_if(|_| self.searched.contains(&key));
            }
            if Self::unit_keys(index).iter().any(|key| self.searched.contains(key)) {
                terms.later.clear();
            }
        }
        open
    }

    /// The keys of a provider's units and output units.
    pub fn unit_keys(provider: usize) -> [String; 2] {
        ["units", "output.units"].map(|key| format!("providers.{provider}.provisioned.{key}"))
    }

    /// The providers that offer provisioned throughput, each with its place and its terms.
    pub fn provisioned(&self) -> impl Iterator<Item = (usize, &Provider, &Provisioned)> {
        let all = self.providers.iter().enumerate();
        all.filter_map(|(index, provider)| Some((index, provider, provider.provisioned.as_ref()?)))
    }

    /// The place of the first provider that serves by the token.
    pub fn first_by_token(&self) -> Option<usize> {
        self.providers.iter().position(Provider::sells_tokens)
    }

    /// Whether GPUs are ruled out, so that units of provisioned throughput are all that there is to sign.
    pub fn weighs_only_units(&self) -> bool {
        self.rules_out_gpus() && self.provisioned().next().is_some()
    }

    /// Whether both pools are fixed at nothing, as they are for a company on APIs alone.
    pub fn rules_out_gpus(&self) -> bool {
        (self.fleet.reserved_replicas, self.fleet.max_burst_replicas) == (Some(0), Some(0))
    }

    /// With both pools and any units left to the search. Rules that the user gave stay, and so does having no GPUs
    /// where [`Self::weighs_only_units`].
    pub fn with_open_pools(&self) -> Self {
        let mut open = self.reopened();
        let offers = open.providers.iter_mut().filter_map(|provider| provider.provisioned.as_mut());
        offers.filter(|terms| terms.is_priced()).for_each(Provisioned::open);
        if open.weighs_only_units() {
            return open;
        }
        let fleet = &mut open.fleet;
        (fleet.reserved_replicas, fleet.reserved_percentile) = (None, None);
        (fleet.max_burst_replicas, fleet.burst_percentile) = (None, None);
        (open.budget.orders, open.budget.fleets) = Default::default();
        open
    }

    pub fn workload_name(&self, index: usize) -> String {
        Some(self.workloads[index].heading.name.clone())
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("Workload {}", index + 1))
    }
}
