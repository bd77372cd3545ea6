//! The forward filter, from the seed to the last measurement.

use super::port::walk;
use super::review::Round;
use super::trail::{Hit, Leg, Slots, State, Tally};
use super::{Fitter, Input, Landmark, Port, Role, Seed, Span, Status, Step};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::elementary::wrap_angle;
use crate::filter::{Estimate, Filter, Innovation};
use crate::linear::{Vector5, array};
use crate::material::{self, Noise, Sense};
use crate::parameters::{Direction, LOC0, LOC1, PHI, QOP, THETA, is_clear_of_the_poles};
use crate::profile::Site;
use crate::stepper::Goal;
use crate::surface::Surface;
use crate::transport::{Arrival, Departure, transport};
use crate::{isolated, record, when};

/// A track between two surfaces.
#[derive(Clone, Copy)]
pub(super) struct Traveller<A: Algebra, C> {
    /// The reference trajectory.
    pub departure: Departure<A>,
    pub deviation: Vector5<A>,
    pub covariance: C,
    pub tally: Tally<A>,
    /// The path to the passive surfaces that were missed since the departure.
    pub missed_path: Real<A>,
}
record!(Traveller[C][C: Record<A>] { departure, deviation, covariance, tally, missed_path });

impl<A: Algebra, C: Copy> Traveller<A, C> {
    #[inline(always)]
    pub fn state(&self) -> Estimate<A, C> {
        let reference = self.departure.parameters;
        Estimate { reference, deviation: self.deviation, covariance: self.covariance }
    }
}

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// Runs the filter, and returns its account and its last covariance. A thorough plan says which
    /// `round` this is.
    #[inline(always)]
    pub(super) fn forward(&self, round: Option<&Round<A>>) -> (Tally<A>, F::Covariance) {
        let a = self.math.algebra;
        isolated!(a, {
            let seed: Seed<A> = self.port.load(Input::Seed);
            let mut surface: Surface<A> =
                self.port.load(Input::Surface(self.port.row(Landmark::Seed)));
            surface.centre = surface.centre + seed.origin;
            let start = Traveller {
                departure: Departure::new(self.math, &surface, seed.parameters),
                covariance: F::prior(&seed.variances),
                ..Traveller::zero(a)
            };
            let running = seed.running.gt(0.0);
            let end = walk!(self.port, Span::Outward, start, |row, track| {
                self.step_outward(row, track, running, round)
            });
            (end.tally, end.covariance)
        })
    }

    #[inline(always)]
    fn step_outward(
        &self,
        row: P::Row,
        mut track: Traveller<A, F::Covariance>,
        running: Mask<A>,
        round: Option<&Round<A>>,
    ) -> Traveller<A, F::Covariance> {
        let a = self.math.algebra;
        let step: Step<A> = self.port.load(Input::Step(row));
        let surface = self.port.load(Input::Surface(row));
        let measured = step.is_measured();
        let with_azimuth = measured | a.mask(round.is_some());
        let arrival = self.set_out(&mut track, &surface, step.path, measured, with_azimuth);

        let (track, noise, role) =
            when!(arrival.arrived, (track, Noise::zero(a), Real::zero(a)), {
                let (mut state, mut tally) = (self.predict(&track, &arrival), track.tally);
                if round.is_some() {
                    self.keep(row, Slots::<A, F>::PREDICTED, &state);
                }
                let role;
                (state, tally, role) =
                    when!(measured, (state, tally, a.real(Role::Passive.code())), {
                        self.measure(row, &surface, &step, state, tally, round)
                    });
                let first =
                    self.port.number(row).equals(self.port.number(self.port.row(Landmark::First)));
                when!(first | a.mask(round.is_some()), (), {
                    self.keep(row, Slots::<A, F>::FILTERED, &state);
                });

                // The first round may follow the filter. Later ones follow the track smoothed before.
                let mut target = (running & measured, state.reference + state.deviation);
                if let Some(round) = round {
                    target = when!(round.is_refit(), target, self.smoothed_before(row, &state));
                }
                let moved = target.0;
                state = when!(moved, state, self.refer_to(&surface, state, target.1));
                let (track, noise) =
                    self.leave(row, &surface, &arrival, &state, moved, tally, Sense::Forward);
                (track, noise, role)
            });
        self.keep(row, Slots::<A, F>::LEG, &Leg { jacobian: arrival.jacobian, noise, role });
        track
    }

    /// Transports the reference to `surface`. A track that misses it fails in the lanes of `needed`,
    /// and otherwise stays where it is.
    #[inline(always)]
    pub(super) fn set_out(
        &self,
        track: &mut Traveller<A, F::Covariance>,
        surface: &Surface<A>,
        path: Real<A>,
        needed: Mask<A>,
        with_azimuth: Mask<A>,
    ) -> Arrival<A> {
        let active = surface.exists() & track.tally.is_ok();
        let goal = Goal { surface, path: track.missed_path + path, active };
        let arrival =
            transport(self.math, &self.constants.field, &track.departure, goal, with_azimuth);
        track.missed_path = goal.path;
        let lost = needed & !arrival.arrived;
        track.tally.status = when!(lost, track.tally.status, {
            let (mut tally, from) = (track.tally, track.departure.parameters);
            tally.fail(!(from[PHI] + from[THETA] + from[QOP]).is_finite(), Status::NotFinite);
            tally.fail(lost, Status::Unreachable);
            tally.status
        });
        arrival
    }

    #[inline(always)]
    pub(super) fn predict(
        &self,
        track: &Traveller<A, F::Covariance>,
        arrival: &Arrival<A>,
    ) -> State<A, F> {
        let mut deviation = &arrival.jacobian * track.deviation;
        deviation[PHI] = deviation[PHI] + arrival.rounding[0];
        deviation[THETA] = deviation[THETA] + arrival.rounding[1];
        let mut covariance = track.covariance;
        F::transport(self.math, &mut covariance, &arrival.jacobian);
        Estimate { reference: arrival.parameters, deviation, covariance }
    }

    /// The measurement of `step` against `state`, with loc0 taken on this `side` of a wire.
    #[inline(always)]
    pub(super) fn innovation(
        &self,
        surface: &Surface<A>,
        step: &Step<A>,
        side: Real<A>,
        state: &State<A, F>,
    ) -> Innovation<A> {
        let (a, calls) = (self.math.algebra, self.math.at(Site::Filter));
        let measurement = [step.measurement[0] * side, step.measurement[1]];
        let offset = surface.wrap(self.math, array!(a, 2, |k| measurement[k] - state.reference[k]));
        let used = array!(a, 2, |k| step.variance[k].gt(0.0));
        Innovation {
            residual: array!(a, 2, |k| used[k].pick(offset[k] - state.deviation[k], 0.0)),
            weight: array!(a, 2, |k| used[k]
                .pick(calls.recip(used[k].pick(step.variance[k], 1.0)), 0.0)),
        }
    }

    /// Takes the measurement, and returns the surface's role too.
    #[inline(always)]
    fn measure(
        &self,
        row: P::Row,
        surface: &Surface<A>,
        step: &Step<A>,
        mut state: State<A, F>,
        mut tally: Tally<A>,
        round: Option<&Round<A>>,
    ) -> (State<A, F>, Tally<A>, Real<A>) {
        let a = self.math.algebra;
        let (mut side, mut role) = (a.real(1.0), a.real(Role::Measured.code()));
        if let Some(round) = round {
            side = self.choose_side(row, surface, &state, round);
        }
        let mut innovation = self.innovation(surface, step, side, &state);
        if round.is_some() {
            let outlier = side.equals(0.0);
            innovation = outlier.select(Record::zero(a), innovation);
            role = outlier.pick(Role::Outlier.code(), role);
            tally.outliers = tally.outliers + outlier.pick(1.0, 0.0);
        }

        let update = F::update(self.math, Site::Filter, &mut state.covariance, &innovation);
        state.deviation = state.deviation + update.correction;
        tally.chi2 = tally.chi2 + update.chi2;
        for weight in innovation.weight {
            tally.coordinates = tally.coordinates + weight.gt(0.0).pick(1.0, 0.0);
        }
        self.keep(row, Slots::<A, F>::HIT, &Hit { innovation, correction: update.correction });
        if self.plan == super::Plan::WithStates {
            self.keep(row, Slots::<A, F>::CHI2, &update.chi2);
        }
        (state, tally, role)
    }

    /// The same state about another reference. Near a pole the angles stay as they are, since a
    /// deviation is a valid turn of the direction there, but not a valid change of φ and θ.
    #[inline(always)]
    pub(super) fn refer_to(
        &self,
        surface: &Surface<A>,
        state: State<A, F>,
        mut reference: Vector5<A>,
    ) -> State<A, F> {
        let old = state.reference;
        let clear = is_clear_of_the_poles(old[THETA]) & is_clear_of_the_poles(reference[THETA]);
        (reference[PHI], reference[THETA]) =
            clear.select((reference[PHI], reference[THETA]), (old[PHI], old[THETA]));
        let mut shift = reference - old;
        [shift[LOC0], shift[LOC1]] = surface.wrap(self.math, [shift[LOC0], shift[LOC1]]);
        shift[PHI] = wrap_angle(shift[PHI]);
        Estimate { reference, deviation: state.deviation - shift, ..state }
    }

    /// Crosses the surface's material, and makes ready for the next flight. `moved` has the lanes
    /// whose reference is no longer the one that arrived.
    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    pub(super) fn leave(
        &self,
        row: P::Row,
        surface: &Surface<A>,
        arrival: &Arrival<A>,
        state: &State<A, F>,
        moved: Mask<A>,
        mut tally: Tally<A>,
        sense: Sense,
    ) -> (Traveller<A, F::Covariance>, Noise<A>) {
        let (math, parameters) = (self.math, state.reference);
        let direction = Direction::new(math, parameters[PHI], parameters[THETA]);
        let (position, chart) = when!(moved, (arrival.position, arrival.chart), {
            surface.place(math, [parameters[LOC0], parameters[LOC1]], direction.tangent())
        });
        let mut departure = Departure { parameters, position, direction, chart };

        let slab = self.port.load(Input::Slab(row));
        let passage = material::cross(math, surface, &slab, self.constants.mass, &departure, sense);
        departure.parameters[QOP] = passage.qop;
        tally.fail(passage.stopped, Status::Stopped);
        let mut covariance = state.covariance;
        F::scatter(math, &mut covariance, &passage.noise);

        let (deviation, missed_path) = (state.deviation, math.algebra.real(0.0));
        (Traveller { departure, deviation, covariance, tally, missed_path }, passage.noise)
    }
}
