//! Flush-to-zero in software, since Rust forbids changing the processor's mode.

use super::{
    Algebra, Binary, Bits, Comparison, Float, Instruction, Lanes, Logic, Native, Places, Unary,
};
use crate::elementary::Own;

/// The algebra `A`, with every subnormal result replaced by a zero of its sign, as PTX's `.ftz`
/// does. Operands need no flushing: they are results, and a batch holds no subnormals.
#[derive(Clone, Copy, Debug)]
pub struct Flushed<A>(pub A);

impl<A: Native> Flushed<A> {
    #[inline(always)]
    fn flush(self, x: A::Value) -> A::Value {
        let a = self.0;
        let least = a.constant(A::Float::MIN_NORMAL);
        let subnormal = a.compare(Comparison::Less, a.unary(Unary::Abs, x), least);
        a.select(subnormal, a.binary(Binary::CopySign, a.constant(0.0), x), x)
    }
}

impl<A: Native> Algebra for Flushed<A> {
    type Value = A::Value;
    type Flag = A::Flag;
    type Functions = Own;
    const DIGITS: u32 = A::DIGITS;

    #[inline(always)]
    fn constant(self, x: f64) -> A::Value {
        self.0.constant(x)
    }

    #[inline(always)]
    fn unary(self, op: Unary, x: A::Value) -> A::Value {
        let result = self.0.unary(op, x);
        if matches!(op, Unary::Recip) { self.flush(result) } else { result }
    }

    #[inline(always)]
    fn binary(self, op: Binary, a: A::Value, b: A::Value) -> A::Value {
        self.flush(self.0.binary(op, a, b))
    }

    #[inline(always)]
    fn mul_add(self, a: A::Value, b: A::Value, c: A::Value) -> A::Value {
        self.flush(self.0.mul_add(a, b, c))
    }

    #[inline(always)]
    fn compare(self, op: Comparison, a: A::Value, b: A::Value) -> A::Flag {
        self.0.compare(op, a, b)
    }

    #[inline(always)]
    fn flag(self, value: bool) -> A::Flag {
        self.0.flag(value)
    }

    #[inline(always)]
    fn logic(self, op: Logic, a: A::Flag, b: A::Flag) -> A::Flag {
        self.0.logic(op, a, b)
    }

    #[inline(always)]
    fn select(self, mask: A::Flag, yes: A::Value, no: A::Value) -> A::Value {
        self.0.select(mask, yes, no)
    }

    #[inline(always)]
    fn any(self, mask: A::Flag) -> bool {
        self.0.any(mask)
    }

    #[inline(always)]
    fn approximate(self, instruction: Instruction, x: A::Value) -> A::Value {
        self.0.approximate(instruction, x)
    }

    #[inline(always)]
    fn isolated<T>(self, block: impl FnOnce() -> T) -> T {
        self.0.isolated(block)
    }
}

impl<A: Native> Native for Flushed<A> {
    type Float = A::Float;

    #[inline(always)]
    fn bits(self, op: Bits, x: A::Value) -> A::Value {
        self.0.bits(op, x)
    }
}

impl<A: Native + Lanes> Lanes for Flushed<A> {
    type Stored = A::Stored;
    const COUNT: usize = A::COUNT;

    fn can_route(self) -> bool {
        self.0.can_route()
    }

    #[inline(always)]
    fn load(self, from: &[A::Stored]) -> A::Value {
        self.0.load(from)
    }

    #[inline(always)]
    fn store(self, value: A::Value, to: &mut [A::Stored]) {
        self.0.store(value, to);
    }

    #[inline(always)]
    fn gather(
        self,
        table: &[[A::Stored; 4]],
        rows: &[u32],
        stride: usize,
        offset: usize,
    ) -> [A::Value; 4] {
        self.0.gather(table, rows, stride, offset)
    }

    #[inline(always)]
    fn read_rows(self, table: &[[A::Stored; 4]], places: &Places) -> [A::Value; 4] {
        self.0.read_rows(table, places)
    }

    #[inline(always)]
    fn write_rows(self, table: &mut [[A::Stored; 4]], places: &Places, four: [A::Value; 4]) {
        self.0.write_rows(table, places, four);
    }
}
