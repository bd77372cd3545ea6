//! Each operation of a vector algebra as one small function that is compiled for its instruction
//! set.
//!
//! It changes nothing in the machine code. But the compiler now boils pulp's layers down once for
//! each operation, and not once for each of the many thousand uses, which would take it minutes.

#![allow(unsafe_code)]

use helixfit_core::algebra::{
    Algebra, Binary, Bits, Comparison, Instruction, Lanes, Logic, Native, Places, Unary,
};
use helixfit_core::elementary::Own;

/// The algebra `A`, which uses the instruction set that the token `S` vouches for. Only a
/// `MODEL` can be asked for approximate instructions.
#[derive(Clone, Copy, Debug)]
pub struct Compiled<S, A, const MODEL: bool>(pub S, pub A);

macro_rules! compiled {
    ($simd:ty, $features:literal) => {
        impl<A: Native, const MODEL: bool> Algebra for Compiled<$simd, A, MODEL> {
            type Value = A::Value;
            type Flag = A::Flag;
            type Functions = Own;
            const DIGITS: u32 = A::DIGITS;
            const APPROXIMATES: bool = MODEL;

            compiled!(@$features, Algebra: constant(x: f64) -> A::Value);
            compiled!(@$features, Algebra: unary(op: Unary, x: A::Value) -> A::Value);
            compiled!(@$features, Algebra: binary(op: Binary, a: A::Value, b: A::Value) -> A::Value);
            compiled!(@$features, Algebra: mul_add(a: A::Value, b: A::Value, c: A::Value) -> A::Value);
            compiled!(@$features, Algebra: compare(op: Comparison, a: A::Value, b: A::Value) -> A::Flag);
            compiled!(@$features, Algebra: flag(value: bool) -> A::Flag);
            compiled!(@$features, Algebra: logic(op: Logic, a: A::Flag, b: A::Flag) -> A::Flag);
            compiled!(@$features, Algebra: select(mask: A::Flag, a: A::Value, b: A::Value) -> A::Value);
            compiled!(@$features, Algebra: any(mask: A::Flag) -> bool);

            #[cold]
            #[inline(never)]
            fn approximate(self, instruction: Instruction, x: A::Value) -> A::Value {
                self.1.approximate(instruction, x)
            }

            #[inline(always)]
            fn isolated<T>(self, block: impl FnOnce() -> T) -> T {
                self.1.isolated(block)
            }
        }

        impl<A: Native, const MODEL: bool> Native for Compiled<$simd, A, MODEL> {
            type Float = A::Float;

            compiled!(@$features, Native: bits(op: Bits, x: A::Value) -> A::Value);
        }

        impl<A: Native + Lanes, const MODEL: bool> Lanes for Compiled<$simd, A, MODEL> {
            type Stored = A::Stored;
            const COUNT: usize = A::COUNT;

            fn can_route(self) -> bool {
                self.1.can_route()
            }

            compiled!(@$features, Lanes: load(from: &[A::Stored]) -> A::Value);
            compiled!(@$features, Lanes: store(value: A::Value, to: &mut [A::Stored]) -> ());

            #[inline(always)]
            fn gather(
                self,
                table: &[[A::Stored; 4]],
                rows: &[u32],
                stride: usize,
                offset: usize,
            ) -> [A::Value; 4] {
                self.1.gather(table, rows, stride, offset)
            }

            #[inline(always)]
            fn read_rows(self, table: &[[A::Stored; 4]], places: &Places) -> [A::Value; 4] {
                self.1.read_rows(table, places)
            }

            #[inline(always)]
            fn write_rows(self, table: &mut [[A::Stored; 4]], places: &Places, four: [A::Value; 4]) {
                self.1.write_rows(table, places, four);
            }
        }
    };
    (@$features:literal, $bound:ident: $name:ident($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $result {
            #[inline]
            #[target_feature(enable = $features)]
            fn operation<A: $bound>(algebra: A, $($argument: $type),*) -> $result {
                algebra.$name($($argument),*)
            }
            // SAFETY: `self` holds pulp's token, which exists only if the processor has these features.
            unsafe { operation(self.1, $($argument),*) }
        }
    };
}

#[cfg(target_arch = "x86_64")]
compiled!(pulp::x86::V3, "avx2,fma,bmi1,bmi2,lzcnt,popcnt");
#[cfg(target_arch = "x86_64")]
compiled!(
    pulp::x86::V4,
    "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512cd,avx512dq,avx512vl"
);
#[cfg(target_arch = "aarch64")]
compiled!(pulp::aarch64::Neon, "neon");
