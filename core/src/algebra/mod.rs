//! The arithmetic that the physics is written against.
//!
//! An [`Algebra`] says what a number is: one `f64`, sixteen `f32` in a vector register, or a node
//! of a graph that becomes a CUDA kernel. The physics sees only [`Real`] and [`Mask`]. It never
//! branches on data: it selects, or uses [`when!`](crate::when) and [`repeat!`](crate::repeat),
//! and so each *lane*, one track, gets the same bits whatever its neighbours do.
//!
//! Everything generic over an algebra is `#[inline(always)]`. A vector instruction can only be
//! inlined into a function that was compiled for it, and one function left out of line would turn
//! every operation within it into a call.

mod control;
mod float;
mod float_float;
mod flushed;
mod instruction;
mod part;
mod places;
mod real;
mod record;
mod rounded;
mod scalar;

pub use float::Float;
pub use float_float::{Ff32, FloatFloat};
pub use flushed::Flushed;
pub use instruction::Instruction;
pub use part::{Call, Part, Within};
pub use places::{GROUP, Places};
pub use real::{Mask, Operand, Real};
pub use record::{Record, Visitor, width_of};
pub use rounded::{Emulator, Rounded, Widths, round_to};
pub use scalar::{Libm, Library, Portable, Reference, Scalar, Std};

/// One way to compute. Every operation rounds once, to nearest, and is never fused or reordered.
pub trait Algebra: Copy {
    /// One number in each lane.
    type Value: Copy;
    /// One truth value in each lane.
    type Flag: Copy;
    /// Its elementary functions. A [`Native`] algebra takes [`Own`](crate::elementary::Own).
    type Functions: Functions<Self>;
    /// The bits of a significand, which decide where series are cut.
    const DIGITS: u32;
    /// False promises that no profile will ask for [`Self::approximate`], and saves checking.
    const APPROXIMATES: bool = true;

    /// The nearest number to `x`, in every lane.
    fn constant(self, x: f64) -> Self::Value;
    /// `op x`.
    fn unary(self, op: Unary, x: Self::Value) -> Self::Value;
    /// `a op b`.
    fn binary(self, op: Binary, a: Self::Value, b: Self::Value) -> Self::Value;
    /// `a · b + c`.
    fn mul_add(self, a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value;
    /// `a op b`, which is false beside a NaN.
    fn compare(self, op: Comparison, a: Self::Value, b: Self::Value) -> Self::Flag;
    /// `value` in every lane.
    fn flag(self, value: bool) -> Self::Flag;
    /// `a op b`.
    fn logic(self, op: Logic, a: Self::Flag, b: Self::Flag) -> Self::Flag;
    /// `yes` in the lanes of `mask`, `no` in the others.
    fn select(self, mask: Self::Flag, yes: Self::Value, no: Self::Value) -> Self::Value;
    /// Whether `mask` may hold in some lane. An algebra that cannot know says yes.
    fn any(self, mask: Self::Flag) -> bool;

    /// What NVIDIA's `instruction` returns. Only single precision has them; other algebras are
    /// never asked, since a profile for them cannot name one.
    fn approximate(self, instruction: Instruction, _x: Self::Value) -> Self::Value {
        unreachable!("{instruction:?} exists in single precision only")
    }

    /// `block()` in the lanes of `mask` and `old` in the others. The block is skipped if no lane
    /// needs it; otherwise it may run, and store, in every lane.
    #[inline(always)]
    fn when<R: Record<Self>>(self, mask: Mask<Self>, old: R, block: impl FnOnce() -> R) -> R {
        if !self.any(mask.flag()) {
            return old;
        }
        let new = block();
        if self.any((!mask).flag()) { mask.select(new, old) } else { new }
    }

    /// [`Self::when`] for a block that also changes `state`, and does so in place. That spares a
    /// vector unit the copies of a large state whenever all lanes agree.
    #[inline(always)]
    fn change<S: Record<Self>, R: Record<Self>>(
        self,
        mask: Mask<Self>,
        state: &mut S,
        old: R,
        block: impl FnOnce(&mut S) -> R,
    ) -> R {
        if !self.any(mask.flag()) {
            return old;
        }
        let mut before = None;
        if self.any((!mask).flag()) {
            before = Some(*state);
        }
        let new = block(state);
        let Some(before) = &before else { return new };
        state.visit(before, &mut !mask);
        mask.select(new, old)
    }

    /// Applies `body` to `state` in the lanes of `active`, at most `limit` times. The body also
    /// returns the lanes that are done, and these keep their state from then on.
    #[inline(always)]
    fn repeat<R: Record<Self>>(
        self,
        limit: u32,
        mut active: Mask<Self>,
        mut state: R,
        mut body: impl FnMut(R) -> (R, Mask<Self>),
    ) -> R {
        for _ in 0..limit {
            if !self.any(active.flag()) {
                break;
            }
            let (next, done) = body(state);
            state = active.select(next, state);
            active = active & !done;
        }
        state
    }

    /// Hears that only these `lanes` count in the rest of the present block of [`Self::when`] or
    /// [`Self::repeat`], because no others have entered it. It changes no result.
    #[inline(always)]
    fn assume(self, _lanes: Self::Flag) {}

    /// `block()`, compiled once however many callers it has. It changes no result.
    #[inline(always)]
    fn isolated<T>(self, block: impl FnOnce() -> T) -> T {
        block()
    }

    /// A number so large that a sum with it has no room for a fraction.
    #[inline(always)]
    fn rounder(self) -> f64 {
        0.75 * (1u64 << Self::DIGITS) as f64
    }

    /// Hears that the fit is now in `part`, and returns the part that it was in. See
    /// [`Part::enter`].
    #[inline(always)]
    fn switch_to(self, part: Part) -> Part {
        part
    }

    /// Hears of a call that can be approximate, and of its argument: for a division, the divisor.
    #[inline(always)]
    fn announce(self, _call: Call, _argument: Self::Value) {}

    /// The nearest [`Real`] to `x`.
    #[inline(always)]
    fn real(self, x: f64) -> Real<Self> {
        Real::new(self, self.constant(x))
    }

    /// The [`Mask`] that is `value` in every lane.
    #[inline(always)]
    fn mask(self, value: bool) -> Mask<Self> {
        Mask::new(self, self.flag(value))
    }
}

/// The elementary functions that a fit calls, in their exact form.
pub trait Functions<A: Algebra> {
    /// The sine and the cosine of an angle of at most a few thousand turns.
    fn sin_cos(x: Real<A>) -> (Real<A>, Real<A>);
    /// The angle of (x, y), in [−π, π].
    fn atan2(y: Real<A>, x: Real<A>) -> Real<A>;
    /// The natural logarithm.
    fn ln(x: Real<A>) -> Real<A>;
    /// The hyperbolic tangent.
    fn tanh(x: Real<A>) -> Real<A>;
}

/// An algebra of IEEE 754 numbers, whose bits can be taken apart.
pub trait Native: Algebra {
    /// The format of one lane.
    type Float: Float;

