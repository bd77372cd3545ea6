//! What can stop a run. A track that cannot be fitted is a result, not an error.

use helixfit_model::error::{FileError, InvalidSettings, OutOfRange};

/// Why a run could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A text is not a spec.
    #[error(transparent)]
    Spec(#[from] crate::backend::SpecError),
    /// The card cannot be used.
    #[error("CUDA: {0}")]
    Cuda(#[from] helixfit_device::CudaError),
    /// The GPU cannot be used through wgpu.
    #[error("wgpu: {0}")]
    Wgpu(#[from] helixfit_wgpu::WgpuError),
    /// This processor lacks the instruction set.
    #[error(transparent)]
    Simd(#[from] helixfit_cpu::Unsupported),
    /// There is nothing to simulate.
    #[error(transparent)]
    Simulation(#[from] InvalidSettings),
    /// Columns were given to a fitter of another detector.
    #[error("these tracks were put into columns for another detector than the fitter's")]
    OtherDetector,
    /// The table of the detector's surfaces and material is longer than a kernel can address.
    #[error(
        "the detector needs a table of {rows} rows, and {limit} is the most; a surface takes about 25, and a bin of material one"
    )]
    DetectorTooLarge {
        /// What it needs.
        rows: usize,
        /// What a kernel can address.
        limit: usize,
    },
    /// The host has no memory left for the tracks that a thread hands to its backend.
    #[error("the host has no memory left for a batch of {0} tracks; use fewer threads")]
    HostMemory(usize),
    /// The work was stopped by an [`Interrupt`](crate::Interrupt).
    #[error("interrupted")]
    Interrupted,
    /// An option is out of its range.
    #[error("{name} is {value}, but must be {range}")]
    Option {
        /// Which option.
        name: &'static str,
        /// What it was.
        value: String,
        /// What it may be.
        range: String,
    },
}

impl From<OutOfRange> for Error {
    fn from(OutOfRange { name, value, range }: OutOfRange) -> Self {
        Self::Option { name, value, range }
    }
}
