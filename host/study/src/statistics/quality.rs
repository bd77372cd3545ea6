//! How well a sample was fitted, and what looks wrong with it.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use helixfit_core::parameters::{PHI, QOP};
use nalgebra::{Vector3, Vector5};
use serde::{Deserialize, Serialize};

use super::{Pulls, Quantiles};
use helixfit_engine::fit::{Fit, Options, Solution, Status};
use helixfit_model::event::{Particle, SeedSurface, Track};
use helixfit_model::trajectory::{Frame, Helix, Magnet};

/// The true parameters of `particle` at its closest approach to the z axis.
pub fn true_perigee(particle: &Particle, field: [f64; 3]) -> Option<Vector5<f64>> {
    let (p, magnet) = (particle.momentum.norm(), Magnet::new(field));
    let (direction, qop) = (particle.momentum / p, particle.charge / p);
    Helix { position: particle.vertex, direction, qop, magnet }.perigee(&Vector3::zeros())
}

/// The account of one backend's fits.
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
    pub pulls: [Pulls; 5],
    /// Each track's χ²/ndf.
    pub reduced_chi2: Quantiles,
    chi2: f64,
    ndf: u64,
    /// Fitted over true q/p, for tracks where that is measured well.
    momentum_scale: Quantiles,
    wrong_charges: u64,
    /// The largest ratio of a fitted variance to the seed's.
    seed_share: Quantiles,
}

impl Quality {
    /// Takes the fit of one track.
    pub fn add(&mut self, options: &Options, track: &Track, fit: &Fit) {
        let solution = match &fit.result {
            Ok(solution) => solution,
            Err(status) => return *self.failures.entry(status.name().into()).or_default() += 1,
        };
        self.fitted += 1;
        self.outliers += u64::from(solution.outliers);
        self.repairs += u64::from(solution.repairs);
        self.chi2 += solution.chi2;
        self.ndf += u64::from(solution.ndf);
        let ndf = f64::from(solution.ndf.max(1));
        self.absurd += u64::from(solution.chi2 > 2.0 * ndf + 10.0 * (2.0 * ndf).sqrt() + 10.0);
        if solution.ndf > 0 {
            self.reduced_chi2.add(solution.chi2 / ndf);
        }
        if let Some(truth) = track.truth.and_then(|particle| true_perigee(&particle, options.field))
        {
            self.add_truth(options, solution, &truth);
        }
        if let Some(seed) = &track.seed {
            let variances = match seed.surface {
                SeedSurface::Perigee(_) => solution.covariance.diagonal(),
                _ => solution.first.variances,
            };
            let share = |i: usize| variances[i] / (seed.variances[i] * options.inflate);
            self.seed_share.add((PHI..options.fitted_parameters()).map(share).fold(0.0, f64::max));
        }
    }

    fn add_truth(&mut self, options: &Options, solution: &Solution, truth: &Vector5<f64>) {
        let sigmas = solution.sigmas();
        let error = Frame::perigee(&Vector3::zeros()).difference(&solution.perigee, truth);
        for i in 0..options.fitted_parameters() {
            self.pulls[i].add(error[i] / sigmas[i]);
        }
        if options.has_field() && truth[QOP].abs() > 5.0 * sigmas[QOP] {
            let scale = solution.perigee[QOP] / truth[QOP];
            self.momentum_scale.add(scale);
            self.wrong_charges += u64::from(scale < 0.0);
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

    /// What shows that the model does not describe these tracks, if anything does.
    pub fn misfit(&self) -> Option<String> {
        let fittable = self.fitted + self.failed() - self.failures_by(Status::TooFewMeasurements);
        let scale = self.momentum_scale.median().filter(|_| self.momentum_scale.count() >= 10);
        if 2 * self.wrong_charges > self.momentum_scale.count().max(10) {
            Some("most charges are the opposite of the true ones".into())
        } else if let Some(scale) = scale.filter(|scale| (scale - 1.0).abs() > 0.05) {
            Some(format!("the fitted q/p is {scale:.2} times the true one"))
        } else if let Some(median) = self.reduced_chi2.median().filter(|&median| median > 2.0) {
            Some(format!("the median χ²/ndf is {median:.1}"))
        } else {
            let lost = fittable - self.fitted;
            (5 * lost > fittable)
                .then(|| format!("{lost} of {fittable} tracks could not be fitted"))
        }
    }

    /// What the user should look into.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let unseeded = self.failures_by(Status::NeedsSeed);
        if unseeded > 0 {
            warnings.push(format!(
                "{unseeded} tracks cannot be seeded from their hits, which takes three that are \
                 not on wires; give them --seeds"
            ));
        } else if let Some(sign) = self.misfit() {
            warnings.push(format!(
                "the fits look wrong: {sign}. Check the field (--bz or --field), the material and \
                 --particle"
            ));
        }
        if let Some(median) = self.reduced_chi2.median().filter(|&m| m < 0.3 && self.ndf > 500) {
            warnings.push(format!(
                "the median χ²/ndf is only {median:.2}. Check the field (--bz or --field), the \
                 material and the variances"
            ));
        }
        if let Some(share) = self.seed_share.median().filter(|&share| share > 0.1) {
            warnings.push(format!(
                "the seeds weigh in the result, with about {:.0}% of the information on one \
                 parameter. If they come from these measurements, widen them with --inflate 1e4",
                100.0 * share.min(1.0)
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
    }
}
