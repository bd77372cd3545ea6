//! The bins that tracks are sorted into.

use std::f64::consts::{PI, TAU};
use std::fmt;

use helixfit_core::parameters::{PHI, QOP, THETA};
use nalgebra::Vector5;
use serde::{Deserialize, Serialize};

/// The transverse momentum of a track with these parameters, in GeV.
pub fn pt(parameters: &Vector5<f64>) -> f64 {
    (libm::sin(parameters[THETA]) / parameters[QOP]).abs()
}

/// Its pseudorapidity.
pub fn eta(parameters: &Vector5<f64>) -> f64 {
    -libm::log(libm::tan(0.5 * parameters[THETA]))
}

/// The tracks in one bin of one quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Region {
    Pt(PtBin),
    /// −1 or 1.
    Charge(i8),
    Eta(EtaBin),
    Phi(PhiBin),
}

impl Region {
    /// Those that a track with these parameters lies in.
    pub fn of(parameters: &Vector5<f64>) -> [Self; 4] {
        [
            Self::Pt(PtBin::of(pt(parameters))),
            Self::Charge(if parameters[QOP] > 0.0 { 1 } else { -1 }),
            Self::Eta(EtaBin::of(eta(parameters))),
            Self::Phi(PhiBin::of(parameters[PHI])),
        ]
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Pt(bin) => write!(f, "pT {bin}"),
            Self::Charge(..0) => write!(f, "negative tracks"),
            Self::Charge(_) => write!(f, "positive tracks"),
            Self::Eta(bin) => write!(f, "η from {} to {}", bin.edges()[0], bin.edges()[1]),
            Self::Phi(bin) => write!(f, "φ from {:.2} to {:.2}", bin.edges()[0], bin.edges()[1]),
        }
    }
}

/// A bin of pT. The edges are 0.1, 0.3, 1, 3, 10 GeV and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PtBin(u8);

impl PtBin {
    const EDGES: [f64; 12] =
        [0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, f64::INFINITY];

    /// The bin of `pt`. One that is on an edge, give or take rounding, is in the bin above.
    pub fn of(pt: f64) -> Self {
        Self(Self::EDGES[1..11].partition_point(|&edge| edge <= pt * (1.0 + 1e-6)) as u8)
    }

    /// Its edges in GeV.
    pub fn edges(self) -> [f64; 2] {
        [0, 1].map(|end| Self::EDGES[usize::from(self.0).min(10) + end])
    }
}

impl fmt::Display for PtBin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.edges() {
            [low, f64::INFINITY] => write!(f, "above {low} GeV"),
            [low, high] => write!(f, "from {low} to {high} GeV"),
        }
    }
}

/// A bin of η, half a unit wide. The outermost take all beyond ±6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EtaBin(i8);

impl EtaBin {
    /// The bin of `eta`.
    pub fn of(eta: f64) -> Self {
        Self((2.0 * eta).floor().clamp(-12.0, 11.0) as i8)
    }

    /// Its edges.
    pub fn edges(self) -> [f64; 2] {
        [-0.25, 0.25].map(|half| self.centre() + half)
    }

    /// Its middle.
    pub fn centre(self) -> f64 {
        0.5 * f64::from(self.0) + 0.25
    }
}

/// An eighth of the azimuth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PhiBin(u8);

impl PhiBin {
    const WIDTH: f64 = TAU / 8.0;

    /// The bin of `phi`, which lies from −π to π.
    pub fn of(phi: f64) -> Self {
        Self((((phi + PI) / Self::WIDTH) as u8).min(7))
    }

    /// Its edges.
    pub fn edges(self) -> [f64; 2] {
        [0.0, 1.0].map(|end| (f64::from(self.0) + end) * Self::WIDTH - PI)
    }

    /// Its middle.
    pub fn centre(self) -> f64 {
        (f64::from(self.0) + 0.5) * Self::WIDTH - PI
    }
}
