//! The CUDA backend: the fit of `helixfit-core`, traced to PTX and compiled by the card's driver.
//!
//! There is no second copy of the physics and no nvcc. The [`graph::Tracer`] is an algebra whose
//! numbers are nodes, so running the fit with it records the kernel:
//!
//! ```
//! use helixfit_core::fit::Plan;
//! use helixfit_device::{kernels, ptx};
//!
//! let program = kernels::fit::<f32>(&"fast".parse()?, Plan::Quick);
//! let text = ptx::emit(&program, "sm_86".parse()?);
//! assert!(text.contains("sin.approx.ftz.f32") && !text.contains("f64"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! This crate prints kernels, launches them and models their cost. It must not know of detectors, of
//! the files of events, or of what a kernel computes.
//!
//! Only opening a card and launching need the cargo feature `cuda`.

pub mod audit;
pub mod card;
pub mod cost;
pub mod cuda_c;
pub mod ptx;
#[cfg(feature = "cuda")]
pub mod run;
pub mod sfu;

#[cfg(feature = "cuda")]
pub use card::Card;
pub use card::CudaError;
pub use helixfit_graph::{self as graph, kernels};
