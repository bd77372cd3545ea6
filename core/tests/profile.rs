//! Profiles as text.

use helixfit_core::profile::{Family, Profile, Site, StepperKind};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

#[test]
fn later_settings_win() {
    let profile: Profile = "fast,trig@helix=exact,textbook,stepper=rk4".parse().unwrap();
    assert!(profile.is_approximate(Family::Trig, Site::Direction) && profile.ftz);
    assert!(!profile.is_approximate(Family::Trig, Site::Helix));
    assert_eq!(profile.stepper, StepperKind::Rk4);
    assert_eq!(profile.to_string(), "fast,trig@helix=exact,traccc");
    assert_eq!("trig@helix=approx,trig=exact".parse(), Ok(Profile::EXACT));
}

#[test]
fn sqrt_and_div_switch_apart() {
    let profile: Profile = "sqrt=approx".parse().unwrap();
    assert!(profile.is_approximate(Family::Sqrt, Site::Jacobian));
    assert!(!profile.is_approximate(Family::Div, Site::Jacobian));
}

#[test]
fn a_site_that_lacks_the_function_is_refused() {
    let error = "trig@filter=approx".parse::<Profile>().unwrap_err();
    assert_eq!(error.allowed, ["direction", "helix", "surface", "seed", "route"]);
}

fn any_setting() -> impl Strategy<Value = String> {
    let mut all: Vec<String> = Profile::PRESETS.map(|(name, _)| name.into()).into();
    for (key, values) in Profile::settings() {
        all.extend(values.iter().map(|value| format!("{key}={value}")));
    }
    for (family, value) in Family::ALL.into_iter().flat_map(|f| [(f, "exact"), (f, "approx")]) {
        all.extend(
            Site::with(family).map(|site| format!("{}@{}={value}", family.name(), site.name())),
        );
    }
    proptest::sample::select(all)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_profile_prints_as_text_that_gives_it_back(settings in prop::collection::vec(any_setting(), 0..8)) {
        let profile: Profile = settings.join(",").parse().unwrap();
        prop_assert_eq!(profile.to_string().parse(), Ok(profile));
    }

    #[test]
    fn a_spoilt_setting_gets_a_suggestion(setting in any_setting(), at in 0..4_usize, junk in "[^,\\s]") {
        let spoilt = format!("{}{junk}{}", &setting[..at], &setting[at..]);
        let error = spoilt.parse::<Profile>().unwrap_err().to_string();
        prop_assert!(error.contains("did you mean"));
    }
}
