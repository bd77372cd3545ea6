//! The filter in factors. No variance can turn negative, and a wide prior costs no digits.
//!
//! Forward it holds the covariance as U·D·Uᵀ. Backward it holds the information in the same form,
//! which reads as five independent measurements: column j of U, times the state, was found to be
//! `z[j]` with weight `D[j]`. Smoothing gives those five to the forward filter, so nothing is ever
//! inverted.
//!
//! The anchor is a fixed-point smoother. With U·D·Uᵀ, the present state is U·e for independent
//! variables e of variances D. The anchored state is R·e, plus a rest that later scattering has
//! hidden for good. The rows of R ride along through each update of the factors, and the rest's
//! covariance only ever grows.

use super::{Estimate, Filter, Flaws, Innovation, Update};
use crate::algebra::{Algebra, Real, Record};
use crate::linear::{Factors, Gain, Jacobian, Riders, Symmetric, Vector5, array, dot};
use crate::material::Noise;
use crate::math::{Calls, Math};
use crate::parameters::{LOC0, LOC1, PHI, QOP, THETA};
use crate::profile::Site;
use crate::{isolated, record, when};

/// The parameter in each row of the forward factors. Growing is cheap near the top and shrinking
/// near the bottom, so the scattered angles come first. With q/p last, a transport mixes four rows.
const FORWARD: [usize; 5] = [PHI, THETA, LOC0, LOC1, QOP];

/// The same for the backward factors, where everything is mirrored.
pub(super) const BACKWARD: [usize; 5] = [QOP, LOC0, LOC1, PHI, THETA];

/// The information that the backward filter starts with: none to speak of, but not 0.
const IGNORANCE: f64 = 1e-18;

/// The stable formulation of the filter.
#[derive(Clone, Copy, Debug)]
pub struct Stable;

/// What the later measurements say: the factors of the information, and the five values found.
#[derive(Clone, Copy)]
pub struct Information<A: Algebra> {
    pub(super) factors: Factors<A>,
    pub(super) found: Riders<A, 1>,
}
record!(Information { factors, found });

/// An earlier state, with its parameters in the rows of the forward factors.
#[derive(Clone, Copy)]
pub struct Anchor<A: Algebra> {
    reference: Vector5<A>,
    deviation: [Real<A>; 5],
    /// R
    riders: Riders<A, 5>,
    rest: Symmetric<A>,
}
record!(Anchor { reference, deviation, riders, rest });

#[inline(always)]
pub(super) const fn row(order: [usize; 5], parameter: usize) -> usize {
    let mut row = 0;
    while order[row] != parameter {
        row += 1;
    }
    row
}

#[inline(always)]
pub(super) fn in_rows<A: Algebra>(order: [usize; 5], x: &Vector5<A>) -> [Real<A>; 5] {
    array!(x[0].algebra(), 5, |row| x[order[row]])
}

#[inline(always)]
pub(super) fn in_parameters<A: Algebra>(order: [usize; 5], rows: &[Real<A>; 5]) -> Vector5<A> {
    let mut x = Vector5::from(*rows);
    for row in 0..5 {
        x[order[row]] = rows[row];
    }
    x
}

/// The forward factors of a covariance.
#[inline(always)]
pub(super) fn factors_of<A: Algebra>(math: Math<A>, matrix: &Symmetric<A>) -> Factors<A> {
    let a = math.algebra;
    let rows = array!(a, 5, |i| array!(a, 5, |j| matrix[(FORWARD[i], FORWARD[j])]));
    Factors::of(math.at(Site::Smoother), rows)
}

/// The state that both filters together give, and the χ² of their disagreement.
#[inline(always)]
pub(super) fn weigh<A: Algebra>(
    math: Math<A>,
    forward: &Estimate<A, Factors<A>>,
    Information { factors: y, found: [z] }: &Information<A>,
) -> (Estimate<A, Factors<A>>, Real<A>) {
    let a = math.algebra;
    isolated!(a, {
        let (mut covariance, mut chi2) = (forward.covariance, a.real(0.0));
        let mut moved: [_; 5] = Record::zero(a);
        for j in 0..5 {
            let h = in_rows(FORWARD, &in_parameters(BACKWARD, &array!(a, 5, |i| y.u(i, j))));
            let residual = z[j] - dot(&h, &moved);
            let gain = covariance.shrink_along(math.at(Site::Smoother), &h, y.diagonal[j]);
            chi2 = chi2 + absorb(&mut moved, &gain, residual);
        }
        let deviation = forward.deviation + in_parameters(FORWARD, &moved);
        (Estimate { reference: forward.reference, deviation, covariance }, chi2)
    })
}

