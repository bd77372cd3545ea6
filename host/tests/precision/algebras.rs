use helixfit::backend::SpecError;
use helixfit::event::Track;
use helixfit::{Fit, Fitter, Options, Spec};
use helixfit_core::algebra::{Ff32, Part, Widths};
use helixfit_core::batch::{Array, Lists, Stage};
use helixfit_core::fit::{Outcome, Plan};
use helixfit_device::{audit::audit, kernels, ptx};
use helixfit_engine::fit::Packed;
use helixfit_study::parameters::difference;

use crate::{TRACKER, simulate, spec};

fn fit(text: &str, options: &Options, tracks: &[Track]) -> Vec<Fit> {
    Fitter::new(&TRACKER, options, &spec(text)).unwrap().fit(tracks).unwrap()
}

/// The 99th percentile of each track's largest shift from `f64`.
fn p99(text: &str, tracks: &[Track]) -> f64 {
    let [own, reference] = [text, "f64"].map(|text| fit(text, &Options::default(), tracks));
    let pairs = own.into_iter().zip(reference);
    let mut shifts: Vec<_> = pairs
        .map(|(a, b)| [a, b].map(|fit| fit.result.unwrap()))
        .map(|[a, b]| difference(&a.perigee, &b.perigee).component_div(&b.sigmas()).amax())
        .collect();
    shifts.sort_by(f64::total_cmp);
    shifts[shifts.len() * 99 / 100]
}

fn thorough() -> Options {
    let mut options = Options::default();
    (options.states, options.passes, options.field) = (true, 2, [0.01, 0.0, 2.0]);
    options
}

#[test]
fn fifty_three_bits_are_cpu_f64_bit_for_bit() {
    let tracks = [simulate(32, 0.6), simulate(32, 100.0)].concat();
    for formulas in ["", "textbook", "traccc,direction=eta"] {
        for options in [Options::default(), thorough()] {
            let native = fit(&format!("cpu-f64:{formulas}"), &options, &tracks);
            assert!(native.iter().all(|fit| fit.result.is_ok()));
            assert_eq!(fit(&format!("cpu-f64:bits=53,{formulas}"), &options, &tracks), native);
        }
    }
}

#[test]
fn twenty_four_bits_cost_what_f32_does_and_each_further_bit_halves_that() {
    let tracks = simulate(300, 100.0);
    let emulated = p99("cpu-f64:bits=24", &tracks);
    assert!((0.5..2.0).contains(&(emulated / p99("cpu-f32", &tracks))));
    assert!((512.0..2048.0).contains(&(emulated / p99("cpu-f64:bits=34", &tracks))));
}

#[test]
fn bits_belong_to_cpu_f64_and_have_a_range() {
    assert_eq!("cuda-f64:bits=24".parse::<Spec>(), Err(SpecError::NoBits("cuda-f64")));
    for word in ["7", "54", "many", ""] {
        let parsed = format!("cpu-f64:bits={word}").parse::<Spec>();
        assert_eq!(parsed, Err(SpecError::Bits(word.into())));
    }
    let typed = spec("cpu-f64:bits@filter=10,bits=24,bits@smoother=53,traccc");
    let widths = Widths::SINGLE.with(Part::Smoother, 53);
    assert_eq!(typed.widths(), Some(widths));
    let written = Spec::rounded(widths, *typed.profile()).unwrap();
    assert_eq!(written.to_string(), "cpu-f64:bits=24,bits@smoother=53,traccc");
}

#[test]
fn float_float_is_within_1e_5_sigma_of_f64_at_1_tev() {
    assert!(p99("cpu-ff32", &simulate(300, 1000.0)) <= 1e-5);
}

#[test]
fn the_float_float_kernel_holds_no_fp64() {
    for stage in Stage::ALL {
        let program = kernels::stage::<Ff32>(
            stage,
            &Default::default(),
            Plan::WithStates,
            Default::default(),
        );
        let report = audit(&ptx::emit(&program, ptx::Architecture::TURING)).unwrap();
        let mix = report.modules[0].functions[0].mix;
        assert!(mix.fp32 > 10_000 && mix.fp64 == 0 && mix.special == 0, "{mix:?}");
    }
}

#[test]
fn the_interpreted_float_float_kernel_has_the_bits_of_the_cpu() {
    let tracks = [simulate(8, 0.6), simulate(8, 1000.0)].concat();
    let cases = [("cpu-ff32", Options::default()), ("cpu-ff32:textbook,direction=eta", thorough())];
    for (text, options) in cases {
        let mut packed =
            Packed::<Ff32>::new(&options, &helixfit::Tracks::of(&TRACKER, &tracks)).unwrap();
        packed.attempt.plan = packed.attempt.plan.max(Plan::Thorough);
        let mut traced = Lists::default();
        for stage in Stage::ALL {
            kernels::interpret(stage, spec(text).profile(), packed.work(), &mut traced);
        }
        for (position, fit) in fit(text, &options, &tracks).into_iter().enumerate() {
            let (cpu, card): (_, Outcome<_>) =
                (fit.result.unwrap(), traced.record(Array::Outcomes, position, 0));
            assert_eq!(card.chi2.value(), cpu.chi2);
            for i in 0..5 {
                assert_eq!(card.perigee[i].value(), cpu.perigee[i]);
                assert_eq!(card.covariance[(i, i)].value(), cpu.covariance[(i, i)]);
            }
        }
    }
}

#[test]
#[ignore = "needs a card"]
fn float_float_on_a_card_has_the_bits_of_the_cpu() {
    let tracks = [simulate(1000, 0.6), simulate(1000, 1000.0)].concat();
    for (formulas, options) in [("", Options::default()), ("traccc", thorough())] {
        let [card, cpu] =
            ["cuda", "cpu"].map(|at| fit(&format!("{at}-ff32:{formulas}"), &options, &tracks));
        assert!(cpu.iter().filter(|fit| fit.result.is_ok()).count() > 1900);
        assert_eq!(card.iter().zip(&cpu).filter(|(a, b)| a != b).count(), 0);
    }
}
