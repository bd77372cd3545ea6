//! From the first measurement back through the material to the perigee, and the result.

use super::forward::Traveller;
use super::port::walk;
use super::trail::{State, Tally};
use super::{Fitter, Landmark, Outcome, Port, Span, Status};
use crate::algebra::{Algebra, Part, Real, Record, Visitor};
use crate::change;
use crate::elementary::wrap_angle;
use crate::filter::Filter;
use crate::linear::Vector5;
use crate::material::Sense;
use crate::parameters::{LOC0, LOC1, PHI};
use crate::surface::{Kind, Surface};
use crate::transport::Departure;

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// The result, given the smoothed state on the first measured surface.
    #[inline(always)]
    pub(super) fn inward(&self, tally: Tally<A>, first: &State<A, F>) -> Outcome<A> {
        let a = self.math.algebra;
        let surface = self.port.surface(self.port.row(Landmark::First));
        let first = self.settle(&surface, first);
        let on_first = self.summary(&surface, &first);
        let departure = Departure::new(self.math, &surface, first.reference);
        let mut track = Traveller { departure, state: first, tally, missed_path: a.real(0.0) };
        walk!(self.port, Span::Inward, &mut track, |row, track| {
            let (path, surface) = (self.port.step(row).path, self.port.surface(row));
            let (needed, nowhere) = (surface.is(Kind::Perigee), a.mask(false));
            let arrival = self.set_out(track, &surface, path, needed, nowhere);
            change!(arrival.arrived, track, |track| {
                self.predict(&mut track.state, &arrival);
                self.leave(row, &surface, &arrival, track, nowhere, Sense::Backward);
            })
        });

        let _part = Part::Results.enter(a);
        let (end, mut tally) = (track.state, track.tally);
        let mut perigee = end.reference + end.deviation;
        perigee[PHI] = wrap_angle(end.reference[PHI]) + end.deviation[PHI];
        let flaws = F::flaws(a, &end.covariance);
        let outcome = Outcome {
            status: tally.status,
            chi2: tally.chi2,
            coordinates: tally.coordinates,
            outliers: tally.outliers,
            repairs: flaws.repaired,
            perigee,
            covariance: F::matrix(&end.covariance),
            first: on_first,
        };

        let mut negative = flaws.fatal.gt(0.0) | outcome.chi2.lt(0.0);
        for i in 0..5 {
            negative = negative | outcome.covariance[(i, i)].le(0.0) | on_first[1][i].le(0.0);
        }
        tally.fail(negative, Status::NegativeVariance);
        tally.fail(!NanIfNotFinite::of(a, outcome).equals(0.0), Status::NotFinite);
        Outcome { status: tally.status, ..outcome }
    }

    /// A settled state's parameters, each within its range, and their variances.
    #[inline(always)]
    pub(super) fn summary(&self, surface: &Surface<A>, state: &State<A, F>) -> [Vector5<A>; 2] {
        let mut parameters = state.reference;
        parameters[PHI] = wrap_angle(parameters[PHI]) + state.deviation[PHI];
        [parameters[LOC0], parameters[LOC1]] =
            surface.wrap(self.math, [parameters[LOC0], parameters[LOC1]]);
        [parameters, F::matrix(&state.covariance).diagonal()]
    }
}

/// Sums 0 times each number of a record.
struct NanIfNotFinite<A: Algebra>(Real<A>);

impl<A: Algebra> NanIfNotFinite<A> {
    #[inline(always)]
    fn of<R: Record<A>>(algebra: A, record: R) -> Real<A> {
        let mut sum = Self(algebra.real(0.0));
        R::zero(algebra).visit(&record, &mut sum);
        sum.0
    }
}

impl<A: Algebra> Visitor<A> for NanIfNotFinite<A> {
    #[inline(always)]
    fn real(&mut self, _: &mut Real<A>, x: Real<A>) {
        self.0 = x.mul_add(0.0, self.0);
    }
}
