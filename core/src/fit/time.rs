//! The measured times, on one more way back along the trail of a fit that has settled.
//!
//! The first measured surface gets the state of a filter over all six parameters.
//!
//! The times can measure a slow particle's q/p far better than its bending does. It then matters that
//! its loss of energy was taken at another q/p, so this filter has that derivative too. If the two
//! lie far apart, the fit is repeated: see `pace`.

use super::forward::Traveller;
use super::port::walk;
use super::trail::{Slots, Smoothed};
use super::{Fitter, Port, Role, Span};
use crate::algebra::{Algebra, Mask, Part, Real, Record};
use crate::filter::{Estimate, Filter, Lapse, Slowing, TimedHindsight};
use crate::itinerary::{Detail, Time};
use crate::linear::{Vector5, array, dot};
use crate::material::{self, Kinematics, Sense};
use crate::parameters::QOP;
use crate::profile::Site;
use crate::surface::Surface;
use crate::transport::Arrival;
use crate::{change, isolated, record, when};

/// Below this βγ the times measure the momentum well, and the loss of energy depends steeply on it.
const SLOW: f64 = 2.0;

/// That dependence is taken over this share of q/p.
const NUDGE: f64 = 0.01;

/// The smoothed track's time of flight, as far as it has been added up on the way back.
#[derive(Clone, Copy)]
struct Stopwatch<A: Algebra> {
    /// From the seed to the first measurement.
    before: Real<A>,
    /// From there to a perigee beyond it.
    beyond: Real<A>,
    /// How that depends on the next state that is met.
    slope: Vector5<A>,
    /// The measured times.
    times: Real<A>,
}
record!(Stopwatch { before, beyond, slope, times });

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// The time that `track` takes to its `arrival`.
    #[inline(always)]
    pub(super) fn lapse(
        &self,
        track: &Traveller<A, F::Covariance>,
        arrival: &Arrival<A>,
    ) -> Lapse<A> {
        let (a, particle, qop) =
            (self.math.algebra, &self.particle, track.departure.parameters[QOP]);
        isolated!(a, {
            let speed = Kinematics::new(self.math, particle.mass, qop * particle.per_charge);
            let [slowness, by_inv_p] = speed.slowness(self.math);
            let mut slope = array!(a, 5, |i| arrival.lengthening[i] * slowness);
            let by_qop = (by_inv_p * particle.per_charge).copysign(qop);
            slope[QOP] = arrival.path.mul_add(by_qop, slope[QOP]);
            let time = arrival.path.mul_add(slowness, dot(&slope, &track.state.deviation.entries));
            Lapse { time, slope: slope.into() }
        })
    }

    /// The lanes whose particle is [`SLOW`] at this `qop`.
    #[inline(always)]
    pub(super) fn is_slow(&self, qop: Real<A>) -> Mask<A> {
        (qop.abs() * self.particle.per_charge * self.particle.mass).gt(1.0 / SLOW)
    }

    /// What a row's material has just done to an error of the q/p of `track`, unless that has `stopped`.
    #[inline(always)]
    pub(super) fn slowing(
        &self,
        row: P::Row,
        surface: &Surface<A>,
        track: &Traveller<A, F::Covariance>,
        stopped: Mask<A>,
    ) -> Slowing<A> {
        let (math, particle, qop) = (self.math, &self.particle, track.state.reference[QOP]);
        let excess = when!(self.is_slow(qop) & !stopped, math.algebra.real(0.0), {
            let (mut faster, slab) = (track.departure, self.port.slab(row));
            faster.parameters[QOP] = qop * (1.0 - NUDGE);
            let kind = (particle, self.scope.details);
            let passage = material::cross(math, surface, &slab, kind, &faster, Sense::Forward);
            let more =
                (track.departure.parameters[QOP] - qop) - (passage.qop - faster.parameters[QOP]);
            math.at(Site::EnergyLoss).div(more, qop * NUDGE)
        });
        Slowing { gain: excess + 1.0, offset: excess * track.state.deviation[QOP] }
    }

    /// Gives `smoothed` its time, and what the times say of its first state and its χ². Returns the
    /// lanes that have more than one time.
    #[inline(always)]
    pub(super) fn fit_time(&self, smoothed: &mut Smoothed<A, F::Covariance>) -> Mask<A> {
        let (math, a, marks) = (self.math, self.math.algebra, &self.marks);
        isolated!(a, {
            let _part = Part::Smoother.enter(a);
            let forward: (Estimate<A, F::Covariance>, Real<A>) = Record::zero(a);
            let mut known = (TimedHindsight::new(a), Stopwatch::zero(a), forward);
            walk!(self.port, Span::Back, &mut known, |row, (hindsight, watch, forward)| {
                let (leg, number) = (self.kept(row, Slots::<A, F>::LEG), self.port.number(row));
                let detail = self.shear(row).0.unwrap_or(Detail::zero(a));
                let reached = leg.was_crossed() & number.ge(marks.first);
                let timed =
                    reached & leg.role.equals(Role::Measured.code()) & detail.time.variance.gt(0.0);
                change!(leg.was_crossed(), watch, |watch| self.add_up(row, watch));
                watch.times = watch.times + timed.pick(1.0, 0.0);

                change!(reached, hindsight, |hindsight| {
                    hindsight.scatter_back(math, &leg.noise);
                    hindsight.slow_back(math, self.kept(row, Slots::<A, F>::SLOWING));
                });
                change!(timed, hindsight, |hindsight| hindsight.take_time(math, detail.time));
                *forward = when!(number.equals(marks.first), *forward, {
                    (self.kept(row, Slots::<A, F>::FILTERED), self.kept(row, Slots::<A, F>::CHI2))
                });
                change!(reached & number.gt(marks.first), hindsight, |hindsight| {
                    change!(leg.was_measured(), hindsight, |hindsight| {
                        let effect = self.kept(row, Slots::<A, F>::EFFECT);
                        hindsight.take_position(
                            math,
                            &effect.innovation,
                            detail.shear,
                            &effect.correction,
                        );
                    });
                    let lapse = self.kept(row, Slots::<A, F>::LAPSE);
                    hindsight.transport_back(math, &self.jacobian_of(row, &leg), &lapse);
                });
            });

            let (hindsight, watch, (Estimate { reference, deviation, covariance }, first_chi2)) =
                known;
            let covariance = F::factors(math, &covariance);
            let (state, clock, chi2) =
                hindsight.combine(math, &Estimate { reference, deviation, covariance });
            (smoothed.clock, smoothed.to_perigee) = (clock, watch.beyond);
            // One time tells nothing of the other parameters.
            change!(watch.times.gt(1.0), smoothed, |Smoothed { first, tally, .. }| {
                *first = F::with_times(first, &state);
                (tally.chi2, tally.coordinates) =
                    (first_chi2 + chi2, tally.coordinates + watch.times - 1.0);
            });
            if self.scope.details {
                let Time { value, variance } = self.port.traits().time;
                let of_seed = Time { value: value + watch.before, variance };
                smoothed.clock.time = watch.times.gt(0.0).select(clock.time, of_seed);
            }
            watch.times.gt(1.0)
        })
    }

    /// Adds the flight to a row that was crossed.
    #[inline(always)]
    fn add_up(&self, row: P::Row, watch: &mut Stopwatch<A>) {
        let (number, marks) = (self.port.number(row), &self.marks);
        let Lapse { time, slope } = self.kept(row, Slots::<A, F>::LAPSE);
        watch.before = watch.before + number.le(marks.first).pick(time, 0.0);
        change!(number.ge(marks.first) & number.le(marks.perigee), watch, |watch| {
            let filtered = self.kept(row, Slots::<A, F>::FILTERED).deviation;
            let moved = self.kept(row, Slots::<A, F>::SMOOTHED).deviation - filtered;
            let flight = number.gt(marks.first).pick(time, 0.0);
            watch.beyond = watch.beyond + dot(&watch.slope.entries, &moved.entries) + flight;
            watch.slope = slope;
        });
    }
}
