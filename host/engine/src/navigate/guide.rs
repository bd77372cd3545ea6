//! The helix through three hits.

use nalgebra::Vector3;

use super::hits::{Hit, Quality};
use super::{Catalogue, Navigator};
use helixfit_model::trajectory::{Helix, NEARLY_STRAIGHT};

/// The least field times lever arm, as a momentum in GeV, that outweighs the scattering in a few
/// per cent of a radiation length. Below it, a curvature says nothing of q/p.
const LEAST_BENDING: f64 = 0.003;

/// A helix that follows a track's hits.
pub(super) struct Guide {
    pub helix: Helix,
    /// Whether its q/p comes from the hits. If not, it is the assumed one.
    pub measures_momentum: bool,
}

impl Navigator<'_> {
    /// The guide for `hits`, which are in order and not yet placed. Wires are of no help, having two sides.
    pub(super) fn guide_from(&self, hits: &[Hit]) -> Option<Guide> {
        let helps = |hit: &&Hit| matches!(hit.quality, Quality::Pixel | Quality::Strip);
        let mut helpful = hits.iter().filter(helps);
        let (first, last) = (helpful.next()?, helpful.next_back()?);
        let half_way = 0.25 * (first.path + last.path) - 0.5 * (first.path * last.path).sqrt();
        let middle = &helpful.min_by_key(|hit| (hit.path - half_way).abs().to_bits())?.point;
        let (first, last) = (&first.point, &last.point);

        let guide = self.through(*first, *middle, *last).map_or_else(
            || {
                let (direction, qop) = ((last - first).normalize(), 1.0 / self.options.momentum);
                let helix = Helix { position: *first, direction, qop, magnet: self.magnet };
                Guide { helix, measures_momentum: false }
            },
            |helix| Guide { helix, measures_momentum: true },
        );
        guide.helix.direction.iter().all(|x| x.is_finite()).then_some(guide)
    }

    /// The path to the guide's closest approach to the z axis that is nearest to the path `first`.
    pub(super) fn perigee_of(&self, guide: &Helix, first: f64) -> f64 {
        let (p, t, a) = (guide.position.xy(), guide.direction.xy(), guide.curvature().xy());
        let (spreading, speed2) = (t.dot(&t) + p.dot(&a), t.dot(&t));
        let path = -p.dot(&t) / spreading;
        let is_near = (path.abs() + first.abs()) * guide.turn_rate() < NEARLY_STRAIGHT;
        if is_near && spreading > 0.5 * speed2 && speed2 > NEARLY_STRAIGHT * NEARLY_STRAIGHT {
            return path;
        }
        guide.path_to(self.catalogue.frame(Catalogue::PERIGEE), first).unwrap_or(first)
    }

    /// The helix from `first` on, unless the field bends it too little to be measured.
    fn through(
        &self,
        first: Vector3<f64>,
        middle: Vector3<f64>,
        last: Vector3<f64>,
    ) -> Option<Helix> {
        let h = self.magnet.axis();
        let across = |d: Vector3<f64>| d - h * h.dot(&d);
        let (a, b) = (across(middle - first), across(last - middle));
        let (length_a, length_b, length) = (a.norm(), b.norm(), (a + b).norm());
        if length * self.magnet.strength() < LEAST_BENDING || length_a * length_b == 0.0 {
            return None;
        }

        // The circle across the field, and for each chord the sine of half its angle.
        let curvature = 2.0 * h.dot(&a.cross(&b)) / (length_a * length_b * length);
        let half_sine = |chord: f64| (0.5 * curvature * chord).clamp(-1.0, 1.0);
        let arc = |chord: f64| match half_sine(chord) {
            sine if sine.abs() > 1e-8 => chord * libm::asin(sine) / sine,
            _ => chord,
        };
        let (sine, around) = (half_sine(length_a), arc(length_a) + arc(length_b));
        let tangent = (a * (1.0 - sine * sine).sqrt() - h.cross(&a) * sine) / length_a;
        let flight = tangent * around + h * h.dot(&(last - first));
        let qop = -curvature * around / flight.norm() / self.magnet.strength();
        Some(Helix { position: first, direction: flight.normalize(), qop, magnet: self.magnet })
    }
}
