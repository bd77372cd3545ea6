//! The modified Bryson-Frazier smoother, as traccc's CUDA chain has it in `build_tracks`. It is here
//! to be measured: do not mend it.
//!
//! It runs no second filter, and inverts nothing larger than 2 × 2. But a smoothed covariance is the
//! predicted one less a correction, `P − P·Λ·P`. On the first surface `P` is still the prior, so
//! that difference keeps few digits, or none.

use super::{Gain, Innovation};
use crate::algebra::{Algebra, Real};
use crate::isolated;
use crate::linear::{Jacobian, Symmetric, Vector5, array, dot};
use crate::math::Math;
use crate::profile::Site;

/// What the later measurements say of a forward state `x` with covariance `P`.
pub struct Adjoint<'a, A: Algebra> {
    /// λ: the smoothed state is `x − P·λ`.
    pub vector: &'a mut Vector5<A>,
    /// Λ: its covariance is `P − P·Λ·P`.
    pub matrix: &'a mut Symmetric<A>,
}

impl<A: Algebra> Adjoint<'_, A> {
    /// Refers it to the surface before.
    #[inline(always)]
    pub fn transport_back(&mut self, jacobian: &Jacobian<A>) {
        self.pull_back(&jacobian.dense());
    }

    /// Refers it from a filtered state to the `predicted` one, and takes in the measurement:
    /// `λ ← (I − K·H)ᵀ·λ − Hᵀ·S⁻¹·r` and `Λ ← (I − K·H)ᵀ·Λ·(I − K·H) + Hᵀ·S⁻¹·H`.
    #[inline(always)]
    pub fn include(&mut self, math: Math<A>, predicted: &Symmetric<A>, innovation: &Innovation<A>) {
        isolated!(math.algebra, {
            let gain = Gain::of(math, Site::Smoother, predicted, innovation);
            self.pull_back(&gain.complement());
            for i in 0..2 {
                self.vector[i] = self.vector[i] - dot(&gain.per_s[i], &innovation.residual);
                for j in i..2 {
                    let per_s = innovation.weight[i].gt(0.0).pick(gain.per_s[i][j], 0.0);
                    self.matrix[(i, j)] = self.matrix[(i, j)] + per_s;
                }
            }
        })
    }

    /// The same without the measurement, so that it can be judged by the others. traccc has no such
    /// step. With `D = S⁻¹ + Kᵀ·Λ·K`, it is `λ ← λ − Λ·K·D⁻¹·(Kᵀ·λ + S⁻¹·r)` and
    /// `Λ ← Λ − Λ·K·D⁻¹·Kᵀ·Λ`, by Woodbury's identity.
    #[inline(always)]
    pub fn omit(&mut self, math: Math<A>, predicted: &Symmetric<A>, innovation: &Innovation<A>) {
        let a = math.algebra;
        isolated!(a, {
            let Gain { k, per_s, .. } = Gain::of(math, Site::Smoother, predicted, innovation);
            let (k_t, rows) = (array!(a, 2, |m| array!(a, 5, |i| k[i][m])), self.matrix.rows());
            let spread = array!(a, 2, |m| array!(a, 5, |i| dot(&rows[i], &k_t[m])));
            let d = [(0, 0), (0, 1), (1, 1)];
            let d = array!(a, 3, |n| per_s[d[n].0][d[n].1] + dot(&k_t[d[n].0], &spread[d[n].1]));
            let per_d = super::inverse_2x2(math, Site::Smoother, d);
            let excess = array!(a, 2, |m| {
                dot(&k_t[m], &self.vector.entries) + dot(&per_s[m], &innovation.residual)
            });
            for i in 0..5 {
                let weights = array!(a, 2, |m| dot(&[spread[0][i], spread[1][i]], &per_d[m]));
                self.vector[i] = self.vector[i] - dot(&weights, &excess);
                for j in i..5 {
                    let known = dot(&weights, &[spread[0][j], spread[1][j]]);
                    self.matrix[(i, j)] = self.matrix[(i, j)] - known;
                }
            }
        })
    }

    /// The smoothed state and covariance, from the forward ones that it refers to.
    #[inline(always)]
    pub fn smooth(&self, x: &Vector5<A>, p: &Symmetric<A>) -> (Vector5<A>, Symmetric<A>) {
        let (a, rows) = (x[0].algebra(), p.rows());
        isolated!(a, {
            let correction = self.matrix.sandwiched(&rows);
            (
                array!(a, 5, |i| x[i] - dot(&rows[i], &self.vector.entries)).into(),
                Symmetric { upper: array!(a, 15, |n| p.upper[n] - correction.upper[n]) },
            )
        })
    }

    /// `λ ← Mᵀ·λ` and `Λ ← Mᵀ·Λ·M`.
    #[inline(always)]
    fn pull_back(&mut self, m: &[[Real<A>; 5]; 5]) {
        let a = m[0][0].algebra();
        isolated!(a, {
            let m_t = array!(a, 5, |i| array!(a, 5, |j| m[j][i]));
            *self.vector = array!(a, 5, |i| dot(&m_t[i], &self.vector.entries)).into();
            *self.matrix = self.matrix.sandwiched(&m_t);
        })
    }
}
