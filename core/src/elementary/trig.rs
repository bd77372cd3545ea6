//! Sine and cosine.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, TAU};

use super::series::{COSINE_REST, SINE_REST, cut, is_single, pieces};
use crate::algebra::{Algebra, Native, Real};
use crate::when;

/// π/2 to 159 bits.
pub(super) const HALF_PI: [f64; 3] = [FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];

/// The digits of 2/π in base 2²⁴.
const TWO_OVER_PI: [u32; 49] = [
    0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163,
    0xabdebb, 0xc561b7, 0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129,
    0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c, 0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c,
    0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11, 0x8b5a0a, 0x6d1f6d, 0x367ecf,
    0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7, 0x8a5292,
    0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330,
];

/// Up to here, three pieces of π/2 reduce an angle well enough.
const MODERATE: f64 = 32768.0;

/// The sine and the cosine of `x`, from one reduction.
///
/// At most 1.50 ulp for every finite argument. The sine of ±0 is ±0; both are NaN for ±∞ and NaN.
#[inline(always)]
pub fn sin_cos<A: Native>(x: Real<A>) -> (Real<A>, Real<A>) {
    let (quarters, rest) = when!(x.abs().gt(MODERATE), reduce_moderate(x), reduce_any(x));
    from_reduced(x, quarters, rest)
}

/// The sine of [`sin_cos`].
#[inline(always)]
pub fn sin<A: Native>(x: Real<A>) -> Real<A> {
    sin_cos(x).0
}

/// The cosine of [`sin_cos`].
#[inline(always)]
pub fn cos<A: Native>(x: Real<A>) -> Real<A> {
    sin_cos(x).1
}

/// [`sin_cos`] for the angles of a fit, without the code that only huge ones need.
#[inline(always)]
pub(super) fn sin_cos_of_moderate<A: Algebra>(x: Real<A>) -> (Real<A>, Real<A>) {
    let (quarters, rest) = reduce_moderate(x);
    from_reduced(x, quarters, rest)
}

/// The same angle in [−π, π].
#[inline(always)]
pub fn wrap_angle<A: Algebra>(x: Real<A>) -> Real<A> {
    let [high, low, _] = pieces::<A>(HALF_PI);
    let turns = (x * (1.0 / TAU)).round();
    turns.mul_add(-4.0 * low, turns.mul_add(-4.0 * high, x))
}

/// `angle` less that of the point (`cos`, `sin`), which lies near it. Both are first taken to within
/// an eighth of a turn of 0, so that the result is finer than the angle's last digit.
#[inline(always)]
pub fn angle_beyond<A: Algebra>(angle: Real<A>, sin: Real<A>, cos: Real<A>) -> Real<A> {
    let (quarters, rest) = reduce_moderate(angle);
    let even = (quarters * 0.5).round().equals(quarters * 0.5);
    let (y, x) = even.select((sin, cos), (-cos, sin));
    rest - super::atan2(x.lt(0.0).pick(-y, y), x.abs())
}

/// `x` as whole quarter turns and a rest within about ±π/4 (Cody and Waite).
#[inline(always)]
fn reduce_moderate<A: Algebra>(x: Real<A>) -> (Real<A>, Real<A>) {
    let [high, middle, low] = pieces::<A>(HALF_PI);
    let quarters = (x * FRAC_2_PI).round();
    (quarters, quarters.mul_add(-low, quarters.mul_add(-middle, quarters.mul_add(-high, x))))
}

/// The same for any finite `x` (Payne and Hanek), in floating point alone. Each digit of 2/π times
/// `x` is exactly a product and its rounding error. Both lose their whole turns, and what is left
/// is summed in three bins of fixed point, of which the upper two never round.
#[inline(always)]
fn reduce_any<A: Algebra>(x: Real<A>) -> (Real<A>, Real<A>) {
    const DIGIT: f64 = 1.0 / (1 << 24) as f64;
    let (digits, bin) = if is_single::<A>() { (9, 18) } else { (TWO_OVER_PI.len(), 44) };
    let bin = (1u64 << bin) as f64;

    let zero = x.algebra().real(0.0);
    let (mut high, mut middle, mut low, mut scaled) = (zero, zero, zero, x);
    for &digit in &TWO_OVER_PI[..digits] {
        let digit = f64::from(digit) * DIGIT;
        let product = scaled * digit;
        for term in [product, scaled.mul_add(digit, -product)] {
            let term = round_any(term * 0.25).mul_add(-4.0, term);
            let coarse = (term * bin).round() * (1.0 / bin);
            let fine = ((term - coarse) * (bin * bin)).round() * (1.0 / (bin * bin));
            (high, middle, low) = (high + coarse, middle + fine, low + (term - coarse - fine));
        }
        scaled = scaled * DIGIT;
    }

    let quarters = high.round();
    let fraction = (high - quarters) + middle;
    let error = (middle - (fraction - (high - quarters))) + low;
    let [leading, trailing, _] = pieces::<A>(HALF_PI);
    (quarters, fraction.mul_add(leading, fraction.mul_add(trailing, error * leading)))
}

/// The nearest whole number to any `x`.
#[inline(always)]
fn round_any<A: Algebra>(x: Real<A>) -> Real<A> {
    let whole_from = (1u64 << (A::DIGITS - 1)) as f64;
    x.abs().lt(whole_from).pick(((x.abs() + whole_from) - whole_from).copysign(x), x)
}

/// The sine and the cosine of `x = quarters · π/2 + rest`.
#[inline(always)]
fn from_reduced<A: Algebra>(x: Real<A>, quarters: Real<A>, rest: Real<A>) -> (Real<A>, Real<A>) {
    let square = rest.squared();
    let sin = (-square * square.polynomial(cut::<A>(&SINE_REST, 4))).mul_add(rest, rest);
    let cos = (-square).mul_add(square.polynomial(cut::<A>(&COSINE_REST, 5)), 1.0);

    let quadrant = (quarters * 0.25).round().mul_add(-4.0, quarters);
    let (sin, cos) = quadrant.abs().equals(1.0).select(
        (quadrant * cos, -quadrant * sin),
        ((1.0 - quadrant.abs()) * sin, (1.0 - quadrant.abs()) * cos),
    );
    (x.equals(0.0).pick(x, sin), cos)
}
