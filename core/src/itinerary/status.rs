//! How a track's fit ends.

use std::fmt;

use crate::algebra::{Algebra, Mask, Real};
use crate::record;

/// How a fit ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Status {
    /// It has a result.
    Ok,
    /// The trajectory does not meet a measured surface.
    Unreachable,
    /// The particle runs out of energy before its last measurement.
    Stopped,
    /// A variance or χ² came out negative.
    NegativeVariance,
    /// A result overflowed or is NaN.
    NotFinite,
    /// It has fewer than three measurements, or fewer coordinates than parameters.
    TooFewMeasurements,
    /// It has more surfaces than a kernel takes.
    TooManySteps,
    /// A measurement is NaN or infinite, has no usable variance, or lies on no known surface.
    BadMeasurement,
    /// The seed is NaN or out of range, or a variance of it is not positive.
    BadSeed,
    /// The measurements alone give no starting point, so a seed must be supplied.
    NeedsSeed,
    /// The fit was repeated about its own result, and that kept moving. Or the hits follow no one
    /// helix, and no trajectory through them was found.
    NotConverged,
    /// It needs the field at a point outside the map.
    OutsideField,
    /// Its own particle is neutral, or has no usable mass.
    BadParticle,
}

impl Status {
    /// Every status, in the order of their numbers.
    pub const ALL: &[Self] = &[
        Self::Ok,
        Self::Unreachable,
        Self::Stopped,
        Self::NegativeVariance,
        Self::NotFinite,
        Self::TooFewMeasurements,
        Self::TooManySteps,
        Self::BadMeasurement,
        Self::BadSeed,
        Self::NeedsSeed,
        Self::NotConverged,
        Self::OutsideField,
        Self::BadParticle,
    ];

    /// The number that a kernel holds it as.
    #[inline(always)]
    pub fn code(self) -> f64 {
        f64::from(self as u8)
    }

    /// Its name in output files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unreachable => "unreachable",
            Self::Stopped => "stopped",
            Self::NegativeVariance => "negative_variance",
            Self::NotFinite => "not_finite",
            Self::TooFewMeasurements => "too_few_measurements",
            Self::TooManySteps => "too_many_steps",
            Self::BadMeasurement => "bad_measurement",
            Self::BadSeed => "bad_seed",
            Self::NeedsSeed => "needs_seed",
            Self::NotConverged => "not_converged",
            Self::OutsideField => "outside_field",
            Self::BadParticle => "bad_particle",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl std::error::Error for Status {}

/// The number that stands in place of a [`Status`] for a track that must be tried again, with a
/// thorough plan and room for more surfaces.
pub const DEFERRED: f64 = -1.0;

/// A [`Status`] or [`DEFERRED`] in each lane. The first failure is the one that is reported.
#[derive(Clone, Copy)]
pub struct Verdict<A: Algebra> {
    code: Real<A>,
}
record!(Verdict { code });

impl<A: Algebra> Verdict<A> {
    /// Nothing has failed.
    #[inline(always)]
    pub fn ok(algebra: A) -> Self {
        Self { code: algebra.real(Status::Ok.code()) }
    }

    /// The lanes in which nothing has failed.
    #[inline(always)]
    pub fn is_ok(&self) -> Mask<A> {
        self.is(Status::Ok)
    }

    /// The lanes that have ended with `status`.
    #[inline(always)]
    pub fn is(&self, status: Status) -> Mask<A> {
        self.code.equals(status.code())
    }

    /// Fails the lanes of `mask`.
    #[inline(always)]
    pub fn fail(&mut self, mask: Mask<A>, status: Status) {
        self.code = (mask & self.is_ok()).pick(status.code(), self.code);
    }

    /// Leaves the lanes of `mask` to another try.
    #[inline(always)]
    pub fn defer(&mut self, mask: Mask<A>) {
        self.code = (mask & self.is_ok()).pick(DEFERRED, self.code);
    }

    /// Its number.
    #[inline(always)]
    pub fn code(&self) -> Real<A> {
        self.code
    }
}
