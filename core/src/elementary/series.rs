//! Taylor coefficients, and constants split into pieces that a format holds exactly.

use crate::algebra::Algebra;

/// `signᵏ / (first + k · step)!` for k = 0, 1, …
pub const fn inverse_factorials<const N: usize>(first: usize, step: usize, sign: f64) -> [f64; N] {
    let mut terms = [0.0; N];
    let (mut k, mut n, mut factorial, mut signed) = (0, 0, 1.0, 1.0);
    while k < N {
        while n < first + k * step {
            n += 1;
            factorial *= n as f64;
        }
        terms[k] = signed / factorial;
        signed *= sign;
        k += 1;
    }
    terms
}

/// `signᵏ / (3 + 2k)` for k = 0, 1, …
pub const fn inverse_odds<const N: usize>(sign: f64) -> [f64; N] {
    let mut terms = [0.0; N];
    let (mut k, mut signed) = (0, 1.0);
    while k < N {
        terms[k] = signed / (3 + 2 * k) as f64;
        signed *= sign;
        k += 1;
    }
    terms
}

/// `(x − sin x) / x³` in powers of x².
pub const SINE_REST: [f64; 9] = inverse_factorials(3, 2, -1.0);

/// `(1 − cos x) / x²` in powers of x².
pub const COSINE_REST: [f64; 9] = inverse_factorials(2, 2, -1.0);

/// Whether `A` is no finer than `f32`.
#[inline(always)]
pub const fn is_single<A: Algebra>() -> bool {
    A::DIGITS <= f32::MANTISSA_DIGITS
}

/// The first `single` terms of `series` in single precision, and all of them otherwise.
#[inline(always)]
pub fn cut<A: Algebra>(series: &[f64], single: usize) -> &[f64] {
    if is_single::<A>() { &series[..single] } else { series }
}

/// The sum of three `f64`s as a sum of three numbers of `A`, each as large as it can be.
#[inline(always)]
pub const fn pieces<A: Algebra>([high, middle, low]: [f64; 3]) -> [f64; 3] {
    if !is_single::<A>() {
        return [high, middle, low];
    }
    let first = high as f32 as f64;
    let second = (high - first + middle) as f32 as f64;
    [first, second, high - first - second + middle]
}
