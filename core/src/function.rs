//! The elementary functions by name, to be evaluated and measured one at a time on any backend.

use strum::{EnumCount, IntoStaticStr, VariantArray, VariantNames};

use crate::algebra::{Native, Real};
use crate::math::Math;
use crate::names::named;
use crate::profile::Site;

/// A function of one or two numbers.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, EnumCount, IntoStaticStr, VariantArray, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs)]
pub enum Function {
    Sin,
    Cos,
    /// Both, the sine first.
    SinCos,
    Sqrt,
    Rsqrt,
    Rcp,
    Div,
    Ln,
    Log2,
    Exp2,
    Tanh,
    Hypot,
    /// `√(x² + y²)` as it stands, to set beside [`Self::Hypot`].
    #[strum(serialize = "hypot-naive")]
    NaiveHypot,
    /// Of y, then x.
    Atan2,
}

impl Function {
    /// Every function, with its name on the command line.
    pub const NAMES: [(&str, Self); Self::COUNT] = named();

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// How many numbers it takes.
    pub fn arguments(self) -> usize {
        if matches!(self, Self::Div | Self::Hypot | Self::NaiveHypot | Self::Atan2) { 2 } else { 1 }
    }

    /// How many numbers it gives.
    pub fn results(self) -> usize {
        if self == Self::SinCos { 2 } else { 1 }
    }

    /// Its results, as the profile has it at the site `direction`, which calls every family.
    /// Arguments and results that it does not have are ignored and 0. There is one NaN, the quiet
    /// one with no payload, since processors differ in theirs.
    #[inline(always)]
    pub fn evaluate<A: Native>(self, math: Math<A>, [mut x, mut y]: [Real<A>; 2]) -> [Real<A>; 2] {
        let zero = math.algebra.real(0.0);
        if math.profile.ftz {
            // Any arithmetic flushes a subnormal argument.
            (x, y) = (x + zero.copysign(x), y + zero.copysign(y));
        }
        let [first, second] = self.apply(math, [x, y]);
        [first.equals(first).pick(first, f64::NAN), second.equals(second).pick(second, f64::NAN)]
    }

    /// [`Self::evaluate`] as a kernel would call it, with no care for its arguments or its NaN.
    #[inline(always)]
    pub fn apply<A: Native>(self, math: Math<A>, [x, y]: [Real<A>; 2]) -> [Real<A>; 2] {
        let (calls, zero) = (math.at(Site::Direction), math.algebra.real(0.0));
        let (first, second) = match self {
            Self::Sin | Self::Cos | Self::SinCos => {
                let (sin, cos) = calls.sin_cos_of_any(x);
                (
                    if self == Self::Cos { cos } else { sin },
                    if self == Self::SinCos { cos } else { zero },
                )
            }
            Self::Sqrt => (calls.sqrt(x), zero),
            Self::Rsqrt => (calls.rsqrt(x), zero),
            Self::Rcp => (calls.recip(x), zero),
            Self::Div => (calls.div(x, y), zero),
            Self::Ln => (calls.ln(x), zero),
            Self::Log2 => (calls.log2(x), zero),
            Self::Exp2 => (calls.exp2(x), zero),
            Self::Tanh => (calls.tanh(x), zero),
            Self::Hypot => (calls.hypot(x, y), zero),
            Self::NaiveHypot => (calls.sqrt(x.mul_add(x, y.squared())), zero),
            Self::Atan2 => (calls.atan2(x, y), zero),
        };
        [first, second]
    }
}
