//! How well a sample was fitted, and what looks wrong with it.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use helixfit_core::parameters::{PHI, QOP};
use helixfit_model::event::SeedSurface;
use helixfit_model::fit::Status;
use helixfit_model::fits::{Fits, triangle_position};
use helixfit_model::options::Options;
use helixfit_model::tracks::Tracks;
use serde::{Deserialize, Serialize};

use super::{Identities, Pulls, Quantiles, Soundness};
use crate::parameters::{NAMES, difference, sigmas, values};
use crate::truth::Truth;

/// Below this momentum in GeV, scattering matters to a track's errors.
const SOFT: f64 = 10.0;

/// The fit takes the scattering from the fitted momentum. With a larger relative error than this, some
/// soft tracks come out so stiff that their errors are far too small.
const ROUGH: f64 = 0.1;

/// The account of one fitter's fits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Quality {
    /// The tracks with a result.
    pub fitted: u64,
    /// The others, by the name of their status.
    pub failures: BTreeMap<String, u64>,
    /// Fits whose χ² is beyond any fluctuation: ten σ above its mean, and twice that mean.
    pub absurd: u64,
    /// The measurements dropped.
    pub outliers: u64,
    /// The negative variances that the textbook filter made positive.
    pub repairs: u64,
    /// The perigee's parameters less the true ones, in σ.
    #[serde(deserialize_with = "crate::parameters::padded")]
    pub pulls: [Pulls; 6],
    /// Each track's χ²/ndf.
    pub reduced_chi2: Quantiles,
    chi2: f64,
    ndf: u64,
    /// Fitted over true q/p, for tracks where that is measured well.
    momentum_scale: Quantiles,
    wrong_charges: u64,
    /// The largest ratio of a fitted variance to the seed's.
    seed_share: Quantiles,
    #[serde(default)]
    identities: Identities,
    /// The [`SOFT`] tracks whose momentum is only [`ROUGH`].
    #[serde(default)]
    rough_momenta: u64,
}

impl Quality {
    /// Takes the `fits` of `tracks`.
    pub fn add(&mut self, options: &Options, tracks: &Tracks, fits: &Fits) {
        self.add_fits(fits, &Truth::of(tracks, options));
        self.add_tracks(options, tracks, fits);
    }

    /// Takes `fits` whose tracks are not at hand.
    pub fn add_fits(&mut self, fits: &Fits, truth: &Truth) {
        for row in 0..fits.len() {
            self.add_row(fits, row, truth, fits.status[row].name());
        }
    }

    /// Takes one of `fits`. If that has failed, `failure` names the reason.
    pub(crate) fn add_row(&mut self, fits: &Fits, row: usize, truth: &Truth, failure: &str) {
        if fits.status[row] != Status::Ok {
            return *self.failures.entry(failure.into()).or_default() += 1;
        }
        self.fitted += 1;
        self.outliers += u64::from(fits.outliers[row]);
        self.repairs += u64::from(fits.repairs[row]);
        let (chi2, ndf) = (fits.chi2[row], f64::from(fits.ndf[row].max(1)));
        if !chi2.is_nan() {
            self.chi2 += chi2;
            self.ndf += u64::from(fits.ndf[row]);
            self.absurd += u64::from(chi2 > 2.0 * ndf + 10.0 * (2.0 * ndf).sqrt() + 10.0);
            if fits.ndf[row] > 0 {
                self.reduced_chi2.add(chi2 / ndf);
            }
        }
        if fits.has_perigee(row) && !fits.covariance[row][0].is_nan() {
            self.add_truth(fits, row, truth);
        }
    }

    fn add_truth(&mut self, fits: &Fits, row: usize, all: &Truth) {
        let Some(truth) = all.parameters(row) else { return };
        let (fit, sigmas) = (values(fits, row), sigmas(fits, row));
        let error = difference(&fit, truth);
        all.comparable(fits, row).for_each(|i| self.pulls[i].add(error[i] / sigmas[i]));
        if !all.is_field_free && truth[QOP].abs() > 5.0 * sigmas[QOP] {
            let scale = fit[QOP] / truth[QOP];
            self.momentum_scale.add(scale);
            self.wrong_charges += u64::from(scale < 0.0);
        }
    }

    /// Notes what `tracks` were taken to be, how well the field measures them, and how much their seeds
    /// weigh in their `fits`.
    pub(crate) fn add_tracks(&mut self, options: &Options, tracks: &Tracks, fits: &Fits) {
        for (row, track) in tracks.iter().enumerate() {
            self.identities.add(track, options);
            if fits.status[row] != Status::Ok {
                continue;
            }
            let first = &fits.first[row];
            let qop = first.parameters[QOP].abs();
            let is_rough = qop * SOFT > 1.0 && first.variances[QOP] > (ROUGH * qop).powi(2);
            self.rough_momenta += u64::from(is_rough && options.has_field());
            let Some(seed) = track.seed() else { continue };
            let variance = |i: usize| match seed.surface {
                SeedSurface::Perigee(_) => fits.covariance[row][triangle_position(i, i)],
                _ => first.variances[i],
            };
            let share = |i: usize| variance(i) / (seed.variances[i] * options.inflate);
            self.seed_share.add((PHI..options.fitted_parameters()).map(share).fold(0.0, f64::max));
        }
    }

