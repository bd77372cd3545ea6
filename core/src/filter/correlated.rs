//! A measurement whose two coordinates are correlated, as those of a rotated strip are.
//!
//! `loc0 − shear · loc1` is measured independently of loc1. So any filter can take it, once its state
//! has been transported into those two coordinates.

use super::{Filter, Innovation, Update};
use crate::algebra::{Algebra, Mask, Real};
use crate::itinerary::Detail;
use crate::linear::Jacobian;
use crate::math::Math;
use crate::parameters::{LOC0, LOC1};
use crate::profile::Site;
use crate::{change, isolated, when};

/// The correlation of one measurement. It has no [`Detail`] in a kernel that knows of none.
#[derive(Clone, Copy)]
pub struct Shear<A: Algebra>(pub Option<Detail<A>>);

impl<A: Algebra> Shear<A> {
    /// The shear, and the lanes that have one, unless none may.
    #[inline(always)]
    fn lanes(&self) -> Option<(Real<A>, Mask<A>)> {
        let shear = self.0?.shear;
        let sheared = !shear.equals(0.0);
        shear.algebra().any(sheared.flag()).then_some((shear, sheared))
    }

    /// `innovation` in the independent coordinates.
    #[inline(always)]
    pub fn decorrelate(&self, math: Math<A>, mut innovation: Innovation<A>) -> Innovation<A> {
        let Some(Detail { shear, variance, .. }) = self.0 else { return innovation };
        let Innovation { residual, weight } = &mut innovation;
        [residual[0], weight[0]] = when!(!shear.equals(0.0), [residual[0], weight[0]], {
            [(-shear).mul_add(residual[1], residual[0]), math.at(Site::Filter).recip(variance)]
        });
        innovation
    }

    /// loc0 and loc1 of a vector that is in those coordinates.
    #[inline(always)]
    pub fn restore(&self, [first, second]: [Real<A>; 2]) -> [Real<A>; 2] {
        let Some((shear, sheared)) = self.lanes() else { return [first, second] };
        [sheared.pick(shear.mul_add(second, first), first), second]
    }

    /// Takes a covariance into those coordinates if `sense` is −1, and back if it is 1.
    #[inline(always)]
    pub fn transport<F: Filter<A>>(
        &self,
        math: Math<A>,
        sense: f64,
        covariance: &mut F::Covariance,
        anchor: Option<&mut F::Anchor>,
    ) {
        let Some((shear, sheared)) = self.lanes() else { return };
        isolated!(math.algebra, {
            let jacobian = Jacobian::shear(shear * sense);
            let Some(anchor) = anchor else {
                return change!(sheared, covariance, |p| F::transport(math, p, None, &jacobian));
            };
            let mut both = (*covariance, *anchor);
            change!(sheared, &mut both, |(p, anchor)| F::transport(
                math,
                p,
                Some(anchor),
                &jacobian
            ));
            (*covariance, *anchor) = both;
        })
    }

    /// The same for the backward filter.
    #[inline(always)]
    pub fn transport_back<F: Filter<A>>(
        &self,
        math: Math<A>,
        sense: f64,
        later: &mut F::Hindsight,
    ) {
        let Some((shear, sheared)) = self.lanes() else { return };
        isolated!(math.algebra, {
            let jacobian = Jacobian::shear(shear * -sense);
            change!(sheared, later, |later| F::transport_back(math, later, &jacobian));
        })
    }

    /// [`Filter::update`] with an `innovation` that has been [decorrelated](Self::decorrelate).
    #[inline(always)]
    pub fn update<F: Filter<A>>(
        &self,
        math: Math<A>,
        site: Site,
        covariance: &mut F::Covariance,
        mut anchor: Option<&mut F::Anchor>,
        innovation: &Innovation<A>,
    ) -> Update<A> {
        self.transport::<F>(math, -1.0, covariance, anchor.as_deref_mut());
        let Update { mut correction, chi2 } =
            F::update(math, site, covariance, anchor.as_deref_mut(), innovation);
        self.transport::<F>(math, 1.0, covariance, anchor);
        [correction[LOC0], correction[LOC1]] = self.restore([correction[LOC0], correction[LOC1]]);
        Update { correction, chi2 }
    }
}
