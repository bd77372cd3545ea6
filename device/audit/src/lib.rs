//! Finds the FP64 in anyone's PTX: by kernel and function, through calls, with source lines.
//!
//! ```
//! use helixfit_audit::audit;
//!
//! let report = audit(
//!     ".version 7.0
//!      .target sm_75
//!      .entry widen() {
//!          .reg .f32 %f; .reg .f64 %d;
//!          cvt.f64.f32 %d, %f;  // not this one: add.f64
//!      }",
//! )?;
//! assert_eq!(report.modules[0].functions[0].mix.fp64, 1);
//! assert_eq!(report.unexcused(&[]).len(), 1);
//! assert!(report.unexcused(&["wid*".parse()?]).is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The text is PTX, or what `cuobjdump -ptx` prints. `docs/audit.md` says what counts as what.
//!
//! This crate reads text, and can run `ptxas` on it. It must not know of the fit, of our own kernels
//! or of a card.

mod allow;
mod calls;
mod error;
mod findings;
mod mix;
mod names;
mod ptxas;
mod reach;
mod report;
mod resources;
mod syntax;
mod table;

pub use allow::{Allow, BadAllow, Unexcused};
pub use error::AuditError;
pub use mix::Mix;
pub use names::demangled;
pub use ptxas::{Ptxas, PtxasError};
pub use report::{Finding, Function, FunctionKind, Module, Report, SourceLine, UnknownCall};
pub use resources::{KernelResources, Resources, Spills, Unit, units};

/// Audits every module in `text`. Text that is no PTX, or is cut off, is an error.
pub fn audit(text: &str) -> Result<Report, AuditError> {
    let modules = syntax::parse(text)?;
    Ok(Report { modules: modules.iter().map(Module::of).collect() })
}
