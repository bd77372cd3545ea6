//! Fit particle tracks in f64, SIMD and CUDA, and see what the precision costs.

pub mod detector;
pub mod event;
pub mod io;
pub mod trajectory;
