//! Logarithms.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::exp::LN_TWO;
use super::frexp;
use super::series::{cut, inverse_odds, pieces};
use crate::algebra::{Native, Real};

/// `(artanh z − z) / z³` in powers of z².
const ARTANH_REST: [f64; 10] = inverse_odds(1.0);

/// The natural logarithm. At most 0.94 ulp.
#[inline(always)]
pub fn ln<A: Native>(x: Real<A>) -> Real<A> {
    let [high, low, _] = pieces::<A>(LN_TWO);
    let (exponent, rest) = reduce(x);
    at_the_edges(x, exponent.mul_add(high, exponent.mul_add(low, rest)))
}

/// The logarithm to base 2. At most 1.75 ulp.
#[inline(always)]
pub fn log2<A: Native>(x: Real<A>) -> Real<A> {
    let (exponent, rest) = reduce(x);
    at_the_edges(x, rest.mul_add(LOG2_E, exponent))
}

/// `e` and `ln m`, where `x = m · 2ᵉ` and m is within √2 of 1.
#[inline(always)]
fn reduce<A: Native>(x: Real<A>) -> (Real<A>, Real<A>) {
    let (m, e) = frexp(x);
    let (m, e) = m.lt(FRAC_1_SQRT_2).select((m + m, e - 1.0), (m, e));
    // ln(1 + f) = 2 artanh z with z = f / (2 + f), and 2z = f − f z keeps the leading term exact.
    let f = m - 1.0;
    let z = f / (m + 1.0);
    let tail = (z * z * 2.0).mul_add(z.squared().polynomial(cut::<A>(&ARTANH_REST, 4)), -f);
    (e, z.mul_add(tail, f))
}

#[inline(always)]
fn at_the_edges<A: Native>(x: Real<A>, logarithm: Real<A>) -> Real<A> {
    let positive = x.lt(f64::INFINITY).pick(logarithm, x);
    x.gt(0.0).pick(positive, x.equals(0.0).pick(f64::NEG_INFINITY, f64::NAN))
}
