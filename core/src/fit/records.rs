//! What comes out of a fit.

use crate::algebra::{Algebra, Real};
use crate::filter::Clock;
use crate::itinerary::Time;
use crate::linear::{Symmetric, Vector5};
use crate::record;

/// The result of a fit. It means nothing unless the fit's status is [`Ok`](super::Status::Ok).
#[derive(Clone, Copy)]
pub struct Outcome<A: Algebra> {
    /// The sum of the forward filter's increments.
    pub chi2: Real<A>,
    /// The number of coordinates that went into it, with all measured times but one.
    pub coordinates: Real<A>,
    /// The number of measurements dropped.
    pub outliers: Real<A>,
    /// What routing has listed, but the track has passed by: 1 for each wire that was counted as a
    /// hole, and [`PASSIVE`] for each passive surface.
    pub passed_by: Real<A>,
    /// The number of negative variances whose sign the textbook filter changed.
    pub repairs: Real<A>,
    /// 1 if the track has a perigee. If not, it is 0 and the next two fields mean nothing.
    pub has_perigee: Real<A>,
    /// The state at the perigee.
    pub perigee: Vector5<A>,
    /// Its covariance.
    pub covariance: Symmetric<A>,
    /// The smoothed state on the first measured surface, and its variances.
    pub first: [Vector5<A>; 2],
}
record!(Outcome {
    chi2,
    coordinates,
    outliers,
    passed_by,
    repairs,
    has_perigee,
    perigee,
    covariance,
    first
});

/// The times of an [`Outcome`]. They mean nothing if the `first` has no variance.
#[derive(Clone, Copy)]
pub struct Times<A: Algebra> {
    /// On the first measured surface.
    pub first: Time<A>,
    /// At the perigee.
    pub perigee: Clock<A>,
}
record!(Times { first, perigee });

/// A track on one surface, before its material. Each state comes with its variances.
#[derive(Clone, Copy)]
pub struct SurfaceState<A: Algebra> {
    /// The surface's [`Role`].
    pub role: Real<A>,
    /// The forward filter's increment of χ².
    pub chi2: Real<A>,
    /// From the measurements before.
    pub predicted: [Vector5<A>; 2],
    /// With this one too.
    pub filtered: [Vector5<A>; 2],
    /// From all of them.
    pub smoothed: [Vector5<A>; 2],
    /// The measurement less the state from all *other* measurements, and the variances of that.
    pub unbiased: [[Real<A>; 2]; 2],
}
record!(SurfaceState { role, chi2, predicted, filtered, smoothed, unbiased });

/// What a surface was to a track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Without a measurement, and missed by the estimate.
    Missed,
    /// Crossed for its material.
    Passive,
    /// Measured.
    Measured,
    /// Measured, but left out of the fit.
    Outlier,
    /// A module that was crossed without leaving a measurement.
    Hole,
}

impl Role {
    /// Every role, in the order of their numbers.
    pub const ALL: &[Self] =
        &[Self::Missed, Self::Passive, Self::Measured, Self::Outlier, Self::Hole];

    /// Its name in output files.
    pub fn name(self) -> &'static str {
        ["missed", "passive", "measured", "outlier", "hole"][self as usize]
    }

    /// The number that a kernel holds it as.
    #[inline(always)]
    pub fn code(self) -> f64 {
        f64::from(self as u8)
    }
}

/// What a passive surface counts for in [`Outcome::passed_by`]. That is more than all modules can.
pub const PASSIVE: f64 = 2048.0;
