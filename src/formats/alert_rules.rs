//! The headroom alerts as Prometheus rules for vLLM.
