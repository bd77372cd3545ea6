//! Resources as `ptxas --verbose` reports them.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::process::{Command, Output};

use crate::{KernelResources, Resources, Spills, Unit, demangled};

/// NVIDIA's assembler, found to run.
#[derive(Clone, Debug)]
pub struct Ptxas(OsString);

/// `ptxas` could not be run, or refused the text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PtxasError(String);

impl Ptxas {
    /// The program that `PTXAS` names, or else `ptxas` if that is on the `PATH`.
    pub fn find() -> Result<Option<Self>, PtxasError> {
        let named = std::env::var_os("PTXAS").filter(|path| !path.is_empty());
        let program = named.clone().unwrap_or("ptxas".into());
        match Command::new(&program).arg("--version").output() {
            Ok(_) => Ok(Some(Self(program))),
            Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => Ok(None),
            Err(error) => Err(PtxasError(format!(
                "cannot run {}: {error}; name a working one in PTXAS",
                program.display()
            ))),
        }
    }

    /// Compiles each of `units` for its own target, and reports on each kernel.
    pub fn resources(&self, units: &[Unit<'_>]) -> Result<Resources, PtxasError> {
        let mut kernels = Vec::new();
        for unit in units {
            let log = assemble(&self.0, unit).map_err(PtxasError)?;
            for symbol in &unit.kernels {
                let unreported = || PtxasError(format!("its log has no figures for {symbol}"));
                kernels.push(read_log(&log, symbol).ok_or_else(unreported)?);
            }
        }
        Ok(Resources { compiler: "ptxas", kernels })
    }
}

/// The log of a successful run, or the complaint on one line.
fn assemble(program: &OsStr, module: &Unit<'_>) -> Result<String, String> {
    let (mut own_target, mut unlinked) = (true, false);
    loop {
        let output = run(program, module, own_target, unlinked).map_err(|e| e.to_string())?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() {
            return Ok(log);
        } else if own_target && log.contains("'gpu-name'") {
            // This ptxas has dropped the module's architecture, but can compile it for a newer.
            own_target = false;
        } else if !unlinked && log.contains("Unresolved extern") {
            unlinked = true;
        } else {
            let complaint = log.lines().find(|line| !line.contains("warning")).unwrap_or_default();
            return Err(format!("{complaint} ({}, module at line {})", output.status, module.line));
        }
    }
}

fn run(program: &OsStr, module: &Unit<'_>, own_target: bool, unlinked: bool) -> io::Result<Output> {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("module.ptx");
    // Blank lines in front make a complaint's line number that of the audited text.
    std::fs::write(&source, "\n".repeat(module.line as usize - 1) + module.text)?;
    Command::new(program)
        .arg("--verbose")
        .args(own_target.then(|| format!("--gpu-name={}", module.target)))
        .args(unlinked.then_some("--compile-only"))
        .arg("--output-file")
        .args([folder.path().join("module.cubin"), source])
        .output()
}

fn read_log(log: &str, symbol: &str) -> Option<KernelResources> {
    let (_, entry) = log.split_once(&format!("Compiling entry function '{symbol}' for '"))?;
    let (target, entry) = entry.split_once('\'')?;
    let number_before = |unit| entry.split_once(unit)?.0.split_whitespace().last()?.parse().ok();
    Some(KernelResources {
        name: demangled(symbol),
        symbol: symbol.into(),
        target: target.into(),
        registers: number_before(" registers")?,
        stack_bytes: number_before(" bytes stack frame")?,
        spills: Some(Spills {
            store_bytes: number_before(" bytes spill stores")?,
            load_bytes: number_before(" bytes spill loads")?,
        }),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_gets_its_own_figures() {
        let log = "\
ptxas info    : Compiling entry function 'fit2' for 'sm_86'
ptxas info    : Function properties for fit2
    96 bytes stack frame, 104 bytes spill stores, 120 bytes spill loads
ptxas info    : Used 255 registers, used 0 barriers, 360 bytes cmem[0]
ptxas info    : Compiling entry function 'fit' for 'sm_86'
ptxas info    : Function properties for fit
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 12 registers, used 0 barriers, 360 bytes cmem[0]
";
        let large = read_log(log, "fit2").unwrap();
        assert_eq!((large.registers, large.stack_bytes, &*large.target), (255, 96, "sm_86"));
        assert_eq!(large.spills, Some(Spills { store_bytes: 104, load_bytes: 120 }));
        assert_eq!(read_log(log, "fit").unwrap().registers, 12);
        assert_eq!(read_log(log, "absent"), None);
    }
}
