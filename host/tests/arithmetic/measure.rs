//! `helixfit math ulp`, `bench` and `verify`

use helixfit::Options;
use helixfit::simulate::Settings;
use helixfit_study::functions::agreement;
use helixfit_study::sample::Sample;
use serde_json::Value;

use crate::program::{assert_refused, json, run};

fn ulp(words: &str) -> Value {
    json(&format!("math ulp {words}"), 0)["functions"].take()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn correct_rounding_is_half_an_ulp_at_most_and_a_quarter_on_average() {
    let root = &ulp("sqrt --exhaustive --range 1:1.125")[0];
    assert_eq!(root["calls"], (1 << 20) + 1);
    assert!((0.499..=0.5).contains(&number(&root["max_ulp"])));
    assert!((number(&root["mean_ulp"]) - 0.25).abs() < 0.002);
    assert!(number(&root["bias_ulp"]).abs() < 0.002);
}

#[test]
#[ignore = "takes a minute of 16 cores"]
fn sincos_is_within_two_ulp_of_every_finite_f32() {
    let both = &ulp("sincos --exhaustive")[0];
    assert_eq!(both["calls"], (1u64 << 32) - (1 << 24));
    assert!(both["wrong"] == 0 && number(&both["max_ulp"]) <= 2.0, "{both}");
}

#[test]
fn an_exhaustive_range_runs_through_both_zeros() {
    let sine = &ulp("sin --exhaustive --range -4.2e-45:2.8e-45")[0];
    assert_eq!((&sine["calls"], &sine["worst"]), (&7.into(), &"80000003".into()));
}

#[test]
fn a_sine_that_is_lost_whole_is_biased_toward_zero_on_either_side() {
    let lost = f64::from(1e-7_f32) * 2f64.powi(24 + 23);
    for range in ["1e-7:1e-7", "-1e-7:-1e-7"] {
        let sine = &ulp(&format!("sin -b cpu-f32:fast --exhaustive --range {range}"))[0];
        assert!((number(&sine["bias_ulp"]) + lost).abs() < 1e-3, "{sine}");
    }
}

#[test]
fn the_naive_hypotenuse_stands_beside_ours_and_overflows() {
    let rows = ulp("hypot --log --samples 100000");
    assert!(rows[0]["wrong"] == 0 && number(&rows[0]["max_ulp"]) <= 1.2);
    assert!(rows[1]["function"] == "hypot-naive" && number(&rows[1]["wrong"]) > 30_000.0);
}

#[test]
fn the_seed_alone_chooses_the_samples() {
    let drawn = |seed| ulp(&format!("atan2 --samples 100000 --seed {seed}"));
    assert_eq!(drawn(1), drawn(1));
    assert_ne!(drawn(1), drawn(2));
}

#[test]
fn what_cannot_be_measured_is_refused() {
    assert_refused(run("math ulp div --exhaustive"), "one argument");
    assert_refused(run("math ulp sin -b cpu-f64 --exhaustive"), "f32");
    for range in ["2:1", "0:1e39", "nan:1"] {
        assert_refused(run(&format!("math ulp sin --range {range}")), "the range");
    }
}

#[test]
fn the_speed_of_a_model_is_labelled() {
    let table = run("math bench rcp -b cpu-f32 -b cpu-f32:fast").out;
    let labelled: Vec<bool> = table.lines().skip(1).map(|row| row.contains("modelling")).collect();
    assert_eq!(labelled, [false, true]);
}

#[test]
fn fits_agree_only_where_their_arithmetic_does() {
    let (detector, usual) = Sample::built_in();
    let sample = Sample::simulated(detector, Settings { tracks: 200, ..usual }).unwrap();
    let pairs = ["cpu-f32:fast,simd=scalar", "cpu-f32:fast,sqrt=exact"]
        .map(|other| ["cpu-f32:fast", other].map(|spec| spec.parse().unwrap()));
    let found = agreement(&sample, &Options::default(), &pairs).unwrap();
    assert!(found[0].fitted > 190 && found[0].differences == 0, "{}", found[0]);
    assert!(found[1].differences > 190 && found[1].first_difference.is_some(), "{}", found[1]);
}

#[cfg(not(feature = "cuda"))]
#[test]
fn verifying_without_cuda_is_an_error_and_never_a_pass() {
    assert_refused(run("math verify"), "cuda");
}
