//! A guide for tracks with strips, whose points in space are known along one coordinate only: a
//! least-squares helix through what was measured.

use helixfit_core::batch::Reading;
use nalgebra::{Matrix5, Vector5};

use super::Navigator;
use super::guide::Guide;
use super::hits::{Hit, Quality, spans};
use helixfit_model::trajectory::Helix;

const ITERATIONS: usize = 4;

/// A typical scattering angle times momentum, in GeV, by which distant hits are trusted less.
const SCATTERING: f64 = 0.001;

impl Navigator<'_> {
    /// If there are strips, improves `guide` by Gauss-Newton steps, for as long as they lead anywhere.
    pub(super) fn refine(&self, mut guide: Guide, hits: &[Hit], readings: &[Reading]) -> Guide {
        if !hits.iter().any(|hit| matches!(hit.quality, Quality::Strip | Quality::Ring)) {
            return guide;
        }
        let mut hits: Vec<Hit> =
            hits.iter().filter(|hit| hit.quality != Quality::Wire).copied().collect();
        for _ in 0..ITERATIONS {
            self.place_where_crossed(&guide.helix, &mut hits);
            match self.gauss_newton(&guide, &hits, readings) {
                Some(helix) => guide.helix = helix,
                None => break,
            }
        }
        guide
    }

    fn gauss_newton(&self, guide: &Guide, hits: &[Hit], readings: &[Reading]) -> Option<Helix> {
        let (start, frame) = (hits[0].path, self.catalogue.frame(hits[0].surface));
        let parameters = guide.helix.at(start).bound(frame);

        // A little damping holds what nothing measures, and a lot holds an assumed momentum.
        let hold = if guide.measures_momentum { 1e-2 } else { 1e12 };
        let mut normal = Matrix5::from_diagonal(&Vector5::new(1e-6, 1e-6, 1e-6, 1e-2, hold));
        let mut gradient = Vector5::zeros();
        for hit in hits {
            let Reading { values, variances } = readings[usize::from(hit.reading)];
            let (to, path) = (self.catalogue.frame(hit.surface), hit.path - start);
            let Some((there, jacobian)) = frame.transport(&parameters, self.magnet, to, path)
            else {
                continue;
            };
            let spans = spans(&self.catalogue.surface(hit.surface).shape);
            for k in 0..2 {
                // That a strip was hit at all says something of its other coordinate.
                let (value, variance) = match spans[k] {
                    _ if variances[k] > 0.0 => (values[k], variances[k]),
                    Some([low, high]) => (0.5 * (low + high), (high - low).powi(2) / 12.0),
                    None => continue,
                };
                let mut measured = there;
                measured[k] = value;
                let row = jacobian.row(k).transpose();
                let scattered = SCATTERING * parameters[4] * row.fixed_rows::<2>(2).norm();
                let weight = 1.0 / (variance + scattered * scattered);
                normal += row * row.transpose() * weight;
                gradient += row * (to.difference(&measured, &there)[k] * weight);
            }
        }
        let improved = parameters + normal.cholesky()?.solve(&gradient);
        improved
            .iter()
            .all(|x| x.is_finite())
            .then(|| Helix::from_bound(frame, &improved, self.magnet))
    }
}
