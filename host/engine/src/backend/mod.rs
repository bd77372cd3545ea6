//! The choice of a backend, and one interface to all of them.

pub(crate) mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod memory;
mod processor;
mod spec;
mod wgpu;
mod worst;

use std::sync::Arc;

pub use cpu::emulate;
#[cfg(feature = "cuda")]
pub(crate) use cuda::Cuda;
#[cfg(feature = "cuda")]
pub use cuda::card;
use helixfit_core::algebra::{Ff32, Scalar};
use helixfit_wgpu::{Gpu, adapters};
pub use memory::limit_card_memory;
pub(crate) use processor::{Processor, Session, Traits};
pub use spec::{Backend, Format, Place, Sfu, Spec, SpecError};
pub use worst::WORST;

use crate::Error;
use crate::fit::{AnyPipeline, Pipeline, Setup};

/// Opens the backend of `spec`.
pub(crate) fn open(spec: &Spec, setup: &Arc<Setup>) -> Result<Box<dyn AnyPipeline>, Error> {
    let (profile, unit) = (*spec.profile(), || spec.simd().unit());
    macro_rules! with {
        ($float:ty, |$tables:pat_param| $processor:expr) => {
            Pipeline::<$float>::boxed(setup, &profile, |$tables| Ok($processor))
        };
    }
    match (spec.backend(), spec.widths()) {
        (_, Some(widths)) => with!(f64, |_| cpu::rounded(widths, profile)),
        (Backend::Reference, _) => with!(f64, |_| cpu::reference(profile)),
        (Backend::CpuF32, _) if spec.sfu() == Sfu::Worst => with!(f32, |_| cpu::on(WORST, profile)),
        (Backend::CpuF32, _) => with!(f32, |_| cpu::vectorised(unit()?, profile)),
        (Backend::CpuF64, _) => with!(f64, |_| cpu::vectorised(unit()?, profile)),
        (Backend::CpuFf32, _) => with!(Ff32, |_| cpu::on(Scalar::<Ff32>::NEW, profile)),
        (Backend::WgpuF32, _) => with!(f32, |tables| wgpu::open(spec, setup, tables)?),
        #[cfg(feature = "cuda")]
        (Backend::CudaF32, _) => with!(f32, |tables| Cuda::open(&profile, setup, tables)?),
        #[cfg(feature = "cuda")]
        (Backend::CudaF64, _) => with!(f64, |tables| Cuda::open(&profile, setup, tables)?),
        #[cfg(feature = "cuda")]
        (Backend::CudaFf32, _) => with!(Ff32, |tables| Cuda::open(&profile, setup, tables)?),
        #[cfg(not(feature = "cuda"))]
        _ => Err(helixfit_device::CudaError::NotBuilt.into()),
    }
}

/// From now on, has a card's driver compile the kernels of many fitters at once. They keep their
/// bits, and may be a few per cent slower.
pub fn compile_side_by_side() {
    #[cfg(feature = "cuda")]
    helixfit_device::card::compile_side_by_side();
}

/// The name of the card that the CUDA backends would use, or why there is none.
pub fn card_name() -> Result<String, Error> {
    #[cfg(feature = "cuda")]
    return Ok(card()?.name().to_owned());
    #[cfg(not(feature = "cuda"))]
    Err(helixfit_device::CudaError::NotBuilt.into())
}

/// Whether `wgpu-f32` would run on a real GPU, and not in software.
pub fn has_a_gpu_for_wgpu() -> bool {
    adapters().first().is_some_and(|adapter| !adapter.is_software()) && Gpu::open(0).is_ok()
}

impl Spec {
    /// Whether this machine can run it, and if not, why.
    pub fn check(&self) -> Result<(), Error> {
        if self.backend().is_cuda() {
            card_name()?;
        }
        self.gpu()?;
        self.simd().unit()?;
        Ok(())
    }

    /// What it runs on, if that is through wgpu.
    #[doc(hidden)]
    pub fn gpu(&self) -> Result<Option<Arc<Gpu>>, Error> {
        let is_wgpu = self.backend().place() == Place::Wgpu;
        Ok(is_wgpu.then(|| Gpu::open(self.adapter())).transpose()?)
    }
}
