//! What one fitter does to a mass peak.

use std::ops::AddAssign;

use helixfit_model::decay::Decay;
use helixfit_model::event::TrackId;
use helixfit_model::fits::Fits;
use helixfit_model::trajectory::{Frame, Helix, Magnet};
use nalgebra::Vector3;
use serde::{Deserialize, Serialize};

use super::Block;
use crate::shifts::Pair;
use crate::statistics::Moments;

/// The masses of the pairs whose tracks both have a shift, in GeV.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MassPeak {
    /// Each pair's mass less the reference's.
    pub shift: Moments,
    /// Its mass less the true one.
    pub residual: Moments,
    /// The same for the reference.
    pub reference_residual: Moments,
}

impl MassPeak {
    /// Takes the pairs of one block. The two tracks of a decay are neighbours, and their barcodes
    /// have the same primary vertex.
    pub(super) fn add(&mut self, decay: Decay, fits: &Fits, reference: &Fits, block: &Block) {
        let vertex = |row: usize| match reference.id[row] {
            TrackId::Barcode([vertex, ..]) => Some((reference.event[row], vertex)),
            _ => None,
        };
        let (magnet, daughter) = (Magnet::of(block.options), decay.daughter().mass());
        // The true, the reference's and the fitted momentum where the particle was born.
        let momenta = |row: usize| {
            let particle = Pair::of(fits, reference, row).shift().and(block.truth.particle(row))?;
            let at_vertex = |fits: &Fits| {
                let beam_line = Frame::perigee(&block.options.beam_spot());
                let (_, there) = Helix::from_bound(&beam_line, &fits.perigee[row], magnet)
                    .perigee(&particle.vertex)?;
                let helix = Helix::from_bound(&Frame::perigee(&particle.vertex), &there, magnet);
                Some(helix.direction / helix.qop.abs())
            };
            Some([particle.momentum, at_vertex(reference)?, at_vertex(fits)?])
        };
        for row in
            (1..fits.len()).filter(|&row| vertex(row).is_some() && vertex(row) == vertex(row - 1))
        {
            let Some((a, b)) = momenta(row - 1).zip(momenta(row)) else { continue };
            let [truth, reference, own] = [0, 1, 2].map(|k| invariant_mass([a[k], b[k]], daughter));
            if (own - reference).is_finite() {
                self.shift.add(own - reference);
                self.residual.add(own - truth);
                self.reference_residual.add(reference - truth);
            }
        }
    }

    /// How much wider its peak is than the reference's: the difference of the standard deviations
    /// about the true masses.
    pub fn widening(&self) -> Option<f64> {
        Some(self.residual.width()? - self.reference_residual.width()?)
    }
}

/// That of two particles of one `mass`.
fn invariant_mass([a, b]: [Vector3<f64>; 2], mass: f64) -> f64 {
    let energy = |momentum: Vector3<f64>| (momentum.norm_squared() + mass * mass).sqrt();
    (2.0 * (mass * mass + energy(a) * energy(b) - a.dot(&b))).sqrt()
}

impl AddAssign<&Self> for MassPeak {
    fn add_assign(&mut self, other: &Self) {
        self.shift += &other.shift;
        self.residual += &other.residual;
        self.reference_residual += &other.reference_residual;
    }
}
