//! How far one fitter's results lie from a reference's, and the verdict on that.
//!
//! [`Shifts`] is the one accumulator behind `compare`, `judge`, `bench`, `explain` and `tune`. It
//! takes two [`Fits`] of the same tracks, a block at a time, and two of them add up.
//!
//! ```
//! use helixfit_engine::{Fitter, Options};
//! use helixfit_model::detector::builtin;
//! use helixfit_simulate::{Settings, Simulator};
//! use helixfit_study::shifts::{Shifts, Verdict};
//!
//! let detector = builtin::tracker();
//! let settings = Settings { tracks: 200, ..Settings::default() };
//! let tracks = Simulator::new(&detector, &settings)?.columns();
//! let fit = |spec: &str| Fitter::new(&detector, &Options::default(), &spec.parse()?)?.fit_columns(&tracks);
//!
//! let shifts = Shifts::between(&fit("cpu-f32")?, &fit("f64")?);
//! assert_eq!(shifts.verdict(0.1), Verdict::Pass);
//! # Ok::<(), helixfit_engine::Error>(())
//! ```

mod bins;
mod limits;
mod pair;
mod physical;
mod spread;
mod verdict;

use std::collections::BTreeMap;
use std::ops::AddAssign;

pub use bins::{EtaBin, PhiBin, PtBin, Region, eta, pt};
use helixfit_model::fit::{Crossing, Residual};
use helixfit_model::fits::Fits;
pub use pair::Pair;
pub use physical::Differences;
use serde::{Deserialize, Serialize};
pub use spread::Spread;
pub use verdict::{ENOUGH_IN_A_BIN, ENOUGH_TRACKS, Verdict};

use crate::parameters::{count, kinematics, sigmas};
use crate::statistics::{Mean, Pulls, Quantiles, Soundness, add_by_key};
use crate::truth::Truth;

/// One fitter's results against its reference's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Shifts {
    /// By the reference's pT, charge, η and φ. The verdict looks at these.
    pub regions: BTreeMap<Region, Spread>,
    /// By the true pT, or the reference's where there is no truth. The reports show these.
    pub by_pt: BTreeMap<PtBin, Spread>,
    /// The least and the greatest of that pT.
    pub pt_range: Option<[f64; 2]>,
    /// The same shifts in units.
    pub differences: Differences,
    /// Tracks that the reference fits and this fitter does not.
    pub lost: u64,
    /// Tracks on which the two dropped different measurements. They have no shift.
    pub cut_flips: u64,
    /// Tracks on which the two went through different surfaces or material. They have no shift.
    pub route_flips: u64,
    /// Tracks that have no shift, since one of the two fits has no perigee.
    pub without_perigee: u64,
    /// Unbiased hit residuals, less the reference's, in σ.
    pub residual_shift: Quantiles,
    /// The pulls of this fitter's own unbiased hit residuals.
    pub residual_pulls: Pulls,
    /// Whether the reference is fit to judge by.
    pub reference: Soundness,
}

impl Shifts {
    /// Those of `fits` from `reference`, which has the same tracks in the same rows.
    pub fn between(fits: &Fits, reference: &Fits) -> Self {
        let mut shifts = Self::default();
        shifts.add(fits, reference, &Truth::default());
        shifts
    }

    /// Takes more tracks. Their `truth` only sorts them into [`Self::by_pt`].
    pub fn add(&mut self, fits: &Fits, reference: &Fits, truth: &Truth) {
        assert_eq!(fits.len(), reference.len(), "both must have the same tracks");
        self.reference.add(reference);
        for row in 0..fits.len() {
            match Pair::of(fits, reference, row) {
                Pair::NoReference => {}
                Pair::Lost => self.lost += 1,
                Pair::CutFlip => self.cut_flips += 1,
                Pair::RouteFlip => self.route_flips += 1,
                Pair::NoPerigee => self.without_perigee += 1,
                Pair::Shift(shift) => {
                    let has_errors = !fits.covariance[row][0].is_nan();
                    let ratio = sigmas(fits, row).component_div(&sigmas(reference, row));
                    let (ratio, perigee) =
                        (has_errors.then_some(&ratio), &kinematics(reference, row));
                    let shift = &shift.as_slice()[..count(reference, row)];
                    for region in Region::of(perigee) {
                        self.regions.entry(region).or_default().add(shift, ratio);
                    }
                    let pt = truth.pt(row).unwrap_or_else(|| pt(perigee));
                    self.by_pt.entry(PtBin::of(pt)).or_default().add(shift, ratio);
                    self.cover([pt.min(f64::from(f32::MAX)); 2]);
                    self.differences.add(fits, reference, row);
                }
            }
        }
    }

