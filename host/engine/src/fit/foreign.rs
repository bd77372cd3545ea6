//! Fitting with a kernel that another compiler built.

use helixfit_core::profile::Profile;
use helixfit_device::run::CudaFit;
use helixfit_model::detector::Detector;

use super::{Fitter, Options, Pipeline, Plan, Setup};
use crate::Error;
use crate::backend::{Cuda, card};

impl Fitter<'_> {
    /// `cuda-f32` with `ptx` in place of our own kernel for the fit of a quick plan.
    ///
    /// # Safety
    ///
    /// `ptx` must be built from what `helixfit_device::kernels::fit_with_library::<f32>` traces for
    /// this profile and [`Plan::Quick`]. The field must be uniform.
    #[doc(hidden)]
    #[allow(unsafe_code)]
    pub unsafe fn from_ptx(
        detector: &Detector,
        options: &Options,
        profile: &Profile,
        ptx: &str,
    ) -> Result<Self, Error> {
        let setup = Setup::new(detector, options)?;
        let pipeline = Pipeline::<f32>::boxed(&setup, profile, |tables| {
            let mut fit = CudaFit::new(&card()?, profile, setup.scope, tables)?;
            // SAFETY: the caller's promise.
            unsafe { fit.adopt(Plan::Quick, ptx) }?;
            Cuda::of(fit, *profile, Plan::Quick, None)
        })?;
        Ok(Self::of(setup, pipeline))
    }
}
