//! What the plots show of one backend, beyond what its verdict needs.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};
use std::ops::AddAssign;

use helixfit_core::parameters::{PHI, QOP, THETA};
use serde::{Deserialize, Serialize};

use super::{Accuracy, HitResiduals, Layer, Worst, shift};
use crate::statistics::{Moments, RoughQuantiles, add_each};
use helixfit_engine::fit::{Fit, Options, Solution};
use helixfit_model::detector::Detector;
use helixfit_model::event::Track;

/// The pseudorapidity of a fit.
pub(super) fn eta(fit: &Solution) -> f64 {
    -libm::log(libm::tan(0.5 * fit.perigee[THETA]))
}

/// A bin of η, half a unit wide. The outermost take all beyond ±6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EtaBin(i8);

impl EtaBin {
    /// The bin of `eta`.
    pub fn of(eta: f64) -> Self {
        Self((2.0 * eta).floor().clamp(-12.0, 11.0) as i8)
    }

    /// Its middle.
    pub fn centre(self) -> f64 {
        0.5 * f64::from(self.0) + 0.25
    }
}

/// An eighth of the azimuth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PhiBin(u8);

impl PhiBin {
    const WIDTH: f64 = TAU / 8.0;

    /// The bin of `phi`, which lies from −π to π.
    pub fn of(phi: f64) -> Self {
        Self((((phi + PI) / Self::WIDTH) as u8).min(7))
    }

    /// Its middle.
    pub fn centre(self) -> f64 {
        (f64::from(self.0) + 0.5) * Self::WIDTH - PI
    }
}

/// One backend's fits, looked at from more sides. η, φ and the charge are the reference's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Details {
    /// The size of each parameter's shift.
    pub by_eta: BTreeMap<EtaBin, [RoughQuantiles; 5]>,
    /// Each parameter's signed shift.
    pub by_phi: BTreeMap<PhiBin, [Moments; 5]>,
    /// The same for negative, then for positive tracks.
    pub by_charge: [[Moments; 5]; 2],
    /// The unbiased residuals of loc0 and loc1.
    pub by_layer: BTreeMap<Layer, [HitResiduals; 2]>,
    /// The fits against the truth.
    pub accuracy: Accuracy,
    /// The tracks that moved most.
    pub worst: Worst,
}

impl Details {
    /// Takes the two fits of one track.
    pub fn add(
        &mut self,
        detector: &Detector,
        options: &Options,
        track: &Track,
        fit: &Fit,
        reference: &Fit,
    ) {
        let Ok(fit) = &fit.result else { return };
        self.accuracy.add(options, track, fit);
        let Ok(reference) = &reference.result else { return };
        if (fit.outliers, fit.ndf) != (reference.outliers, reference.ndf) {
            return;
        }
        let shift = shift(fit, reference);
        let by_eta = self.by_eta.entry(EtaBin::of(eta(reference))).or_default();
        let by_phi = self.by_phi.entry(PhiBin::of(reference.perigee[PHI])).or_default();
        let by_charge = &mut self.by_charge[usize::from(reference.perigee[QOP] > 0.0)];
        for i in 0..options.fitted_parameters() {
            by_eta[i].add(shift[i]);
            by_phi[i].add(shift[i]);
            by_charge[i].add(shift[i]);
        }
        self.worst.add(detector, options, track, reference, &shift);
    }
}

impl AddAssign<&Self> for Details {
    fn add_assign(&mut self, other: &Self) {
        for (bin, sizes) in &other.by_eta {
            add_each(self.by_eta.entry(*bin).or_default(), sizes);
        }
        for (bin, signed) in &other.by_phi {
            add_each(self.by_phi.entry(*bin).or_default(), signed);
        }
        add_each(self.by_charge.as_flattened_mut(), other.by_charge.as_flattened());
        for (layer, residuals) in &other.by_layer {
            add_each(self.by_layer.entry(*layer).or_default(), residuals);
        }
        self.accuracy += &other.accuracy;
        self.worst += &other.worst;
    }
}
