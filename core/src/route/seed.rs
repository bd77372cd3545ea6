//! Where a fit starts, and where its perigee is.

use std::f64::consts::PI;

use super::course::Course;
use super::hits::SpacePoint;
use super::scout::Heading;
use super::{Guidance, List, Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::geometry::PERIGEE;
use crate::itinerary::{Seed, Source};
use crate::linear::{Vector3, array};
use crate::parameters::QOP;
use crate::stepper::{Goal, cross};
use crate::surface::Kind;
use crate::transport::Departure;
use crate::{isolated, proceed, when};

/// The errors of a seed that is made from the hits: of its position in mm, of its direction in
/// radians, and of q/p as a multiple of itself or of 1/GeV. They are too wide to count as data.
const POSITION: f64 = 100.0;
const ANGLE: f64 = 0.1;
const QOP_FACTOR: f64 = 3.0;

/// On the z axis φ has no meaning, so a seed keeps this angle away from it.
const OFF_THE_POLE: f64 = 1e-4;

/// What routing knows of a track's start.
#[derive(Clone, Copy)]
pub(super) struct Start<A: Algebra> {
    /// The path at its seed.
    pub seed: Real<A>,
    /// The path at the perigee.
    pub perigee: Real<A>,
}

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// The track's own seed as a course. It means nothing in the lanes that have none.
    #[inline(always)]
    pub(super) fn prior(&self) -> Course<A> {
        when!(self.request.seeded, Course::zero(self.math.algebra), {
            let seed = self.port.given_seed();
            let mut surface = self.surface(seed.surface);
            surface.centre = surface.centre + seed.origin;
            let Departure { position, direction, .. } =
                Departure::new(self.math, &surface, seed.parameters);
            Course { position, tangent: direction.tangent(), qop: seed.parameters[QOP] }
        })
    }

    /// The track at the hit in `row`.
    #[inline(always)]
    pub(super) fn course_at(
        &self,
        guidance: &Guidance<A>,
        row: Real<A>,
        hit: &SpacePoint<A>,
    ) -> Course<A> {
        let guided = self.unit(self.tangent_in_main_field(&guidance.guide, hit.point));
        let (tangent, qop) = self.heading_at(guidance, row, guided);
        Course { position: hit.point, tangent, qop }
    }

    /// Its tangent and its q/p there, if the guide's tangent is `guided`.
    #[inline(always)]
    pub(super) fn heading_at(
        &self,
        guidance: &Guidance<A>,
        row: Real<A>,
        guided: Vector3<A>,
    ) -> (Vector3<A>, Real<A>) {
        let has_heading = guidance.scouted | self.math.algebra.mask(self.magnet.is_mapped());
        when!(has_heading, (guided, guidance.guide.qop), {
            let Heading { tangent, qop, .. } = self.port.get(List::Headings, row);
            (tangent, qop)
        })
    }

    /// φ and θ of a direction.
    #[inline(always)]
    pub(super) fn angles(&self, t: Vector3<A>) -> [Real<A>; 2] {
        isolated!(self.math.algebra, {
            let calls = self.calls();
            let theta = calls.atan2(calls.sqrt(t.x.mul_add(t.x, t.y.squared())), t.z);
            [calls.atan2(t.y, t.x), theta.max(OFF_THE_POLE).min(PI - OFF_THE_POLE)]
        })
    }

    /// Writes the seed, and finds the perigee.
    #[inline(always)]
    pub(super) fn start(
        &self,
        guidance: &Guidance<A>,
        prior: &Course<A>,
        going: Mask<A>,
    ) -> Start<A> {
        let (a, seeded) = (self.math.algebra, self.request.seeded);
        let first = self.hit(a.real(0.0));
        let course = self.course_at(guidance, a.real(0.0), &first);
        let seed = when!(seeded, Seed::zero(a), {
            // The guide is better than a poor seed, but the scout has started from that seed.
            let (from, to) =
                guidance.scouted.select((*prior, first.point), (course, prior.position));
            let apart = self.path_towards(&from, to, a.mask(false));
            let path = first.path + guidance.scouted.pick(-apart, apart);
            Seed { path, source: a.real(Source::Given.code()), ..self.port.given_seed() }
        });
        let seed = when!(!seeded, seed, self.seed_on(&first, &course, guidance.assumed));
        self.port.store_seed(&seed);
        Start { seed: seed.path, perigee: self.perigee(guidance, going) }
    }

    /// `course` as a seed on the surface of the `first` hit.
    #[inline(always)]
    fn seed_on(&self, first: &SpacePoint<A>, course: &Course<A>, assumed: Mask<A>) -> Seed<A> {
        let (a, surface, t) = (self.math.algebra, self.surface(first.surface), course.tangent);
        let [loc0, loc1] = surface.locate(self.math, course.position, t, a.mask(true)).local;
        let [phi, theta] = self.angles(t);
        let qop = assumed.pick(self.constants.assumed_qop, course.qop);
        let sin2_theta = t.x.mul_add(t.x, t.y.squared()).max(OFF_THE_POLE * OFF_THE_POLE);
        let errors = [
            a.real(POSITION),
            surface.is(Kind::Disc).pick(1.0, POSITION),
            self.calls().rsqrt(sin2_theta) * ANGLE,
            a.real(ANGLE),
            qop.abs().max(1.0) * QOP_FACTOR,
        ];
        Seed {
            origin: Vector3::zero(a),
            surface: first.surface,
            parameters: [loc0, loc1, phi, theta, qop].into(),
            variances: array!(a, 5, |i| errors[i].squared()).into(),
            source: assumed.pick(Source::Assumed.code(), Source::Hits.code()),
            path: first.path,
        }
    }

    /// The path to the closest approach to the beam line: the last one before the first hit, or the
    /// next one if the track is still approaching there. If none is found, the fit may yet find one.
    #[inline(always)]
    fn perigee(&self, guidance: &Guidance<A>, going: Mask<A>) -> Real<A> {
        let (a, mut line) = (self.math.algebra, self.surface(self.real(PERIGEE as f64)));
        self.constants.move_to_the_beam_line(&mut line);
        let start = (a.real(0.0), Course::zero(a), a.real(0.0));
        let (_, course, path) = proceed!(going, start, |_, (row, course, path)| {
            let hit = self.hit(row);
            let there = self.course_at(guidance, row, &hit);
            let approaching =
                (there.position - line.centre).across(line.w).dot(there.tangent).lt(0.0);
            let (course, path) =
                (approaching | row.equals(0.0)).select((there, hit.path), (course, path));
            ((row + 1.0, course, path), approaching & (row + 1.0).lt(self.request.hits))
        });
        let goal = Goal { surface: &line, path: a.real(0.0), active: going };
        let (distance, found) = cross(self.math, &self.helix(&course), goal);
        path + found.pick(distance, 0.0)
    }
}
