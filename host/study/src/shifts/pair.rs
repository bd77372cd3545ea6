//! The two fits of one track.

use helixfit_model::fit::Status;
use helixfit_model::fits::Fits;
use nalgebra::Vector6;

use crate::parameters::{TIME, count, difference, sigmas, values};

/// How one track's fit stands to the reference's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pair {
    /// The reference has no fit to set it against.
    NoReference,
    /// Only the reference has one.
    Lost,
    /// The two dropped different measurements.
    CutFlip,
    /// They went through different surfaces, or through different bins of material.
    RouteFlip,
    /// One of them has no perigee.
    NoPerigee,
    /// `(fit − reference) / σ of the reference`, for each parameter. That of an unfitted time is 0.
    Shift(Vector6<f64>),
}

impl Pair {
    /// That of the track in `row`.
    pub fn of(fits: &Fits, reference: &Fits, row: usize) -> Self {
        // A table of another fitter may have no χ², and then has no count of coordinates either.
        let counts = |of: &Fits| (!of.chi2[row].is_nan()).then(|| (of.outliers[row], of.ndf[row]));
        if reference.status[row] != Status::Ok {
            Self::NoReference
        } else if fits.status[row] != Status::Ok || count(fits, row) < count(reference, row) {
            Self::Lost
        } else if counts(fits).zip(counts(reference)).is_some_and(|(own, other)| own != other) {
            Self::CutFlip
        } else if fits.route[row] != reference.route[row] {
            Self::RouteFlip
        } else if !fits.has_perigee(row) || !reference.has_perigee(row) {
            Self::NoPerigee
        } else {
            let moved = difference(&values(fits, row), &values(reference, row));
            let mut shift = moved.component_div(&sigmas(reference, row));
            if reference.times[row].is_none() {
                shift[TIME] = 0.0;
            }
            Self::Shift(shift)
        }
    }

    /// The shifts, if it has any.
    pub fn shift(self) -> Option<Vector6<f64>> {
        if let Self::Shift(shift) = self { Some(shift) } else { None }
    }

    /// The size of the largest shift. That of a lost track is infinite.
    pub fn largest(self) -> Option<f64> {
        if self == Self::Lost { Some(f64::INFINITY) } else { Some(self.shift()?.amax()) }
    }
}
