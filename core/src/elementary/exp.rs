//! Exponentials.

use std::f64::consts::{LN_2, LOG2_E};

use super::ldexp;
use super::series::{cut, inverse_factorials, pieces};
use crate::algebra::{Bits, Float, Native, Real};

/// ln 2 to 106 bits.
pub(super) const LN_TWO: [f64; 3] = [LN_2, 2.3190468138462996e-17, 0.0];

/// `(eˣ − 1 − x) / x²`
const EXP_REST: [f64; 13] = inverse_factorials(2, 1, 1.0);

/// `eˣ − 1` for |x| ≤ ½ ln 2.
#[inline(always)]
fn exp_m1<A: Native>(x: Real<A>) -> Real<A> {
    x.squared().mul_add(x.polynomial(cut::<A>(&EXP_REST, 6)), x)
}

/// 2ˣ. At most 1.05 ulp.
#[inline(always)]
pub fn exp2<A: Native>(x: Real<A>) -> Real<A> {
    let far = f64::from(2 * A::Float::MAX_EXPONENT - 2);
    let x = x.min(far).max(-far);
    let whole = x.round();
    ldexp(exp_m1((x - whole) * LN_2) + 1.0, whole)
}

/// The hyperbolic tangent, as `(e²ˣ − 1) / (e²ˣ + 1)`. At most 2.42 ulp.
#[inline(always)]
pub fn tanh<A: Native>(x: Real<A>) -> Real<A> {
    let [high, low, _] = pieces::<A>(LN_TWO);
    let twice = x.abs().min(20.0) * 2.0;
    let doublings = (twice * LOG2_E).round();
    let rest = doublings.mul_add(-low, doublings.mul_add(-high, twice));
    let scale = doublings.bits(Bits::PowerOfTwo);
    let numerator = exp_m1(rest).mul_add(scale, scale - 1.0);
    (numerator / (numerator + 2.0)).copysign(x)
}
