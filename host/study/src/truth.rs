//! What the simulation knows of a block of tracks, worked out once for every fitter.

use helixfit_model::event::Particle;
use helixfit_model::options::Options;
use helixfit_model::tracks::Tracks;
use helixfit_model::trajectory::{Helix, Magnet};
use nalgebra::Vector5;
use rayon::prelude::*;

/// The true parameters of `particle` at its closest approach to the beam line.
pub fn true_perigee(particle: &Particle, options: &Options) -> Option<Vector5<f64>> {
    let (p, magnet) = (particle.momentum.norm(), Magnet::new(options.field));
    let (direction, qop) = (particle.momentum / p, particle.charge / p);
    Helix { position: particle.vertex, direction, qop, magnet }.perigee(&options.beam_spot())
}

/// The truth for the rows of some fits. The default knows none.
#[derive(Clone, Debug, Default)]
pub struct Truth {
    /// Each row's particle, with its true parameters where the fits are given.
    pub(crate) rows: Vec<Option<(Particle, Option<Vector5<f64>>)>>,
    /// Whether there is no field, so that q/p is assumed and not fitted.
    pub(crate) is_field_free: bool,
}

impl Truth {
    /// That of `tracks` at the perigee.
    pub fn of(tracks: &Tracks, options: &Options) -> Self {
        let truth = |row| {
            let particle = tracks.get(row).particle()?;
            Some((particle, true_perigee(&particle, options)))
        };
        let rows = (0..tracks.len()).into_par_iter().map(truth).collect();
        Self { rows, is_field_free: !options.has_field() }
    }

    /// The particle behind a row.
    pub fn particle(&self, row: usize) -> Option<&Particle> {
        self.rows.get(row)?.as_ref().map(|(particle, _)| particle)
    }

    /// Its parameters.
    pub fn parameters(&self, row: usize) -> Option<&Vector5<f64>> {
        self.rows.get(row)?.as_ref()?.1.as_ref()
    }

    /// Its transverse momentum in GeV.
    pub fn pt(&self, row: usize) -> Option<f64> {
        Some(self.particle(row)?.momentum.xy().norm())
    }

    /// Its pseudorapidity.
    pub fn eta(&self, row: usize) -> Option<f64> {
        Some(libm::asinh(self.particle(row)?.momentum.z / self.pt(row)?))
    }

    /// How many of the parameters the measurements determine.
    pub fn fitted_parameters(&self) -> usize {
        if self.is_field_free { 4 } else { 5 }
    }
}
