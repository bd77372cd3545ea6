//! The names of the calls that can be approximate, and of the places that make them.

/// Functions that are made approximate together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub const ALL: [Self; 5] = [Self::Trig, Self::Sqrt, Self::Div, Self::Log, Self::Tanh];

    /// Its name in a spec.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trig => "trig",
            Self::Sqrt => "sqrt",
            Self::Div => "div",
            Self::Log => "log",
            Self::Tanh => "tanh",
        }
    }
}

/// A place in the fit whose calls can be made approximate on their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// Energy loss and straggling.
    EnergyLoss,
    /// The forward filter.
    Filter,
    /// The backward filter, and the combination of the two.
    Smoother,
}

impl Site {
    /// Every site, in the order of a step.
    pub const ALL: [Self; 9] = [
        Self::Direction,
        Self::Helix,
        Self::Crossing,
        Self::Surface,
        Self::Jacobian,
        Self::Scattering,
        Self::EnergyLoss,
        Self::Filter,
        Self::Smoother,
    ];

    /// The sites that call `family` in some formulation.
    pub fn with(family: Family) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |site| site.families().contains(&family))
    }

    /// Its name in a spec.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// What is computed there.
    pub fn purpose(self) -> &'static str {
        self.facts().1
    }

    /// The families that it calls in some formulation.
    pub fn families(self) -> &'static [Family] {
        self.facts().2
    }

    fn facts(self) -> (&'static str, &'static str, &'static [Family]) {
        use Family::{Div, Log, Sqrt, Tanh, Trig};
        match self {
            Self::Direction => (
                "direction",
                "from φ and θ to a direction, and back",
                &[Trig, Sqrt, Div, Log, Tanh],
            ),
            Self::Helix => ("helix", "the curve between two surfaces", &[Trig, Sqrt, Div]),
            Self::Crossing => ("crossing", "the search for the next surface", &[Div]),
            Self::Surface => {
                ("surface", "coordinates on cylinders, discs and lines", &[Trig, Sqrt, Div])
            }
            Self::Jacobian => ("jacobian", "the Jacobian's projection on a surface", &[Sqrt, Div]),
            Self::Scattering => ("scattering", "multiple scattering", &[Sqrt, Div, Log]),
            Self::EnergyLoss => ("eloss", "energy loss and straggling", &[Sqrt, Div, Log]),
            Self::Filter => ("filter", "the forward filter", &[Div]),
            Self::Smoother => ("smoother", "the backward filter and the combination", &[Div]),
        }
    }
}
