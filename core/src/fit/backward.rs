//! The backward filter, along the trail of the forward one.

use super::port::walk;
use super::trail::{Leg, Slots, State};
use super::{Fitter, Port, Span};
use crate::algebra::{Algebra, Part, Record};
use crate::filter::Filter;
use crate::{change, when};

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// The smoothed state on the first measured surface, given the forward filter's `last`.
    #[inline(always)]
    pub(super) fn smooth_to_first(&self, last: &F::Covariance) -> State<A, F> {
        let a = self.math.algebra;
        let _part = Part::Smoother.enter(a);
        let mut known = (F::turn_back(a, last), State::<A, F>::zero(a));
        walk!(self.port, Span::Back, &mut known, |row, (hindsight, first)| {
            let (leg, number) = (self.kept(row, Slots::<A, F>::LEG), self.port.number(row));
            change!(leg.was_crossed() & number.ge(self.marks.first), hindsight, |hindsight| {
                F::scatter_back(self.math, hindsight, &leg.noise);
            });
            *first = when!(number.equals(self.marks.first), *first, {
                F::combine(self.math, &self.kept(row, Slots::<A, F>::FILTERED), hindsight)
            });
            change!(leg.was_crossed() & number.gt(self.marks.first), hindsight, |hindsight| {
                self.retrace(row, &leg, hindsight);
            })
        });
        known.1
    }

    /// From just before a surface's material, through its measurement, to the surface before.
    #[inline(always)]
    pub(super) fn retrace(&self, row: P::Row, leg: &Leg<A>, hindsight: &mut F::Hindsight) {
        change!(leg.was_measured(), hindsight, |hindsight| {
            let effect = self.kept(row, Slots::<A, F>::EFFECT);
            F::recentre(hindsight, &effect.correction);
            F::update_back(self.math, hindsight, &effect.innovation);
        });
        F::transport_back(self.math, hindsight, &self.jacobian_of(row, leg));
    }
}
