//! From the first measurement back through the material to the perigee, and the result.

use super::forward::Traveller;
use super::port::walk;
use super::trail::{Smoothed, State};
use super::{Fitter, Outcome, Plan, Port, Span, Status, Times};
use crate::algebra::{Algebra, Mask, Part, Real, Record, Visitor};
use crate::elementary::wrap_angle;
use crate::filter::{Clock, Filter};
use crate::itinerary::Verdict;
use crate::linear::Vector5;
use crate::material::Sense;
use crate::parameters::{LOC0, LOC1, PHI};
use crate::surface::{Kind, Surface};
use crate::transport::{Departure, transport};
use crate::{change, isolated};

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// The result of a fit that has been `smoothed`.
    #[inline(always)]
    pub(super) fn inward(
        &self,
        smoothed: &Smoothed<A, F::Covariance>,
    ) -> (Verdict<A>, Outcome<A>, Times<A>) {
        let (a, tally) = (self.math.algebra, smoothed.tally);
        let (surface, path) = self.port.first_stop();
        let first = self.settle(&surface, &smoothed.first);
        let on_first = self.summary(&surface, &first);
        let departure = Departure::new(self.math, &surface, first.reference);
        let mut times = Times { first: smoothed.clock.time, perigee: smoothed.clock };
        let track = Traveller { departure, state: first, tally, path };
        let (end, reached) = self.to_the_perigee(track, &mut times.perigee);
        let beyond = smoothed.has_perigee & a.mask(self.plan != Plan::Quick);
        let end = beyond.select(smoothed.perigee, end);
        let mut later = Clock { time: times.first, covariance: Vector5::zero(a) };
        later.time.value = later.time.value + smoothed.to_perigee;
        times.perigee = beyond.select(later, times.perigee);

        let _part = Part::Results.enter(a);
        let mut perigee = end.reference + end.deviation;
        perigee[PHI] = wrap_angle(end.reference[PHI]) + end.deviation[PHI];
        let (flaws, covariance) = (F::flaws(a, &end.covariance), F::matrix(&end.covariance));
        let has_perigee = (reached | beyond) & is_finite(a, (perigee, covariance));

        let mut negative = flaws.fatal.gt(0.0) | tally.chi2.lt(0.0);
        for i in 0..5 {
            negative =
                negative | (has_perigee & covariance[(i, i)].le(0.0)) | on_first[1][i].le(0.0);
        }
        let mut verdict = tally.verdict;
        verdict.fail(negative, Status::NegativeVariance);
        verdict.fail(!is_finite(a, (tally.chi2, on_first)), Status::NotFinite);
        if self.scope.time {
            verdict.fail(!is_finite(a, times.first), Status::NotFinite);
        }
        let outcome = Outcome {
            chi2: tally.chi2,
            coordinates: tally.coordinates,
            outliers: tally.outliers,
            passed_by: tally.passed_by,
            repairs: flaws.repaired,
            has_perigee: has_perigee.pick(1.0, 0.0),
            perigee,
            covariance,
            first: on_first,
        };
        (verdict, outcome, times)
    }

    /// The state at a perigee before the first measurement, and the lanes that have got there. The
    /// `clock` goes along.
    #[inline(always)]
    fn to_the_perigee(
        &self,
        track: Traveller<A, F::Covariance>,
        clock: &mut Clock<A>,
    ) -> (State<A, F>, Mask<A>) {
        let nowhere = self.math.algebra.mask(false);
        let mut going = (track, nowhere, *clock);
        walk!(self.port, Span::Inward, &mut going, |row, (track, reached, clock)| {
            let surface = self.surface(row);
            let goal = self.goal(row, track, &surface);
            let arrival = transport(self.math, &self.magnet, &track.departure, goal, nowhere);
            if self.scope.time {
                change!(arrival.arrived, clock, |clock| isolated!(self.math.algebra, {
                    let (p, lapse) =
                        (F::matrix(&track.state.covariance), self.lapse(track, &arrival));
                    clock.transport(&p, &lapse, &arrival.jacobian);
                }));
            }
            *reached = *reached | (arrival.arrived & surface.is(Kind::Perigee));
            change!(arrival.arrived, track, |track| {
                self.predict(&mut track.state, None, &arrival);
                let (noise, _) =
                    self.leave(row, &surface, &arrival, track, nowhere, Sense::Backward);
                F::scatter(self.math, &mut track.state.covariance, None, &noise);
            })
        });
        *clock = going.2;
        (going.0.state, going.1)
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

/// The lanes in which no number of `record` is infinite or NaN.
#[inline(always)]
fn is_finite<A: Algebra, R: Record<A>>(algebra: A, record: R) -> Mask<A> {
    let mut sum = NanIfNotFinite(algebra.real(0.0));
    R::zero(algebra).visit(&record, &mut sum);
    sum.0.equals(0.0)
}

/// Sums 0 times each number of a record.
struct NanIfNotFinite<A: Algebra>(Real<A>);

impl<A: Algebra> Visitor<A> for NanIfNotFinite<A> {
    #[inline(always)]
    fn real(&mut self, _: &mut Real<A>, x: Real<A>) {
        self.0 = x.mul_add(0.0, self.0);
    }
}
