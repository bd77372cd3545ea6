//! Whether a fit has to be repeated about its own result.
//!
//! The filter is linear about a reference trajectory, and takes the scattering from that
//! trajectory's momentum. A result is therefore only as good as it is near to its reference.

use std::f64::consts::PI;

use super::trail::{State, Tally};
use super::{Fitter, Port};
use crate::algebra::{Algebra, Mask, Real};
use crate::elementary::wrap_angle;
use crate::filter::Filter;
use crate::itinerary::{Seed, Source};
use crate::linear::Vector5;
use crate::parameters::{PHI, QOP, THETA};

/// The χ² for each coordinate above which a fit may have gone astray.
pub(super) const ASTRAY: f64 = 4.0;

/// A result is near its reference within this angle in radians,
const NEAR_ANGLE: f64 = 0.02;
/// and within this share of q/p, plus so much in 1/GeV that nothing scatters by it.
const NEAR_QOP: [f64; 2] = [0.15, 0.005];

/// A momentum below the assumed one is believed only if q/p differs from 0 by this many errors.
const SIGNIFICANT: f64 = 3.0;

/// An anchor gets its variances by subtraction. In single precision they keep three digits while the
/// hits shrink the seed's by no more than this.
const SHRINKAGE: f64 = 1e-12;

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// Whether a pass got to its end with a χ² that is not absurd.
    #[inline(always)]
    pub(super) fn is_sound(&self, tally: &Tally<A>) -> Mask<A> {
        tally.verdict.is_ok() & tally.chi2.le(tally.coordinates * ASTRAY)
    }

    /// Whether the `first` state, as an anchor gave it, can be trusted. If not, the way back gives it.
    #[inline(always)]
    pub(super) fn anchor_holds(&self, first: &State<A, F>) -> Mask<A> {
        let prior = self.port.itinerary().seed.variances[THETA];
        F::matrix(&first.covariance)[(THETA, THETA)].gt(prior * SHRINKAGE)
    }

    /// The lanes that keep the assumed momentum for their scattering. Their fitted q/p is so
    /// uncertain that it would make them scatter more by chance alone.
    #[inline(always)]
    pub(super) fn keeps_assumed(&self, seed: &Seed<A>, first: &State<A, F>) -> Mask<A> {
        let qop = first.reference[QOP] + first.deviation[QOP];
        let noise = F::qop_variance(&first.covariance) * (SIGNIFICANT * SIGNIFICANT);
        let softer = qop.abs().ge(self.constants.assumed_qop);
        seed.is(Source::Assumed) & softer & qop.squared().le(noise)
    }

    /// Whether the smoothed `first` state is within this `share` of what counts as near to `reference`.
    #[inline(always)]
    pub(super) fn is_near(
        &self,
        seed: &Seed<A>,
        reference: &Vector5<A>,
        first: &State<A, F>,
        share: f64,
    ) -> Mask<A> {
        let moved = difference::<A, F>(first, reference);
        let to_pole = reference[THETA].min(PI - reference[THETA]).min(1.0);
        let turn2 = (moved[PHI] * to_pole).squared() + moved[THETA].squared();

        let fitted = (reference[QOP] + moved[QOP]).abs();
        let wanted = self.keeps_assumed(seed, first).pick(self.constants.assumed_qop, fitted);
        // Where the field hardly bends a track, the sign of its charge does not matter.
        let change = seed.is(Source::Assumed).pick(wanted - reference[QOP].abs(), moved[QOP]);
        let allowed = wanted.max(reference[QOP].abs()).mul_add(NEAR_QOP[0], NEAR_QOP[1]) * share;
        turn2.le((NEAR_ANGLE * share).powi(2)) & change.abs().le(allowed)
    }

    /// Whether the direction and q/p of `first` are within this many of their errors of `before`.
    #[inline(always)]
    pub(super) fn is_within(
        &self,
        before: &Vector5<A>,
        first: &State<A, F>,
        sigmas: Real<A>,
    ) -> Mask<A> {
        let (moved, variances) = (difference::<A, F>(first, before), F::matrix(&first.covariance));
        let mut within = self.math.algebra.mask(true);
        for i in [PHI, THETA, QOP] {
            within = within & moved[i].squared().le(variances[(i, i)] * sigmas.squared());
        }
        within
    }
}

/// `state` less `reference`, in its direction and q/p.
#[inline(always)]
fn difference<A: Algebra, F: Filter<A>>(state: &State<A, F>, reference: &Vector5<A>) -> Vector5<A> {
    let mut apart = state.reference - *reference;
    apart[PHI] = wrap_angle(apart[PHI]);
    apart + state.deviation
}
