//! Following a track from hit to hit, and noting every surface on the way.

use super::course::Course;
use super::leg::Leg;
use super::list::Crossing;
use super::piece::{Piece, Waypoint};
use super::seed::Start;
use super::{Guidance, Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::geometry::PERIGEE;
use crate::itinerary::MAX_STOPS;
use crate::{isolated, proceed, when};

/// The angle that one piece may turn by, in radians.
const PIECE: f64 = 0.3;

/// In a field map, a piece is at most so many of the map's steps long,
const STEPS_OF_A_PIECE: f64 = 4.0;
/// unless a leg would then have more pieces than this.
const MOST_PIECES: f64 = 8.0;

/// The errors of a hit that is closer than this, in mm, could make a track seem to turn back and
/// cross a surface again. So it ends no piece.
const SHORTEST_PIECE: f64 = 5.0;

/// A leg goes on beyond its hit by this many mm, and by at most this share of its length. That
/// mostly takes it out of the hit's shell, which is then searched once and not twice.
const OVERSHOOT: [f64; 2] = [25.0, 0.35];

/// No material is looked for farther than this from the hits, in mm. A track that is nearly
/// parallel to the beam line may have its perigee kilometres away.
const HORIZON: f64 = 5e4;

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// Lists the perigee, and all that is crossed without a hit from the seed or the perigee on, in no
    /// sure order. Returns the number of stops, which are those and the hits.
    #[inline(always)]
    pub(super) fn trace(
        &self,
        guidance: &Guidance<A>,
        start: &Start<A>,
        active: Mask<A>,
    ) -> Real<A> {
        let (a, hits, zero) = (self.math.algebra, self.request.hits, self.real(0.0));
        let perigee =
            Crossing { path: start.perigee, surface: a.real(PERIGEE as f64), ..Crossing::zero(a) };
        let stops = self.add(hits, active, &perigee);

        let first = self.hit(zero);
        let behind = (start.perigee.min(start.seed) - first.path).min(0.0).max(-HORIZON);
        let point = self.position_after(&self.course_at(guidance, zero, &first), behind);
        let here = Waypoint { point, path: first.path + behind };

        // One more leg leads to a perigee that lies beyond the last hit.
        let beyond = start.perigee.gt(self.hit(hits - 1.0).path);
        let last_row = beyond.pick(hits, hits - 1.0);
        let state = (stops, here, Leg::before(&first, guidance));
        proceed!(active, state, |going, (stops, here, leg)| {
            let leg = self.next_leg(leg, here.path, going);
            let hit = Waypoint { point: self.hit(leg.row.min(hits - 1.0)).point, path: leg.end() };
            let target = when!(going & leg.row.ge(hits), hit, {
                let distance = (start.perigee - hit.path).min(HORIZON);
                let point = self.position_after(&self.course_of(guidance, &leg), distance);
                Waypoint { point, path: hit.path + distance }
            });
            let ahead = going & target.path.gt(here.path);
            let (stops, here) = self.follow(guidance, &leg, stops, [here, target], ahead);
            ((stops, here, leg), leg.row.lt(last_row))
        })
        .0
    }

    /// Goes on from `leg` to the next one that ends well beyond `path`, or else to the last.
    #[inline(always)]
    fn next_leg(&self, leg: Leg<A>, path: Real<A>, active: Mask<A>) -> Leg<A> {
        let last = self.request.hits - 1.0;
        proceed!(active, leg, |_, leg| {
            let leg = leg.followed_by(&self.hit((leg.row + 2.0).min(last)));
            (leg, leg.row.lt(last) & (leg.end() - path).le(SHORTEST_PIECE))
        })
    }

    /// The track at the hit that `leg` comes from.
    #[inline(always)]
    fn course_of(&self, guidance: &Guidance<A>, leg: &Leg<A>) -> Course<A> {
        isolated!(
            self.math.algebra,
            self.course_at(guidance, leg.origin(), &self.hit(leg.origin()))
        )
    }

    /// Goes from `here` to a little beyond `target`, piece by piece. Returns the number of stops,
    /// and where it has got to.
    #[inline(always)]
    fn follow(
        &self,
        guidance: &Guidance<A>,
        leg: &Leg<A>,
        stops: Real<A>,
        [here, target]: [Waypoint<A>; 2],
        active: Mask<A>,
    ) -> (Real<A>, Waypoint<A>) {
        let (calls, mapped, lattice) =
            (self.calls(), self.magnet.is_mapped(), &self.magnet.lattice);
        let qop = self.heading_at(guidance, leg.origin(), guidance.guide.tangent).1;
        let rate = if mapped { qop * lattice.strongest } else { self.rate(qop) };
        let whole = target.path - here.path;
        proceed!(MAX_STOPS, active, (stops, here), |going, (stops, here)| {
            let length = target.path - here.path;
            let mut pieces = length * rate.abs() * (1.0 / PIECE);
            if mapped {
                let by_map = calls.div(length, lattice.longest_step * STEPS_OF_A_PIECE);
                pieces = pieces.max(by_map.min(calls.div(length * MOST_PIECES, whole)));
            }
            let pieces = pieces.floor() + 1.0;
            let long = pieces.gt(1.0);
            let to = when!(going & long, target, {
                let path = here.path + calls.div(length, pieces);
                isolated!(self.math.algebra, self.towards(guidance, leg, &target, path))
            });
            let field = self.field_at((here.point + to.point) * 0.5);
            let piece = Piece::new(here, to, field.axis, -qop * field.strength);
            let further = calls.div(OVERSHOOT[0], length).min(OVERSHOOT[1]);
            let piece = piece.up_to(long.pick(0.0, further) + 1.0);

            // The search wants the distance from the z axis to go one way.
            let piece = when!(going & piece.r2().turns(), piece, {
                let f = piece.r2().vertex(calls);
                (f.min(1.0 - f) * piece.length()).gt(1.0).select(piece.up_to(f), piece)
            });
            let stops = isolated!(self.math.algebra, self.search(leg, &piece, stops, going));
            ((stops, piece.to), piece.to.path.lt(target.path) & stops.le(self.port.capacity()))
        })
    }

    /// The point of a long leg at `path`. It is on the leg's helix, moved so as to meet `target`.
    #[inline(always)]
    fn towards(
        &self,
        guidance: &Guidance<A>,
        leg: &Leg<A>,
        target: &Waypoint<A>,
        path: Real<A>,
    ) -> Waypoint<A> {
        let course = &self.course_of(guidance, leg);
        let (part, whole) = (path - leg.start(), target.path - leg.start());
        let share = whole.gt(0.0).pick(self.calls().div(part, whole), 0.0);
        let end = self.position_after(course, whole);
        // What it misses along its own direction is an error of the path, and moves it nowhere.
        let (miss, tangent) = (target.point - end, self.tangent_at(course, end));
        let short = miss.dot(tangent);
        let point = self.position_after(course, short.mul_add(share, part));
        Waypoint { point: tangent.mul_add(-short, miss).mul_add(share, point), path }
    }
}
