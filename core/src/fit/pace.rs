//! The search for the momentum that a slow particle's times give.
//!
//! Its time of flight is far from linear in q/p. Where the field is weak, the positions alone leave
//! the reference too far off for that. So the times then set its q/p, by Newton's method.

use super::trail::Smoothed;
use super::{Fitter, Port, Status};
use crate::algebra::{Algebra, Mask, Real};
use crate::filter::Filter;
use crate::parameters::QOP;
use crate::profile::{FilterKind, Site};
use crate::record;

/// The reference is near enough when the square of its distance from the timed q/p is below this
/// share of q/p times its error. What is of second order then stays well below that error.
const LINEAR: f64 = 0.5;

/// One round changes the reference's 1/βγ by at most this share, plus so much.
const STRIDE: [f64; 2] = [0.3, 0.2];

/// A fit that has followed its times for this many rounds has not converged.
const MOST_ROUNDS: f64 = 12.0;

/// How far that search has got.
#[derive(Clone, Copy)]
pub(super) struct Pace<A: Algebra> {
    /// The reference's q/p on the first measured surface, or 0 while the positions alone decide it.
    pub qop: Real<A>,
    pub rounds: Real<A>,
}
record!(Pace { qop, rounds });

impl<A: Algebra> Pace<A> {
    #[inline(always)]
    pub fn is_set(&self) -> Mask<A> {
        !self.qop.equals(0.0)
    }
}

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// Fits the times of a round that has settled about the q/p `reference`. Returns the pace of the
    /// next round, and the lanes that need one.
    #[inline(always)]
    pub(super) fn follow_the_times(
        &self,
        pace: &Pace<A>,
        reference: Real<A>,
        smoothed: &mut Smoothed<A, F::Covariance>,
    ) -> (Pace<A>, Mask<A>) {
        let (a, calls) = (self.math.algebra, self.math.at(Site::EnergyLoss));
        let timed =
            self.fit_time(smoothed) & a.mask(self.math.profile.filter == FilterKind::Stable);
        let Smoothed { first, tally, .. } = smoothed;
        let qop = first.reference[QOP] + first.deviation[QOP];
        let (step, error) = (qop - reference, calls.sqrt(F::qop_variance(&first.covariance)));
        let slow = self.is_slow(qop) | pace.is_set();
        let again = timed & slow & step.squared().gt(qop.abs() * error * LINEAR);
        tally.verdict.fail(again & pace.rounds.ge(MOST_ROUNDS), Status::NotConverged);

        let mass_over_charge = self.particle.mass * self.particle.per_charge;
        let most = reference.abs().mul_add(STRIDE[0], calls.div(STRIDE[1], mass_over_charge));
        let next = Pace { qop: reference + step.min(most).max(-most), rounds: pace.rounds + 1.0 };
        (next, again & tally.verdict.is_ok())
    }
}
