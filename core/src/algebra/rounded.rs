//! A processor with significands of any length up to 53 bits, emulated in `f64`.
//!
//! Exponents keep the range of `f64`. An elementary function is computed in `f64` and rounded once.

use std::cell::Cell;
use std::ops::{Index, IndexMut, RangeInclusive};

use super::{
    Algebra, Binary, Call, Comparison, Float, Functions, Lanes, Library, Logic, Part, Real, Scalar,
    Unary,
};
use crate::elementary::Own;

/// The bits of a significand, the implied one included, in each [`Part`] of the fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Widths([u32; Part::NAMES.len()]);

impl Widths {
    /// The lengths that can be emulated. With fewer bits a fit could not count its measurements.
    pub const RANGE: RangeInclusive<u32> = 8..=f64::MANTISSA_DIGITS;
    /// Those of `f64`.
    pub const DOUBLE: Self = Self::all(f64::MANTISSA_DIGITS);
    /// Those of `f32`.
    pub const SINGLE: Self = Self::all(f32::MANTISSA_DIGITS);

    /// The same length everywhere.
    pub const fn all(bits: u32) -> Self {
        Self([bits; Part::NAMES.len()])
    }

    /// The same with another length in `part`.
    pub fn with(mut self, part: Part, bits: u32) -> Self {
        self[part] = bits;
        self
    }
}

impl Index<Part> for Widths {
    type Output = u32;

    #[inline(always)]
    fn index(&self, part: Part) -> &u32 {
        &self.0[part as usize]
    }
}

impl IndexMut<Part> for Widths {
    fn index_mut(&mut self, part: Part) -> &mut u32 {
        &mut self.0[part as usize]
    }
}

/// The nearest number to `x` that has a significand of `bits`, and on a tie the even one.
#[inline(always)]
pub fn round_to(bits: u32, x: f64) -> f64 {
    let dropped = f64::MANTISSA_DIGITS - bits;
    if dropped == 0 || x.is_nan() {
        return x;
    }
    // A carry out of the fraction raises the exponent, as it should.
    let under_half = (1 << (dropped - 1)) - 1;
    let odd = x.to_bits() >> dropped & 1;
    f64::from_bits((x.to_bits() + under_half + odd) >> dropped << dropped)
}

/// The state of the emulated processor. Each thread has its own.
pub struct Emulator<'a> {
    widths: Widths,
    part: Cell<Part>,
    listener: Option<&'a dyn Fn(Call, f64)>,
}

impl<'a> Emulator<'a> {
    /// A processor with these `widths`, which must be in [`Widths::RANGE`]. The `listener` hears of
    /// each [`Call`] and its argument.
    pub fn new(widths: Widths, listener: Option<&'a dyn Fn(Call, f64)>) -> Self {
        assert!(widths.0.iter().all(|bits| Widths::RANGE.contains(bits)), "{widths:?}");
        Self { widths, part: Cell::new(Part::Filter), listener }
    }
}

/// The algebra of an [`Emulator`]. At 53 bits it gives the bits of `Scalar<f64>`.
///
/// Its operations stay out of line, so that the fit compiles quickly for it.
#[derive(Clone, Copy)]
pub struct Rounded<'a>(pub &'a Emulator<'a>);

impl Rounded<'_> {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.widths[self.0.part.get()]
    }

    #[inline(never)]
    fn rounded(self, x: f64) -> Real<Self> {
        Real::new(self, round_to(self.bits(), x))
    }

    #[inline(never)]
    fn input(self, x: f64) -> f64 {
        round_to(self.0.widths[Part::Inputs], x)
    }
}

impl Algebra for Rounded<'_> {
    type Value = f64;
    type Flag = bool;
    type Functions = Self;
    /// Series are as long as for `f64`, so that rounding is all that differs.
    const DIGITS: u32 = f64::MANTISSA_DIGITS;

    #[inline(always)]
    fn constant(self, x: f64) -> f64 {
        if x == 0.0 || x == 1.0 { x } else { self.rounded(x).value() }
    }

    #[inline(never)]
    fn unary(self, op: Unary, x: f64) -> f64 {
        match op {
            Unary::Neg | Unary::Abs => x.unary(op),
            _ => round_to(self.bits(), x.unary(op)),
        }
    }

    #[inline(never)]
    fn binary(self, op: Binary, a: f64, b: f64) -> f64 {
        round_to(self.bits(), a.binary(op, b))
    }

    #[inline(never)]
    fn mul_add(self, a: f64, b: f64, c: f64) -> f64 {
        round_to(self.bits(), a.mul_add(b, c))
    }

    #[inline(always)]
    fn compare(self, op: Comparison, a: f64, b: f64) -> bool {
        Scalar::<f64>::NEW.compare(op, a, b)
    }

    #[inline(always)]
    fn flag(self, value: bool) -> bool {
        value
    }

    #[inline(always)]
    fn logic(self, op: Logic, a: bool, b: bool) -> bool {
        Scalar::<f64>::NEW.logic(op, a, b)
    }

    #[inline(always)]
    fn select(self, mask: bool, yes: f64, no: f64) -> f64 {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn any(self, mask: bool) -> bool {
        mask
    }

    #[inline(never)]
    fn isolated<T>(self, block: impl FnOnce() -> T) -> T {
        block()
    }

    fn rounder(self) -> f64 {
        0.75 * (1u64 << self.bits()) as f64
    }

    fn switch_to(self, part: Part) -> Part {
        self.0.part.replace(part)
    }

    #[inline(never)]
    fn announce(self, call: Call, argument: f64) {
        if let Some(listener) = self.0.listener {
            listener(call, argument);
        }
    }
}

impl Functions<Self> for Rounded<'_> {
    fn sin_cos(x: Real<Self>) -> (Real<Self>, Real<Self>) {
        let (sin, cos) = <Own as Library<f64>>::sin_cos(x.value());
        (x.algebra().rounded(sin), x.algebra().rounded(cos))
    }

    fn atan2(y: Real<Self>, x: Real<Self>) -> Real<Self> {
        x.algebra().rounded(<Own as Library<f64>>::atan2(y.value(), x.value()))
    }

    fn ln(x: Real<Self>) -> Real<Self> {
        x.algebra().rounded(<Own as Library<f64>>::ln(x.value()))
    }

    fn tanh(x: Real<Self>) -> Real<Self> {
        x.algebra().rounded(<Own as Library<f64>>::tanh(x.value()))
    }
}

impl Lanes for Rounded<'_> {
    type Stored = f64;
    const COUNT: usize = 1;

    fn can_route(self) -> bool {
        self.0.widths == Widths::DOUBLE
    }

    #[inline(always)]
    fn load(self, from: &[f64]) -> f64 {
        self.input(from[0])
    }

    #[inline(never)]
    fn store(self, value: f64, to: &mut [f64]) {
        to[0] = round_to(self.0.widths[Part::Results], value);
    }

    #[inline(never)]
    fn gather(self, table: &[[f64; 4]], rows: &[u32], stride: usize, offset: usize) -> [f64; 4] {
        table[rows[0] as usize * stride + offset].map(|x| self.input(x))
    }
}
