//! One step of the fourth-order method of Runge, Kutta and Nyström.

use super::Variation;
use crate::algebra::{Algebra, Real};
use crate::linear::Vector3;
use crate::math::Calls;

/// A step is taken again if its estimated error is this many times the tolerance.
pub(super) const REJECTED: f64 = 4.0;

/// One step of length `h`, with the field at its four stages.
pub(super) struct Step<A: Algebra> {
    pub h: Real<A>,
    pub qop: Real<A>,
    pub fields: [Vector3<A>; 4],
}

/// One vector for each stage.
pub(super) type Stages<A> = [Vector3<A>; 4];

impl<A: Algebra> Step<A> {
    /// The four slopes of `dv/ds = (q/p) · v × B + source`, and each stage's `v × B`.
    #[inline(always)]
    pub fn slopes(&self, v: Vector3<A>, source: Option<&Stages<A>>) -> [Stages<A>; 2] {
        let (mut k, mut forces) = ([v; 4], [v; 4]);
        for (stage, fraction) in [(0, 0.0), (1, 0.5), (2, 0.5), (3, 1.0)] {
            let v = if stage == 0 { v } else { k[stage - 1].mul_add(self.h * fraction, v) };
            forces[stage] = v.cross(self.fields[stage]);
            k[stage] = match source {
                Some(source) => forces[stage].mul_add(self.qop, source[stage]),
                None => forces[stage] * self.qop,
            };
        }
        [k, forces]
    }

    /// `position` after the step, if it moves along `tangent` at the start.
    #[inline(always)]
    pub fn moved(&self, position: Vector3<A>, tangent: Vector3<A>, k: &Stages<A>) -> Vector3<A> {
        (k[0] + k[1] + k[2]).mul_add(self.h * (1.0 / 6.0), tangent).mul_add(self.h, position)
    }

    /// `v` after the step.
    #[inline(always)]
    pub fn turned(&self, v: Vector3<A>, k: &Stages<A>) -> Vector3<A> {
        (k[1] + k[2]).mul_add(2.0, k[0] + k[3]).mul_add(self.h * (1.0 / 6.0), v)
    }

    /// Carries the derivatives by φ, θ and q/p along, given the track's own `forces`. They leave out
    /// the field's gradient, as those of ACTS and traccc do.
    #[inline(always)]
    pub fn carry(&self, variations: &mut [Variation<A>; 3], forces: &Stages<A>) {
        for (by, source) in [(0, None), (1, None), (2, Some(forces))] {
            let Variation { position, tangent } = variations[by];
            let [k, _] = self.slopes(tangent, source);
            variations[by] = Variation {
                position: self.moved(position, tangent, &k),
                tangent: self.turned(tangent, &k),
            };
        }
    }

    /// The square of the usual estimate of its error in mm, `h² |k₁ − k₂ − k₃ + k₄| / 6`.
    #[inline(always)]
    pub fn squared_error(&self, k: &Stages<A>) -> Real<A> {
        let error = (k[0] - k[1] - k[2] + k[3]) * (self.h.squared() * (1.0 / 6.0));
        error.dot(error)
    }
}

/// The longest step of a track that turns by `rate` in a mm. In a uniform field the estimate of the
/// error is `h⁴ K³ / 24`, so this is known without trying.
#[inline(always)]
pub(super) fn longest_step<A: Algebra>(calls: Calls<A>, tolerance: f64, rate: Real<A>) -> Real<A> {
    let k = rate.max(1e-9);
    calls.sqrt(calls.sqrt(calls.div(24.0 * tolerance, k * k * k)))
}

/// The length to try after a step `h` that had this error. It changes at most fourfold.
#[inline(always)]
pub(super) fn next_step<A: Algebra>(
    calls: Calls<A>,
    tolerance: f64,
    h: Real<A>,
    squared_error: Real<A>,
) -> Real<A> {
    let excess = (squared_error * tolerance.powi(-2)).max(4_f64.powi(-8)).min(4_f64.powi(8));
    h.abs() * calls.sqrt(calls.sqrt(calls.rsqrt(excess)))
}
