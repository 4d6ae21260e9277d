//! How a plan's demand sits against providers' limits.
