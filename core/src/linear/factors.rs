//! A positive matrix held as U·D·Uᵀ, and changed without ever subtracting from its diagonal.
//!
//! The three updates are those of a Kalman filter: [`Factors::grow`] adds noise,
//! [`Factors::shrink`] takes a measurement, and [`Factors::refactor`] follows a transport. An
//! information filter is the mirror image: there a measurement grows the matrix and noise shrinks
//! it.

use super::{array, dot};
use crate::algebra::{Algebra, Real, Record};
use crate::math::Calls;
use crate::record;

/// Keeps a diagonal entry from being 0, whose reciprocal is needed.
const FLOOR: f64 = 1e-30;

/// `U·D·Uᵀ`, of five rows, with U unit upper triangular and D diagonal.
#[derive(Clone, Copy)]
pub struct Factors<A: Algebra> {
    /// U above its diagonal, column by column.
    above: [Real<A>; 10],
    /// D.
    pub diagonal: [Real<A>; 5],
}
record!(Factors { above, diagonal });

/// Further rows on top of U, which ride along through an update. An information filter keeps its
/// right-hand side there, and a fixed-point smoother the state that it smooths.
pub type Riders<A, const R: usize> = [[Real<A>; 5]; R];

/// How a measurement moves the state, for each unit of its residual.
#[derive(Clone, Copy)]
pub struct Gain<A: Algebra, const R: usize> {
    /// The matrix times the measured direction, before the update.
    pub direction: [Real<A>; 5],
    /// The same for the riders.
    pub riding: [Real<A>; R],
    /// The reciprocal of the residual's variance.
    pub weight: Real<A>,
}

#[inline(always)]
const fn packed(i: usize, j: usize) -> usize {
    j * (j - 1) / 2 + i
}

impl<A: Algebra> Factors<A> {
    /// A diagonal matrix.
    #[inline(always)]
    pub fn from_diagonal(diagonal: [Real<A>; 5]) -> Self {
        Self { diagonal, ..Self::zero(diagonal[0].algebra()) }
    }

    /// The factors of the positive matrix whose upper triangle `rows` has. A pivot that rounding
    /// has used up is kept at the size of that rounding.
    #[inline(always)]
    pub fn of(math: Calls<A>, mut rows: [[Real<A>; 5]; 5]) -> Self {
        let (mut factors, epsilon) = (Self::zero(math.algebra()), 0.5_f64.powi(A::DIGITS as i32));
        let least = array!(math.algebra(), 5, |j| rows[j][j].mul_add(epsilon, FLOOR));
        for j in (0..5).rev() {
            factors.diagonal[j] = rows[j][j].max(least[j]);
            let scale = math.recip(factors.diagonal[j]);
            for i in 0..j {
                *factors.u_mut(i, j) = rows[i][j] * scale;
                for k in i..j {
                    rows[i][k] = (-factors.u(i, j)).mul_add(rows[k][j], rows[i][k]);
                }
            }
        }
        factors
    }

    /// An entry of U.
    #[inline(always)]
    pub fn u(&self, i: usize, j: usize) -> Real<A> {
        let a = self.diagonal[0].algebra();
        if i < j { self.above[packed(i, j)] } else { a.real(if i == j { 1.0 } else { 0.0 }) }
    }

    /// An entry of U above its diagonal.
    #[inline(always)]
    pub fn u_mut(&mut self, i: usize, j: usize) -> &mut Real<A> {
        &mut self.above[packed(i, j)]
    }

    /// `xᵀ·U`
    #[inline(always)]
    pub fn project(&self, x: &[Real<A>; 5]) -> [Real<A>; 5] {
        let mut product = *x;
        for j in 1..5 {
            for i in 0..j {
                product[j] = x[i].mul_add(self.u(i, j), product[j]);
            }
        }
        product
    }

    /// An entry of the matrix, for `i ≤ j`. On the diagonal it is a sum of positive terms.
    #[inline(always)]
    pub fn entry(&self, i: usize, j: usize) -> Real<A> {
        let mut sum = if i == j { self.diagonal[j] } else { self.u(i, j) * self.diagonal[j] };
        for k in j + 1..5 {
            sum = (self.u(i, k) * self.diagonal[k]).mul_add(self.u(j, k), sum);
        }
        sum
    }

