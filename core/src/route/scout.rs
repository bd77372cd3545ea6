//! A rough filter over the hits alone, for tracks that one helix through three points cannot place.
//!
//! It knows no material, and allows at each hit for more scattering and loss of energy than most
//! detectors cause. It runs out, back and out again, so that the first hits profit from the last.

use std::f64::consts::PI;

use super::course::Course;
use super::guide::{LEAST_BENDING, STEADY};
use super::hits::{Census, Quality, SpacePoint};
use super::{List, Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::filter::{Estimate, Filter, Innovation, Stable};
use crate::itinerary::Reading;
use crate::linear::{Factors, Vector3, Vector5, array};
use crate::material::Noise;
use crate::parameters::{Direction, LOC0, LOC1, PHI, QOP, THETA};
use crate::profile::Site;
use crate::stepper::Goal;
use crate::surface::{Kind, Surface};
use crate::transport::{Departure, reach_the_hit, transport};
use crate::{change, each, record, repeat, when};

/// The scattering angle times βp that is allowed for at each hit, in GeV.
const SCATTERING: f64 = 0.002;
/// The share of its momentum that a particle may lose there, times β².
const LOSS: f64 = 0.02;
/// The greatest 1/β² that these allow for.
const SLOWEST: f64 = 8.0;

/// The errors with which the first sweep starts, and the later ones: of the position in mm, of the
/// direction in radians, and of q/p as a share.
const PRIORS: [[f64; 3]; 2] = [[300.0, 0.3, 0.3], [10.0, 0.05, 0.2]];
/// The least error of q/p in 1/GeV, for a first sweep that has a momentum and for one that has none.
const LEAST_QOP_ERRORS: [f64; 2] = [0.05, 2.0];

/// The greatest change of φ, and of θ as a share of the angle to the pole, that can be added to the angles. Nearer
/// to a pole it stays in the deviation.
const SMALL_TURN: f64 = 0.3;

/// What the scout knows at one hit.
#[derive(Clone, Copy)]
pub(super) struct Heading<A: Algebra> {
    pub tangent: Vector3<A>,
    pub qop: Real<A>,
    /// Of loc0 and loc1.
    pub variances: [Real<A>; 2],
}
record!(Heading { tangent, qop, variances });

/// The filter at the last hit that it reached.
#[derive(Clone, Copy)]
struct Scout<A: Algebra> {
    departure: Departure<A>,
    state: Estimate<A, Factors<A>>,
    /// The estimate: the reference with its deviation.
    course: Course<A>,
    path: Real<A>,
    /// The path that the sweep before gave that hit.
    former_path: Real<A>,
}
record!(Scout { departure, state, course, path, former_path });

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// Gives each hit of the lanes of `active` its path, its heading, and a point if it has none.
    /// Returns the lanes whose q/p is assumed, and those that turn far.
    #[inline(always)]
    pub(super) fn scout(
        &self,
        census: &Census<A>,
        prior: &Course<A>,
        active: Mask<A>,
    ) -> [Mask<A>; 2] {
        let (a, request) = (self.math.algebra, self.request);
        let ordered = request.ordered | self.unwind(census, prior, active & !request.ordered);
        let guide = self.cautious_guide(census, prior);
        let blind = !request.seeded & !guide.measures_momentum;
        let line = Course { qop: a.real(0.0), ..guide.course };
        let course = request.seeded.select(*prior, blind.select(line, guide.course));

        let start = (course, a.real(0.0), a.real(0.0));
        let (end, path, _) = repeat!(3, active, start, |(course, path, sweep)| {
            let scout = self.launch(&course, path, sweep, blind);
            let Scout { mut course, mut path, .. } = self.sweep(scout, sweep, ordered, active);
            let free = active & !request.ordered & sweep.lt(2.0);
            self.sort(
                List::Hits,
                a.real(0.0)..request.hits,
                free,
                #[inline(always)]
                |one: &SpacePoint<A>, other: &SpacePoint<A>| {
                    self.is_before([one.path, other.path], one, other)
                },
            );
            let turned = self.start_inside(free & !request.seeded);
            let back = Course { tangent: course.tangent * -1.0, qop: -course.qop, ..course };
            (course, path) = turned.select((back, -path), (course, path));
            ((course, path, sweep + 1.0), a.mask(false))
        });
        let first = self.hit(a.real(0.0));
        let lever = (end.position - first.point).across(self.constants.field.axis);
        let kick = match self.magnet.is_mapped() {
            true => self.kick(first.point, end.position).whole,
            false => lever * self.constants.field.strength,
        };
        let bending = kick.dot(kick);
        let turn = (path - first.path) * self.rate(end.qop);
        [blind & bending.lt(LEAST_BENDING * LEAST_BENDING), turn.abs().gt(STEADY)]
    }

    /// A filter that knows little more than `course`, on a plane across it.
    #[inline(always)]
    fn launch(
        &self,
        course: &Course<A>,
        path: Real<A>,
        sweep: Real<A>,
        blind: Mask<A>,
    ) -> Scout<A> {
        let (a, first) = (self.math.algebra, sweep.equals(0.0));
        let [phi, theta] = self.angles(course.tangent);
        let direction = Direction::new(self.math, phi, theta);
        let (w, v) = (direction.tangent(), direction.by_theta());
        let (kind, zero) = (a.real(Kind::Plane.into()), a.real(0.0));
        let plane = Surface { centre: course.position, kind, w, radius: zero, u: v.cross(w), v };

        let [position, angle, share] = array!(a, 3, |i| first.pick(PRIORS[0][i], PRIORS[1][i]));
        let least = (first & blind).pick(LEAST_QOP_ERRORS[1], LEAST_QOP_ERRORS[0]);
        let azimuth = self.calls().div(angle, direction.sin_theta);
        let errors = [position, position, azimuth, angle, course.qop.abs().mul_add(share, least)];
        let reference = [zero, zero, phi, theta, course.qop].into();
        let covariance = Stable::prior(&array!(a, 5, |i| errors[i].squared()).into());
        Scout {
            departure: Departure::new(self.math, &plane, reference),
            state: Estimate { reference, deviation: Vector5::zero(a), covariance },
            course: *course,
            path,
            former_path: path,
        }
    }

    /// Takes every hit: in order, or in the second sweep last first.
    #[inline(always)]
    fn sweep(
        &self,
        scout: Scout<A>,
        sweep: Real<A>,
        ordered: Mask<A>,
        active: Mask<A>,
    ) -> Scout<A> {
        let (a, hits) = (self.math.algebra, self.request.hits);
        each!(a.real(0.0)..hits, active, scout, |count, going, mut scout| {
            let row = sweep.equals(1.0).pick(hits - 1.0 - count, count);
            let mut hit = self.hit(row);
            let former_path = hit.path;
            let guess = when!(sweep.equals(0.0), former_path - scout.former_path, {
                let point = self.point_near(&hit, &scout.course);
                self.path_towards(&scout.course, point, ordered & count.gt(0.0))
            });
            // If the scout misses the surface, the fit may yet find it.
            hit.path = scout.path + guess;
            let missed = !self.visit(&mut scout, &hit, sweep.equals(0.0), going);
            let point =
                when!(missed, scout.course.position, { self.position_after(&scout.course, guess) });
            (hit.path, scout.former_path) =
                missed.select((hit.path, scout.former_path), (scout.path, former_path));
            hit.point = hit.is_at_least(Quality::Pixel).select(hit.point, point);
            self.put_hit(row, going, &hit);

            let spread = Stable::matrix(&scout.state.covariance);
            let heading = Heading {
                tangent: self.unit(self.tangent_at(&scout.course, point)),
                qop: scout.course.qop,
                variances: [spread[(LOC0, LOC0)], spread[(LOC1, LOC1)]],
            };
            self.port.put(List::Headings, row, going, &heading);
            scout
        })
    }

    /// Flies to the surface of `hit`, if it can be reached near the hit's path, and takes the
    /// measurement. Returns the lanes that did. After the `first` sweep the path follows a
    /// correction along the track only so far that two close surfaces keep their order.
    #[inline(always)]
    fn visit(
        &self,
        scout: &mut Scout<A>,
        hit: &SpacePoint<A>,
        first: Mask<A>,
        active: Mask<A>,
    ) -> Mask<A> {
        let (math, surface) = (self.math, self.surface(hit.surface));
        let reading = self.port.reading(hit.reading);
        let goal = Goal { surface: &surface, path: hit.path - scout.path, active };
        let mut arrival =
            transport(math, self.magnet, &scout.departure, goal, math.algebra.mask(true));
        let detour =
            reach_the_hit(math, self.magnet, (&scout.departure, goal), &reading, &mut arrival);
        change!(arrival.arrived, scout, |scout| {
            let state = &mut scout.state;
            state.reference = arrival.parameters;
            state.deviation = &arrival.jacobian * state.deviation + detour;
            Stable::transport(math, &mut state.covariance, None, &arrival.jacobian);
            let shear = self.shear(hit.reading);
            let innovation = shear.decorrelate(math, self.innovation(&surface, reading, state));
            let update = shear.update::<Stable>(
                math,
                Site::Filter,
                &mut state.covariance,
                None,
                &innovation,
            );
            state.deviation = state.deviation + update.correction;
            self.move_on(scout, &surface);
            let Course { position, tangent, .. } = scout.course;
            let (correction, most) =
                ((position - arrival.position).dot(tangent), arrival.path.abs() * 0.5);
            scout.path =
                scout.path + arrival.path + first.pick(correction, correction.min(most).max(-most));
        });
        arrival.arrived
    }

    /// A wire counts as a measurement of its own place, with the drift distance as the error.
    #[inline(always)]
    fn innovation(
        &self,
        surface: &Surface<A>,
        mut reading: Reading<A>,
        state: &Estimate<A, Factors<A>>,
    ) -> Innovation<A> {
        let (drift, variance) = (reading.values[0], reading.variances[0]);
        (reading.values[0], reading.variances[0]) = (surface.is_line() & reading.measures(0))
            .select((self.real(0.0), drift.mul_add(drift, variance)), (drift, variance));
        Innovation::of(self.math, surface, &reading, state)
    }

    /// Makes the estimate the reference, and allows for the material.
    #[inline(always)]
    fn move_on(&self, scout: &mut Scout<A>, surface: &Surface<A>) {
        let (a, Estimate { reference, deviation, covariance }) =
            (self.math.algebra, &mut scout.state);
        let to_pole = (PI - reference[THETA]).min(reference[THETA]);
        let small =
            deviation[PHI].abs().lt(SMALL_TURN) & deviation[THETA].abs().lt(to_pole * SMALL_TURN);
        let mut left = Vector5::zero(a);
        (left[PHI], left[THETA]) =
            small.select((left[PHI], left[THETA]), (deviation[PHI], deviation[THETA]));
        (*reference, *deviation) = (*reference + (*deviation - left), left);

        scout.departure = Departure::new(self.math, surface, *reference);
        let (direction, qop) = (scout.departure.direction, reference[QOP]);
        let tangent = direction.by_phi().mul_add(left[PHI], direction.tangent());
        let tangent = self.unit(direction.by_theta().mul_add(left[THETA], tangent));
        scout.course = Course { position: scout.departure.position, tangent, qop };

        let has_field = self.constants.field.strength.gt(0.0) | a.mask(self.magnet.is_mapped());
        let inv_p = has_field.pick(qop, self.constants.assumed_qop);
        let inv_beta2 = ((self.constants.particle.mass * inv_p).squared() + 1.0).min(SLOWEST);
        let theta = (inv_p * SCATTERING).squared() * inv_beta2;
        let phi = self.calls().div(theta, direction.sin_theta.squared());
        let noise = Noise { phi, theta, qop: (qop * LOSS * inv_beta2).squared() };
        Stable::scatter(self.math, covariance, None, &noise);
    }
}
