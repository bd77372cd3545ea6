use helixfit::fit::Role;
use helixfit::{Options, Status, Tracks};
use helixfit_core::algebra::Part;
use helixfit_report::{course_text, explanation_text};
use helixfit_study::explain::{Course, Explanation, Stage, Suspect, explain, follow};

use crate::{TRACKER, simulate, spec};

fn explained(text: &str, pt: f64) -> Explanation {
    explain(&Options::default(), &spec(text), &Tracks::of(&TRACKER, &simulate(128, pt)), 0.1)
        .unwrap()
}

/// The courses of some tracks of 0.6 GeV.
fn followed(text: &str, count: usize) -> Vec<Course> {
    let course = |track| follow(&TRACKER, &Options::default(), &spec(text), track, 0.1).unwrap();
    simulate(count, 0.6).iter().map(course).collect()
}

#[test]
fn fast_math_in_the_textbook_stepper_is_blamed_on_the_helix() {
    let explanation = explained("cpu-f32:fast,stepper=textbook", 1000.0);
    let first = &explanation.approximations[0];
    assert_eq!(first.suspect.to_string(), "trig@helix");
    assert!(first.alone.shift > 2.0 * explanation.format.shift);
    assert!(first.restored.shift < 0.5 * explanation.whole.shift);
    assert_eq!(explanation.parts[0].suspect, Suspect::Rounding(Part::Stepper));

    // A track of 1 TeV turns by 6e-7 in a mm, and no step is as long as 3 m.
    let source = include_str!("../../../core/src/stepper/textbook.rs");
    let calls: Vec<_> = explanation.calls_of(first.suspect).collect();
    assert!(!calls.is_empty());
    for usage in calls {
        assert!(usage.call.place.file().ends_with("textbook.rs"));
        let line = source.lines().nth(usage.call.place.line() as usize - 1).unwrap();
        assert!(line.contains("sin_cos("), "{line}");
        assert!((1e-4..1e-2).contains(&usage.range[1]), "{usage:?}");
    }
}

#[test]
fn traccc_in_f32_is_blamed_on_the_absolute_vectors_of_its_smoother() {
    let explanation = explained("cpu-f32:traccc", 100.0);
    assert!(explanation.approximations.is_empty());
    assert_eq!(explanation.parts[0].suspect, Suspect::Rounding(Part::Smoother));
    let swap = explanation.swaps.iter().find(|swap| swap.setting == "combine=differences");
    assert!(swap.unwrap().effect.shift < 0.2 * explanation.whole.shift);
    assert!(explanation_text(&explanation).contains("Without the smoother's absolute vectors"));
}

#[test]
fn a_site_made_bad_on_purpose_is_found() {
    // The approximate tanh has 11 bits, and only `direction=eta` calls it.
    let explanation = explained("cuda-f32:fast,direction=eta", 10.0);
    assert_eq!(explanation.approximations[0].suspect.to_string(), "tanh@direction");
    assert!(explanation_text(&explanation).contains("cuda-f32 was run as cpu-f32"));
}

#[test]
fn the_calls_of_the_seed_and_of_the_route_are_suspects_unless_f64_makes_them() {
    let names = |text| {
        let explanation = explained(text, 1.0);
        let causes = explanation.approximations.iter().map(|cause| cause.suspect.to_string());
        Vec::from_iter(causes.chain(explanation.swaps.iter().map(|swap| swap.setting.into())))
    };
    let (own, routed_for) = (names("cpu-f32:div=approx"), names("cpu-f32:div=approx,route=f64"));
    for name in ["div@seed", "div@route", "route=f64"].map(String::from) {
        assert!(own.contains(&name) && !routed_for.contains(&name), "{name}");
    }
}

#[test]
fn the_text_has_no_rows_of_noise_and_says_what_to_change_in_cuda() {
    let explanation = explained("cpu-f32:fast,stepper=textbook", 100.0);
    let text = explanation_text(&explanation);
    assert!(explanation.approximations.iter().any(|it| it.suspect.to_string() == "log@eloss"));
    assert!(text.contains("trig@helix") && !text.contains("log@eloss"), "{text}");
    assert!(text.contains("your own CUDA code") && text.contains("sincosf"), "{text}");
}

#[test]
fn a_gain_within_the_error_of_the_percentile_is_not_advised() {
    let mut explanation = explained("cpu-f32:traccc", 100.0);
    assert!((0.01..0.9).contains(&explanation.whole.error), "{:?}", explanation.whole);
    let mut is_advised = |error: f64| {
        (explanation.whole.shift, explanation.whole.error) = (0.10, error);
        let swap = explanation.swaps.iter_mut().find(|swap| swap.setting == "route=f64").unwrap();
        (swap.effect.shift, swap.effect.error) = (0.07, error);
        explanation_text(&explanation).contains("Use double to make the seed")
    };
    assert_eq!([is_advised(0.02), is_advised(0.1)], [true, false]);
}

#[test]
fn a_course_names_its_surfaces_by_volume_layer_and_position() {
    let text = course_text(&followed("cpu-f32", 1)[0], &TRACKER);
    let named =
        |line: &&str| ["volume ", ", layer ", "r = ", "z = "].iter().all(|it| line.contains(it));
    assert!(text.lines().filter(named).count() >= 5, "{text}");
}

#[test]
fn a_part_made_bad_on_purpose_is_found() {
    for part in [Part::Inputs, Part::Surfaces, Part::Material] {
        let explanation = explained(&format!("cpu-f64:bits=40,bits@{}=16", part.name()), 1.0);
        assert_eq!(explanation.parts[0].suspect, Suspect::Rounding(part));
        assert!(explanation.parts[0].restored.shift < 1e-3 * explanation.whole.shift);
    }
}

#[test]
fn a_track_parts_from_f64_in_the_stage_that_is_at_fault() {
    let stage = |text| followed(text, 1)[0].parting().map(|(_, stage)| stage);
    assert_eq!(stage("cpu-f64"), None);
    assert_eq!(stage("cpu-f64:bits@smoother=8,filter=textbook"), Some(Stage::Smoothed));
    assert_eq!(stage("cpu-f64:bits@inputs=10"), Some(Stage::Filtered));
}

#[test]
fn a_track_that_is_lost_is_followed_as_far_as_it_gets() {
    let courses = followed("cpu-f64:bits=8", 16);
    let lost = courses.iter().find(|course| course.status[0] != Status::Ok);
    let lost = lost.expect("8 bits lose a track");
    assert_eq!(lost.stations[0].role, [Role::Measured; 2]);
    assert_eq!(lost.status[1], Status::Ok);
    assert!(lost.stations[0].shifts.is_some());
    assert!(lost.perigee.is_none() && course_text(lost, &TRACKER).contains("<- they part"));
}
