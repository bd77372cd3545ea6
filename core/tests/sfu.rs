//! The model of the approximate instructions, against PTX's promises and a card's outputs.

use std::collections::BTreeMap;
use std::f32::consts::PI;
use std::path::Path;

use helixfit_core::sfu;

type Instruction = fn(f32) -> f32;

const INSTRUCTIONS: [(&str, Instruction); 8] = [
    ("rcp.approx.ftz.f32", sfu::rcp),
    ("sqrt.approx.ftz.f32", sfu::sqrt),
    ("rsqrt.approx.ftz.f32", sfu::rsqrt),
    ("sin.approx.ftz.f32", sfu::sin),
    ("cos.approx.ftz.f32", sfu::cos),
    ("lg2.approx.ftz.f32", sfu::lg2),
    ("ex2.approx.ftz.f32", sfu::ex2),
    ("tanh.approx.f32", sfu::tanh),
];
const NAN: f32 = f32::from_bits(0x7fff_ffff);
const INF: f32 = f32::INFINITY;
const TINY: f32 = f32::MIN_POSITIVE;
const SUBNORMAL: f32 = TINY / 2.0;

/// About 8,000 positive arguments in each binade, at a stride that favours no bit.
fn positive(from: f32, to: f32) -> impl Iterator<Item = f32> + Clone {
    (from.to_bits()..=to.to_bits()).step_by(1021).map(f32::from_bits)
}

fn both_signs(from: f32, to: f32) -> impl Iterator<Item = f32> + Clone {
    positive(from, to).flat_map(|x| [x, -x])
}

/// Holds `model` within `bound(exact value)` of `exact`.
#[track_caller]
fn assert_within(
    model: Instruction,
    exact: fn(f64) -> f64,
    arguments: impl Iterator<Item = f32>,
    bound: fn(f64) -> f64,
) {
    for x in arguments {
        let (got, expected) = (f64::from(model(x)), exact(f64::from(x)));
        assert!((got - expected).abs() <= bound(expected), "{got:e} for {expected:e} at {x:e}");
    }
}

fn ulp(y: f64) -> f64 {
    let y = y.abs() as f32;
    f64::from(y.next_up() - y)
}

#[track_caller]
fn assert_bits(model: Instruction, cases: &[(f32, f32)]) {
    for &(x, expected) in cases {
        assert_eq!(model(x).to_bits(), expected.to_bits(), "{:e} at {x:e}", model(x));
    }
}

#[test]
fn rcp_is_within_one_ulp() {
    assert_within(sfu::rcp, f64::recip, both_signs(TINY, 1.0 / TINY), ulp);
}

#[test]
fn roots_are_within_their_relative_bounds() {
    let all = positive(TINY, f32::MAX);
    assert_within(sfu::sqrt, f64::sqrt, all.clone(), |y| y * (-23.0_f64).exp2());
    assert_within(sfu::rsqrt, |x| x.sqrt().recip(), all, |y| y * (-22.9_f64).exp2());
}

#[test]
fn sine_and_cosine_are_within_their_absolute_bound() {
    assert_within(sfu::sin, f64::sin, both_signs(1e-9, PI), |_| (-20.5_f64).exp2());
    assert_within(sfu::cos, f64::cos, both_signs(1e-9, PI), |_| (-20.5_f64).exp2());
}

#[test]
fn lg2_has_an_absolute_bound_near_one_and_a_relative_one_elsewhere() {
    let bound = |y: f64| y.abs().max(1.0) * (-22.0_f64).exp2();
    assert_within(sfu::lg2, f64::log2, positive(TINY, f32::MAX), bound);
}

#[test]
fn ex2_is_within_two_ulp_of_the_rounded_result() {
    let rounded = |x: f64| f64::from(x.exp2() as f32);
    assert_within(sfu::ex2, rounded, both_signs(1e-9, 125.9), |y| 2.0 * ulp(y));
}

