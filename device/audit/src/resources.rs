//! The registers, stack and spills of each kernel, which only a compiler for the card can tell.

use std::fmt;

use serde::Serialize;

use super::{AuditError, syntax};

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

/// One module of a text, as a compiler takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unit<'a> {
    /// From its `.version` to its end.
    pub text: &'a str,
    /// The line at which it starts.
    pub line: u32,
    /// Its architecture, such as `sm_75`.
    pub target: &'a str,
    /// The symbols of its kernels.
    pub kernels: Vec<&'a str>,
}

/// The modules in `text` that have a kernel.
pub fn units(text: &str) -> Result<Vec<Unit<'_>>, AuditError> {
    let units = syntax::parse(text)?.into_iter().map(|module| {
        let syntax::Module { text, line, target, .. } = module;
        Unit { text, line, target, kernels: module.kernels().collect() }
    });
    Ok(units.filter(|unit| !unit.kernels.is_empty()).collect())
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
