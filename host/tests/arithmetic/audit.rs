//! `helixfit audit`

use crate::program::{assert_refused, json, run};

#[test]
fn every_single_precision_kernel_is_free_of_fp64() {
    let mut specs = Vec::new();
    for stepper in ["stable", "textbook", "rk4"] {
        for filter in ["stable", "textbook"] {
            for rest in ["", "fast", "direction=eta", "fast,direction=eta"] {
                specs.push(format!("-b cuda-f32:stepper={stepper},filter={filter},{rest}"));
            }
        }
    }
    for plan in ["quick", "thorough", "states"] {
        let audit = json(&format!("audit --no-registers --plan {plan} {}", specs.join(" ")), 0);
        let inputs = audit["inputs"].as_array().unwrap();
        assert_eq!(inputs.len(), specs.len());
        for input in inputs {
            assert!(input["mix"]["fp64"] == 0 && input["mix"]["fp32"].as_u64() > Some(1000));
        }
    }
}

#[test]
fn the_double_precision_kernel_fails() {
    let audit = json("audit --no-registers -b cuda-f32 -b cuda-f64", 1);
    assert_eq!(audit["inputs"][1]["input"], "cuda-f64");
    assert_eq!(audit["unexcused"], audit["inputs"][1]["mix"]["fp64"]);
}

#[test]
fn a_leak_is_located_and_fails_until_all_of_it_is_excused() {
    let leaky = run("audit leaks.ptx");
    assert!(leaky.status == 1 && leaky.out.contains("3 at leaks.cu:10"), "{}", leaky.out);
    assert_eq!(json("audit leaks.ptx --allow widened", 1)["unexcused"], 3);
    assert_eq!(run("audit leaks.ptx --allow widened --allow leaks.cu:10").status, 0);
}

#[test]
fn the_slow_path_of_a_sine_is_named_and_excuses_nothing_else() {
    let sine = run("audit sine.ptx");
    assert!(sine.status == 1 && sine.out.contains("slow path of sinf/cosf"));
    assert_eq!(run("audit sine.ptx sine_fast.ptx --allow trig-slow-path").status, 0);
    assert_eq!(run("audit both.dump --allow trig-slow-path").status, 1);
}

#[test]
fn what_is_no_ptx_is_an_error_even_beside_a_clean_file() {
    assert_refused(run("audit sine_fast.ptx sine.cu"), "sine.cu: not PTX");
    assert_refused(run("audit missing.ptx"), "missing.ptx");
    assert_refused(run("audit ."), "cannot be read");
    assert_refused(run("audit sine.ptx --allow sine.cu:0"), "cannot allow");
}

#[test]
fn an_old_architecture_gets_the_exact_tanh_and_a_notice() {
    let audit = run("audit --no-registers -b cuda-f32:direction=eta,tanh=approx --arch sm_70");
    assert!(audit.status == 0 && audit.err.contains("needs sm_75"), "{}", audit.err);
}

#[test]
#[ignore = "needs ptxas"]
fn registers_are_reported() {
    let kernel = &json("audit -b cuda-f32:fast", 0)["inputs"][0]["resources"]["kernels"][0];
    assert!((32..=255).contains(&kernel["registers"].as_u64().unwrap()));
}

#[test]
fn the_fit_can_be_printed_for_nvcc() {
    let printed = run("ptx --emit cuda");
    assert!(
        printed.status == 0 && printed.out.contains("__global__") && printed.out.contains("sinf(")
    );
}
