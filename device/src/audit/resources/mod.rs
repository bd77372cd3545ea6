//! The registers, stack and spills of each kernel, which only a compiler for the card can tell.

#[cfg(feature = "cuda")]
mod driver;
mod ptxas;

use std::fmt;
use std::io::ErrorKind;

use serde::Serialize;

use super::{AuditError, syntax};
use crate::card::CudaError;

/// What the kernels of one text need. It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Resources {
    /// Who compiled them: `ptxas` or `driver`.
    pub compiler: &'static str,
    /// The kernels of all modules, in the order of the text.
    pub kernels: Vec<KernelResources>,
}

/// What one thread of a kernel needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct KernelResources {
    /// The kernel's demangled name.
    pub name: String,
    /// Its name in the PTX.
    pub symbol: String,
    /// The architecture it was compiled for, such as `sm_90`.
    pub target: String,
    /// 32-bit registers.
    pub registers: u32,
    /// Local memory, which holds arrays and spilled registers.
    pub stack_bytes: u32,
    /// The driver does not tell these.
    pub spills: Option<Spills>,
}

/// The traffic to local memory that a lack of registers causes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Spills {
    /// Bytes stored.
    pub store_bytes: u32,
    /// Bytes loaded.
    pub load_bytes: u32,
}

/// Why there are no figures.
#[derive(Debug, thiserror::Error)]
pub enum ResourceError {
    /// The text is no whole PTX.
    #[error(transparent)]
    Unreadable(#[from] AuditError),
    /// There is no `ptxas`, and no card for the reason given. An audit can do without them.
    #[error("registers are not shown: put `ptxas` on PATH or name it in PTXAS")]
    Unavailable(#[source] CudaError),
    /// `ptxas` could not be run, or refused the text.
    #[error("ptxas failed: {0}")]
    Ptxas(String),
    /// The driver refused the text.
    #[error(transparent)]
    Driver(#[from] CudaError),
}

/// Compiles every module in `text`, and reports on each kernel.
///
/// It uses the program that `PTXAS` names, or else `ptxas` on the `PATH`, for the module's own
/// target. With neither, and with the feature `cuda`, the driver compiles for the card at hand.
pub fn resources(text: &str) -> Result<Resources, ResourceError> {
    let modules = syntax::parse(text)?;
    let named = std::env::var_os("PTXAS").filter(|path| !path.is_empty());
    let program = named.as_deref().unwrap_or("ptxas".as_ref());
    match std::process::Command::new(program).arg("--version").output() {
        Ok(_) => ptxas::resources(program, &modules),
        Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => {
            #[cfg(feature = "cuda")]
            return driver::resources(&modules);
            #[cfg(not(feature = "cuda"))]
            return Err(ResourceError::Unavailable(CudaError::NotBuilt));
        }
        Err(error) => Err(ResourceError::Ptxas(format!(
            "cannot run {}: {error}; name a working one in PTXAS",
            program.display()
        ))),
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "registers   stack  spill stores  spill loads  (bytes; from {})", self.compiler)?;
        for KernelResources { name, target, registers, stack_bytes, spills, .. } in &self.kernels {
            write!(f, "\n{registers:9}{stack_bytes:8}")?;
            match spills {
                Some(spills) => write!(f, "{:14}{:13}", spills.store_bytes, spills.load_bytes)?,
                None => write!(f, "{:>14}{:>13}", "?", "?")?,
            }
            write!(f, "  {name} on {target}")?;
        }
        Ok(())
    }
}
