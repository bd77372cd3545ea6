//! How far along the guide each hit is.

use super::Navigator;
use super::hits::{Hit, Quality};
use helixfit_model::trajectory::Helix;

/// A track that turns by less than this, in radians, moves steadily away from its start.
const STEADY: f64 = 2.0;

impl Navigator<'_> {
    /// Gives each of the ordered hits its path. Those that were not measured as a point are taken
    /// to be where the guide crosses their surface.
    pub(super) fn place_on(&self, guide: &Helix, hits: &mut [Hit], all_pixels: bool) {
        if all_pixels && place_by_chords(guide, hits) * guide.turn_rate() < STEADY {
            return;
        }
        self.place_where_crossed(guide, hits);
        for hit in hits.iter_mut().filter(|hit| hit.quality != Quality::Pixel) {
            hit.point = guide.at(hit.path).position;
        }
    }

    /// Finds the path at which the guide crosses each hit's surface, and sorts them by it.
    pub(super) fn place_where_crossed(&self, guide: &Helix, hits: &mut [Hit]) {
        let mut last: Option<Hit> = None;
        for hit in hits.iter_mut() {
            let guess = match last {
                _ if !hit.has_point() => last.map_or(0.0, |last| last.path),
                None => guide.path_towards(&hit.point),
                Some(last) => last.path + guide.arc_length(&(hit.point - last.point)),
            };
            // If the guide misses the surface, the fit may yet find it.
            hit.path = guide.path_to(self.catalogue.frame(hit.surface), guess).unwrap_or(guess);
            last = hit.has_point().then_some(*hit).or(last);
        }
        hits.sort_by(|a, b| a.path.total_cmp(&b.path));
    }
}

/// Adds up the arcs from each point to the next, and returns their sum.
fn place_by_chords(guide: &Helix, hits: &mut [Hit]) -> f64 {
    let first = guide.path_towards(&hits[0].point);
    let (mut path, mut from) = (first, hits[0].point);
    hits[0].path = first;
    for hit in &mut hits[1..] {
        path += guide.arc_length(&(hit.point - from));
        (hit.path, from) = (path, hit.point);
    }
    path - first
}
