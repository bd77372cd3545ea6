//! The elementary functions by name, to be evaluated and measured one at a time on any backend.

use strum::{EnumCount, IntoStaticStr, VariantArray, VariantNames};

use crate::names::named;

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
}
