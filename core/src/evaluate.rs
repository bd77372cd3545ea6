//! Calling a [`Function`] by its name.

use crate::algebra::{Native, Real};
use crate::function::Function;
use crate::math::Math;
use crate::profile::Site;

impl Function {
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
