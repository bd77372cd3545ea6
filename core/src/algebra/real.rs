//! Numbers and truth values with operators, for any algebra.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::{Algebra, Binary, Bits, Comparison, Logic, Native, Record, Unary, Visitor};

/// A number in each lane.
///
/// Its `/` and [`sqrt`](Self::sqrt) are always exact. The physics asks
/// [`Math`](crate::math::Math) instead, which follows the profile.
#[derive(Clone, Copy)]
pub struct Real<A: Algebra> {
    algebra: A,
    value: A::Value,
}

/// A truth value in each lane.
#[derive(Clone, Copy)]
pub struct Mask<A: Algebra> {
    algebra: A,
    flag: A::Flag,
}

/// A [`Real`] or a literal.
pub trait Operand<A: Algebra>: Copy {
    /// Its value in `algebra`.
    fn value_in(self, algebra: A) -> A::Value;
}

impl<A: Algebra> Operand<A> for Real<A> {
    #[inline(always)]
    fn value_in(self, _: A) -> A::Value {
        self.value
    }
}

impl<A: Algebra> Operand<A> for f64 {
    #[inline(always)]
    fn value_in(self, algebra: A) -> A::Value {
        algebra.constant(self)
    }
}

impl<A: Algebra> Real<A> {
    /// Wraps a value of `algebra`.
    #[inline(always)]
    pub fn new(algebra: A, value: A::Value) -> Self {
        Self { algebra, value }
    }

    /// The algebra that it belongs to.
    #[inline(always)]
    pub fn algebra(self) -> A {
        self.algebra
    }

    /// The algebra's own value.
    #[inline(always)]
    pub fn value(self) -> A::Value {
        self.value
    }

    #[inline(always)]
    fn unary(self, op: Unary) -> Self {
        Self::new(self.algebra, self.algebra.unary(op, self.value))
    }

    #[inline(always)]
    fn binary(self, op: Binary, other: impl Operand<A>) -> Self {
        Self::new(self.algebra, self.algebra.binary(op, self.value, other.value_in(self.algebra)))
    }

    #[inline(always)]
    fn compare(algebra: A, op: Comparison, a: impl Operand<A>, b: impl Operand<A>) -> Mask<A> {
        Mask::new(algebra, algebra.compare(op, a.value_in(algebra), b.value_in(algebra)))
    }

    /// `self · factor + addend`, rounded once.
    #[inline(always)]
    pub fn mul_add(self, factor: impl Operand<A>, addend: impl Operand<A>) -> Self {
        let a = self.algebra;
        Self::new(a, a.mul_add(self.value, factor.value_in(a), addend.value_in(a)))
    }

    /// `self²`
    #[inline(always)]
    pub fn squared(self) -> Self {
        self * self
    }

    /// `|self|`
    #[inline(always)]
    pub fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    /// `√self`, correctly rounded.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    /// `1 / self`, correctly rounded.
    #[inline(always)]
    pub fn recip(self) -> Self {
        self.unary(Unary::Recip)
    }

    /// `|self|` with the sign of `sign`.
    #[inline(always)]
    pub fn copysign(self, sign: Self) -> Self {
        self.binary(Binary::CopySign, sign)
    }

    /// `self < other`
    #[inline(always)]
    pub fn lt(self, other: impl Operand<A>) -> Mask<A> {
        Self::compare(self.algebra, Comparison::Less, self, other)
    }

    /// `self ≤ other`
    #[inline(always)]
    pub fn le(self, other: impl Operand<A>) -> Mask<A> {
        Self::compare(self.algebra, Comparison::LessOrEqual, self, other)
    }

    /// `self > other`
    #[inline(always)]
    pub fn gt(self, other: impl Operand<A>) -> Mask<A> {
        Self::compare(self.algebra, Comparison::Less, other, self)
    }

    /// `self ≥ other`
    #[inline(always)]
    pub fn ge(self, other: impl Operand<A>) -> Mask<A> {
        Self::compare(self.algebra, Comparison::LessOrEqual, other, self)
    }

    /// `self = other`
    #[inline(always)]
    pub fn equals(self, other: impl Operand<A>) -> Mask<A> {
        Self::compare(self.algebra, Comparison::Equal, self, other)
    }

