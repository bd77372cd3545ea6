//! Whether a set of fits can serve as a reference. It takes no truth to tell.

use std::ops::AddAssign;

use helixfit_model::fit::Status;
use helixfit_model::fits::Fits;
use serde::{Deserialize, Serialize};

use super::Quantiles;

/// The χ² and the failures of some fits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Soundness {
    /// The tracks with a result.
    pub fitted: u64,
    /// Those without one, although they had enough measurements.
    pub(super) failed: u64,
    pub(super) reduced_chi2: Quantiles,
}

impl Soundness {
    /// Takes more fits.
    pub fn add(&mut self, fits: &Fits) {
        for (row, &status) in fits.status.iter().enumerate() {
            self.fitted += u64::from(status == Status::Ok);
            self.failed += u64::from(!matches!(status, Status::Ok | Status::TooFewMeasurements));
            if status == Status::Ok && fits.ndf[row] > 0 {
                self.reduced_chi2.add(fits.chi2[row] / f64::from(fits.ndf[row]));
            }
        }
    }

    /// What is wrong with them, if anything is.
    pub fn fault(&self) -> Option<String> {
        if let Some(median) = self.reduced_chi2.median().filter(|&median| median > 2.0) {
            return Some(format!("the median χ²/ndf is {median:.1}"));
        }
        let (failed, fittable) = (self.failed, self.fitted + self.failed);
        (5 * failed > fittable)
            .then(|| format!("{failed} of {fittable} tracks could not be fitted"))
    }
}

impl AddAssign<&Self> for Soundness {
    fn add_assign(&mut self, other: &Self) {
        self.fitted += other.fitted;
        self.failed += other.failed;
        self.reduced_chi2 += &other.reduced_chi2;
    }
}
