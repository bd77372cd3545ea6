//! The two IEEE 754 formats.

use std::fmt::Debug;

use super::{Binary, Bits, Instruction, Unary};
use crate::sfu;

/// `f32` or `f64`, or [`Ff32`](super::Ff32), which is made of two `f32`s.
pub trait Float: Copy + Debug + Default + PartialOrd + Send + Sync + 'static {
    /// What the hardware holds it in, one or two to a number.
    type Word: Float;
    /// The bits of a significand, with the implied one.
    const DIGITS: u32;
    /// The greatest exponent, which is also the bias.
    const MAX_EXPONENT: i32;
    /// The least positive normal number.
    const MIN_NORMAL: f64;
    /// See [`Algebra::rounder`](super::Algebra::rounder).
    const ROUNDER: f64 = 0.75 * (1u64 << Self::DIGITS) as f64;

    /// `numbers` as the hardware sees them.
    fn words(numbers: &[Self]) -> &[Self::Word];
    /// The same, to be written.
    fn words_mut(numbers: &mut [Self]) -> &mut [Self::Word];
    /// The nearest number to `x`.
    fn narrow(x: f64) -> Self;
    /// The same number as an `f64`.
    fn widen(self) -> f64;
    /// The number with this bit pattern.
    fn from_pattern(pattern: u64) -> Self;
    /// Its bit pattern.
    fn pattern(self) -> u64;
    /// `op self`
    fn unary(self, op: Unary) -> Self;
    /// `self op other`
    fn binary(self, op: Binary, other: Self) -> Self;
    /// `self · factor + addend`, rounded once.
    fn fused(self, factor: Self, addend: Self) -> Self;

    /// `rows` as they are, if this is single precision.
    #[inline(always)]
    fn of_singles(_rows: &[[f32; 4]]) -> Option<&[[Self; 4]]> {
        None
    }

    /// The whole number that it is, if that is under 2²³. Anything else gives some number.
    #[inline(always)]
    fn whole(self) -> u32 {
        if Self::DIGITS != Self::Word::DIGITS {
            return self.widen() as u32;
        }
        // Beside 2^(DIGITS − 1), a whole number sits in the lowest bits of the fraction.
        let beside = self.binary(Binary::Add, Self::narrow((1u64 << (Self::DIGITS - 1)) as f64));
        beside.pattern() as u32 & ((1 << 23) - 1)
    }

    /// `op self`
    #[inline(always)]
    fn bits(self, op: Bits) -> Self {
        let (shift, bias) = (Self::DIGITS - 1, Self::MAX_EXPONENT as u64);
        let field = 2 * bias + 1;
        match op {
            Bits::Exponent => {
                Self::narrow(f64::from((self.pattern() >> shift & field) as i32 - bias as i32))
            }
            Bits::Significand => {
                Self::from_pattern(self.pattern() & ((1 << shift) - 1) | bias << shift)
            }
            Bits::PowerOfTwo => {
                // Beside 2^shift, a whole number sits in the lowest bits of the fraction.
                let biased = self.binary(Binary::Add, Self::narrow(((1 << shift) + bias) as f64));
                Self::from_pattern((biased.pattern() & field) << shift)
            }
        }
    }

    /// What NVIDIA's `instruction` returns for `self` in single precision.
    #[inline(always)]
    fn approximate(self, instruction: Instruction) -> Self {
        assert!(Self::DIGITS == f32::MANTISSA_DIGITS, "{instruction:?} is single precision");
        let x = f32::from_bits(self.pattern() as u32);
        let y = match instruction {
            Instruction::Rcp => sfu::rcp(x),
            Instruction::Sqrt => sfu::sqrt(x),
            Instruction::Rsqrt => sfu::rsqrt(x),
            Instruction::Sin => sfu::sin(x),
            Instruction::Cos => sfu::cos(x),
            Instruction::Lg2 => sfu::lg2(x),
            Instruction::Ex2 => sfu::ex2(x),
            Instruction::Tanh => sfu::tanh(x),
        };
        Self::from_pattern(y.to_bits().into())
    }
}

macro_rules! float {
    ($float:ty, $bits:ty) => {
        impl Float for $float {
            type Word = Self;
            const DIGITS: u32 = <$float>::MANTISSA_DIGITS;
            const MAX_EXPONENT: i32 = <$float>::MAX_EXP - 1;
            const MIN_NORMAL: f64 = <$float>::MIN_POSITIVE as f64;

            fn words(numbers: &[Self]) -> &[Self] {
                numbers
            }

            fn words_mut(numbers: &mut [Self]) -> &mut [Self] {
                numbers
            }

            #[inline(always)]
            fn of_singles(rows: &[[f32; 4]]) -> Option<&[[Self; 4]]> {
                (size_of::<Self>() == size_of::<f32>()).then(|| bytemuck::cast_slice(rows))
            }

            #[inline(always)]
            fn narrow(x: f64) -> Self {
                x as Self
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn from_pattern(pattern: u64) -> Self {
                Self::from_bits(pattern as $bits)
            }

            #[inline(always)]
            fn pattern(self) -> u64 {
                self.to_bits().into()
            }

            #[inline(always)]
            fn unary(self, op: Unary) -> Self {
                match op {
                    Unary::Neg => -self,
                    Unary::Abs => self.abs(),
                    Unary::Sqrt => self.sqrt(),
                    Unary::Recip => 1.0 / self,
                }
            }

            #[inline(always)]
            fn binary(self, op: Binary, other: Self) -> Self {
                match op {
                    Binary::Add => self + other,
                    Binary::Sub => self - other,
                    Binary::Mul => self * other,
                    Binary::Div => self / other,
                    Binary::CopySign => self.copysign(other),
                }
            }

            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }
        }
    };
}
float!(f32, u32);
float!(f64, u64);
