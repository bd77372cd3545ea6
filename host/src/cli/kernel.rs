//! `helixfit ptx`

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use helixfit::Spec;
use helixfit_core::algebra::Ff32;
use helixfit_core::batch::Stage;
use helixfit_core::field::Layout;
use helixfit_core::fit::{Plan, Scope};
use helixfit_core::profile::Profile;
use helixfit_device::ptx::Architecture;
use helixfit_device::{cuda_c, kernels, ptx};
use helixfit_engine::backend::{Backend, Format, Sfu};
use helixfit_wgpu::wgsl::Dialect;

use super::Ending;
use super::output::{print, warn};

/// Print a kernel of the fit as PTX or WGSL. It needs no card
#[derive(Args)]
#[command(after_help = "Example:\n  helixfit ptx -b cuda-f32:fast --arch sm_90 > fit.ptx")]
pub struct Ptx {
    /// The backend and its settings
    #[arg(short, long, value_name = "SPEC", default_value = "cuda-f32")]
    backend: Spec,
    /// The language to print [default: ptx, or wgsl for wgpu-f32]
    #[arg(long, value_enum)]
    emit: Option<Language>,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    /// What the driver is given
    Ptx,
    /// CUDA C++ that calls sinf, sqrtf and so on, for nvcc
    Cuda,
    /// The shader of wgpu-f32, for a GPU that has a fused multiply-add
    Wgsl,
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
    /// Which of the two kernels
    #[arg(long, value_enum, default_value_t = Kernel::Fit)]
    stage: Kernel,
    /// The kind of field that it reads
    #[arg(long, value_enum, default_value_t = Field::Uniform)]
    for_field: Field,
    /// Let it take electrons, a particle for each track, correlated coordinates, and bounds such as sectors
    #[arg(long)]
    details: bool,
    /// Let it fit time too, which takes the thorough plan
    #[arg(long)]
    time: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Field {
    /// A uniform field along z
    Uniform,
    /// One in any direction
    Tilted,
    /// A map in r and z
    Rz,
    /// A map in x, y and z
    Xyz,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kernel {
    /// The filter and the smoother
    Fit,
    /// The order of the hits, the seed and the list of surfaces
    Route,
}

#[derive(Clone, Copy, ValueEnum)]
enum Work {
    /// One pass
    Quick,
    /// For --passes, --chi2-cut, wires and hard tracks
    Thorough,
    /// For --states
    States,
}

impl Target {
    fn kernel(&self, spec: &Spec) -> Result<(Stage, Profile, Plan, Scope)> {
        ensure!(spec.widths().is_none(), "bits is emulated on the CPU, and has no kernel");
        ensure!(spec.sfu() != Sfu::Worst, "sfu=worst is emulated on the CPU, and has no kernel");
        let (profile, notice) = self.arch.adapt(spec.profile());
        notice.into_iter().for_each(warn);
        let plan = match self.plan {
            Work::Quick if !self.time => Plan::Quick,
            Work::Quick | Work::Thorough => Plan::Thorough,
            Work::States => Plan::WithStates,
        };
        let stage = match self.stage {
            Kernel::Fit => Stage::Fit,
            Kernel::Route => Stage::Route,
        };
        let field = match self.for_field {
            Field::Uniform => Layout::AlongZ,
            Field::Tilted => Layout::Uniform,
            Field::Rz => Layout::Rz,
            Field::Xyz => Layout::Xyz,
        };
        Ok((
            stage,
            profile,
            plan,
            Scope { field, time: self.time, details: self.details || self.time },
        ))
    }

    pub fn ptx(&self, spec: &Spec) -> Result<String> {
        ensure!(spec.backend() != Backend::WgpuF32, "wgpu-f32 has no PTX; its kernels are WGSL");
        let (stage, profile, plan, scope) = self.kernel(spec)?;
        let trace = match spec.backend().format() {
            Format::F32 => kernels::stage::<f32>,
            Format::Ff32 => kernels::stage::<Ff32>,
            Format::F64 => kernels::stage::<f64>,
        };
        Ok(ptx::emit(&trace(stage, &profile, plan, scope), self.arch))
    }

    fn wgsl(&self, spec: &Spec) -> Result<String> {
        ensure!(spec.backend().is_single(), "WGSL is printed in f32 only; use -b wgpu-f32");
        let (stage, _, plan, scope) = self.kernel(spec)?;
        Ok(helixfit_wgpu::shader(stage, spec.profile(), plan, scope, Dialect::USUAL).text)
    }

    fn cuda(&self, spec: &Spec) -> Result<String> {
        let (stage, profile, plan, scope) = self.kernel(spec)?;
        if profile.ftz {
            warn("C++ cannot ask for ftz; give nvcc --ftz=true");
        }
        Ok(cuda_c::emit(&match spec.backend().is_single() {
            true => kernels::stage_with_library::<f32>(stage, &profile, plan, scope),
            false => kernels::stage_with_library::<f64>(stage, &profile, plan, scope),
        }))
    }
}

impl Ptx {
    pub(super) fn run(self) -> Result<Ending> {
        let is_wgpu = self.backend.backend() == Backend::WgpuF32;
        let language = self.emit.unwrap_or(if is_wgpu { Language::Wgsl } else { Language::Ptx });
        let paired = self.backend.backend().on_cpu() == Backend::CpuFf32;
        ensure!(
            !(paired && matches!(language, Language::Cuda)),
            "C++ has no functions for float-float; leave out --emit cuda"
        );
        print(match language {
            Language::Ptx => self.target.ptx(&self.backend)?,
            Language::Cuda => self.target.cuda(&self.backend)?,
            Language::Wgsl => self.target.wgsl(&self.backend)?,
        })?;
        Ok(Ending::Done)
    }
}
