//! The scenarios in `examples/`, built in for the page's menu.

/// A scenario file whose first line is a comment that says what it shows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Example {
    /// Its path in `examples/`, without the ending.
    pub file: &'static str,
    pub text: &'static str,
}

macro_rules! examples {
    ($($file:literal),+) => {
        &[$(Example { file: $file, text: include_str!(concat!("../../../examples/", $file, ".toml")) }),+]
    };
}

/// Headings, each with its examples.
pub const EXAMPLES: &[(&str, &[Example])] = &[
    (
        "Products",
        examples![
            "staff-rollout",
            "spiky-saas",
            "api-startup",
            "provisioned-offer",
            "agent-product",
            "coding-agent",
            "flat-price",
            "two-quotes"
        ],
    ),
    ("Under load", examples!["surge-outruns-provisioning", "retry-storm", "noisy-tenant", "token-limited"]),
    (
        "Worked sums",
        examples![
            "worked/customers",
            "worked/heavy-group",
            "worked/seven-gpus",
            "worked/long-prompts",
            "worked/headroom-return"
        ],
    ),
];

impl Example {
    pub fn title(&self) -> &'static str {
        let quoted = self.text.lines().find_map(|line| line.strip_prefix("name = "));
        quoted.map_or(self.file, |name| name.trim_matches('"'))
    }

    pub fn summary(&self) -> &'static str {
        self.text.lines().next().and_then(|line| line.strip_prefix("# ")).unwrap_or_default()
    }
}
