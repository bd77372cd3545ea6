//! Each function has the same bits on every instruction set.

use helixfit_core::algebra::{Float, Flushed, Native, Real, Scalar};
use helixfit_core::function::Function;
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;
use helixfit_cpu::{Precision, Simd};

/// Every pair of edges, then ordinary numbers in turn with any bit patterns, so that lanes disagree.
/// Their count is no multiple of a vector's.
fn arguments<F: Float>() -> [Vec<F>; 2] {
    let (least, infinity) = (F::from_pattern(1).widen(), F::narrow(f64::INFINITY));
    let greatest = F::from_pattern(infinity.pattern() - 1).widen();
    let sizes = [0.0, least, 3.0 * least, F::MIN_NORMAL, 1.0, 32768.0, greatest, f64::INFINITY];
    let edges = || sizes.into_iter().chain([f64::NAN]).flat_map(|x| [x, -x]).map(F::narrow);
    let any = |n: u64| {
        let bits = n.wrapping_mul(n).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        match n % 3 {
            0 => F::from_pattern(bits >> (64 - 8 * size_of::<F>())),
            _ => F::narrow(bits as i64 as f64 * 1e-18),
        }
    };
    let pairs = edges().flat_map(|x| edges().map(move |y| (x, y)));
    let (x, y) = pairs.chain((0..5001).map(|n| (any(n), any(n + 9000)))).unzip();
    [x, y]
}

/// Holds each instruction set against one number at a time in `scalar`.
fn assert_units_agree<F: Precision, A: Native<Value = F>>(scalar: A, settings: &str) {
    let (profile, [x, y]): (Profile, _) = (settings.parse().unwrap(), arguments::<F>());
    let math = Math { algebra: scalar, profile: &profile };
    for (name, function) in Function::NAMES {
        for unit in Simd::available() {
            let (mut first, mut second) = (x.clone(), x.clone());
            F::evaluate(unit, &profile, function, [&x, &y], [&mut first, &mut second]);
            for (i, call) in x.iter().zip(&y).map(|(&x, &y)| [x, y]).enumerate() {
                let expected = function.evaluate(math, call.map(|x| Real::new(scalar, x)));
                assert_eq!(
                    [first[i], second[i]].map(F::pattern),
                    expected.map(|result| result.value().pattern()),
                    "{name} of {call:?} on {} with `{settings}`",
                    unit.simd()
                );
            }
        }
    }
}

#[test]
fn exact_functions_have_the_same_bits_on_every_unit() {
    assert_units_agree(Scalar::<f32>::NEW, "");
    assert_units_agree(Scalar::<f64>::NEW, "");
}

#[test]
fn approximate_functions_have_the_same_bits_on_every_unit() {
    assert_units_agree(Scalar::<f32>::NEW, "fast,ftz=off");
}

#[test]
fn flushed_functions_have_the_same_bits_on_every_unit() {
    assert_units_agree(Flushed(Scalar::<f32>::NEW), "ftz=on");
    assert_units_agree(Flushed(Scalar::<f32>::NEW), "fast");
}

#[test]
fn no_function_gives_a_subnormal_under_ftz() {
    let ([x, y], unit) = (arguments::<f32>(), Simd::Auto.unit().unwrap());
    let subnormals = |settings: &str, function| {
        let (mut first, mut second) = (x.clone(), x.clone());
        let profile = settings.parse().unwrap();
        f32::evaluate(unit, &profile, function, [&x, &y], [&mut first, &mut second]);
        first.iter().chain(&second).filter(|result| result.is_subnormal()).count()
    };
    assert!(subnormals("ftz=off", Function::Hypot) > 0);
    for (name, function) in Function::NAMES {
        assert_eq!(
            [subnormals("ftz=on", function), subnormals("fast", function)],
            [0, 0],
            "{name}"
        );
    }
}
