//! How far one backend's fits lie from a reference's.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::AddAssign;

use nalgebra::{Vector3, Vector5};
use serde::{Deserialize, Serialize};

use crate::statistics::{Moments, Pulls, Quantiles};
use helixfit_engine::fit::{Crossing, Fit, Residual, Solution};
use helixfit_model::event::Track;
use helixfit_model::trajectory::Frame;

/// `(fit − reference) / σ of the reference`, at the perigee.
pub fn shift(fit: &Solution, reference: &Solution) -> Vector5<f64> {
    let difference = Frame::perigee(&Vector3::zeros()).difference(&fit.perigee, &reference.perigee);
    difference.component_div(&reference.sigmas())
}

/// The true pT of `track`, or that of its `fit` where there is no truth.
pub(super) fn pt(track: &Track, fit: &Solution) -> f64 {
    track.truth.map_or(fit.pt(), |particle| particle.momentum.xy().norm())
}

/// A bin of pT. The edges are 0.1, 0.3, 1, 3, 10 GeV and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PtBin(u8);

impl PtBin {
    const EDGES: [f64; 12] =
        [0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, f64::INFINITY];

    /// The bin of `pt`. One that is on an edge, give or take rounding, is in the bin above.
    pub fn of(pt: f64) -> Self {
        Self(Self::EDGES[1..11].partition_point(|&edge| edge <= pt * (1.0 + 1e-6)) as u8)
    }

    /// Its edges in GeV.
    pub fn edges(self) -> [f64; 2] {
        [0, 1].map(|end| Self::EDGES[usize::from(self.0).min(10) + end])
    }
}

impl fmt::Display for PtBin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.edges() {
            [low, f64::INFINITY] => write!(f, "above {low} GeV"),
            [low, high] => write!(f, "from {low} to {high} GeV"),
        }
    }
}

/// The shifts of a set of tracks, for each parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// Their magnitudes.
    pub size: [Quantiles; 5],
    /// With their signs.
    pub signed: [Moments; 5],
    /// `σ / σ of the reference − 1`
    pub sigma: [Quantiles; 5],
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

    /// Takes one track.
    pub fn add(&mut self, fit: &Solution, reference: &Solution) {
        let (shift, ratio) =
            (shift(fit, reference), fit.sigmas().component_div(&reference.sigmas()));
        for i in 0..5 {
            self.size[i].add(shift[i]);
            self.signed[i].add(shift[i]);
            self.sigma[i].add(ratio[i] - 1.0);
        }
    }
}

impl AddAssign<&Self> for Spread {
    fn add_assign(&mut self, other: &Self) {
        for i in 0..5 {
            self.size[i] += &other.size[i];
            self.signed[i] += &other.signed[i];
            self.sigma[i] += &other.sigma[i];
        }
    }
}

/// One backend's fits against its reference's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shifts {
    /// By the true pT, or the reference's where there is no truth.
    pub by_pt: BTreeMap<PtBin, Spread>,
    /// The least and the greatest pT.
    pub pt_range: Option<[f64; 2]>,
    /// Tracks that the reference fits and this backend does not.
    pub lost: u64,
    /// Tracks on which the two dropped different measurements. They have no shift.
    pub cut_flips: u64,
    /// Unbiased hit residuals, less the reference's, in σ.
    pub residual_shift: Quantiles,
    /// The pulls of this backend's own unbiased hit residuals.
    pub residual_pulls: Pulls,
}

impl Shifts {
    /// Takes the two fits of one track.
    pub fn add(&mut self, track: &Track, fit: &Fit, reference: &Fit) {
        match (&fit.result, &reference.result) {
            (_, Err(_)) => {}
            (Err(_), Ok(_)) => self.lost += 1,
            (Ok(fit), Ok(reference))
                if (fit.outliers, fit.ndf) != (reference.outliers, reference.ndf) =>
            {
                self.cut_flips += 1;
            }
            (Ok(fit), Ok(reference)) => {
                let pt = pt(track, reference);
                self.by_pt.entry(PtBin::of(pt)).or_default().add(fit, reference);
                self.cover([pt.min(f64::from(f32::MAX)); 2]);
            }
        }
    }

    /// Takes the hit residuals of two fits of one track, which must have their states.
    pub fn add_residuals(&mut self, fit: &Fit, reference: &Fit) {
        let (Ok(fit), Ok(reference)) = (&fit.result, &reference.result) else { return };
        for (_, _, own, other) in paired_residuals(fit, reference) {
            self.residual_shift.add((own.value - other.value) / other.variance.sqrt());
            self.residual_pulls.add(own.pull());
        }
    }

    fn cover(&mut self, [low, high]: [f64; 2]) {
        self.pt_range = Some(self.pt_range.map_or([low, high], |[a, b]| [a.min(low), b.max(high)]));
    }

    /// All bins of pT together.
    pub fn overall(&self) -> Spread {
        let mut all = Spread::default();
        self.by_pt.values().for_each(|spread| all += spread);
        all
    }
}

/// Each coordinate that two fits of one track have a residual for: where the reference crossed,
/// which coordinate it is, the fit's residual and the reference's.
pub(super) fn paired_residuals<'a>(
    fit: &'a Solution,
    reference: &'a Solution,
) -> impl Iterator<Item = (&'a Crossing, usize, Residual, Residual)> {
    let measured = |solution: &'a Solution| {
        solution.states.iter().filter(|crossing| crossing.measurement.is_some())
    };
    measured(fit).zip(measured(reference)).flat_map(|(own, other)| {
        (0..2).filter_map(move |k| Some((other, k, own.residuals[k]?, other.residuals[k]?)))
    })
}

impl AddAssign<&Self> for Shifts {
    fn add_assign(&mut self, other: &Self) {
        for (bin, spread) in &other.by_pt {
            *self.by_pt.entry(*bin).or_default() += spread;
        }
        if let Some(range) = other.pt_range {
            self.cover(range);
        }
        self.lost += other.lost;
        self.cut_flips += other.cut_flips;
        self.residual_shift += &other.residual_shift;
        self.residual_pulls += &other.residual_pulls;
    }
}
