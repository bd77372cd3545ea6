//! Benchmarks of helixfit.
