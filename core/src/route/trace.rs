//! Following a track from hit to hit, and noting every surface on the way.

use super::course::Course;
use super::hits::{Hit, Quality};
use super::piece::{Piece, Waypoint};
use super::seed::Start;
use super::{Guidance, List, Port, Router};
use crate::algebra::{Algebra, Mask, Real};
use crate::geometry::{Element, PERIGEE};
use crate::itinerary::{MAX_STEPS, Stop};
use crate::{each, isolated, proceed, when};

/// The angle that one piece may turn by, in radians.
const PIECE: f64 = 0.3;

/// The errors of a hit that is closer than this, in mm, could make a track seem to turn back and
/// cross a surface again. So it ends no piece.
const SHORTEST_PIECE: f64 = 5.0;

/// A leg goes on beyond its hit by this many mm, and by at most this share of its length. That
/// mostly takes it out of the hit's shell, which is then searched once and not twice.
const OVERSHOOT: [f64; 2] = [15.0, 0.25];

/// No material is looked for farther than this from the hits, in mm. A track that is nearly
/// parallel to the beam line may have its perigee kilometres away.
const HORIZON: f64 = 5e4;

/// The way to one hit.
pub(super) struct Leg<'a, A: Algebra> {
    pub guidance: &'a Guidance<A>,
    /// The row of the hit that it leads to.
    pub row: Real<A>,
    /// The hit that it comes from, and that one. On the way to the first they are the same.
    pub hits: [Hit<A>; 2],
    /// The track at the hit that it comes from.
    course: Course<A>,
}

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// Lists the hits, the perigee, and all that is crossed from the seed or the perigee on, in no
    /// sure order. Returns their number.
    #[inline(always)]
    pub(super) fn trace(
        &self,
        guidance: &Guidance<A>,
        start: &Start<A>,
        active: Mask<A>,
    ) -> Real<A> {
        let (a, hits, zero) = (self.math.algebra, self.request.hits, self.real(0.0));
        let perigee = Stop {
            path: start.perigee,
            surface: a.real(PERIGEE as f64),
            slab: zero,
            reading: zero,
        };
        let stops = self.add(zero, active, &perigee);

        let first = self.hit(zero);
        let behind = (start.perigee.min(start.seed.path) - first.path).min(0.0).max(-HORIZON);
        let point = self.position_after(&self.course_at(guidance, zero, &first), behind);
        let here = Waypoint { point, path: first.path + behind };

        // One more leg leads to a perigee that lies beyond the last hit.
        let beyond = start.perigee.gt(self.hit(hits - 1.0).path);
        let legs = zero..hits + beyond.pick(1.0, 0.0);
        let (stops, ..) =
            each!(legs, active, (stops, here, first), |row, going, (stops, here, last)| {
                let (measured, mut hit) = (row.lt(hits), self.hit(row.min(hits - 1.0)));
                let course = self.course_at(guidance, (row - 1.0).max(0.0), &last);
                hit.path = hit.path.max(last.path);
                let stop = self.stop_at(&hit, &course);
                let stops = self.add(stops, going & measured, &stop);

                let target = when!(!measured, Waypoint { point: hit.point, path: hit.path }, {
                    let distance = (start.perigee - hit.path).min(HORIZON);
                    Waypoint {
                        point: self.position_after(&course, distance),
                        path: hit.path + distance,
                    }
                });
                let shortest = (row + 1.0).lt(hits).pick(SHORTEST_PIECE, 0.0);
                let leg = Leg { guidance, row, hits: [last, hit], course };
                let far = going & (target.path - here.path).gt(shortest);
                let (stops, here) = self.follow(&leg, stops, here, target, far);
                (stops, here, hit)
            });
        stops
    }

    /// Adds `stop` to a list of so many `stops`, and returns their new number.
    #[inline(always)]
    pub(super) fn add(&self, stops: Real<A>, mask: Mask<A>, stop: &Stop<A>) -> Real<A> {
        isolated!(self.math.algebra, self.port.put(List::Stops, stops, mask, stop));
        stops + mask.pick(1.0, 0.0)
    }

    #[inline(always)]
    fn stop_at(&self, hit: &Hit<A>, course: &Course<A>) -> Stop<A> {
        let material = self.material_of(hit.surface);
        let slab = when!(material.lt(0.0), material, {
            let pixel = hit.is_at_least(Quality::Pixel);
            let local = when!(!pixel, self.port.reading(hit.reading).values, {
                let Element { surface, .. } = self.element(hit.surface);
                surface.locate(self.math, hit.point, course.tangent, !pixel).local
            });
            self.slab_in_map(-material, local)
        });
        Stop { path: hit.path, surface: hit.surface, slab, reading: hit.reading + 1.0 }
    }

    /// Goes from `here` to a little beyond `target`, piece by piece. Returns the number of stops,
    /// and where it has got to.
    #[inline(always)]
    fn follow(
        &self,
        leg: &Leg<A>,
        stops: Real<A>,
        here: Waypoint<A>,
        target: Waypoint<A>,
        active: Mask<A>,
    ) -> (Real<A>, Waypoint<A>) {
        let (calls, rate) = (self.calls(), self.rate(leg.course.qop));
        proceed!(MAX_STEPS, active, (stops, here), |going, (stops, here)| {
            let length = target.path - here.path;
            let pieces = (length * rate.abs() * (1.0 / PIECE)).floor() + 1.0;
            let long = pieces.gt(1.0);
            let to = when!(
                long,
                target,
                self.towards(leg, &target, here.path + calls.div(length, pieces))
            );
            let piece = Piece::new(here, to, self.constants.field.axis, rate);
            let further = calls.div(OVERSHOOT[0], length).min(OVERSHOOT[1]);
            let piece = piece.up_to(long.pick(0.0, further) + 1.0);

            // The search wants the distance from the z axis to go one way.
            let piece = when!(piece.r2().turns(), piece, {
                let f = piece.r2().vertex(calls);
                (f.min(1.0 - f) * piece.length()).gt(1.0).select(piece.up_to(f), piece)
            });
            let stops = isolated!(self.math.algebra, self.search(leg, &piece, stops, going));
            ((stops, piece.to), piece.to.path.lt(target.path) & stops.le(self.port.capacity()))
        })
    }

    /// The point of a long leg at `path`. It is on the leg's helix, moved so as to meet `target`.
    #[inline(always)]
    fn towards(&self, leg: &Leg<A>, target: &Waypoint<A>, path: Real<A>) -> Waypoint<A> {
        let (part, whole) = (path - leg.hits[0].path, target.path - leg.hits[0].path);
        let miss = target.point - self.position_after(&leg.course, whole);
        let share = whole.gt(0.0).pick(self.calls().div(part, whole), 0.0);
        Waypoint { point: miss.mul_add(share, self.position_after(&leg.course, part)), path }
    }
}
