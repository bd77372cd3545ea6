//! Adding a deviation to its reference, also where θ is near 0 or π.

use super::trail::State;
use super::{Fitter, Port};
use crate::algebra::Algebra;
use crate::filter::{Estimate, Filter};
use crate::linear::Jacobian;
use crate::parameters::{PHI, THETA, is_clear_of_the_poles};
use crate::profile::Site;
use crate::surface::Surface;
use crate::{isolated, when};

/// The least sin² θ of a result, which keeps the error of its φ finite.
const ON_THE_POLE: f64 = 1e-20;

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// The same state as its own reference: only rounding is left in the deviation.
    #[inline(always)]
    pub(super) fn settle(&self, surface: &Surface<A>, state: &State<A, F>) -> State<A, F> {
        let a = self.math.algebra;
        isolated!(a, {
            let target = state.reference + state.deviation;
            let clear = is_clear_of_the_poles(state.reference[THETA])
                & is_clear_of_the_poles(target[THETA]);
            let (reference, deviation) = self.refer_to(surface, state, target);
            let state = Estimate { reference, deviation, ..*state };
            when!(!clear, state, self.turn(state))
        })
    }

    /// Applies the deviation of the angles as the turn of a vector, which may carry it over the pole.
    #[inline(always)]
    fn turn(&self, mut state: State<A, F>) -> State<A, F> {
        let (a, calls) = (self.math.algebra, self.math.at(Site::Direction));
        let (sin, cos) = calls.sin_cos(state.reference[THETA]);
        let (d_phi, d_theta) = (state.deviation[PHI], state.deviation[THETA]);

        // t + δt, in the frame whose x axis has the reference's azimuth.
        let (x, y, z) = (d_theta.mul_add(cos, sin), d_phi * sin, (-d_theta).mul_add(sin, cos));
        let rho2 = x.mul_add(x, y.mul_add(y, ON_THE_POLE));
        let per_rho = calls.rsqrt(rho2);
        let rho = rho2 * per_rho;
        state.reference[PHI] = state.reference[PHI] + calls.atan2(y, x);
        state.reference[THETA] = calls.atan2(rho, z);
        (state.deviation[PHI], state.deviation[THETA]) = (a.real(0.0), a.real(0.0));

        let per_norm2 = calls.recip(z.mul_add(z, rho2));
        let mut jacobian = Jacobian::identity(a);
        jacobian.rows[PHI][PHI] = x * sin * per_rho.squared();
        jacobian.rows[PHI][THETA] = -y * cos * per_rho.squared();
        jacobian.rows[THETA][PHI] = z * y * sin * per_rho * per_norm2;
        jacobian.rows[THETA][THETA] = (z * x * cos).mul_add(per_rho, rho * sin) * per_norm2;
        F::transport(self.math, &mut state.covariance, None, &jacobian);
        state
    }
}
