//! The backward filter, along the trail of the forward one.

use super::port::walk;
use super::trail::{Leg, Slots, State};
use super::{Fitter, Landmark, Port, Span};
use crate::algebra::{Algebra, Part};
use crate::filter::Filter;
use crate::when;

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// The smoothed state on the first measured surface, given the forward filter's `last`.
    #[inline(always)]
    pub(super) fn smooth_to_first(&self, last: &F::Covariance) -> State<A, F> {
        let _part = Part::Smoother.enter(self.math.algebra);
        let start = F::turn_back(self.math.algebra, last);
        let mut hindsight = walk!(self.port, Span::BackToFirst, start, |row, hindsight| {
            let leg = self.kept(row, Slots::<A, F>::LEG);
            when!(leg.was_crossed(), hindsight, {
                let mut hindsight = hindsight;
                F::scatter_back(self.math, &mut hindsight, &leg.noise);
                self.retrace(row, &leg, hindsight)
            })
        });
        let first = self.port.row(Landmark::First);
        F::scatter_back(self.math, &mut hindsight, &self.kept(first, Slots::<A, F>::LEG).noise);
        F::combine(self.math, &self.kept(first, Slots::<A, F>::FILTERED), &hindsight)
    }

    /// From just before a surface's material, through its measurement, to the surface before.
    #[inline(always)]
    pub(super) fn retrace(
        &self,
        row: P::Row,
        leg: &Leg<A>,
        hindsight: F::Hindsight,
    ) -> F::Hindsight {
        let mut hindsight = when!(leg.was_measured(), hindsight, {
            let (mut hindsight, hit) = (hindsight, self.kept(row, Slots::<A, F>::HIT));
            F::recentre(&mut hindsight, &hit.correction);
            F::update_back(self.math, &mut hindsight, &hit.innovation);
            hindsight
        });
        F::transport_back(self.math, &mut hindsight, &leg.jacobian);
        hindsight
    }
}