/// Moves `state` by a measurement with this residual, and returns its χ².
#[inline(always)]
fn absorb<A: Algebra, const R: usize>(
    state: &mut [Real<A>; 5],
    gain: &Gain<A, R>,
    residual: Real<A>,
) -> Real<A> {
    let pull = residual * gain.weight;
    *state = array!(pull.algebra(), 5, |i| gain.direction[i].mul_add(pull, state[i]));
    residual * pull
}

/// Adds `variance` to the parameter in row `K`.
#[inline(always)]
fn add_noise<A: Algebra, const K: usize>(
    calls: Calls<A>,
    p: &mut Factors<A>,
    anchor: Option<&mut Anchor<A>>,
    variance: Real<A>,
) {
    let Some(Anchor { riders, rest, .. }) = anchor else {
        p.grow::<K, 0>(calls, variance, &mut [], None);
        return;
    };
    let (weight, left) = p.grow::<K, 5>(calls, variance, riders, None);
    for i in 0..5 {
        for j in i..5 {
            rest[(i, j)] = (weight * left[i]).mul_add(left[j], rest[(i, j)]);
        }
    }
}

/// What a measurement changes: the factors, and so many rows of an anchor with their deviations.
type Measured<A, const R: usize> = (Factors<A>, Riders<A, R>, [Real<A>; R]);

/// Measures the parameter in row `K`, of a state that has `moved` since the residual was taken.
/// Returns the χ².
#[inline(always)]
fn measure_one<A: Algebra, const K: usize, const R: usize>(
    calls: Calls<A>,
    (p, riders, anchored): &mut Measured<A, R>,
    moved: &mut [Real<A>; 5],
    [residual, weight]: [Real<A>; 2],
) -> Real<A> {
    let (residual, gain) = (residual - moved[K], p.shrink::<K, R>(calls, weight, riders));
    let pull = residual * gain.weight;
    *anchored = array!(calls.algebra(), R, |r| gain.riding[r].mul_add(pull, anchored[r]));
    absorb(moved, &gain, residual)
}

/// Takes two uncorrelated coordinates, one after the other.
#[inline(always)]
fn measure<A: Algebra, const R: usize>(
    calls: Calls<A>,
    before: Measured<A, R>,
    innovation @ &Innovation { residual, weight }: &Innovation<A>,
) -> (Measured<A, R>, Update<A>) {
    const ROWS: [usize; 2] = [row(FORWARD, LOC0), row(FORWARD, LOC1)];
    when!(innovation.exists(), (before, Update::zero(calls.algebra())), {
        let (mut after, mut moved) = (before, Record::zero(calls.algebra()));
        let [first, second] = [[residual[0], weight[0]], [residual[1], weight[1]]];
        let chi2 = measure_one::<A, { ROWS[0] }, R>(calls, &mut after, &mut moved, first)
            + measure_one::<A, { ROWS[1] }, R>(calls, &mut after, &mut moved, second);
        (after, Update { correction: in_parameters(FORWARD, &moved), chi2 })
    })
}

impl<A: Algebra> Filter<A> for Stable {
    type Covariance = Factors<A>;
    type Hindsight = Information<A>;
    type Anchor = Anchor<A>;

    #[inline(always)]
    fn prior(variances: &Vector5<A>) -> Factors<A> {
        Factors::from_diagonal(in_rows(FORWARD, variances))
    }

    #[inline(always)]
    fn transport(
        math: Math<A>,
        p: &mut Factors<A>,
        anchor: Option<&mut Anchor<A>>,
        jacobian: &Jacobian<A>,
    ) {
        let a = math.algebra;
        isolated!(a, {
            let f_u = array!(a, 4, |i| p.project(&in_rows(FORWARD, &jacobian.rows[FORWARD[i]])));
            for i in 0..4 {
                *p.u_mut(i, 4) = f_u[i][4];
            }
            let (calls, mut mixed) =
                (math.at(Site::Filter), array!(a, 4, |i| array!(a, 4, |j| f_u[i][j])));
            match anchor {
                Some(anchor) => p.refactor(calls, &mut mixed, &mut anchor.riders),
                None => p.refactor(calls, &mut mixed, &mut []),
            }
        });
    }

    #[inline(always)]
    fn scatter(
        math: Math<A>,
        p: &mut Factors<A>,
        mut anchor: Option<&mut Anchor<A>>,
        noise: &Noise<A>,
    ) {
        isolated!(math.algebra, {
            let calls = math.at(Site::Filter);
            add_noise::<A, { row(FORWARD, PHI) }>(calls, p, anchor.as_deref_mut(), noise.phi);
            add_noise::<A, { row(FORWARD, THETA) }>(calls, p, anchor.as_deref_mut(), noise.theta);
            add_noise::<A, { row(FORWARD, QOP) }>(calls, p, anchor, noise.qop);
        });
    }

