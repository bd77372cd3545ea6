//! Two vectors side by side. A fit is long chains of dependent operations, and a second chain fills
//! the time that the first spends waiting.

use helixfit_core::algebra::{
    Algebra, Binary, Bits, Comparison, Instruction, Lanes, Logic, Native, Unary,
};
use helixfit_core::elementary::Own;

/// Twice the lanes of `A`.
#[derive(Clone, Copy, Debug)]
pub struct Pair<A>(pub A);

macro_rules! both {
    (|$half:ident| $value:expr) => {
        [
            {
                let $half = 0;
                $value
            },
            {
                let $half = 1;
                $value
            },
        ]
    };
}

impl<A: Native> Algebra for Pair<A> {
    type Value = [A::Value; 2];
    type Flag = [A::Flag; 2];
    type Functions = Own;
    const DIGITS: u32 = A::DIGITS;

    #[inline(always)]
    fn constant(self, x: f64) -> Self::Value {
        [self.0.constant(x); 2]
    }

    #[inline(always)]
    fn unary(self, op: Unary, x: Self::Value) -> Self::Value {
        both!(|i| self.0.unary(op, x[i]))
    }

    #[inline(always)]
    fn binary(self, op: Binary, a: Self::Value, b: Self::Value) -> Self::Value {
        both!(|i| self.0.binary(op, a[i], b[i]))
    }

    #[inline(always)]
    fn mul_add(self, a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value {
        both!(|i| self.0.mul_add(a[i], b[i], c[i]))
    }

    #[inline(always)]
    fn compare(self, op: Comparison, a: Self::Value, b: Self::Value) -> Self::Flag {
        both!(|i| self.0.compare(op, a[i], b[i]))
    }

    #[inline(always)]
    fn flag(self, value: bool) -> Self::Flag {
        [self.0.flag(value); 2]
    }

    #[inline(always)]
    fn logic(self, op: Logic, a: Self::Flag, b: Self::Flag) -> Self::Flag {
        both!(|i| self.0.logic(op, a[i], b[i]))
    }

    #[inline(always)]
    fn select(self, mask: Self::Flag, yes: Self::Value, no: Self::Value) -> Self::Value {
        both!(|i| self.0.select(mask[i], yes[i], no[i]))
    }

    #[inline(always)]
    fn any(self, mask: Self::Flag) -> bool {
        self.0.any(self.0.logic(Logic::Or, mask[0], mask[1]))
    }

    #[inline(always)]
    fn approximate(self, instruction: Instruction, x: Self::Value) -> Self::Value {
        both!(|i| self.0.approximate(instruction, x[i]))
    }

    #[inline(always)]
    fn isolated<T>(self, block: impl FnOnce() -> T) -> T {
        self.0.isolated(block)
    }
}

impl<A: Native> Native for Pair<A> {
    type Float = A::Float;

    #[inline(always)]
    fn bits(self, op: Bits, x: Self::Value) -> Self::Value {
        both!(|i| self.0.bits(op, x[i]))
    }
}

impl<A: Native + Lanes> Lanes for Pair<A> {
    type Stored = A::Stored;
    const COUNT: usize = 2 * A::COUNT;

    #[inline(always)]
    fn load(self, from: &[A::Stored]) -> Self::Value {
        both!(|i| self.0.load(&from[i * A::COUNT..]))
    }

    #[inline(always)]
    fn store(self, value: Self::Value, to: &mut [A::Stored]) {
        both!(|i| self.0.store(value[i], &mut to[i * A::COUNT..]));
    }

    #[inline(always)]
    fn gather(
        self,
        table: &[[A::Stored; 4]],
        rows: &[u32],
        stride: usize,
        offset: usize,
    ) -> [Self::Value; 4] {
        let [a, b] = both!(|i| self.0.gather(table, &rows[i * A::COUNT..], stride, offset));
        [[a[0], b[0]], [a[1], b[1]], [a[2], b[2]], [a[3], b[3]]]
    }
}
