//! A helix propagator and Kalman fitter, generic over the arithmetic.

pub mod sfu;