    #[inline(always)]
    fn update(
        math: Math<A>,
        site: Site,
        p: &mut Factors<A>,
        anchor: Option<&mut Anchor<A>>,
        innovation: &Innovation<A>,
    ) -> Update<A> {
        isolated!(math.algebra, {
            let calls = math.at(site);
            let update;
            match anchor {
                Some(Anchor { deviation, riders, .. }) => {
                    ((*p, *riders, *deviation), update) =
                        measure(calls, (*p, *riders, *deviation), innovation);
                }
                None => ((*p, [], []), update) = measure(calls, (*p, [], []), innovation),
            }
            update
        })
    }

    #[inline(always)]
    fn matrix(p: &Factors<A>) -> Symmetric<A> {
        let mut matrix = Symmetric::zero(p.diagonal[0].algebra());
        for i in 0..5 {
            for j in i..5 {
                matrix[(FORWARD[i], FORWARD[j])] = p.entry(i, j);
            }
        }
        matrix
    }

    #[inline(always)]
    fn qop_variance(p: &Factors<A>) -> Real<A> {
        p.entry(row(FORWARD, QOP), row(FORWARD, QOP))
    }

    #[inline(always)]
    fn factors(_: Math<A>, p: &Factors<A>) -> Factors<A> {
        *p
    }

    #[inline(always)]
    fn with_times(
        _: &Estimate<A, Factors<A>>,
        timed: &Estimate<A, Factors<A>>,
    ) -> Estimate<A, Factors<A>> {
        *timed
    }

    #[inline(always)]
    fn flaws(algebra: A, _: &Factors<A>) -> Flaws<A> {
        Flaws::zero(algebra)
    }

    #[inline(always)]
    fn anchor(state: &Estimate<A, Factors<A>>) -> Anchor<A> {
        let a = state.reference[0].algebra();
        Anchor {
            reference: state.reference,
            deviation: in_rows(FORWARD, &state.deviation),
            riders: array!(a, 5, |i| array!(a, 5, |j| state.covariance.u(i, j))),
            rest: Symmetric::zero(a),
        }
    }

    #[inline(always)]
    fn weigh_anchor(
        math: Math<A>,
        anchor: &Anchor<A>,
        p: &Factors<A>,
    ) -> Option<Estimate<A, Factors<A>>> {
        let (a, Anchor { reference, deviation, riders, mut rest }) = (math.algebra, *anchor);
        isolated!(a, {
            for i in 0..5 {
                let weighted = array!(a, 5, |k| riders[i][k] * p.diagonal[k]);
                for j in i..5 {
                    rest[(i, j)] = rest[(i, j)] + dot(&weighted, &riders[j]);
                }
            }
            let covariance = Factors::of(math.at(Site::Smoother), rest.rows());
            Some(Estimate { reference, deviation: in_parameters(FORWARD, &deviation), covariance })
        })
    }

    #[inline(always)]
    fn turn_back(algebra: A, _: &Factors<A>) -> Information<A> {
        let factors = Factors::from_diagonal([algebra.real(IGNORANCE); 5]);
        Information { factors, found: Record::zero(algebra) }
    }

    #[inline(always)]
    fn scatter_back(
        math: Math<A>,
        Information { factors: y, found }: &mut Information<A>,
        noise: &Noise<A>,
    ) {
        isolated!(math.algebra, {
            let calls = math.at(Site::Smoother);
            y.shrink::<{ row(BACKWARD, PHI) }, 1>(calls, noise.phi, found);
            y.shrink::<{ row(BACKWARD, THETA) }, 1>(calls, noise.theta, found);
            y.shrink::<{ row(BACKWARD, QOP) }, 1>(calls, noise.qop, found);
        });
    }

    #[inline(always)]
    fn recentre(
        Information { factors: y, found: [z] }: &mut Information<A>,
        correction: &Vector5<A>,
    ) {
        let shift = y.project(&in_rows(BACKWARD, correction));
        *z = array!(shift[0].algebra(), 5, |j| z[j] + shift[j]);
    }

    #[inline(always)]
    fn update_back(
        math: Math<A>,
        Information { factors: y, found }: &mut Information<A>,
        innovation: &Innovation<A>,
    ) {
        let (calls, Innovation { residual, weight }) = (math.at(Site::Smoother), *innovation);
        y.grow::<{ row(BACKWARD, LOC0) }, 1>(calls, weight[0], found, Some([residual[0]]));
        y.grow::<{ row(BACKWARD, LOC1) }, 1>(calls, weight[1], found, Some([residual[1]]));
    }

    #[inline(always)]
    fn transport_back(
        math: Math<A>,
        Information { factors: y, found }: &mut Information<A>,
        jacobian: &Jacobian<A>,
    ) {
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
            y.refactor(math.at(Site::Smoother), &mut mixed, found);
        });
    }

    #[inline(always)]
    fn combine(
        math: Math<A>,
        forward: &Estimate<A, Factors<A>>,
        hindsight: &Information<A>,
    ) -> Estimate<A, Factors<A>> {
        weigh(math, forward, hindsight).0
    }
}
