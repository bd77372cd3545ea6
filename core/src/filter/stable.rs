//! The filter in factors. No variance can turn negative, and a wide prior costs no digits.
//!
//! Forward it holds the covariance as U·D·Uᵀ. Backward it holds the information in the same form,
//! which reads as five independent measurements: column j of U, times the state, was found to be
//! `z[j]` with weight `D[j]`. Smoothing gives those five to the forward filter, so nothing is ever
//! inverted.

use super::{Estimate, Filter, Flaws, Innovation, Update};
use crate::algebra::{Algebra, Real, Record};
use crate::isolated;
use crate::linear::{Factors, Gain, Jacobian, Symmetric, Vector5, array, dot};
use crate::material::Noise;
use crate::math::Math;
use crate::parameters::{LOC0, LOC1, PHI, QOP, THETA};
use crate::profile::Site;

/// The parameter in each row of the forward factors. Growing is cheap near the top and shrinking
/// near the bottom, so the scattered angles come first. With q/p last, a transport mixes four rows.
const FORWARD: [usize; 5] = [PHI, THETA, LOC0, LOC1, QOP];

/// The same for the backward factors, where everything is mirrored.
const BACKWARD: [usize; 5] = [QOP, LOC0, LOC1, PHI, THETA];

/// The information that the backward filter starts with: none to speak of, but not 0.
const IGNORANCE: f64 = 1e-18;

/// The stable formulation of the filter.
#[derive(Clone, Copy, Debug)]
pub struct Stable;

#[inline(always)]
const fn row(order: [usize; 5], parameter: usize) -> usize {
    let mut row = 0;
    while order[row] != parameter {
        row += 1;
    }
    row
}

#[inline(always)]
fn in_rows<A: Algebra>(order: [usize; 5], x: &Vector5<A>) -> [Real<A>; 5] {
    array!(x[0].algebra(), 5, |row| x[order[row]])
}

#[inline(always)]
fn in_parameters<A: Algebra>(order: [usize; 5], rows: &[Real<A>; 5]) -> Vector5<A> {
    let mut x = Vector5::from(*rows);
    for row in 0..5 {
        x[order[row]] = rows[row];
    }
    x
}

/// Moves `state` by a measurement with this residual, and returns its χ².
#[inline(always)]
fn absorb<A: Algebra>(state: &mut [Real<A>; 5], gain: &Gain<A>, residual: Real<A>) -> Real<A> {
    let pull = residual * gain.weight;
    *state = array!(pull.algebra(), 5, |i| gain.direction[i].mul_add(pull, state[i]));
    residual * pull
}

impl<A: Algebra> Filter<A> for Stable {
    type Covariance = Factors<A, 0>;
    type Hindsight = Factors<A, 1>;

    #[inline(always)]
    fn prior(variances: &Vector5<A>) -> Factors<A, 0> {
        Factors::from_diagonal(in_rows(FORWARD, variances))
    }

    #[inline(always)]
    fn transport(math: Math<A>, p: &mut Factors<A, 0>, jacobian: &Jacobian<A>) {
        let a = math.algebra;
        isolated!(a, {
            let f_u = array!(a, 4, |i| p.project(&in_rows(FORWARD, &jacobian.rows[FORWARD[i]])));
            for i in 0..4 {
                *p.u_mut(i, 4) = f_u[i][4];
            }
            let mut mixed = array!(a, 4, |i| array!(a, 4, |j| f_u[i][j]));
            p.refactor::<0>(math.at(Site::Filter), &mut mixed);
        });
    }

    #[inline(always)]
    fn scatter(math: Math<A>, p: &mut Factors<A, 0>, noise: &Noise<A>) {
        isolated!(math.algebra, {
            let calls = math.at(Site::Filter);
            p.grow::<{ row(FORWARD, PHI) }>(calls, noise.phi, []);
            p.grow::<{ row(FORWARD, THETA) }>(calls, noise.theta, []);
            p.grow::<{ row(FORWARD, QOP) }>(calls, noise.qop, []);
        });
    }

