//! How near one backend's fits come to the truth.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use helixfit_core::parameters::QOP;
use nalgebra::Vector3;
use serde::{Deserialize, Serialize};

use super::PtBin;
use super::shift::pt;
use crate::statistics::{Distribution, RoughQuantiles, add_each, chi2_probability, true_perigee};
use helixfit_engine::fit::{Options, Solution};
use helixfit_model::event::Track;
use helixfit_model::trajectory::Frame;

/// The distributions that show whether a fit is right, for each parameter at the perigee.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// Fitted less true. That of q/p is a fraction of the true value.
    pub residuals: [Distribution; 5],
    /// Fitted less true, in σ.
    pub pulls: [Distribution; 5],
    /// The sizes of the residuals, by the true pT.
    pub by_pt: BTreeMap<PtBin, [RoughQuantiles; 5]>,
    /// Each track's χ² probability, which needs no truth.
    pub chi2_probability: Distribution,
}

impl Accuracy {
    /// Takes the fit of one track.
    pub fn add(&mut self, options: &Options, track: &Track, fit: &Solution) {
        if let Some(probability) = chi2_probability(fit.chi2, fit.ndf) {
            self.chi2_probability.add(probability);
        }
        let truth = track.truth.and_then(|particle| true_perigee(&particle, options.field));
        let Some(truth) = truth else { return };
        let mut residual = Frame::perigee(&Vector3::zeros()).difference(&fit.perigee, &truth);
        let pull = residual.component_div(&fit.sigmas());
        residual[QOP] /= truth[QOP];

        let sizes = self.by_pt.entry(PtBin::of(pt(track, fit))).or_default();
        for i in 0..options.fitted_parameters() {
            self.residuals[i].add(residual[i]);
            self.pulls[i].add(pull[i]);
            sizes[i].add(residual[i]);
        }
    }
}

impl AddAssign<&Self> for Accuracy {
    fn add_assign(&mut self, other: &Self) {
        add_each(&mut self.residuals, &other.residuals);
        add_each(&mut self.pulls, &other.pulls);
        for (bin, sizes) in &other.by_pt {
            add_each(self.by_pt.entry(*bin).or_default(), sizes);
        }
        self.chi2_probability += &other.chi2_probability;
    }
}
