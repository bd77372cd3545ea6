//! How far fits move in the physicist's own units, and what that does to the momentum scale.

use std::ops::AddAssign;

use helixfit_core::parameters::QOP;
use helixfit_model::fits::Fits;
use serde::{Deserialize, Serialize};

use super::pt;
use crate::parameters::{difference, kinematics, values};
use crate::statistics::{Mean, Moments, Quantiles, add_each};

/// Fits less the reference's: d₀ and z₀ in mm, φ and θ in radians, pT as a fraction, and the time in mm.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Differences {
    /// Their magnitudes.
    #[serde(deserialize_with = "crate::parameters::padded")]
    pub size: [Quantiles; 6],
    /// With their signs.
    #[serde(deserialize_with = "crate::parameters::padded")]
    pub signed: [Moments; 6],
    /// `p / p of the reference − 1`, for negative and for positive tracks.
    momentum: [Moments; 2],
}

impl Differences {
    pub(super) fn add(&mut self, fits: &Fits, reference: &Fits, row: usize) {
        let mut moved = difference(&values(fits, row), &values(reference, row));
        let [fit, reference] = &[fits, reference].map(|fits| kinematics(fits, row));
        moved[QOP] = pt(fit) / pt(reference) - 1.0;
        // A straight track has no momentum to take a ratio of.
        for i in (0..6).filter(|&i| moved[i].is_finite()) {
            self.size[i].add(moved[i]);
            self.signed[i].add(moved[i]);
        }
        let scale = (reference[QOP] / fit[QOP]).abs() - 1.0;
        if moved[QOP].is_finite() && scale.is_finite() {
            self.momentum[usize::from(reference[QOP] > 0.0)].add(scale);
        }
    }

    /// The mean of `p / p of the reference − 1`.
    pub fn momentum_scale(&self) -> Option<Mean> {
        let [mut both, positive] = self.momentum;
        both += &positive;
        both.mean_with_error()
    }

    /// The part of it that changes sign with the charge, as it is for positive tracks.
    pub fn charge_odd_scale(&self) -> Option<Mean> {
        Mean::odd_part(&self.momentum[0], &self.momentum[1])
    }
}

impl AddAssign<&Self> for Differences {
    fn add_assign(&mut self, other: &Self) {
        add_each(&mut self.size, &other.size);
        add_each(&mut self.signed, &other.signed);
        add_each(&mut self.momentum, &other.momentum);
    }
}
