//! The elementary functions, written once for every [`Native`] algebra.
//!
//! They use only correctly rounded operations of the algebra's own format, so they give the same
//! bits on every backend and hold no FP64 in single precision. The polynomials are Taylor series,
//! cut where the format ends. Each error given was measured with `helixfit math ulp` in `f32`, and
//! for a function of one argument on every finite number.

mod atan;
mod exp;
mod log;
mod scale;
pub(crate) mod series;
mod trig;

pub use atan::{arctan_of_small, atan2};
pub use exp::{exp2, tanh};
pub use log::{ln, log2};
pub use scale::{frexp, hypot, hypot_with, ldexp};
pub use trig::{angle_beyond, cos, sin, sin_cos, wrap_angle};

use crate::algebra::{Functions, Native, Real};

/// The functions of this module, as an algebra's [`Functions`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Own;

impl<A: Native> Functions<A> for Own {
    #[inline(always)]
    fn sin_cos(x: Real<A>) -> (Real<A>, Real<A>) {
        trig::sin_cos_of_moderate(x)
    }

    #[inline(always)]
    fn atan2(y: Real<A>, x: Real<A>) -> Real<A> {
        atan2(y, x)
    }

    #[inline(always)]
    fn ln(x: Real<A>) -> Real<A> {
        ln(x)
    }

    #[inline(always)]
    fn tanh(x: Real<A>) -> Real<A> {
        tanh(x)
    }
}
