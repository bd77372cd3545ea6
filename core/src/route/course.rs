//! A helix by one of its points, and the paths along it.

use std::f64::consts::TAU;

use super::{Port, Router};
use crate::algebra::{Algebra, Mask, Real};
use crate::field::Field;
use crate::linear::Vector3;
use crate::stepper::{Curve, Helix, Ray};
use crate::{isolated, record, when};

/// Below this turn, in radians, a helix is as good as its tangent for telling a path.
const STRAIGHT: f64 = 0.01;

/// A helix that advances by less than this in one turn, in mm, is too flat for its turns to be told
/// apart by how far it has advanced.
const LEAST_PITCH: f64 = 30.0;

/// It must also advance by this share of the way to the point, or an error of its direction could
/// pass for a turn.
const LEAST_SLOPE: f64 = 0.4;

/// A point this far behind, in radians, may still be the next hit, moved there by its errors.
const SLACK: f64 = 0.2;

/// A particle at one point of its flight.
#[derive(Clone, Copy)]
pub(super) struct Course<A: Algebra> {
    pub position: Vector3<A>,
    /// A unit vector.
    pub tangent: Vector3<A>,
    pub qop: Real<A>,
}
record!(Course { position, tangent, qop });

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// The angle by which a track turns about the main field in a mm.
    #[inline(always)]
    pub(super) fn rate(&self, qop: Real<A>) -> Real<A> {
        -qop * self.constants.field.strength
    }

    /// The uniform field that is like the real one at `point`.
    #[inline(always)]
    pub(super) fn field_at(&self, point: Vector3<A>) -> Field<A> {
        self.magnet.around(self.calls(), point).0
    }

    /// The helix that `course` starts on.
    #[inline(always)]
    pub(super) fn helix(&self, &Course { position, tangent, qop }: &Course<A>) -> Helix<'_, A> {
        Helix::new(self.math, &self.field_at(position), position, tangent, qop)
    }

    /// Where `course` is after a path `s`.
    #[inline(always)]
    pub(super) fn position_after(&self, course: &Course<A>, s: Real<A>) -> Vector3<A> {
        let &Course { position, tangent, qop } = course;
        isolated!(
            self.math.algebra,
            match self.magnet.is_mapped() {
                true => Ray::new(self.math, self.magnet, position, tangent, qop).at(s).position,
                false => self.helix(course).at(s).position,
            }
        )
    }

    /// The tangent where `course` passes `point`.
    #[inline(always)]
    pub(super) fn tangent_at(&self, course: &Course<A>, point: Vector3<A>) -> Vector3<A> {
        if !self.magnet.is_mapped() {
            return self.tangent_in_main_field(course, point);
        }
        self.kick(course.position, point).whole.mul_add(course.qop, course.tangent)
    }

    /// The same if the field were uniform. As `dt/ds = rate · h × t`, it is linear in the point.
    #[inline(always)]
    pub(super) fn tangent_in_main_field(
        &self,
        course: &Course<A>,
        point: Vector3<A>,
    ) -> Vector3<A> {
        let sideways = self.constants.field.axis.cross(point - course.position);
        sideways.mul_add(self.rate(course.qop), course.tangent)
    }

    #[inline(always)]
    pub(super) fn unit(&self, v: Vector3<A>) -> Vector3<A> {
        v * self.calls().rsqrt(v.dot(v))
    }

    /// The path to where `course` passes near `point`, after any number of turns. A flat helix gives
    /// the nearest passage, or in the lanes of `ahead` the next one.
    #[inline(always)]
    pub(super) fn path_towards(
        &self,
        course: &Course<A>,
        point: Vector3<A>,
        ahead: Mask<A>,
    ) -> Real<A> {
        let chord = point - course.position;
        let field = self.field_at(chord.mul_add(0.5, course.position));
        let (h, t, rate) = (field.axis, course.tangent, -course.qop * field.strength);
        let bent = (chord.dot(chord) * rate.squared()).gt(STRAIGHT * STRAIGHT);
        when!(bent, chord.dot(t), {
            isolated!(self.math.algebra, {
                let (calls, across) = (self.calls(), t.across(h));
                let (sin2, cos, advance) = (across.dot(across), h.dot(t), h.dot(chord));
                let phase = calls
                    .atan2(rate * chord.dot(across), (-rate).mul_add(chord.dot(h.cross(t)), sin2));
                let per_rate = calls.recip(rate);
                let (around, period) = (phase * per_rate, per_rate.abs() * TAU);

                let pitch = cos * period;
                let by_advance = calls.div((-cos).mul_add(around, advance), pitch).round();
                let behind = ahead & (around * rate.abs()).lt(-SLACK);
                let steep = pitch.abs().gt(around.abs().mul_add(LEAST_SLOPE, LEAST_PITCH));
                let turns = steep.pick(by_advance, behind.pick(1.0, 0.0));
                // Each of the two motions counts by its share of the speed.
                turns.mul_add(period, around).mul_add(sin2, cos * advance)
            })
        })
    }
}
