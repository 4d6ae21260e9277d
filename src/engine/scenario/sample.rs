//! The scenario that Loadline opens on.

use std::sync::LazyLock;

use super::{Scenario, Settings};

static SAMPLE: LazyLock<Settings> = LazyLock::new(|| {
    let document = toml::from_str(include_str!("../../../assets/sample.toml")).expect("the sample is TOML");
    Settings::as_written(document).expect("the sample is a valid scenario")
});

impl Scenario {
    pub fn sample() -> Self {
        Self { settings: SAMPLE.clone(), profile: None }
    }
}

impl Settings {
    /// Takes the sample's hardware where the scenario has none.
    pub(super) fn fill_from_sample(&mut self) {
        if self.deployment.step_ms.is_none() && self.deployment.flat.is_none() {
            self.deployment.step_ms = SAMPLE.deployment.step_ms;
        }
    }
}
