//! Each setting of precision does something, and only what it says.

use helixfit_core::batch::Stage;
use helixfit_core::fit::Plan;
use helixfit_core::profile::{Family, Profile, Site};
use helixfit_device::kernels;
use helixfit_device::ptx::{self, Architecture};

const FORMULATIONS: [&str; 4] = ["", "textbook", "traccc", "direction=eta"];

fn instructions(family: Family) -> &'static [&'static str] {
    match family {
        Family::Trig => &["sin", "cos"],
        Family::Sqrt => &["sqrt", "rsqrt"],
        Family::Div => &["rcp"],
        Family::Log => &["lg2", "ex2"],
        Family::Tanh => &["tanh"],
    }
}

/// The name of each approximate instruction in routing and in the fit.
fn approximations(profile: &Profile, architecture: Architecture) -> Vec<String> {
    let emit = |stage| {
        ptx::emit(
            &kernels::stage::<f32>(stage, profile, Plan::Thorough, Default::default()),
            architecture,
        )
    };
    let text = Stage::ALL.map(emit).concat();
    text.lines().filter_map(|line| Some(line.trim().split_once(".approx")?.0.into())).collect()
}

fn of(settings: &str) -> Vec<String> {
    approximations(&settings.parse().unwrap(), Architecture::TURING)
}

#[test]
fn exact_fits_approximate_nothing() {
    assert_eq!(FORMULATIONS.map(|formulation| of(formulation).len()), [0; 4]);
}

#[test]
fn each_listed_site_brings_in_its_own_family_and_no_other() {
    for family in Family::ALL {
        for site in Site::with(family) {
            let setting = format!("{}@{}=approx", family.name(), site.name());
            let found =
                FORMULATIONS.map(|formulation| of(&format!("{formulation},{setting}"))).concat();
            assert!(!found.is_empty(), "{setting} changes no formulation");
            assert!(found.iter().all(|name| instructions(family).contains(&&**name)), "{setting}");
        }
    }
}

#[test]
fn only_a_direction_from_eta_calls_tanh() {
    assert!(!of("fast").contains(&"tanh".into()));
    assert!(of("fast,direction=eta").contains(&"tanh".into()));
}

#[test]
fn below_sm_75_tanh_alone_becomes_exact_with_a_notice() {
    let (volta, wish): (Architecture, Profile) =
        ("sm_70".parse().unwrap(), "fast,direction=eta".parse().unwrap());
    let (profile, notice) = volta.adapt(&wish);
    assert_eq!(approximations(&profile, volta), of("fast,direction=eta,tanh=exact"));
    assert!(notice.unwrap().contains("sm_75"));
    assert_eq!(Architecture::TURING.adapt(&wish), (wish, None));
}

#[test]
fn before_sm_70_an_approximate_sine_or_root_gets_a_notice_that_bits_may_differ() {
    let notice = |capability, profile: &str| {
        Architecture::for_card(capability).adapt(&profile.parse().unwrap()).1.unwrap_or_default()
    };
    for capability in [50, 52, 53, 60, 61, 62] {
        for profile in ["fast", "trig=approx", "sqrt=approx"] {
            assert_eq!(notice(capability, profile).matches("may differ from the CPU's").count(), 1);
        }
        assert_eq!(notice(capability, "div=approx"), "");
    }
    assert_eq!(notice(70, "fast,tanh=exact"), "");
}
