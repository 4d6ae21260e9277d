//! Deployments side by side on the same demand.