    /// The tracks without a result.
    pub fn failed(&self) -> u64 {
        self.failures.values().sum()
    }

    /// Σχ² / Σndf
    pub fn chi2_per_ndf(&self) -> Option<f64> {
        (self.ndf > 0).then(|| self.chi2 / self.ndf as f64)
    }

    fn failures_by(&self, status: Status) -> u64 {
        self.failures.get(status.name()).copied().unwrap_or(0)
    }

    /// What its χ² and its failures say.
    pub fn soundness(&self) -> Soundness {
        let failed = self.failed().saturating_sub(self.failures_by(Status::TooFewMeasurements));
        Soundness { fitted: self.fitted, failed, reduced_chi2: self.reduced_chi2.clone() }
    }

    /// How the fitted momenta contradict the true ones, if they do.
    fn wrong_momenta(&self) -> Option<String> {
        if 2 * self.wrong_charges > self.momentum_scale.count().max(10) {
            return Some("most charges are the opposite of the true ones".into());
        }
        let scale = self.momentum_scale.median().filter(|_| self.momentum_scale.count() >= 10);
        let scale = scale.filter(|scale| (scale - 1.0).abs() > 0.05)?;
        Some(format!("the fitted q/p is {scale:.2} times the true one"))
    }

    /// How the fits disagree with the truth, if they do.
    pub fn disagreement_with_truth(&self) -> Option<String> {
        let pulls = || self.pulls.iter().zip(NAMES).filter(|(pulls, _)| pulls.count() >= 100);
        let wild = || {
            let (pulls, name) = pulls().max_by_key(|(pulls, _)| pulls.tails)?;
            let (tails, count) = (pulls.tails, pulls.count());
            (20 * tails > count).then(|| format!("{tails} of {count} pulls of {name} are beyond 5"))
        };
        let wide = || {
            pulls().find_map(|(pulls, name)| {
                let (width, tails) = (pulls.core.width().filter(|&it| it > 1.5)?, pulls.tails);
                Some(format!("the pulls of {name} are {width:.1} wide, without {tails} beyond 5"))
            })
        };
        self.wrong_momenta().or_else(wild).or_else(wide)
    }

    /// What shows that the model does not describe these tracks, if anything does.
    pub fn misfit(&self) -> Option<String> {
        // Stiff tracks fit well in any field, and can keep the median low.
        let (absurd, fitted) = (self.absurd, self.fitted);
        let many_absurd = (5 * absurd > fitted.max(10))
            .then(|| format!("{absurd} of {fitted} fits have an absurd χ²"));
        self.wrong_momenta().or_else(|| self.soundness().fault()).or(many_absurd)
    }

    /// What the user should look into.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.identities.warning());
        if let outside @ 1.. = self.failures_by(Status::OutsideField) {
            warnings.push(format!(
                "{outside} tracks need the field outside its map, and were not fitted"
            ));
        }
        let unseeded = self.failures_by(Status::NeedsSeed);
        if unseeded > 0 {
            warnings.push(format!(
                "{unseeded} tracks cannot be seeded from their hits, which takes three that are \
                 not on wires, and an order if they curl on strips; give them --seeds"
            ));
        }
        // Many of those would count as a sign of a misfit too.
        if let Some(sign) = self.misfit().filter(|_| 20 * unseeded <= self.fitted) {
            warnings.push(format!(
                "the fits look wrong: {sign}. Check the field (--bz, --field or --field-map), the material and \
                 --particle"
            ));
        }
        if let Some(median) = self.reduced_chi2.median().filter(|&m| m < 0.3 && self.ndf > 500) {
            warnings.push(format!(
                "the median χ²/ndf is only {median:.2}. Check the field (--bz, --field or --field-map), the \
                 material and the variances"
            ));
        }
        if let Some(share) = self.seed_share.median().filter(|&share| share > 0.1) {
            warnings.push(format!(
                "the seeds weigh in the result, with about {:.0}% of the information on one \
                 parameter. If they come from these measurements, widen them with --inflate 1e4 \
                 --passes 3",
                100.0 * share.min(1.0)
            ));
        }
        if 10 * self.rough_momenta > self.fitted.max(100) {
            warnings.push(format!(
                "the field measures the momentum of {} tracks below {SOFT} GeV to no better than \
                 {:.0}%. Their scattering is as uncertain, so a few in a hundred may have errors \
                 that are far too small; many of those have χ²/ndf above 3",
                self.rough_momenta,
                100.0 * ROUGH
            ));
        }
        warnings
    }
}

impl AddAssign<&Self> for Quality {
    fn add_assign(&mut self, other: &Self) {
        self.fitted += other.fitted;
        for (status, count) in &other.failures {
            *self.failures.entry(status.clone()).or_default() += count;
        }
        self.absurd += other.absurd;
        self.outliers += other.outliers;
        self.repairs += other.repairs;
        self.pulls.iter_mut().zip(&other.pulls).for_each(|(own, other)| *own += other);
        self.reduced_chi2 += &other.reduced_chi2;
        self.chi2 += other.chi2;
        self.ndf += other.ndf;
        self.momentum_scale += &other.momentum_scale;
        self.wrong_charges += other.wrong_charges;
        self.seed_share += &other.seed_share;
        self.identities += &other.identities;
        self.rough_momenta += other.rough_momenta;
    }
}
