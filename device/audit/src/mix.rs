//! Instructions sorted by the kind of arithmetic they do.

use std::iter::Sum;

use serde::Serialize;

use super::syntax::Instruction;

/// Counts of PTX instructions as they are written: one in a loop counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Mix {
    /// Arithmetic, comparisons and conversions in `f32`. A correctly rounded division or root is one.
    pub fp32: usize,
    /// The `.approx` instructions and `div.full`, which the special-function unit serves.
    pub special: usize,
    /// Everything with the type `.f64`, conversions to and from it included.
    pub fp64: usize,
    /// Integers, 16-bit floats, moves, memory and control.
    pub other: usize,
}

/// Operations that may be typed `.f32` but only move the bits.
const MOVES: [&str; 7] = ["ld", "ldu", "st", "mov", "selp", "tex", "tld4"];

pub(super) fn is_fp64(instruction: &Instruction<'_>) -> bool {
    instruction.has("f64")
}

impl Mix {
    /// All instructions.
    pub fn total(&self) -> usize {
        self.fp32 + self.special + self.fp64 + self.other
    }

    pub(super) fn of(instructions: &[Instruction<'_>]) -> Self {
        let mut mix = Self::default();
        for instruction in instructions {
            let single = instruction.has("f32") || instruction.has("f32x2");
            if is_fp64(instruction) {
                mix.fp64 += 1;
            } else if instruction.has("approx") || instruction.opcode.starts_with("div.full") {
                mix.special += 1;
            } else if single && !MOVES.contains(&instruction.operation()) {
                mix.fp32 += 1;
            } else {
                mix.other += 1;
            }
        }
        mix
    }
}

impl Sum for Mix {
    fn sum<I: Iterator<Item = Self>>(mixes: I) -> Self {
        mixes.fold(Self::default(), |a, b| Self {
            fp32: a.fp32 + b.fp32,
            special: a.special + b.special,
            fp64: a.fp64 + b.fp64,
            other: a.other + b.other,
        })
    }
}
