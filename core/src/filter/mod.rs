//! The Kalman filter and its smoother, as linear algebra about a reference trajectory.
//!
//! The forward filter gives what the measurements up to a surface say of the track. A backward
//! filter over the same Jacobians gives what the later ones say, and the two together are the
//! smoothed state. That equals Rauch, Tung and Striebel's, but nothing is ever subtracted from a
//! covariance.
//!
//! Most fits want the smoothed state on their first measured surface alone. A formulation may carry
//! that state along through the forward filter, as an *anchor*. It then needs no backward filter, and
//! no memory of the way.

mod stable;
mod textbook;

pub use stable::Stable;
pub use textbook::Textbook;

use crate::algebra::{Algebra, Real, Record};
use crate::itinerary::Reading;
use crate::linear::{Jacobian, Symmetric, Vector5, array};
use crate::material::Noise;
use crate::math::Math;
use crate::profile::Site;
use crate::record;
use crate::surface::Surface;

/// A measurement of loc0 and loc1, relative to a prediction.
#[derive(Clone, Copy)]
pub struct Innovation<A: Algebra> {
    /// Measured less predicted.
    pub residual: [Real<A>; 2],
    /// The reciprocal of each variance, or 0 for a coordinate that is not measured.
    pub weight: [Real<A>; 2],
}
record!(Innovation { residual, weight });

impl<A: Algebra> Innovation<A> {
    /// `reading` on `surface`, against `state`.
    #[inline(always)]
    pub fn of<C>(
        math: Math<A>,
        surface: &Surface<A>,
        reading: &Reading<A>,
        state: &Estimate<A, C>,
    ) -> Self {
        let (a, calls) = (math.algebra, math.at(Site::Filter));
        let offset = surface.wrap(math, array!(a, 2, |k| reading.values[k] - state.reference[k]));
        let used = array!(a, 2, |k| reading.measures(k));
        Self {
            residual: array!(a, 2, |k| used[k].pick(offset[k] - state.deviation[k], 0.0)),
            weight: array!(a, 2, |k| used[k]
                .pick(calls.recip(used[k].pick(reading.variances[k], 1.0)), 0.0)),
        }
    }
}

/// What a measurement does to the state.
#[derive(Clone, Copy)]
pub struct Update<A: Algebra> {
    /// Filtered less predicted.
    pub correction: Vector5<A>,
    /// The increment of χ².
    pub chi2: Real<A>,
}

/// A state, as `reference + deviation`. The reference is what gets transported; the deviation
/// follows it linearly, and keeps the digits that the sum would lose.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Estimate<A: Algebra, C> {
    pub reference: Vector5<A>,
    pub deviation: Vector5<A>,
    pub covariance: C,
}
record!(Estimate[C][C: Record<A>] { reference, deviation, covariance });

/// How often a formulation met a negative variance on one track.
#[derive(Clone, Copy)]
pub struct Flaws<A: Algebra> {
    /// It changed the sign and went on.
    pub repaired: Real<A>,
    /// It gave up.
    pub fatal: Real<A>,
}
record!(Flaws { repaired, fatal });

/// One formulation of the filter.
pub trait Filter<A: Algebra>: Copy {
    /// The uncertainty of the forward filter's state.
    type Covariance: Record<A>;
    /// What the measurements beyond a surface say, relative to the forward filter's state there.
    type Hindsight: Record<A>;
    /// An earlier state, as all measurements since have made it. It is `()` if there is none.
    type Anchor: Record<A>;

    /// Uncorrelated parameters with these variances.
    fn prior(variances: &Vector5<A>) -> Self::Covariance;
    /// Follows the track to the next surface.
    fn transport(
        math: Math<A>,
        covariance: &mut Self::Covariance,
        anchor: Option<&mut Self::Anchor>,
        jacobian: &Jacobian<A>,
    );
    /// Follows it through material.
    fn scatter(
        math: Math<A>,
        covariance: &mut Self::Covariance,
        anchor: Option<&mut Self::Anchor>,
        noise: &Noise<A>,
    );
    /// Takes a measurement, with the arithmetic of `site`.
    fn update(
        math: Math<A>,
        site: Site,
        covariance: &mut Self::Covariance,
        anchor: Option<&mut Self::Anchor>,
        innovation: &Innovation<A>,
    ) -> Update<A>;
    /// The covariance as a matrix.
    fn matrix(covariance: &Self::Covariance) -> Symmetric<A>;
    /// Its last entry, which is quicker to get alone.
    fn qop_variance(covariance: &Self::Covariance) -> Real<A>;
    /// The negative variances that led to this covariance.
    fn flaws(algebra: A, covariance: &Self::Covariance) -> Flaws<A>;

    /// Makes the present `state` the anchor.
    fn anchor(state: &Estimate<A, Self::Covariance>) -> Self::Anchor;
    /// The anchor's smoothed state, given the covariance that it has ridden with. It is nothing if
    /// this formulation needs its backward filter for that.
    fn weigh_anchor(
        math: Math<A>,
        anchor: &Self::Anchor,
        covariance: &Self::Covariance,
    ) -> Option<Estimate<A, Self::Covariance>>;

    /// Starts the backward filter beyond the last measurement.
    fn turn_back(algebra: A, last: &Self::Covariance) -> Self::Hindsight;
    /// Follows the track back through material.
    fn scatter_back(math: Math<A>, hindsight: &mut Self::Hindsight, noise: &Noise<A>);
    /// Refers the hindsight to the predicted state, which is the filtered one less `correction`.
    fn recentre(hindsight: &mut Self::Hindsight, correction: &Vector5<A>);
    /// Takes a measurement on the way back.
    fn update_back(math: Math<A>, hindsight: &mut Self::Hindsight, innovation: &Innovation<A>);
    /// Follows the track back to the surface before.
    fn transport_back(math: Math<A>, hindsight: &mut Self::Hindsight, jacobian: &Jacobian<A>);
    /// The state that both filters together give.
    fn combine(
        math: Math<A>,
        forward: &Estimate<A, Self::Covariance>,
        hindsight: &Self::Hindsight,
    ) -> Estimate<A, Self::Covariance>;
}
