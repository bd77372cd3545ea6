//! The way back, along the trail of the forward filter.

use super::port::walk;
use super::trail::{Leg, Slots, State};
use super::{Fitter, Plan, Port, Span};
use crate::algebra::{Algebra, Part, Record};
use crate::filter::{Estimate, Filter};
use crate::linear::Symmetric;
use crate::profile::Site;
use crate::{change, isolated, when};

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// The smoothed state on the first measured surface, given the forward filter's `last`.
    #[inline(always)]
    pub(super) fn smooth_to_first(&self, last: &F::Covariance) -> State<A, F> {
        let a = self.math.algebra;
        let _part = Part::Smoother.enter(a);
        let mut known = (self.turn_back(last), State::<A, F>::zero(a));
        if F::adjoint(self.math, &mut known.0).is_some() {
            isolated!(a, self.recall_predictions());
        }
        walk!(self.port, Span::Back, &mut known, |row, (hindsight, first)| {
            let (leg, number) = (self.kept(row, Slots::<A, F>::LEG), self.port.number(row));
            change!(leg.was_crossed() & number.ge(self.marks.first), hindsight, |hindsight| {
                F::scatter_back(self.math, hindsight, &leg.noise);
            });
            *first = when!(number.equals(self.marks.first), *first, {
                self.smooth(row, &leg, hindsight)
            });
            change!(leg.was_crossed() & number.gt(self.marks.first), hindsight, |hindsight| {
                self.retrace(row, &leg, hindsight);
            })
        });
        known.1
    }

    /// The hindsight beyond the last measurement.
    #[inline(always)]
    pub(super) fn turn_back(&self, last: &F::Covariance) -> F::Hindsight {
        let a = self.math.algebra;
        let mut hindsight = F::turn_back(a, last);
        if let Some(adjoint) = F::adjoint(self.math, &mut hindsight) {
            (*adjoint.vector, *adjoint.matrix) = Record::zero(a);
        }
        hindsight
    }

    /// The smoothed state of a row, given the hindsight from just before its material.
    #[inline(always)]
    pub(super) fn smooth(&self, row: P::Row, leg: &Leg<A>, later: &F::Hindsight) -> State<A, F> {
        let mut both = (self.kept(row, Slots::<A, F>::FILTERED), *later);
        if F::adjoint(self.math, &mut both.1).is_some() {
            // traccc starts from the predicted state, although the filtered one is at hand.
            change!(leg.was_measured(), &mut both, |(state, hindsight)| {
                let correction = self.kept(row, Slots::<A, F>::EFFECT).correction;
                state.deviation = state.deviation - correction;
                state.covariance = self.predicted_covariance(row);
                self.measure_back(row, hindsight);
            });
        }
        F::combine(self.math, &both.0, &both.1)
    }

    /// From just before a surface's material, through its measurement, to the surface before.
    #[inline(always)]
    pub(super) fn retrace(&self, row: P::Row, leg: &Leg<A>, hindsight: &mut F::Hindsight) {
        change!(leg.was_measured(), hindsight, |hindsight| self.measure_back(row, hindsight));
        F::transport_back(self.math, hindsight, &self.jacobian_of(row, leg));
    }

    /// Refers the hindsight to a row's predicted state, with its measurement.
    #[inline(always)]
    fn measure_back(&self, row: P::Row, hindsight: &mut F::Hindsight) {
        let (math, shear) = (self.math, self.shear(row));
        let effect = self.kept(row, Slots::<A, F>::EFFECT);
        if F::adjoint(math, hindsight).is_none() {
            F::recentre(hindsight, &effect.correction);
        }
        shear.transport_back::<F>(math, -1.0, hindsight);
        match F::adjoint(math, hindsight) {
            Some(mut adjoint) => adjoint.include(math, &self.as_measured(row), &effect.innovation),
            None => F::update_back(math, hindsight, &effect.innovation),
        }
        shear.transport_back::<F>(math, 1.0, hindsight);
    }

    /// The state that all measurements but the row's own give.
    #[inline(always)]
    pub(super) fn without_own(&self, row: P::Row, mut hindsight: F::Hindsight) -> State<A, F> {
        let (math, effect) = (self.math, self.kept(row, Slots::<A, F>::EFFECT));
        if F::adjoint(math, &mut hindsight).is_none() {
            F::recentre(&mut hindsight, &effect.correction);
        } else {
            let shear = self.shear(row);
            shear.transport_back::<F>(math, -1.0, &mut hindsight);
            if let Some(mut adjoint) = F::adjoint(math, &mut hindsight) {
                adjoint.omit(math, &self.as_measured(row), &effect.innovation);
            }
            shear.transport_back::<F>(math, 1.0, &mut hindsight);
        }
        F::combine(math, &self.kept(row, Slots::<A, F>::PREDICTED), &hindsight)
    }

    /// A row's predicted covariance, in the coordinates that are measured independently.
    #[inline(always)]
    fn as_measured(&self, row: P::Row) -> Symmetric<A> {
        let mut covariance = self.predicted_covariance(row);
        self.shear(row).transport::<F>(self.math, -1.0, &mut covariance, None);
        F::matrix(&covariance)
    }

    #[inline(always)]
    fn predicted_covariance(&self, row: P::Row) -> F::Covariance {
        let is_recalled = self.plan == Plan::Quick;
        let slot = if is_recalled { Slots::<A, F>::FILTERED } else { Slots::<A, F>::PREDICTED };
        self.kept(row, slot).covariance
    }

    /// A quick plan keeps no predictions. This works out their covariances again, to the bit, and
    /// puts each in the place of the filtered one.
    #[inline(always)]
    fn recall_predictions(&self) {
        let (math, a) = (self.math, self.math.algebra);
        let _part = Part::Filter.enter(a);
        let mut covariance = F::prior(&self.port.itinerary().seed.variances);
        walk!(self.port, Span::Outward, &mut covariance, |row, covariance| {
            let leg = self.kept(row, Slots::<A, F>::LEG);
            change!(leg.was_crossed(), covariance, |covariance| {
                F::transport(math, covariance, None, &self.jacobian_of(row, &leg));
                change!(leg.was_measured(), covariance, |covariance| {
                    let is_first = self.port.number(row).equals(self.marks.first);
                    let filtered =
                        when!(is_first, Record::zero(a), self.kept(row, Slots::<A, F>::FILTERED));
                    let recalled = Estimate { covariance: *covariance, ..filtered };
                    self.keep(row, Slots::<A, F>::FILTERED, &recalled);
                    let innovation = self.kept(row, Slots::<A, F>::EFFECT).innovation;
                    self.shear(row).update::<F>(math, Site::Filter, covariance, None, &innovation);
                });
                F::scatter(math, covariance, None, &leg.noise);
            })
        });
    }
}