    /// Takes the hit residuals of two fits, which must have their states.
    pub fn add_residuals(&mut self, fits: &Fits, reference: &Fits) {
        for (_, _, own, other) in paired_residuals(fits, reference) {
            self.residual_shift.add((own.value - other.value) / other.variance.sqrt());
            self.residual_pulls.add(own.pull());
        }
    }

    fn cover(&mut self, [low, high]: [f64; 2]) {
        self.pt_range = Some(self.pt_range.map_or([low, high], |[a, b]| [a.min(low), b.max(high)]));
    }

    /// All tracks together.
    pub fn overall(&self) -> Spread {
        let mut all = Spread::default();
        let bins = self.regions.iter().filter(|(region, _)| matches!(region, Region::Pt(_)));
        bins.for_each(|(_, spread)| all += spread);
        all
    }

    /// The bins of the reference's η, ascending.
    pub fn by_eta(&self) -> impl Iterator<Item = (EtaBin, &Spread)> {
        self.regions.iter().filter_map(|(region, spread)| match region {
            Region::Eta(bin) => Some((*bin, spread)),
            _ => None,
        })
    }

    /// The bins of its φ.
    pub fn by_phi(&self) -> impl Iterator<Item = (PhiBin, &Spread)> {
        self.regions.iter().filter_map(|(region, spread)| match region {
            Region::Phi(bin) => Some((*bin, spread)),
            _ => None,
        })
    }

    /// Its negative, then its positive tracks.
    pub fn by_charge(&self) -> impl Iterator<Item = (i8, &Spread)> {
        [-1, 1].into_iter().filter_map(|q| Some((q, self.regions.get(&Region::Charge(q))?)))
    }

    /// The part of a `parameter`'s mean shift that changes sign with the charge.
    pub fn charge_odd_bias(&self, parameter: usize) -> Option<Mean> {
        let signed = |charge| Some(&self.regions.get(&Region::Charge(charge))?.signed[parameter]);
        Mean::odd_part(signed(-1)?, signed(1)?)
    }
}

/// Each coordinate that both fits have a residual for: where the reference crossed, which
/// coordinate it is, the fit's residual and the reference's.
pub(crate) fn paired_residuals<'a>(
    fits: &'a Fits,
    reference: &'a Fits,
) -> impl Iterator<Item = (&'a Crossing, usize, Residual, Residual)> {
    let measured = |states: &'a [Crossing]| states.iter().filter(|it| it.measurement.is_some());
    let rows = (0..fits.len()).filter(|&row| fits.route[row] == reference.route[row]);
    let pairs =
        rows.flat_map(move |row| measured(&fits.states[row]).zip(measured(&reference.states[row])));
    pairs.flat_map(|(own, other)| {
        (0..2).filter_map(move |k| Some((other, k, own.residuals[k]?, other.residuals[k]?)))
    })
}

impl AddAssign<&Self> for Shifts {
    fn add_assign(&mut self, other: &Self) {
        add_by_key(&mut self.regions, &other.regions, Spread::add_assign);
        add_by_key(&mut self.by_pt, &other.by_pt, Spread::add_assign);
        if let Some(range) = other.pt_range {
            self.cover(range);
        }
        self.differences += &other.differences;
        self.lost += other.lost;
        self.cut_flips += other.cut_flips;
        self.route_flips += other.route_flips;
        self.without_perigee += other.without_perigee;
        self.residual_shift += &other.residual_shift;
        self.residual_pulls += &other.residual_pulls;
        self.reference += &other.reference;
    }
}
