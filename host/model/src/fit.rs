//! The result of fitting one track.

pub use helixfit_core::fit::{Role, Status};
use nalgebra::{Matrix5, Vector5, Vector6};

use crate::detector::GeometryId;
use crate::event::TrackId;

/// The names of the five bound parameters, and of the time.
pub const PARAMETERS: [&str; 6] = ["loc0", "loc1", "phi", "theta", "qop", "time"];

/// Where the time stands among them.
pub const TIME: usize = 5;

/// What became of one track.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The number of its event.
    pub event: u64,
    /// Its name within the event.
    pub id: TrackId,
    /// How many measurements it has, outliers included.
    pub measurements: usize,
    /// Its parameters, or the reason that it has none.
    pub result: Result<Solution, Status>,
}

impl Fit {
    /// [`Status::Ok`], or the reason for its failure.
    pub fn status(&self) -> Status {
        self.result.as_ref().err().copied().unwrap_or(Status::Ok)
    }
}

/// A fitted track. Parameters are (loc0, loc1, φ, θ, q/p) in mm, radians and 1/GeV.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The parameters at the closest approach to the beam line, reached through the material.
    pub perigee: Vector5<f64>,
    /// Their covariance.
    pub covariance: Matrix5<f64>,
    /// The first measured surface.
    pub first_surface: GeometryId,
    /// The smoothed state there, before its material.
    pub first: State,
    /// Its times, if the options ask for them and it has any.
    pub times: Option<Box<Times>>,
    /// The size of the charge that it was fitted with, in elementary charges.
    pub charge: f32,
    /// The sum of the filter's increments.
    pub chi2: f64,
    /// The coordinates used, less the parameters fitted.
    pub ndf: u32,
    /// How many measurements were dropped.
    pub outliers: u32,
    /// How many negative variances the textbook filter made positive.
    pub repairs: u32,
    /// How many modules it crossed between its measurements without leaving one.
    pub holes: u32,
    /// A digest of the surfaces and the bins of material that it was fitted through.
    pub route: u32,
    /// Each surface from the seed to the last measurement, if the options ask for states.
    pub states: Vec<Crossing>,
}

impl Solution {
    /// Whether it has parameters at the beam line. If not, `perigee` and `covariance` are NaN.
    pub fn has_perigee(&self) -> bool {
        !self.perigee[0].is_nan()
    }

    /// The uncertainties of the perigee's parameters.
    pub fn sigmas(&self) -> Vector5<f64> {
        self.covariance.diagonal().map(f64::sqrt)
    }

    /// The transverse momentum at the perigee, in GeV.
    pub fn pt(&self) -> f64 {
        (self.perigee[3].sin() / self.perigee[4]).abs() * f64::from(self.charge)
    }
}

/// The sixth parameter of a fit, in mm of light's path. One picosecond is 0.2998 mm.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Times {
    /// At the perigee, or NaN if there is none.
    pub perigee: f64,
    /// Its covariance with the five other parameters there, and then its variance.
    pub covariance: Vector6<f64>,
    /// On the first measured surface.
    pub first: f64,
    /// The variance of that.
    pub first_variance: f64,
}

impl Times {
    /// Picoseconds in one mm of light's path.
    pub const PS_PER_MM: f64 = 1.0 / 0.299_792_458;

    /// From the time at the perigee with its `covariance`, and the `first` with its variance.
    pub fn new(perigee: f64, covariance: Vector6<f64>, [first, first_variance]: [f64; 2]) -> Self {
        Self { perigee, covariance, first, first_variance }
    }

    /// The uncertainty of the time at the perigee.
    pub fn sigma(&self) -> f64 {
        self.covariance[5].sqrt()
    }
}

/// Bound parameters with their variances.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct State {
    pub parameters: Vector5<f64>,
    pub variances: Vector5<f64>,
}

/// A track on one surface, before its material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// The surface.
    pub surface: GeometryId,
    /// What it was to the fit.
    pub role: Role,
    /// The id of its measurement, if it has one.
    pub measurement: Option<u64>,
    /// The filter's increment of χ².
    pub chi2: f64,
    /// From the measurements before.
    pub predicted: State,
    /// With this one too.
    pub filtered: State,
    /// From all of them.
    pub smoothed: State,
    /// For loc0 and loc1, where measured: the measurement less the state from all the others.
    pub residuals: [Option<Residual>; 2],
}

impl Crossing {
    /// A crossing without a measurement, with its predicted, filtered and smoothed states.
    pub fn new(surface: GeometryId, role: Role, states: [State; 3]) -> Self {
        let ([predicted, filtered, smoothed], residuals) = (states, [None; 2]);
        Self {
            surface,
            role,
            measurement: None,
            chi2: 0.0,
            predicted,
            filtered,
            smoothed,
            residuals,
        }
    }
}

/// An unbiased residual.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Residual {
    /// Measured less expected.
    pub value: f64,
    /// The variance of that difference.
    pub variance: f64,
}

impl Residual {
    /// The residual in units of its σ.
    pub fn pull(&self) -> f64 {
        self.value / self.variance.sqrt()
    }
}