    /// Adds `weight · a·aᵀ`, where `a` is 1 in row `K` and `riding` or else 0 in the riders: Givens
    /// rotations without square roots, in Gentleman's form. Returns the weight and the `a` of what
    /// is left over among the riders alone.
    #[inline(always)]
    pub fn grow<const K: usize, const R: usize>(
        &mut self,
        math: Calls<A>,
        weight: Real<A>,
        riders: &mut Riders<A, R>,
        riding: Option<[Real<A>; R]>,
    ) -> (Real<A>, [Real<A>; R]) {
        self.gentleman::<K, R>(math, self.diagonal, weight, riders, riding)
    }

    /// The same for any `a`.
    #[inline(always)]
    pub fn grow_along<const R: usize>(
        &mut self,
        math: Calls<A>,
        a: &[Real<A>; 5],
        weight: Real<A>,
        riders: &mut Riders<A, R>,
        riding: [Real<A>; R],
    ) -> (Real<A>, [Real<A>; R]) {
        self.gentleman::<5, R>(math, *a, weight, riders, Some(riding))
    }

    /// If `K` is a row, `a` is taken to be 1 there and 0 elsewhere.
    #[inline(always)]
    fn gentleman<const K: usize, const R: usize>(
        &mut self,
        math: Calls<A>,
        mut a: [Real<A>; 5],
        mut weight: Real<A>,
        riders: &mut Riders<A, R>,
        given: Option<[Real<A>; R]>,
    ) -> (Real<A>, [Real<A>; R]) {
        let mut riding = given.unwrap_or([math.algebra().real(0.0); R]);
        for j in (0..(K + 1).min(5)).rev() {
            let weighted = if j == K { weight } else { weight * a[j] };
            let old = self.diagonal[j];
            self.diagonal[j] = if j == K { old + weight } else { weighted.mul_add(a[j], old) };
            if j == 0 && R == 0 {
                break;
            }
            let scale = math.recip(self.diagonal[j]);
            let (kept, taken) = (old * scale, weighted * scale);
            for i in 0..j {
                let u = self.u(i, j);
                (*self.u_mut(i, j), a[i]) = if j == K {
                    (u * kept, -u)
                } else {
                    (a[i].mul_add(taken, u * kept), (-a[j]).mul_add(u, a[i]))
                };
            }
            for r in 0..R {
                let u = riders[r][j];
                let mixed = riding[r].mul_add(taken, u * kept);
                (riders[r][j], riding[r]) = match (j == K, given) {
                    (true, None) => (u * kept, -u),
                    (true, Some(_)) => (mixed, riding[r] - u),
                    (false, _) => (mixed, (-a[j]).mul_add(u, riding[r])),
                };
            }
            weight = weight * kept;
        }
        (weight, riding)
    }

    /// Adds `weight` to entry (`K`, `K`) of the *inverse* matrix.
    #[inline(always)]
    pub fn shrink<const K: usize, const R: usize>(
        &mut self,
        math: Calls<A>,
        weight: Real<A>,
        riders: &mut Riders<A, R>,
    ) -> Gain<A, R> {
        self.bierman::<K, R>(math, &array!(math.algebra(), 5, |j| self.u(K, j)), weight, riders)
    }

    /// Adds `weight · h·hᵀ` to the *inverse* matrix.
    #[inline(always)]
    pub fn shrink_along(
        &mut self,
        math: Calls<A>,
        h: &[Real<A>; 5],
        weight: Real<A>,
    ) -> Gain<A, 0> {
        self.bierman::<0, 0>(math, &self.project(h), weight, &mut [])
    }

