//! A helix propagator and a Kalman fitter, written once and generic over the arithmetic.
//!
//! The physics is written against [`algebra::Algebra`], without branches on data. A *backend* is
//! an implementation of that trait, and decides where the arithmetic runs. A
//! [`Profile`](profile::Profile) decides what the arithmetic is, and gives the same bits on every
//! backend. This crate knows nothing of files, threads or CUDA.
//!
//! Here is the scattering angle of a 1 GeV muon in 0.3 mm of silicon, in two arithmetics:
//!
//! ```
//! use helixfit_core::algebra::{Algebra, Real, Reference, Scalar};
//! use helixfit_core::material::Kinematics;
//! use helixfit_core::math::Math;
//! use helixfit_core::profile::Profile;
//!
//! fn angle<A: Algebra>(algebra: A, profile: &Profile) -> Real<A> {
//!     let math = Math { algebra, profile };
//!     let muon = Kinematics::new(math, algebra.real(0.1056583755), algebra.real(1.0));
//!     muon.scattering(math, algebra.real(0.3 / 93.7)).sqrt()
//! }
//!
//! let exact = angle(Reference::NEW, &Profile::default()).value();
//! let fast = angle(Scalar::<f32>::NEW, &"fast".parse()?).value();
//! assert!((exact - 6.05242e-4).abs() < 1e-9);
//! assert!((f64::from(fast) / exact - 1.0).abs() < 1e-6);
//! # Ok::<(), helixfit_core::profile::SettingError>(())
//! ```
//!
//! Read it from the bottom up:
//!
//! | layer | modules |
//! |---|---|
//! | arithmetic | [`function`], [`profile`], [`algebra`], [`elementary`], [`sfu`], [`math`], [`linear`] |
//! | physics | [`parameters`], [`surface`], [`field`], [`stepper`], [`transport`], [`material`], [`filter`] |
//! | the kernels | [`route`] reads the [`geometry`] and writes an [`itinerary`], which [`fit`] follows |
//! | their memory | [`batch`] |
//!
//! Units are mm, GeV and radians.

// Indices are how matrix formulas are written, and iterator adaptors are not sure to be inlined.
#![allow(clippy::needless_range_loop)]

pub mod algebra;
pub mod batch;
pub mod elementary;
mod evaluate;
pub mod field;
pub mod filter;
pub mod fit;
pub mod function;
pub mod geometry;
pub mod itinerary;
pub mod linear;
pub mod material;
pub mod math;
pub mod names;
pub mod parameters;
pub mod profile;
pub mod route;
pub mod sfu;
pub mod stepper;
pub mod surface;
pub mod transport;
