//! An `f32` taken apart and put together as the unit does it, with subnormals as zeros.

use super::unit::select;

pub const SIGN: u32 = 1 << 31;
pub const FRACTION: u32 = (1 << 23) - 1;
pub const ONE: u32 = 0x3f80_0000;
pub const INFINITY: u32 = 0x7f80_0000;
/// The only NaN that the instructions return.
pub const NAN: u32 = 0x7fff_ffff;

/// The fields of an argument.
#[derive(Clone, Copy)]
pub struct Fields {
    /// The sign bit, in its place.
    pub sign: u32,
    /// The exponent without its bias, from −127 to 128.
    pub exponent: i32,
    /// The 23 bits after the leading one.
    pub fraction: u32,
}

impl Fields {
    #[inline(always)]
    pub fn of(x: f32) -> Self {
        let bits = x.to_bits();
        Self {
            sign: bits & SIGN,
            exponent: (bits >> 23 & 0xff) as i32 - 127,
            fraction: bits & FRACTION,
        }
    }

    /// The fraction with its leading one.
    #[inline(always)]
    pub fn significand(self) -> u32 {
        self.fraction | 1 << 23
    }

    /// Zero or subnormal.
    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.exponent == -127
    }

    /// Infinite or NaN.
    #[inline(always)]
    pub fn is_unbounded(self) -> bool {
        self.exponent == 128
    }

    #[inline(always)]
    pub fn is_nan(self) -> bool {
        self.is_unbounded() & (self.fraction != 0)
    }

    /// Outside the domain of a root or a logarithm.
    #[inline(always)]
    pub fn is_negative_or_nan(self) -> bool {
        (self.sign != 0) & !self.is_zero() | self.is_nan()
    }
}

/// The bits of a positive normal number times `2^power`: zero if that is subnormal. The caller
/// sees to overflow.
#[inline(always)]
pub fn scale(bits: u32, power: i32) -> u32 {
    let exponent = (bits >> 23) as i32 + power;
    select(exponent > 0, (exponent as u32) << 23 | bits & FRACTION, 0)
}

/// `value · 2^power` cut to an integer, right in its lower 31 bits, for a `value` under 2³¹.
#[inline(always)]
pub fn shift(value: u32, power: i32) -> u32 {
    let distance = power.unsigned_abs().min(31);
    select(power < 0, value >> distance, value << distance)
}
