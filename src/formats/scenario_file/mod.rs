//! A scenario as a TOML file.
