//! The elementary functions against the standard library's `f64`, and at their edges.

use std::f64::consts::{FRAC_PI_2, PI};

use helixfit_core::algebra::{Float, Functions, Real, Scalar};
use helixfit_core::elementary::{
    Own, atan2, cos, exp2, frexp, hypot, ldexp, ln, log2, sin, sin_cos, tanh,
};

const SAMPLES: u64 = 200_000;
const EDGES: [f64; 5] = [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

fn real<F: Float>(x: f64) -> Real<Scalar<F>> {
    Scalar::of(F::narrow(x))
}

fn number<F: Float>(x: Real<Scalar<F>>) -> f64 {
    x.value().widen()
}

/// The `n`th term of a Weyl sequence, which covers all of `u64` evenly.
fn scattered(n: u64) -> u64 {
    n.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Numbers of `F` that are flat in `low..high`.
fn between<F: Float>(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let share = |n| scattered(n) as f64 / u64::MAX as f64;
    (1..SAMPLES).map(move |n| F::narrow(low + (high - low) * share(n)).widen())
}

/// Finite numbers of `F` with any sign and exponent, subnormals too.
fn anywhere<F: Float>() -> impl Iterator<Item = f64> {
    let unused = 64 - 8 * size_of::<F>();
    let all = (1..SAMPLES).map(move |n| F::from_pattern(scattered(n) >> unused).widen());
    all.filter(|x| x.is_finite())
}

/// Each number beside an unrelated one of the same set.
fn pairs(numbers: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
    let numbers: Vec<f64> = numbers.collect();
    let partner = |n: usize| numbers[n.wrapping_mul(n) % numbers.len()];
    (0..numbers.len()).map(|n| (numbers[n], partner(n))).collect()
}

/// In `f64` the truth is itself rounded, so there a bound is rounded up to a whole number.
#[track_caller]
fn assert_within<F: Float>(ulps: f64, result: Real<Scalar<F>>, truth: f64, at: &[f64]) {
    let ulps = if F::DIGITS == f64::MANTISSA_DIGITS { ulps.ceil() } else { ulps };
    let binade = f64::from_bits(truth.to_bits() & f64::INFINITY.to_bits()).max(F::MIN_NORMAL);
    let error = (number(result) - truth).abs() / binade * 2f64.powi(F::DIGITS as i32 - 1);
    let rounded = F::narrow(truth).widen();
    assert!(error <= ulps || number(result) == rounded, "{error} ulp at {at:?}, for {truth:e}");
}

/// The same number with the same sign, or both NaN.
#[track_caller]
fn assert_same<F: Float>(result: Real<Scalar<F>>, truth: f64, at: &[f64]) {
    let (result, truth) = (number(result), F::narrow(truth).widen());
    let same = result.to_bits() == truth.to_bits() || (result.is_nan() && truth.is_nan());
    assert!(same, "{result:e} at {at:?}, for {truth:e}");
}

#[track_caller]
fn assert_sin_cos<F: Float>(x: f64) {
    let (sine, cosine) = sin_cos(real::<F>(x));
    assert_within(2.0, sine, x.sin(), &[x]);
    assert_within(2.0, cosine, x.cos(), &[x]);
}

/// Each test, in `f32` and in `f64`.
macro_rules! in_both_formats {
    ($(fn $name:ident() $body:block)*) => {
        mod single {
            use super::*;
            type F = f32;
            $(#[test] fn $name() $body)*
        }
        mod double {
            use super::*;
            type F = f64;
            $(#[test] fn $name() $body)*
        }
    };
}

in_both_formats! {
    fn sin_cos_is_within_two_ulp_of_any_finite_angle() {
        let angles = between::<F>(-7.0, 7.0).chain(between::<F>(-7e4, 7e4));
        let huge = anywhere::<F>().step_by(4).chain([F::MAX.widen()]);
        angles.chain(huge).for_each(assert_sin_cos::<F>);
    }

    fn sin_cos_is_within_two_ulp_beside_whole_quarter_turns() {
        for quarters in 1..40_000 {
            let x = F::narrow(f64::from(quarters) * FRAC_PI_2);
            for x in [x.next_down(), x, x.next_up()] {
                assert_sin_cos::<F>(x.widen());
            }
        }
    }

    fn sin_cos_has_the_bits_of_sin_and_cos_and_of_the_fit() {
        for x in between::<F>(-3e4, 3e4).step_by(10) {
            let (sine, cosine) = sin_cos(real::<F>(x));
            let in_the_fit = <Own as Functions<_>>::sin_cos(real(x));
            for (s, c) in [(sin(real::<F>(x)), cos(real(x))), in_the_fit] {
                assert_same(s, number(sine), &[x]);
                assert_same(c, number(cosine), &[x]);
            }
        }
    }

    fn zeros_infinities_and_nan_give_what_c_gives() {
        for x in EDGES {
            assert_same(sin(real::<F>(x)), x.sin(), &[x]);
            assert_same(cos(real::<F>(x)), x.cos(), &[x]);
            assert_same(tanh(real::<F>(x)), x.tanh(), &[x]);
            assert_same(exp2(real::<F>(x)), x.exp2(), &[x]);
        }
        let edges = || EDGES.into_iter().chain([1.0, -1.0]);
        for x in edges() {
            assert_same(ln(real::<F>(x)), x.ln(), &[x]);
            assert_same(log2(real::<F>(x)), x.log2(), &[x]);
        }
        for (y, x) in edges().flat_map(|y| edges().map(move |x| (y, x))) {
            assert_same(atan2(real::<F>(y), real(x)), y.atan2(x), &[y, x]);
            assert_same(hypot(real::<F>(y), real(x)), y.hypot(x), &[y, x]);
        }
    }

    fn logarithms_keep_their_bounds() {
        for x in between::<F>(0.25, 4.0).chain(anywhere::<F>().map(f64::abs)) {
            assert_within(1.0, ln(real::<F>(x)), x.ln(), &[x]);
            assert_within(1.8, log2(real::<F>(x)), x.log2(), &[x]);
        }
    }

    fn exp2_keeps_its_bound_from_underflow_to_overflow() {
        let far = 1.3 * f64::from(F::MAX_EXP);
        for x in between::<F>(-2.0, 2.0).chain(between::<F>(-far, far)).chain(anywhere::<F>()) {
            assert_within(1.1, exp2(real::<F>(x)), x.exp2(), &[x]);
        }
    }

    fn powers_of_two_are_exact_both_ways() {
        for n in F::MIN_EXP - F::MANTISSA_DIGITS as i32..F::MAX_EXP {
            let (power, n) = (libm::ldexp(1.0, n), f64::from(n));
            assert_same(exp2(real::<F>(n)), power, &[n]);
            assert_same(log2(real::<F>(power)), n, &[power]);
        }
    }

    fn tanh_keeps_its_bound() {
        for x in between::<F>(-1.0, 1.0).chain(between::<F>(-25.0, 25.0)).chain(anywhere::<F>()) {
            assert_within(2.5, tanh(real::<F>(x)), true_tanh(x), &[x]);
        }
    }

    fn atan2_keeps_its_bound_for_sides_of_any_size() {
        for (y, x) in sides::<F>() {
            assert_within(2.5, atan2(real::<F>(y), real(x)), y.atan2(x), &[y, x]);
        }
    }

    fn hypot_keeps_its_bound_without_overflow_or_underflow() {
        for (x, y) in sides::<F>() {
            assert_within(1.2, hypot(real::<F>(x), real(y)), x.hypot(y), &[x, y]);
        }
    }

    fn hypot_of_three_and_four_is_five_at_every_scale() {
        for n in F::MIN_EXP - F::MANTISSA_DIGITS as i32..F::MAX_EXP - 2 {
            let [a, b, c] = [3.0, -4.0, 5.0].map(|side| libm::ldexp(side, n));
            assert_same(hypot(real::<F>(a), real(b)), c, &[a, b]);
        }
    }

    fn hypot_beside_zero_is_the_other_side() {
        for x in anywhere::<F>().chain([F::MAX.widen(), F::from_bits(1).widen()]) {
            assert_same(hypot(real::<F>(x), real(-0.0)), x.abs(), &[x]);
        }
    }

    fn frexp_is_that_of_c_and_ldexp_undoes_it() {
        for x in anywhere::<F>() {
            let ((m, e), (true_m, true_e)) = (frexp(real::<F>(x)), libm::frexp(x.abs()));
            assert_eq!((number(m), number(e)), (true_m, true_e.into()));
            assert_same(ldexp(m, e), x.abs(), &[x]);
        }
    }
}

/// Lambert's continued fraction below 1, where the standard library's `tanh` is itself 2 ulp off.
fn true_tanh(x: f64) -> f64 {
    let rest = (1..14).rev().fold(0.0, |rest, k| x * x / (f64::from(2 * k + 1) + rest));
    if x.abs() < 1.0 { x.mul_add(-rest / (1.0 + rest), x) } else { x.tanh() }
}

/// Ordinary sides, unlike ones, those that nearly overflow, and subnormals down to the last bit.
fn sides<F: Float>() -> Vec<(f64, f64)> {
    let (least, huge) = (F::from_pattern(1).widen(), libm::ldexp(0.99, F::MAX_EXPONENT));
    let mut sides = pairs(anywhere::<F>());
    for size in [PI, 30.0 * least, 2.0 * F::MIN_NORMAL] {
        sides.extend(pairs(between::<F>(-size, size)));
    }
    sides.extend(pairs(between::<F>(-huge, huge).map(|x| 2.0 * x)));
    sides
}

/// No number of its format is nearer to a multiple of π/2 than each of these, so the reduction
/// cancels 30 and 61 bits. The cosines were computed with mpmath at 2000 bits.
#[test]
fn sin_cos_survives_the_worst_cancellation_of_each_format() {
    let (single, double) =
        (libm::ldexp(16_367_173.0, 72), libm::ldexp(6_381_956_970_095_103.0, 797));
    assert_within(2.0, cos(real::<f32>(single)), -1.6147697982476211e-09, &[single]);
    assert_within(2.0, cos(real::<f64>(double)), -4.687165924254628e-19, &[double]);
    assert_sin_cos::<f32>(2.0 * single);
    assert_sin_cos::<f64>(2.0 * double);
}
