//! Levers ranked by what they save, and stress tests.
