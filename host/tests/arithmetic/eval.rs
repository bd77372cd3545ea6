//! `helixfit math eval`

use crate::program::{assert_refused, run_with};

fn eval(words: &str, input: &str) -> String {
    let ended = run_with(&format!("math eval {words}"), input);
    assert_eq!(ended.status, 0, "{}", ended.err);
    ended.out
}

#[test]
fn each_line_gives_a_line_with_the_sine_first() {
    let results = eval("sincos -b cpu-f32", "80000000\n\n0x7F800000\r\n0");
    assert_eq!(results, "80000000 3f800000\n7fc00000 7fc00000\n00000000 3f800000\n");
    assert_eq!(eval("sin", ""), "");
}

#[test]
fn two_arguments_are_taken_in_order() {
    assert_eq!(eval("div", "3f800000 40800000"), "3e800000\n");
    assert_eq!(
        eval("atan2", "3f800000,0"),
        format!("{:08x}\n", std::f32::consts::FRAC_PI_2.to_bits())
    );
    assert_eq!(eval("hypot", "3 4\n7fc00000 ff800000"), "00000005\n7f800000\n");
}

#[test]
fn double_precision_has_sixteen_digits() {
    for spec in ["f64", "cpu-f64"] {
        let roots = eval(&format!("sqrt -b {spec}"), "4000000000000000\nbff0000000000000");
        assert_eq!(
            roots,
            format!("{:016x}\n7ff8000000000000\n", std::f64::consts::SQRT_2.to_bits())
        );
    }
}

#[test]
fn a_setting_reaches_its_own_functions_alone() {
    let small = format!("{:08x}\n", 1e-7_f32.to_bits());
    assert_eq!(eval("sin -b cpu-f32:trig=approx", &small), "00000000\n");
    assert_eq!(eval("sin -b cpu-f32:sqrt=approx,div=approx", &small), small);
    assert_eq!(eval("hypot -b cpu-f32:ftz=on", "3 4"), "00000000\n");
}

#[test]
fn a_long_input_is_answered_whole_and_in_order() {
    let lines = |of: fn(f32) -> f32| -> String {
        (1..150_000).map(|n| format!("{:08x}\n", of(n as f32).to_bits())).collect()
    };
    assert!(eval("sqrt", &lines(|x| x)) == lines(f32::sqrt));
}

#[test]
fn a_bad_line_is_refused_by_its_number() {
    assert_refused(run_with("math eval sin", "0\n1.5\n"), "line 2: `1.5`");
    assert_refused(run_with("math eval sin", "3ff0000000000000"), "up to 8");
    assert_refused(run_with("math eval div", "0"), "takes 2");
    assert_refused(run_with("math eval sin", &"0 ".repeat(5000)), "too long");
    assert_refused(run_with("math eval sine", ""), "sincos");
}
