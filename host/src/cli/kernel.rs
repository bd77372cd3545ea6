//! `helixfit ptx`

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use helixfit::Spec;
use helixfit::backend::Backend;
use helixfit_core::algebra::Ff32;
use helixfit_core::fit::Plan;
use helixfit_device::ptx::Architecture;
use helixfit_device::{kernels, ptx};

use super::Ending;
use super::output::{print, warn};

/// Print the fit's kernel as PTX. It needs no card
#[derive(Args)]
#[command(after_help = "Example:\n  helixfit ptx -b cuda-f32:fast --arch sm_90 > fit.ptx")]
pub struct Ptx {
    /// The backend and its settings
    #[arg(short, long, value_name = "SPEC", default_value = "cuda-f32")]
    backend: Spec,
    #[command(flatten)]
    target: Target,
}

/// Which of a spec's kernels, and for which cards.
#[derive(Args)]
pub struct Target {
    /// The architecture of the card
    #[arg(long, value_name = "SM", default_value = "sm_75")]
    arch: Architecture,
    /// How much the kernel does
    #[arg(long, value_enum, default_value_t = Work::Quick)]
    plan: Work,
}

#[derive(Clone, Copy, ValueEnum)]
enum Work {
    /// One pass
    Quick,
    /// For --passes, --chi2-cut and wires
    Thorough,
    /// For --states
    States,
}

impl Target {
    pub fn ptx(&self, spec: &Spec) -> String {
        let (profile, notice) = self.arch.adapt(spec.profile());
        notice.into_iter().for_each(warn);
        let plan = match self.plan {
            Work::Quick => Plan::Quick,
            Work::Thorough => Plan::Thorough,
            Work::States => Plan::WithStates,
        };
        let trace = match spec.backend().on_cpu() {
            Backend::CpuF32 => kernels::fit::<f32>,
            Backend::CpuFf32 => kernels::fit::<Ff32>,
            _ => kernels::fit::<f64>,
        };
        ptx::emit(&trace(&profile, plan), self.arch)
    }
}

impl Ptx {
    pub(super) fn run(self) -> Result<Ending> {
        ensure!(self.backend.widths().is_none(), "bits is emulated on the CPU, and has no kernel");
        print(self.target.ptx(&self.backend))?;
        Ok(Ending::Done)
    }
}
