//! Tells usage, benchmarks and scenarios apart by their content.
