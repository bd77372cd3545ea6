//! How many bits a fit needs: the same tracks with ever longer significands.

use helixfit_core::algebra::Widths;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::shifts::Pair;
use crate::statistics::RoughQuantiles;
use helixfit_engine::Error;
use helixfit_engine::backend::Spec;
use helixfit_engine::fit::{Fitter, Options};
use helixfit_model::tracks::Tracks;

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
    options: &Options,
    references: &[Spec],
    tracks: &Tracks,
) -> Result<Vec<SweepPoint>, Error> {
    let tracks = tracks.select(0..tracks.len().min(TRACKS));
    let fit = |spec: &Spec| Fitter::new(tracks.detector(), options, spec)?.fit_columns(&tracks);
    let mut points = Vec::new();
    for (reference, spec) in references.iter().enumerate() {
        let exact = fit(spec)?;
        let point = |&bits: &u32| -> Result<_, Error> {
            let rounded = fit(&Spec::rounded(Widths::all(bits), *spec.profile())?)?;
            let mut point = SweepPoint { reference, bits, ..SweepPoint::default() };
            let shifts =
                (0..exact.len()).filter_map(|row| Pair::of(&rounded, &exact, row).largest());
            shifts.for_each(|shift| point.shift.add(shift));
            Ok(point)
        };
        points.extend(BITS.par_iter().map(point).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(points)
}