    /// Neither infinite nor NaN.
    #[inline(always)]
    pub fn is_finite(self) -> Mask<A> {
        self.abs().lt(f64::INFINITY)
    }

    /// The lesser of the two, and `self` if either is NaN.
    #[inline(always)]
    pub fn min(self, other: impl Operand<A>) -> Self {
        self.gt(other).pick(other, self)
    }

    /// The greater of the two, and `self` if either is NaN.
    #[inline(always)]
    pub fn max(self, other: impl Operand<A>) -> Self {
        self.lt(other).pick(other, self)
    }

    /// The nearest whole number, for `|self|` under a quarter of 2^`DIGITS`: adding a number that
    /// large leaves no room for a fraction.
    #[inline(always)]
    pub fn round(self) -> Self {
        let large = self.algebra.rounder();
        (self + large) - large
    }

    /// The greatest whole number that is not above it, within the range of [`Self::round`].
    #[inline(always)]
    pub fn floor(self) -> Self {
        let nearest = self.round();
        nearest.gt(self).pick(nearest - 1.0, nearest)
    }

    /// `c[0] + c[1] · self + c[2] · self² + …`, by Horner's rule.
    #[inline(always)]
    pub fn polynomial(self, c: &[f64]) -> Self {
        let mut sum = self.algebra.real(c[c.len() - 1]);
        for power in 1..c.len() {
            sum = sum.mul_add(self, c[c.len() - 1 - power]);
        }
        sum
    }
}

impl<A: Native> Real<A> {
    /// One of its fields, or 2^`self`.
    #[inline(always)]
    pub fn bits(self, op: Bits) -> Self {
        Self::new(self.algebra, self.algebra.bits(op, self.value))
    }
}

macro_rules! operators {
    ($($op:ident $method:ident),*) => {$(
        impl<A: Algebra, T: Operand<A>> $op<T> for Real<A> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }

        impl<A: Algebra> $op<Real<A>> for f64 {
            type Output = Real<A>;

            #[inline(always)]
            fn $method(self, other: Real<A>) -> Real<A> {
                other.algebra.real(self).binary(Binary::$op, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<A: Algebra> Neg for Real<A> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

impl<A: Algebra> Mask<A> {
    /// Wraps a flag of `algebra`.
    #[inline(always)]
    pub fn new(algebra: A, flag: A::Flag) -> Self {
        Self { algebra, flag }
    }

    /// The algebra that it belongs to.
    #[inline(always)]
    pub fn algebra(self) -> A {
        self.algebra
    }

    /// The algebra's own flag.
    #[inline(always)]
    pub fn flag(self) -> A::Flag {
        self.flag
    }

    /// The number `yes` in its lanes and `no` in the others.
    #[inline(always)]
    pub fn pick(self, yes: impl Operand<A>, no: impl Operand<A>) -> Real<A> {
        let a = self.algebra;
        Real::new(a, a.select(self.flag, yes.value_in(a), no.value_in(a)))
    }

    /// The record `yes` in its lanes and `no` in the others.
    #[inline(always)]
    pub fn select<R: Record<A>>(mut self, yes: R, mut no: R) -> R {
        no.visit(&yes, &mut self);
        no
    }

    #[inline(always)]
    fn logic(self, op: Logic, other: Self) -> Self {
        Self::new(self.algebra, self.algebra.logic(op, self.flag, other.flag))
    }
}

/// A mask visits a record by copying the other record into its own lanes.
impl<A: Algebra> Visitor<A> for Mask<A> {
    #[inline(always)]
    fn real(&mut self, own: &mut Real<A>, other: Real<A>) {
        *own = self.pick(other, *own);
    }

    #[inline(always)]
    fn mask(&mut self, own: &mut Mask<A>, other: Mask<A>) {
        *own = (*self & other) | (!*self & *own);
    }
}

impl<A: Algebra> BitAnd for Mask<A> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.logic(Logic::And, other)
    }
}

impl<A: Algebra> BitOr for Mask<A> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.logic(Logic::Or, other)
    }
}

impl<A: Algebra> Not for Mask<A> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.logic(Logic::Xor, self.algebra.mask(true))
    }
}
