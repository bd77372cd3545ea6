//! The calls that can be approximate. Each goes through the profile, at a named site.

use std::f64::consts::LN_2;
use std::panic::Location;

use crate::algebra::{Algebra, Call, Functions, Instruction, Native, Operand, Real};
use crate::elementary::{self, series::is_single};
use crate::function::Function;
use crate::profile::{Family, Profile, Site};

/// An algebra and the profile that it computes with.
#[derive(Clone, Copy)]
pub struct Math<'a, A> {
    /// Where the arithmetic runs.
    pub algebra: A,
    /// What the arithmetic is.
    pub profile: &'a Profile,
}

impl<'a, A: Algebra> Math<'a, A> {
    /// The functions as the profile has them at `site`.
    #[inline(always)]
    pub fn at(self, site: Site) -> Calls<'a, A> {
        Calls { math: self, site }
    }
}

/// The functions of one site.
#[derive(Clone, Copy)]
pub struct Calls<'a, A> {
    math: Math<'a, A>,
    site: Site,
}

impl<A: Algebra> Calls<'_, A> {
    /// The algebra that they compute in.
    #[inline(always)]
    pub fn algebra(self) -> A {
        self.math.algebra
    }

    #[inline(always)]
    pub(crate) fn approximates(self, family: Family) -> bool {
        debug_assert!(
            self.site.families().contains(&family),
            "{:?} lists no {family:?}",
            self.site
        );
        A::APPROXIMATES && is_single::<A>() && self.math.profile.is_approximate(family, self.site)
    }

    #[inline(always)]
    #[track_caller]
    fn announce(self, function: Function, family: Family, argument: Real<A>) {
        let site = self.math.profile.borrower.unwrap_or(self.site);
        let call = Call { site, family, function, place: Location::caller() };
        self.algebra().announce(call, argument.value());
    }

    #[inline(always)]
    fn hardware(self, instruction: Instruction, x: Real<A>) -> Real<A> {
        Real::new(self.algebra(), self.algebra().approximate(instruction, x.value()))
    }

    /// `1 / x`
    #[inline(always)]
    #[track_caller]
    pub fn recip(self, x: Real<A>) -> Real<A> {
        self.announce(Function::Rcp, Family::Div, x);
        if self.approximates(Family::Div) { self.hardware(Instruction::Rcp, x) } else { x.recip() }
    }

    /// `a / b`. The approximate form multiplies by the approximate reciprocal.
    #[inline(always)]
    #[track_caller]
    pub fn div(self, a: impl Operand<A>, b: Real<A>) -> Real<A> {
        self.announce(Function::Div, Family::Div, b);
        let a = Real::new(self.algebra(), a.value_in(self.algebra()));
        if self.approximates(Family::Div) { a * self.hardware(Instruction::Rcp, b) } else { a / b }
    }

    /// `√x`
    #[inline(always)]
    #[track_caller]
    pub fn sqrt(self, x: Real<A>) -> Real<A> {
        self.announce(Function::Sqrt, Family::Sqrt, x);
        if self.approximates(Family::Sqrt) { self.hardware(Instruction::Sqrt, x) } else { x.sqrt() }
    }

    /// `1 / √x`. The exact form rounds twice.
    #[inline(always)]
    #[track_caller]
    pub fn rsqrt(self, x: Real<A>) -> Real<A> {
        self.announce(Function::Rsqrt, Family::Sqrt, x);
        if self.approximates(Family::Sqrt) {
            self.hardware(Instruction::Rsqrt, x)
        } else {
            x.sqrt().recip()
        }
    }

    /// The sine and the cosine of an angle of at most a few thousand turns.
    #[inline(always)]
    #[track_caller]
    pub fn sin_cos(self, x: Real<A>) -> (Real<A>, Real<A>) {
        self.announce(Function::SinCos, Family::Trig, x);
        if self.approximates(Family::Trig) {
            (self.hardware(Instruction::Sin, x), self.hardware(Instruction::Cos, x))
        } else {
            A::Functions::sin_cos(x)
        }
    }

    /// The angle of (x, y). No instruction approximates it.
    #[inline(always)]
    pub fn atan2(self, y: Real<A>, x: Real<A>) -> Real<A> {
        A::Functions::atan2(y, x)
    }

    /// The natural logarithm.
    #[inline(always)]
    #[track_caller]
    pub fn ln(self, x: Real<A>) -> Real<A> {
        self.announce(Function::Ln, Family::Log, x);
        if self.approximates(Family::Log) {
            self.hardware(Instruction::Lg2, x) * LN_2
        } else {
            A::Functions::ln(x)
        }
    }

    /// The hyperbolic tangent.
    #[inline(always)]
    #[track_caller]
    pub fn tanh(self, x: Real<A>) -> Real<A> {
        self.announce(Function::Tanh, Family::Tanh, x);
        if self.approximates(Family::Tanh) {
            self.hardware(Instruction::Tanh, x)
        } else {
            A::Functions::tanh(x)
        }
    }
}

/// Functions that no fit calls.
impl<A: Native> Calls<'_, A> {
    /// The sine and the cosine of any number.
    #[inline(always)]
    pub fn sin_cos_of_any(self, x: Real<A>) -> (Real<A>, Real<A>) {
        if self.approximates(Family::Trig) { self.sin_cos(x) } else { elementary::sin_cos(x) }
    }

    /// The logarithm to base 2.
    #[inline(always)]
    pub fn log2(self, x: Real<A>) -> Real<A> {
        if self.approximates(Family::Log) {
            self.hardware(Instruction::Lg2, x)
        } else {
            elementary::log2(x)
        }
    }

    /// 2ˣ
    #[inline(always)]
    pub fn exp2(self, x: Real<A>) -> Real<A> {
        if self.approximates(Family::Log) {
            self.hardware(Instruction::Ex2, x)
        } else {
            elementary::exp2(x)
        }
    }

    /// `√(x² + y²)`, with no overflow or underflow on the way.
    #[inline(always)]
    pub fn hypot(self, x: Real<A>, y: Real<A>) -> Real<A> {
        elementary::hypot_with(
            x,
            y,
            #[inline(always)]
            |square| self.sqrt(square),
        )
    }
}
