//! Fitting with a kernel that another compiler built.

use helixfit_core::batch::Tables;
use helixfit_core::profile::Profile;
use helixfit_device::run::CudaFit;

use super::{Fitter, Options};
use crate::Error;
use crate::backend::{Cuda, card};
use crate::navigate::Navigator;
use helixfit_model::detector::Detector;

impl<'a> Fitter<'a> {
    /// `cuda-f32` with `ptx` in place of our own kernel.
    ///
    /// # Safety
    ///
    /// `ptx` must be built from what `helixfit_device::kernels::fit_with_library::<f32>` traces for
    /// this profile, and for the plan that [`navigate`](super::navigate) gives for these options.
    #[doc(hidden)]
    #[allow(unsafe_code)]
    pub unsafe fn from_ptx(
        detector: &'a Detector,
        options: &Options,
        profile: &Profile,
        ptx: &str,
    ) -> Result<Self, Error> {
        let (navigator, setup) = Navigator::new(detector, options)?;
        let tables = Tables::<f32>::new(&setup);
        // SAFETY: the caller's promise.
        let fit = unsafe { CudaFit::from_ptx(&card()?, profile, setup.plan, tables, ptx) }?;
        Ok(Self::of(navigator, Box::new(Cuda::from(fit))))
    }
}
