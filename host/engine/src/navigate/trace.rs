//! Following a track from hit to hit, and noting every surface on the way.
//!
//! Between two hits the track is bent like its guide. So it passes each edge on the side that its
//! hits say, however it was scattered.

use helixfit_core::batch::Reading;

use super::Navigator;
use super::hits::{Hit, Quality};
use super::passives::Place;
use super::piece::{Piece, Waypoint};
use helixfit_model::trajectory::Helix;

/// The angle that one piece may turn by.
const PIECE: f64 = 0.3;
const MAX_PIECES: f64 = 64.0;

/// Into how many pieces a track is cut at the least, if a long one could miss a surface.
const FINE_PIECES: f64 = 16.0;

/// The errors of two hits that are closer than this, in mm, could make a track seem to turn back and
/// cross a surface again. So only the first ends a piece.
const SHORTEST_PIECE: f64 = 5.0;

/// A surface on a track.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub surface: u32,
    pub slab: u32,
    pub reading: Option<u16>,
    /// From the guide's start.
    pub path: f64,
}

/// A track that is being followed.
struct Trace<'a> {
    navigator: &'a Navigator<'a>,
    guide: &'a Helix,
    /// The path at which the distance from the z axis turns round. A piece ends there.
    perigee: f64,
    pieces_per_mm: f64,
    here: Waypoint,
    place: Place,
    found: &'a mut Vec<Crossing>,
}

impl Navigator<'_> {
    /// Fills `found` with the hits, and with the passive surfaces from the path `start` or from the
    /// `perigee` on, in order.
    pub(super) fn trace(
        &self,
        guide: &Helix,
        [start, perigee]: [f64; 2],
        hits: &[Hit],
        readings: &[Reading],
        found: &mut Vec<Crossing>,
    ) {
        found.clear();
        let measured = |position: usize| {
            // The last material changes nothing, and a module measured twice is crossed once.
            let (hit, next) = (&hits[position], hits.get(position + 1));
            let crossed = next.is_some_and(|next| next.surface != hit.surface);
            let slab = if crossed { self.slab_of(guide, hit, readings) } else { 0 };
            Crossing { surface: hit.surface, slab, reading: Some(hit.reading), path: hit.path }
        };
        if self.passives.is_empty() {
            return found.extend((0..hits.len()).map(measured));
        }
        let (path, mut pieces_per_mm) = (start.min(perigee), guide.turn_rate() / PIECE);
        if self.passives.needs_fine_pieces {
            pieces_per_mm = pieces_per_mm.max(FINE_PIECES / (hits[hits.len() - 1].path - path));
        }
        let here = Waypoint { point: guide.roughly_at(path), path };
        let place = self.passives.place_of(&here.point);
        let mut trace =
            Trace { navigator: self, guide, perigee, pieces_per_mm, here, place, found };
        let mut all_sensitive = true;
        for (position, hit) in hits.iter().enumerate() {
            let shortest = if position + 1 < hits.len() { SHORTEST_PIECE } else { 0.0 };
            if hit.path - trace.here.path > shortest {
                trace.go_to(Waypoint { point: hit.point, path: hit.path });
            }
            trace.found.push(measured(position));
            all_sensitive &= self.catalogue.is_sensitive(hit.surface);
        }
        if !all_sensitive {
            let is_measured = |surface| hits.iter().any(|hit| hit.surface == surface);
            found.retain(|crossing| crossing.reading.is_some() || !is_measured(crossing.surface));
        }
    }

    #[inline(always)]
    fn slab_of(&self, guide: &Helix, hit: &Hit, readings: &[Reading]) -> u32 {
        let local = || match hit.quality {
            Quality::Pixel => readings[usize::from(hit.reading)].values,
            _ => self.catalogue.frame(hit.surface).local(&hit.point, &guide.at(hit.path).direction),
        };
        self.catalogue.slab(hit.surface, local)
    }
}

impl Trace<'_> {
    #[inline(always)]
    fn go_to(&mut self, to: Waypoint) {
        let (from, length) = (self.here.path, to.path - self.here.path);
        if length * self.pieces_per_mm > 1.0 || (from < self.perigee && self.perigee < to.path) {
            self.approach(to);
        }
        self.go_straight_to(to);
    }

    /// Goes all but the last piece of a long way. It follows the guide, moved to meet both ends.
    #[inline(never)]
    fn approach(&mut self, to: Waypoint) {
        let (from, guide) = (self.here, self.guide);
        let [first, last] = [from, to].map(|end| end.point - guide.at(end.path).position);
        let turn = self.perigee.max(from.path).min(to.path);
        for (start, end) in [(from.path, turn), (turn, to.path)] {
            let pieces = (((end - start) * self.pieces_per_mm).min(MAX_PIECES) as u32) + 1;
            for left in (0..pieces).rev() {
                let path = end - (end - start) * f64::from(left) / f64::from(pieces);
                if self.here.path < path && path < to.path {
                    let offset = first.lerp(&last, (path - from.path) / (to.path - from.path));
                    self.go_straight_to(Waypoint { point: guide.at(path).position + offset, path });
                }
            }
        }
    }

    #[inline(always)]
    fn go_straight_to(&mut self, to: Waypoint) {
        let (Navigator { catalogue, passives, .. }, found) = (self.navigator, &mut *self.found);
        let piece = Piece::new(self.guide, self.here, to);
        passives.on(
            catalogue,
            self.guide,
            &piece,
            &mut self.place,
            #[inline(always)]
            |surface, f| {
                let local = || catalogue.frame(surface).local(&piece.at(f).point, &piece.chord);
                let (slab, path) = (catalogue.slab(surface, local), piece.at(f).path);
                insert(found, Crossing { surface, slab, reading: None, path });
            },
        );
        self.here = to;
    }
}

/// Puts a crossing in its place, which is nearly always the end.
#[inline(always)]
fn insert(found: &mut Vec<Crossing>, crossing: Crossing) {
    let mut position = found.len();
    found.push(crossing);
    while position > 0 && found[position - 1].path > crossing.path {
        found.swap(position - 1, position);
        position -= 1;
    }
}
