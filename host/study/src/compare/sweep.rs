//! How many bits a fit needs: the same tracks with ever longer significands.

use helixfit_core::algebra::Widths;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Row, shift};
use crate::statistics::RoughQuantiles;
use helixfit_engine::Error;
use helixfit_engine::backend::Spec;
use helixfit_engine::fit::{Fit, Fitter, Options};
use helixfit_model::detector::Detector;
use helixfit_model::event::Track;

/// The lengths tried. `f32` has 24 bits, and `f64` 53.
const BITS: [u32; 8] = [16, 20, 22, 24, 26, 28, 32, 40];

/// Rounding every operation is slow, so it is done on this many tracks.
const TRACKS: usize = 256;

/// One formulation with one length of significand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// Which of the comparison's references has that formulation.
    pub reference: usize,
    /// The N of `cpu-f64:bits=N`.
    pub bits: u32,
    /// For each track that the reference fits, the shift of the parameter that moves most. That of
    /// a lost track is the largest of numbers.
    pub shift: RoughQuantiles,
}

/// Sweeps the formulation of each of `references` over the first of `tracks`.
pub(super) fn sweep(
    detector: &Detector,
    options: &Options,
    references: &[Row],
    tracks: &[Track],
) -> Result<Vec<SweepPoint>, Error> {
    let fit = |spec: &Spec| -> Result<Vec<Fit>, Error> {
        Fitter::new(detector, options, spec)?.fit(&tracks[..tracks.len().min(TRACKS)])
    };
    let mut points = Vec::new();
    for (reference, row) in references.iter().enumerate() {
        let spec: Spec = row.spec.parse()?;
        let exact = fit(&spec)?;
        let point = |&bits: &u32| -> Result<_, Error> {
            let rounded = fit(&Spec::rounded(Widths::all(bits), *spec.profile())?)?;
            let mut point = SweepPoint { reference, bits, ..SweepPoint::default() };
            for (fit, exact) in rounded.iter().zip(&exact) {
                let Ok(exact) = &exact.result else { continue };
                let shift = fit.result.as_ref().map(|fit| shift(fit, exact).amax());
                point.shift.add(shift.unwrap_or(f64::INFINITY));
            }
            Ok(point)
        };
        points.extend(BITS.par_iter().map(point).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(points)
}