    #[inline(always)]
    fn update(
        math: Math<A>,
        site: Site,
        p: &mut Factors<A, 0>,
        innovation: &Innovation<A>,
    ) -> Update<A> {
        const SECOND: usize = row(FORWARD, LOC1);
        isolated!(math.algebra, {
            // Uncorrelated coordinates are taken one after the other.
            let (calls, Innovation { residual, weight }) = (math.at(site), *innovation);
            let mut moved = Record::zero(math.algebra);
            let gain = p.shrink::<{ row(FORWARD, LOC0) }>(calls, weight[0]);
            let chi2 = absorb(&mut moved, &gain, residual[0]);
            let (gain, left) = (p.shrink::<SECOND>(calls, weight[1]), residual[1] - moved[SECOND]);
            let chi2 = chi2 + absorb(&mut moved, &gain, left);
            Update { correction: in_parameters(FORWARD, &moved), chi2 }
        })
    }

    #[inline(always)]
    fn matrix(p: &Factors<A, 0>) -> Symmetric<A> {
        let mut matrix = Symmetric::zero(p.diagonal[0].algebra());
        for i in 0..5 {
            for j in i..5 {
                matrix[(FORWARD[i], FORWARD[j])] = p.entry(i, j);
            }
        }
        matrix
    }

    #[inline(always)]
    fn qop_variance(p: &Factors<A, 0>) -> Real<A> {
        p.entry(row(FORWARD, QOP), row(FORWARD, QOP))
    }

    #[inline(always)]
    fn flaws(algebra: A, _: &Factors<A, 0>) -> Flaws<A> {
        Flaws::zero(algebra)
    }

    #[inline(always)]
    fn turn_back(algebra: A, _: &Factors<A, 0>) -> Factors<A, 1> {
        Factors::from_diagonal([algebra.real(IGNORANCE); 5])
    }

    #[inline(always)]
    fn scatter_back(math: Math<A>, y: &mut Factors<A, 1>, noise: &Noise<A>) {
        isolated!(math.algebra, {
            let calls = math.at(Site::Smoother);
            y.shrink::<{ row(BACKWARD, PHI) }>(calls, noise.phi);
            y.shrink::<{ row(BACKWARD, THETA) }>(calls, noise.theta);
            y.shrink::<{ row(BACKWARD, QOP) }>(calls, noise.qop);
        });
    }

    #[inline(always)]
    fn recentre(y: &mut Factors<A, 1>, correction: &Vector5<A>) {
        let shift = y.project(&in_rows(BACKWARD, correction));
        y.riders[0] = array!(shift[0].algebra(), 5, |j| y.riders[0][j] + shift[j]);
    }

    #[inline(always)]
    fn update_back(math: Math<A>, y: &mut Factors<A, 1>, innovation: &Innovation<A>) {
        let (calls, Innovation { residual, weight }) = (math.at(Site::Smoother), *innovation);
        y.grow::<{ row(BACKWARD, LOC0) }>(calls, weight[0], [residual[0]]);
        y.grow::<{ row(BACKWARD, LOC1) }>(calls, weight[1], [residual[1]]);
    }

    #[inline(always)]
    fn transport_back(math: Math<A>, y: &mut Factors<A, 1>, jacobian: &Jacobian<A>) {
        let a = math.algebra;
        isolated!(a, {
            // Fᵀ·U. Its first column stays that of the identity, as q/p depends on nothing else.
            let mut mixed = array!(a, 5, |i| {
                array!(a, 4, |column| {
                    let (j, by) = (column + 1, BACKWARD[i]);
                    let mut sum = jacobian.rows[BACKWARD[j]][by];
                    for k in 1..j {
                        sum = jacobian.rows[BACKWARD[k]][by].mul_add(y.u(k, j), sum);
                    }
                    if by == QOP { sum + y.u(0, j) } else { sum }
                })
            });
            y.refactor::<1>(math.at(Site::Smoother), &mut mixed);
        });
    }

    #[inline(always)]
    fn combine(
        math: Math<A>,
        forward: &Estimate<A, Factors<A, 0>>,
        y: &Factors<A, 1>,
    ) -> Estimate<A, Factors<A, 0>> {
        let a = math.algebra;
        isolated!(a, {
            let (mut covariance, mut moved): (_, [_; 5]) = (forward.covariance, Record::zero(a));
            for j in 0..5 {
                let h = in_rows(FORWARD, &in_parameters(BACKWARD, &array!(a, 5, |i| y.u(i, j))));
                let residual = y.riders[0][j] - dot(&h, &moved);
                let gain = covariance.shrink_along(math.at(Site::Smoother), &h, y.diagonal[j]);
                absorb(&mut moved, &gain, residual);
            }
            let deviation = forward.deviation + in_parameters(FORWARD, &moved);
            Estimate { reference: forward.reference, deviation, covariance }
        })
    }
}
