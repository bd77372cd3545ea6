//! The angle of a point.

use std::f64::consts::SQRT_2;

use super::series::{cut, inverse_odds, pieces};
use super::trig::HALF_PI;
use crate::algebra::{Algebra, Real};

/// `(t − arctan t) / t³` in powers of t².
const ARCTAN_REST: [f64; 20] = inverse_odds(-1.0);

/// The angle of (x, y) in [−π, π], with the signs and infinities of C's `atan2`.
/// At most 2.23 ulp on 2 · 10⁸ drawn pairs.
///
/// Its one division is always exact, as it is under nvcc's `--use_fast_math`.
#[inline(always)]
pub fn atan2<A: Algebra>(y: Real<A>, x: Real<A>) -> Real<A> {
    let steep = y.abs().gt(x.abs());
    let (short, long) = steep.select((x.abs(), y.abs()), (y.abs(), x.abs()));

    // Above tan(π/8), measure from the diagonal. The scale keeps the sum of huge sides finite, and
    // gives subnormal ones enough digits to tell.
    let scale = long.gt(1.0).pick(0.5, 1024.0);
    let (near, far) = (short * scale, long * scale);
    let diagonal = near.gt(far * (SQRT_2 - 1.0));
    let (rise, run) = diagonal.select((near - far, near + far), (short, long));
    // Equal sides may be 0/0 or ∞/∞.
    let equal = short.equals(long);
    let t = equal.pick(0.0, rise / run);
    let angle = arctan_of_small(t);

    // The whole is a number of eighths of a turn, plus or minus that angle.
    let eighths = (diagonal | (equal & long.gt(0.0))).pick(1.0, 0.0);
    let (eighths, angle) = steep.select((2.0 - eighths, -angle), (eighths, angle));
    let behind = x.algebra().real(1.0).copysign(x).lt(0.0);
    let (eighths, angle) = behind.select((4.0 - eighths, -angle), (eighths, angle));
    let [high, low, _] = pieces::<A>(HALF_PI);
    eighths.mul_add(0.5 * high, eighths.mul_add(0.5 * low, angle)).copysign(y)
}

/// The angle whose tangent is `t`, for |t| ≤ tan(π/8).
#[inline(always)]
pub fn arctan_of_small<A: Algebra>(t: Real<A>) -> Real<A> {
    (-t * t * t.squared().polynomial(cut::<A>(&ARCTAN_REST, 8))).mul_add(t, t)
}