    /// Bierman's update, given `f = hᵀ·U` with zeros before `FIRST`.
    #[inline(always)]
    fn bierman<const FIRST: usize, const R: usize>(
        &mut self,
        math: Calls<A>,
        f: &[Real<A>; 5],
        weight: Real<A>,
        riders: &mut Riders<A, R>,
    ) -> Gain<A, R> {
        let one = math.algebra().real(1.0);
        let (mut alpha, mut per_alpha) = (one, one);
        let (mut b, mut riding) = (*f, [one; R]);
        for j in FIRST..5 {
            let (v, weighted) = (self.diagonal[j] * f[j], weight * f[j]);
            let lambda = -weighted * per_alpha;
            let before = alpha;
            alpha = weighted.mul_add(v, alpha);
            per_alpha = math.recip(alpha);
            self.diagonal[j] = self.diagonal[j] * (before * per_alpha);
            for i in 0..j {
                (*self.u_mut(i, j), b[i]) = eliminate(j == FIRST, self.u(i, j), b[i], lambda, v);
            }
            for r in 0..R {
                (riders[r][j], riding[r]) =
                    eliminate(j == FIRST, riders[r][j], riding[r], lambda, v);
            }
            b[j] = v;
        }
        Gain { direction: b, riding, weight: weight * per_alpha }
    }

    /// Makes U triangular again after a transport has mixed the last four of its first `N` rows and
    /// columns: Thornton's weighted Gram-Schmidt. `rows` holds those columns of the new U.
    #[inline(always)]
    pub fn refactor<const N: usize, const R: usize>(
        &mut self,
        math: Calls<A>,
        rows: &mut [[Real<A>; 4]; N],
        riders: &mut Riders<A, R>,
    ) {
        let (a, first) = (math.algebra(), N - 4);
        let weights = array!(a, 4, |k| self.diagonal[first + k]);
        let mut mixed = array!(a, R, |r| array!(a, 4, |k| riders[r][first + k]));
        // A loop over these would be too long for the compiler to unroll.
        self.refactor_column::<3, N, R>(math, &weights, rows, (&mut mixed, riders));
        self.refactor_column::<2, N, R>(math, &weights, rows, (&mut mixed, riders));
        self.refactor_column::<1, N, R>(math, &weights, rows, (&mut mixed, riders));
        self.refactor_column::<0, N, R>(math, &weights, rows, (&mut mixed, riders));
    }

    /// Finds the `K`th of those four columns, and takes its axis out of the rows above.
    #[inline(always)]
    fn refactor_column<const K: usize, const N: usize, const R: usize>(
        &mut self,
        math: Calls<A>,
        weights: &[Real<A>; 4],
        rows: &mut [[Real<A>; 4]; N],
        (mixed, riders): (&mut [[Real<A>; 4]; R], &mut Riders<A, R>),
    ) {
        let j = N - 4 + K;
        let axis = rows[j];
        let weighted = array!(math.algebra(), 4, |k| weights[k] * axis[k]);
        self.diagonal[j] = dot(&weighted, &axis) + FLOOR;
        if j == 0 && R == 0 {
            return;
        }
        let scale = math.recip(self.diagonal[j]);
        for i in 0..j {
            *self.u_mut(i, j) = take_out(&mut rows[i], &axis, &weighted, scale);
        }
        for r in 0..R {
            riders[r][j] = take_out(&mut mixed[r], &axis, &weighted, scale);
        }
    }
}

/// One entry of U and of the gain, through one column of Bierman's update.
#[inline(always)]
fn eliminate<A: Algebra>(
    first: bool,
    u: Real<A>,
    b: Real<A>,
    lambda: Real<A>,
    v: Real<A>,
) -> (Real<A>, Real<A>) {
    if first { (u, u * v) } else { (b.mul_add(lambda, u), u.mul_add(v, b)) }
}

/// Takes from `row` its part along `axis`, and returns the size of that part.
#[inline(always)]
fn take_out<A: Algebra>(
    row: &mut [Real<A>; 4],
    axis: &[Real<A>; 4],
    weighted_axis: &[Real<A>; 4],
    per_norm: Real<A>,
) -> Real<A> {
    let part = dot(row, weighted_axis) * per_norm;
    *row = array!(part.algebra(), 4, |k| (-part).mul_add(axis[k], row[k]));
    part
}
