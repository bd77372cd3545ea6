//! The names of the calls that can be approximate, and of the places that make them.

use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::names::variants;

/// Functions that are made approximate together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Family {
    /// Sine and cosine.
    Trig,
    /// The square root and its reciprocal.
    Sqrt,
    /// Division and the reciprocal.
    Div,
    /// Logarithm and exponential.
    Log,
    /// The hyperbolic tangent.
    Tanh,
}

impl Family {
    /// Every family.
    pub const ALL: [Self; Self::COUNT] = variants();

    /// Its name in a spec.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A place in the fit whose calls can be made approximate on their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Site {
    /// From φ and θ to a direction, and back.
    Direction,
    /// The curve between two surfaces.
    Helix,
    /// The search for the point where it meets a surface.
    Crossing,
    /// Local coordinates on cylinders, discs and lines.
    Surface,
    /// The projection of the transport Jacobian onto a surface.
    Jacobian,
    /// Multiple scattering.
    Scattering,
    /// Energy loss, straggling and the particle's speed.
    #[strum(serialize = "eloss")]
    EnergyLoss,
    /// The forward filter.
    Filter,
    /// The backward filter, and the combination of the two.
    Smoother,
    /// The order of the hits, and the seed that is made from them.
    Seed,
    /// The list of the surfaces that a track crosses.
    Route,
}

impl Site {
    /// Every site, those of the filter first and in the order of a step.
    pub const ALL: [Self; Self::COUNT] = variants();

    /// The sites that call `family` in some formulation.
    pub fn with(family: Family) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |site| site.families().contains(&family))
    }

    /// Its name in a spec.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What is computed there.
    pub fn purpose(self) -> &'static str {
        self.facts().0
    }

    /// The families that it calls in some formulation.
    pub fn families(self) -> &'static [Family] {
        self.facts().1
    }

    fn facts(self) -> (&'static str, &'static [Family]) {
        use Family::{Div, Log, Sqrt, Tanh, Trig};
        match self {
            Self::Direction => {
                ("from φ and θ to a direction, and back", &[Trig, Sqrt, Div, Log, Tanh])
            }
            Self::Helix => ("the curve between two surfaces", &[Trig, Sqrt, Div]),
            Self::Crossing => ("the search for the next surface", &[Div]),
            Self::Surface => ("coordinates on cylinders, discs and lines", &[Trig, Sqrt, Div]),
            Self::Jacobian => ("the Jacobian's projection on a surface", &[Sqrt, Div]),
            Self::Scattering => ("multiple scattering", &[Sqrt, Div, Log]),
            Self::EnergyLoss => ("energy loss and straggling", &[Sqrt, Div, Log]),
            Self::Filter => ("the forward filter", &[Div]),
            Self::Smoother => ("the backward filter and the combination", &[Div]),
            Self::Seed => ("the order of the hits, and the seed", &[Trig, Sqrt, Div]),
            Self::Route => ("the list of the surfaces that are crossed", &[Trig, Sqrt, Div]),
        }
    }
}
