//! A scenario as the fragment of an address.
