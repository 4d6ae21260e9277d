//! Reading benchmarks and fitting a step cost to them.
