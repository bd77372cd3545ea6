//! How often one fitter succeeds, and how near it comes to the truth.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use helixfit_core::parameters::QOP;
use helixfit_model::fit::Status;
use helixfit_model::fits::Fits;
use serde::{Deserialize, Serialize};

use crate::parameters::{difference, kinematics, sigmas, values};
use crate::shifts::{EtaBin, PtBin, eta, pt};
use crate::statistics::{Distribution, RoughQuantiles, add_by_key, add_each, chi2_probability};
use crate::truth::Truth;

/// The distributions that show whether a fit is right, for each parameter at the perigee.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Accuracy {
    /// Fitted less true. That of q/p is a fraction of the true value.
    #[serde(deserialize_with = "crate::parameters::padded")]
    pub residuals: [Distribution; 6],
    /// Fitted less true, in σ.
    #[serde(deserialize_with = "crate::parameters::padded")]
    pub pulls: [Distribution; 6],
    /// The sizes of the residuals, by the true pT.
    #[serde(deserialize_with = "crate::parameters::each_padded")]
    pub by_pt: BTreeMap<PtBin, [RoughQuantiles; 6]>,
    /// The same by the true η.
    #[serde(deserialize_with = "crate::parameters::each_padded")]
    pub by_eta: BTreeMap<EtaBin, [RoughQuantiles; 6]>,
    /// By the true pT, or the reference's where there is no truth.
    pub efficiency_by_pt: BTreeMap<PtBin, Efficiency>,
    /// The same by η.
    pub efficiency_by_eta: BTreeMap<EtaBin, Efficiency>,
    /// Each track's χ² probability, which needs no truth.
    pub chi2_probability: Distribution,
}

/// How many of the tracks in one bin were fitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Efficiency {
    pub tracks: u64,
    pub fitted: u64,
}

impl Efficiency {
    /// The share that was fitted.
    pub fn value(&self) -> f64 {
        self.fitted as f64 / self.tracks as f64
    }

    /// Wilson's 68% interval, which keeps a width where no track fails.
    pub fn interval(&self) -> [f64; 2] {
        let (n, k) = (self.tracks as f64, self.fitted as f64);
        let half = (k * (n - k) / n + 0.25).sqrt();
        [-half, half].map(|end| (k + 0.5 + end) / (n + 1.0))
    }
}

impl AddAssign<&Self> for Efficiency {
    fn add_assign(&mut self, other: &Self) {
        self.tracks += other.tracks;
        self.fitted += other.fitted;
    }
}

impl Accuracy {
    /// Takes more `fits`. The `reference` says where those without truth lie.
    pub(super) fn add(&mut self, fits: &Fits, reference: &Fits, truth: &Truth) {
        for row in 0..fits.len() {
            let perigee = reference.has_perigee(row).then(|| kinematics(reference, row));
            let place = truth.pt(row).zip(truth.eta(row)).or(perigee.map(|it| (pt(&it), eta(&it))));
            let bins = place.map(|(pt, eta)| (PtBin::of(pt), EtaBin::of(eta)));
            let is_fitted = fits.status[row] == Status::Ok;
            if is_fitted && !fits.chi2[row].is_nan() {
                let probability = chi2_probability(fits.chi2[row], fits.ndf[row]);
                probability.into_iter().for_each(|it| self.chi2_probability.add(it));
            }
            let Some((pt, eta)) = bins else { continue };
            let one = Efficiency { tracks: 1, fitted: is_fitted.into() };
            *self.efficiency_by_pt.entry(pt).or_default() += &one;
            *self.efficiency_by_eta.entry(eta).or_default() += &one;

            let Some(parameters) = truth.parameters(row).filter(|_| fits.has_perigee(row)) else {
                continue;
            };
            let mut residual = difference(&values(fits, row), parameters);
            let pull = residual.component_div(&sigmas(fits, row));
            residual[QOP] /= parameters[QOP];
            let (by_pt, by_eta) =
                (self.by_pt.entry(pt).or_default(), self.by_eta.entry(eta).or_default());
            for i in truth.comparable(fits, row) {
                self.residuals[i].add(residual[i]);
                by_pt[i].add(residual[i]);
                by_eta[i].add(residual[i]);
                if !fits.covariance[row][0].is_nan() {
                    self.pulls[i].add(pull[i]);
                }
            }
        }
    }
}

impl AddAssign<&Self> for Accuracy {
    fn add_assign(&mut self, other: &Self) {
        add_each(&mut self.residuals, &other.residuals);
        add_each(&mut self.pulls, &other.pulls);
        add_by_key(&mut self.by_pt, &other.by_pt, |own, other| add_each(own, other));
        add_by_key(&mut self.by_eta, &other.by_eta, |own, other| add_each(own, other));
        add_by_key(&mut self.efficiency_by_pt, &other.efficiency_by_pt, Efficiency::add_assign);
        add_by_key(&mut self.efficiency_by_eta, &other.efficiency_by_eta, Efficiency::add_assign);
        self.chi2_probability += &other.chi2_probability;
    }
}
