//! A scenario's demand, built from its usage or its estimate.
