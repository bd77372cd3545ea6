//! NVIDIA's approximate instructions, bit for bit, on any CPU.
//!
//! Each function returns what the special-function unit of an H100 returns for the instruction of
//! the same name, for every one of the 2³² arguments, NaN included (`helixfit math verify`).
//!
//! ```
//! use helixfit_core::sfu;
//!
//! assert!((sfu::sin(1.0) - 1.0_f32.sin()).abs() < 4e-7);
//! assert_eq!(sfu::sin(1e-7), 0.0); // The error is absolute, so a small angle is lost whole.
//! ```
//!
//! The unit reduces its argument to a 23-bit fraction, looks up a quadratic by the top bits, sums
//! it in fixed point and cuts the sum to 24 bits. B. Carleton's ptx-math describes that structure
//! for all but `tanh`. The coefficients are solved from the hardware's outputs (`docs/sfu.md`).
//!
//! Nothing here branches or uses FP64, so a loop over lanes vectorises. Special arguments run
//! through the same arithmetic as any other, and their results are replaced at the end.

mod fields;
mod tables;
mod unit;

use fields::{FRACTION, Fields, INFINITY, NAN, ONE, SIGN, scale, shift};
use tables::{EX2, LG2, RCP, RSQRT, SIN, SQRT, TANH};
use unit::{POINT, cut, select};

/// `rcp.approx.ftz.f32`: 1/x, within 1 ulp.
#[inline(always)]
pub fn rcp(x: f32) -> f32 {
    let x = Fields::of(x);
    let y = scale(cut(RCP.sum(0, 7, x.fraction)), -x.exponent);
    let y = select(x.is_zero(), INFINITY, y);
    f32::from_bits(select(x.is_nan(), NAN, x.sign | y))
}

/// `sqrt.approx.ftz.f32`: √x, within 2⁻²³ of its value.
#[inline(always)]
pub fn sqrt(x: f32) -> f32 {
    let x = Fields::of(x);
    let odd = x.exponent as u32 & 1;
    let y = scale(cut(SQRT.sum(64 * odd, 6, x.fraction)), x.exponent >> 1);
    let y = select(x.is_zero(), x.sign, y);
    let y = select(x.is_unbounded(), INFINITY, y);
    f32::from_bits(select(x.is_negative_or_nan(), NAN, y))
}

/// `rsqrt.approx.ftz.f32`: 1/√x, within 2^−22.9 of its value, and exact for a power of four.
#[inline(always)]
pub fn rsqrt(x: f32) -> f32 {
    let x = Fields::of(x);
    let odd = x.exponent as u32 & 1;
    let y = select(odd | x.fraction == 0, ONE, cut(RSQRT.sum(64 * odd, 6, x.fraction)));
    let y = scale(y, -(x.exponent >> 1));
    let y = select(x.is_zero(), x.sign | INFINITY, y);
    let y = select(x.is_unbounded(), 0, y);
    f32::from_bits(select(x.is_negative_or_nan(), NAN, y))
}

/// `sin.approx.ftz.f32`: within 2^−20.5, absolute, for |x| ≤ π. The error grows with |x|.
#[inline(always)]
pub fn sin(x: f32) -> f32 {
    let x = Fields::of(x);
    f32::from_bits(select(x.is_unbounded(), NAN, x.sign ^ sine_of_phase(phase(x))))
}

/// `cos.approx.ftz.f32`: within 2^−20.5, absolute, for |x| ≤ π. The error grows with |x|.
#[inline(always)]
pub fn cos(x: f32) -> f32 {
    let x = Fields::of(x);
    let y = sine_of_phase(phase(x).wrapping_add(QUADRANT));
    f32::from_bits(select(x.is_unbounded(), NAN, y))
}

/// A quarter of a turn, as a [`phase`].
const QUADRANT: u32 = 1 << 23;

/// |x|/2π with 25 fractional bits. The card forms the product as an `f32`, rounded toward zero,
/// so the phase of a large angle has fewer.
#[inline(always)]
fn phase(x: Fields) -> u32 {
    /// The significand of 1/2π as an `f32`, whose exponent is −3.
    const TURNS_PER_RADIAN: u64 = 0xa2_f983;
    let product = ((u64::from(x.significand()) * TURNS_PER_RADIAN) >> 23) as u32;
    let carry = product >> 24;
    shift(product & !carry, x.exponent - 1)
}

#[inline(always)]
fn sine_of_phase(phase: u32) -> u32 {
    let fraction = select(phase & QUADRANT != 0, !phase, phase) & FRACTION;
    select(phase & (2 * QUADRANT) != 0, SIGN, 0) | cut(SIN.sum(0, 6, fraction))
}

/// `lg2.approx.ftz.f32`: log₂ x, within 2⁻²², absolute between ½ and 2 and relative elsewhere.
#[inline(always)]
pub fn lg2(x: f32) -> f32 {
    let x = Fields::of(x);
    let sum = (i64::from(x.exponent) << POINT) + LG2.sum(0, 6, x.fraction);
    // A negative sum is inverted rather than negated, and 36 fractional bits are kept.
    let magnitude = (sum ^ (sum >> 63)) & !0xf;
    let y = select(sum < 0, SIGN, 0) | cut(magnitude);
    let y = select((x.exponent == 0) & (x.fraction == 0), 0, y);
    let y = select(x.is_zero(), SIGN | INFINITY, y);
    let y = select(x.is_unbounded(), INFINITY, y);
    f32::from_bits(select(x.is_negative_or_nan(), NAN, y))
}

/// `ex2.approx.ftz.f32`: 2ˣ, within 2 ulp.
#[inline(always)]
pub fn ex2(x: f32) -> f32 {
    let x = Fields::of(x);
    let magnitude = shift(x.significand(), x.exponent);
    // A negative argument is inverted rather than negated, unless it is whole.
    let negated = select(magnitude & FRACTION == 0, magnitude.wrapping_neg(), !magnitude);
    let fixed = select(x.sign != 0, negated, magnitude);
    let y = scale(cut(EX2.sum(0, 6, fixed & FRACTION)), fixed as i32 >> 23);
    let y = select(x.exponent >= 7, select(x.sign != 0, 0, INFINITY), y);
    f32::from_bits(select(x.is_nan(), NAN, y))
}

/// `tanh.approx.f32`: within 2⁻¹¹ of its value. It is x itself below 2⁻⁸, and ±1 from 8.
#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    /// For each binade from 2⁻⁸ to 8: its first row, and how many bits pick a row within it.
    #[rustfmt::skip]
    const BINADES: [[u32; 2]; 11] = [
        [0, 0], [1, 0], [2, 0], [3, 1], [5, 1], [7, 2], [11, 2], [15, 2], [19, 3], [27, 4], [43, 3],
    ];
    let (bits, x) = (x.to_bits(), Fields::of(x));
    let [first_row, row_bits] = BINADES[((x.exponent + 8) as u32).min(10) as usize];
    // Below ½ the rows are scaled up, which keeps the error relative.
    let y = scale(cut(TANH.sum(first_row, row_bits, x.fraction)), (x.exponent + 1).min(0));
    let y = select(x.exponent >= 3, ONE, y);
    let y = select(x.exponent < -8, bits, x.sign | y);
    f32::from_bits(select(x.is_nan(), NAN, y))
}
