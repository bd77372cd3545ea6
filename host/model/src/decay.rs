//! The two-body decays whose peaks set a tracker's momentum scale.

use serde::{Deserialize, Serialize};

use crate::options::Species;

/// A neutral particle that decays into two of opposite charge. The numbers are the PDG's of 2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Decay {
    /// Z → μ⁺μ⁻
    Z,
    /// J/ψ → μ⁺μ⁻
    Jpsi,
    /// K_S → π⁺π⁻
    Ks,
}

impl Decay {
    /// Every decay, with its name on the command line.
    pub const NAMES: &[(&str, Self)] = &[("z", Self::Z), ("jpsi", Self::Jpsi), ("ks", Self::Ks)];

    /// The parent, as a physicist writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Z => "Z",
            Self::Jpsi => "J/ψ",
            Self::Ks => "K_S",
        }
    }

    /// The parent's mass in GeV.
    pub fn mass(self) -> f64 {
        match self {
            Self::Z => 91.188,
            Self::Jpsi => 3.0969,
            Self::Ks => 0.497_611,
        }
    }

    /// Its full width in GeV, or 0 where no tracker could see that.
    pub fn width(self) -> f64 {
        if self == Self::Z { 2.4955 } else { 0.0 }
    }

    /// Its cτ in mm, or 0 likewise.
    pub fn decay_length(self) -> f64 {
        if self == Self::Ks { 26.844 } else { 0.0 }
    }

    /// What it decays into.
    pub fn daughter(self) -> Species {
        if self == Self::Ks { Species::Pion } else { Species::Muon }
    }
}
