//! The choice of a backend, and one interface to all of them.

mod cpu;
#[cfg(feature = "cuda")]
pub(crate) mod cuda;
pub mod emulated;
mod spec;

use std::time::Duration;

#[cfg(feature = "cuda")]
pub(crate) use cuda::Cuda;
#[cfg(feature = "cuda")]
pub use cuda::card;
use helixfit_core::batch::{Itinerary, Results, Setup};
pub use spec::{Backend, Format, Place, Spec, SpecError};

use crate::Error;

/// A profile on a backend, ready for the tracks of one detector.
pub trait Kernel: Send + Sync {
    /// How many tracks it likes at a time.
    fn batch_size(&self) -> usize;
    /// Packs and fits `tracks`, and shows the results to `read`.
    fn fit(&self, tracks: &[Itinerary], read: &mut dyn FnMut(&dyn Results)) -> Result<(), Error>;
    /// The time that it needs for `tracks` once they are packed and in its memory, in each of
    /// `repeats` runs after one to warm up.
    fn time(&self, tracks: &[Itinerary], repeats: usize) -> Result<Vec<Duration>, Error>;
    /// What it runs on.
    fn hardware(&self) -> String;
    /// Where it departs from its spec.
    fn notice(&self) -> Option<&str> {
        None
    }
}

/// Opens the backend of `spec` for the tables of `setup`.
pub fn open(spec: &Spec, setup: &Setup) -> Result<Box<dyn Kernel>, Error> {
    Ok(match spec.backend() {
        Backend::Reference => Box::new(cpu::reference(spec, setup)),
        Backend::CpuF32 => Box::new(cpu::vectorised::<f32>(spec, setup)?),
        Backend::CpuF64 => match spec.widths() {
            Some(widths) => Box::new(emulated::rounded(widths, spec, setup)),
            None => Box::new(cpu::vectorised::<f64>(spec, setup)?),
        },
        Backend::CpuFf32 => Box::new(emulated::float_float(spec, setup)),
        #[cfg(feature = "cuda")]
        Backend::CudaF32 => Box::new(cuda::Cuda::<f32>::new(spec, setup)?),
        #[cfg(feature = "cuda")]
        Backend::CudaF64 => Box::new(cuda::Cuda::<f64>::new(spec, setup)?),
        #[cfg(feature = "cuda")]
        Backend::CudaFf32 => {
            Box::new(cuda::Cuda::<helixfit_core::algebra::Ff32>::new(spec, setup)?)
        }
        #[cfg(not(feature = "cuda"))]
        Backend::CudaF32 | Backend::CudaF64 | Backend::CudaFf32 => {
            Err(helixfit_device::CudaError::NotBuilt)?
        }
    })
}

/// The name of the card that the CUDA backends would use, or why there is none.
pub fn card_name() -> Result<String, Error> {
    #[cfg(feature = "cuda")]
    return Ok(card()?.name().to_owned());
    #[cfg(not(feature = "cuda"))]
    Err(helixfit_device::CudaError::NotBuilt.into())
}

impl Spec {
    /// Whether this machine can run it, and if not, why.
    pub fn check(&self) -> Result<(), Error> {
        if self.backend().is_cuda() {
            card_name()?;
        }
        self.simd().unit()?;
        Ok(())
    }
}
