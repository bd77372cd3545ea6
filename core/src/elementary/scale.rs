//! Scaling by powers of two, and the hypotenuse that rests on it.

use crate::algebra::{Bits, Float, Native, Real};

/// `m` in [½, 1) and `e` with `|x| = m · 2ᵉ`, for any finite `x` but 0, subnormals too.
#[inline(always)]
pub fn frexp<A: Native>(x: Real<A>) -> (Real<A>, Real<A>) {
    let subnormal = x.abs().lt(A::Float::MIN_NORMAL);
    let normal = subnormal.pick(x * (1u64 << A::DIGITS) as f64, x);
    let offset = subnormal.pick(1.0 - f64::from(A::DIGITS), 1.0);
    (normal.bits(Bits::Significand) * 0.5, normal.bits(Bits::Exponent) + offset)
}

/// `x · 2ⁿ` for a whole `n` of up to twice the range of exponents.
#[inline(always)]
pub fn ldexp<A: Native>(x: Real<A>, n: Real<A>) -> Real<A> {
    let half = (n * 0.5).round();
    x * half.bits(Bits::PowerOfTwo) * (n - half).bits(Bits::PowerOfTwo)
}

/// `√(x² + y²)`, with no overflow or underflow on the way. At most 1.01 ulp on 2 · 10⁸ drawn pairs.
///
/// It is +∞ if either argument is infinite, even beside a NaN.
#[inline(always)]
pub fn hypot<A: Native>(x: Real<A>, y: Real<A>) -> Real<A> {
    hypot_with(
        x,
        y,
        #[inline(always)]
        |square| square.sqrt(),
    )
}

/// [`hypot`] with a square root of the caller's choice.
#[inline(always)]
pub fn hypot_with<A: Native>(
    x: Real<A>,
    y: Real<A>,
    sqrt: impl FnOnce(Real<A>) -> Real<A>,
) -> Real<A> {
    let (x, y) = (x.abs(), y.abs());
    let (short, long) = x.lt(y).select((x, y), (y, x));
    let (_, exponent) = frexp(long);
    let (short, long) = (ldexp(short, -exponent), ldexp(long, -exponent));
    let length = ldexp(sqrt(long.mul_add(long, short.squared())), exponent);
    (x.equals(f64::INFINITY) | y.equals(f64::INFINITY)).pick(f64::INFINITY, length)
}
