//! Colours by meaning. The style sheet gives each its value in the light and the dark theme.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    Reserved,
    Burst,
    Provisioned,
    Api,
    Input,
    Output,
    Requests,
    /// Demand, need or a total: the line that the tiers are set against.
    Strong,
    /// Context that should not draw the eye.
    Muted,
    Good,
    Warn,
    Bad,
    /// One of several things with no colour of their own, such as tenants or deployments.
    Nth(usize),
    Grid,
    Surface,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Paint {
    pub ink: Ink,
    pub opacity: f64,
}

const OTHERS: [&str; 8] = ["nth-0", "nth-1", "nth-2", "nth-3", "nth-4", "nth-5", "nth-6", "nth-7"];

impl Ink {
    pub fn all() -> impl Iterator<Item = Self> {
        use Ink::*;
        let named = [
            Reserved,
            Burst,
            Provisioned,
            Api,
            Input,
            Output,
            Requests,
            Strong,
            Muted,
            Good,
            Warn,
            Bad,
            Grid,
            Surface,
        ];
        named.into_iter().chain((0..OTHERS.len()).map(Nth))
    }

    pub fn at(self, opacity: f64) -> Paint {
        Paint { ink: self, opacity }
    }

    /// Each ink has the custom property `--NAME` and the class `ink-NAME`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reserved => "reserved",
            Self::Burst => "burst",
            Self::Provisioned => "provisioned",
            Self::Api => "api",
            Self::Input => "input",
            Self::Output => "output",
            Self::Requests => "requests",
            Self::Strong => "strong",
            Self::Muted => "muted",
            Self::Good => "good",
            Self::Warn => "warn",
            Self::Bad => "bad",
            Self::Nth(index) => OTHERS[index % OTHERS.len()],
            Self::Grid => "grid",
            Self::Surface => "surface",
        }
    }
}
