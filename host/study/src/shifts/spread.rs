//! The shifts of a set of tracks.

use std::ops::AddAssign;

use nalgebra::Vector6;
use serde::{Deserialize, Serialize};

use crate::statistics::{Moments, Quantiles, add_each};

/// The shifts of a set of tracks, for each parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// Their magnitudes.
    #[serde(deserialize_with = "crate::parameters::padded")]
    pub size: [Quantiles; 6],
    /// With their signs.
    #[serde(deserialize_with = "crate::parameters::padded")]
    pub signed: [Moments; 6],
    /// `σ / σ of the reference − 1`
    #[serde(deserialize_with = "crate::parameters::padded")]
    pub sigma: [Quantiles; 6],
}

impl Spread {
    /// The number of tracks.
    pub fn tracks(&self) -> u64 {
        self.signed[0].count()
    }

    /// The 99th percentile of the parameter that shifts most.
    pub fn worst_p99(&self) -> Option<f64> {
        self.size.iter().filter_map(Quantiles::p99).reduce(f64::max)
    }

    /// Takes one track's `shift` in each parameter that it has, and the `ratio` of its σ to the reference's if it has errors.
    pub(super) fn add(&mut self, shift: &[f64], ratio: Option<&Vector6<f64>>) {
        for (i, &shift) in shift.iter().enumerate() {
            self.size[i].add(shift);
            self.signed[i].add(shift);
            ratio.into_iter().for_each(|ratio| self.sigma[i].add(ratio[i] - 1.0));
        }
    }
}

impl AddAssign<&Self> for Spread {
    fn add_assign(&mut self, other: &Self) {
        add_each(&mut self.size, &other.size);
        add_each(&mut self.signed, &other.signed);
        add_each(&mut self.sigma, &other.sigma);
    }
}