#[test]
fn tanh_is_within_its_relative_bound() {
    assert_within(sfu::tanh, f64::tanh, both_signs(1e-6, 100.0), |y| y.abs() / 2048.0);
}

#[test]
fn every_nan_becomes_the_canonical_one() {
    let nans = [0x7f80_0001, 0x7fc0_0000, 0xffc0_1234, 0xffff_ffff];
    for (_, model) in INSTRUCTIONS {
        assert_bits(model, &nans.map(|bits| (f32::from_bits(bits), NAN)));
    }
}

#[test]
fn zeros_and_infinities_follow_the_tables_of_ptx() {
    assert_bits(sfu::rcp, &[(-INF, -0.0), (-0.0, -INF), (0.0, INF), (INF, 0.0)]);
    assert_bits(sfu::sqrt, &[(-INF, NAN), (-1.0, NAN), (-0.0, -0.0), (0.0, 0.0), (INF, INF)]);
    assert_bits(sfu::rsqrt, &[(-INF, NAN), (-1.0, NAN), (-0.0, -INF), (0.0, INF), (INF, 0.0)]);
    assert_bits(sfu::sin, &[(-INF, NAN), (-0.0, -0.0), (0.0, 0.0), (INF, NAN)]);
    assert_bits(sfu::cos, &[(-INF, NAN), (-0.0, 1.0), (0.0, 1.0), (INF, NAN)]);
    assert_bits(sfu::lg2, &[(-INF, NAN), (-1.0, NAN), (-0.0, -INF), (0.0, -INF), (INF, INF)]);
    assert_bits(sfu::ex2, &[(-INF, 0.0), (-0.0, 1.0), (0.0, 1.0), (128.0, INF), (INF, INF)]);
    assert_bits(sfu::tanh, &[(-INF, -1.0), (-0.0, -0.0), (0.0, 0.0), (INF, 1.0)]);
}

#[test]
fn subnormals_are_zeros_to_all_but_tanh() {
    for &(_, model) in INSTRUCTIONS.iter().filter(|(name, _)| name.contains(".ftz")) {
        assert_bits(model, &[(SUBNORMAL, model(0.0)), (-SUBNORMAL, model(-0.0))]);
    }
    assert_bits(sfu::rcp, &[(f32::MAX, 0.0), (f32::MIN, -0.0)]);
    assert_bits(sfu::ex2, &[(-126.5, 0.0)]);
    assert_bits(sfu::tanh, &[(SUBNORMAL, SUBNORMAL), (-SUBNORMAL, -SUBNORMAL)]);
}

#[test]
fn powers_of_four_are_exact() {
    for n in -63..=63 {
        let root = f32::from_bits(((127 + n) as u32) << 23);
        assert_bits(sfu::rcp, &[(root * root, 1.0 / (root * root))]);
        assert_bits(sfu::sqrt, &[(root * root, root)]);
        assert_bits(sfu::rsqrt, &[(root * root, 1.0 / root)]);
        assert_bits(sfu::ex2, &[(2.0 * n as f32, root * root)]);
    }
    assert_bits(sfu::lg2, &[(1.0, 0.0)]);
}

#[test]
#[ignore = "needs ../shared"]
fn outputs_captured_on_an_h200_are_reproduced() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let captures = std::fs::read_to_string(workspace.join("../shared/sfu/h200.csv")).unwrap();
    let models = BTreeMap::from(INSTRUCTIONS);
    let mut checked = BTreeMap::new();
    for line in captures.lines().skip(1) {
        let fields: Vec<_> = line.split(',').collect();
        let bits = |column: usize| u32::from_str_radix(fields[column], 16).unwrap();
        assert_eq!(models[fields[0]](f32::from_bits(bits(1))).to_bits(), bits(2), "{line}");
        *checked.entry(fields[0]).or_insert(0) += 1;
    }
    assert_eq!(checked.into_values().collect::<Vec<_>>(), [1221; 8]);
}
