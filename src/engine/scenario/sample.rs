//! The scenario that Loadline opens on.

use std::sync::LazyLock;

use super::{Scenario, Settings};
use crate::engine::{param::asset, serving::hardware::presets};

static SAMPLE: LazyLock<Settings> = LazyLock::new(|| {
    let document = asset(include_str!("../../../assets/sample.toml"));
    let settings = Settings::as_written(document).expect("the sample is a valid scenario");
    Settings { deployment: presets::DEPLOYMENTS[0].clone(), ..settings }
});

impl Scenario {
    pub fn sample() -> Self {
        Self { settings: SAMPLE.clone(), profile: None }
    }

    /// What a user's own usage starts from: every default, and of the sample only its hardware.
    pub fn blank() -> Self {
        let mut settings = Settings::default();
        fill_from_sample(&mut settings);
        Self { settings, profile: None }
    }
}

/// Takes the sample's demand and hardware where the scenario has none.
pub(super) fn fill_from_sample(settings: &mut Settings) {
    if settings.demand.quick.is_none() && settings.demand.estimate.is_none() {
        settings.demand.estimate.clone_from(&SAMPLE.demand.estimate);
    }
    if !settings.deployment.has_hardware() {
        settings.deployment = settings.deployment.with_hardware_of(&SAMPLE.deployment);
    }
}