    /// `op x`.
    fn bits(self, op: Bits, x: Self::Value) -> Self::Value;
}

/// An algebra whose lanes lie side by side in memory.
pub trait Lanes: Algebra {
    /// How one lane's inputs and outputs are stored.
    type Stored: Float;
    /// The number of lanes: a divisor of [`GROUP`].
    const COUNT: usize;

    /// Whether it counts to 2²⁴ exactly, and loads and stores such numbers unchanged. Only then can
    /// it [route](crate::route), since that computes addresses. Otherwise `f64` routes for it.
    fn can_route(self) -> bool {
        false
    }

    /// Reads the first [`Self::COUNT`] numbers.
    fn load(self, from: &[Self::Stored]) -> Self::Value;
    /// Writes the first [`Self::COUNT`] numbers.
    fn store(self, value: Self::Value, to: &mut [Self::Stored]);
    /// In each lane, the four numbers at `table[rows[lane] * stride + offset]`.
    fn gather(
        self,
        table: &[[Self::Stored; 4]],
        rows: &[u32],
        stride: usize,
        offset: usize,
    ) -> [Self::Value; 4];

    /// [`Self::gather`] for the rows of `places`. A vector unit has a quicker way than this default.
    #[inline(always)]
    fn read_rows(self, table: &[[Self::Stored; 4]], places: &Places) -> [Self::Value; 4] {
        let mut rows = [0; GROUP];
        for lane in 0..Self::COUNT {
            rows[lane] = places.row(lane) as u32;
        }
        self.gather(table, &rows, 1, 0)
    }

    /// Writes what [`Self::read_rows`] reads.
    #[inline(always)]
    fn write_rows(self, table: &mut [[Self::Stored; 4]], places: &Places, four: [Self::Value; 4]) {
        let mut numbers = [Self::Stored::default(); GROUP];
        for k in 0..4 {
            self.store(four[k], &mut numbers);
            for lane in 0..Self::COUNT {
                table[places.row(lane)][k] = numbers[lane];
            }
        }
    }
}

/// An operation on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `−x`
    Neg,
    /// `|x|`
    Abs,
    /// `√x`
    Sqrt,
    /// `1 / x`
    Recip,
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `a + b`
    Add,
    /// `a − b`
    Sub,
    /// `a · b`
    Mul,
    /// `a / b`
    Div,
    /// `|a|` with the sign of `b`
    CopySign,
}

/// A comparison of two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `a < b`
    Less,
    /// `a ≤ b`
    LessOrEqual,
    /// `a = b`
    Equal,
}

/// An operation on two truth values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    /// Both.
    And,
    /// Either or both.
    Or,
    /// One but not both.
    Xor,
}

/// An operation on the fields of an IEEE 754 number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bits {
    /// The exponent field less its bias, as a number.
    Exponent,
    /// The fraction field as a number in [1, 2).
    Significand,
    /// 2ˣ, for a whole `x` in the range of normal exponents.
    PowerOfTwo,
}
