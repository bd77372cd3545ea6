//! Our settings in words that need no manual.

use helixfit_core::profile::{Family, FilterKind, Profile, StepperKind};
use helixfit_study::explain::Suspect;

use crate::text::list;

/// The functions of a family.
pub fn functions(family: Family) -> &'static str {
    match family {
        Family::Trig => "sine and cosine",
        Family::Sqrt => "square root",
        Family::Div => "division",
        Family::Log => "logarithm and exponential",
        Family::Tanh => "tanh",
    }
}

/// What is done in the calls or in the part that `explain` has tried.
pub fn suspect(suspect: Suspect) -> String {
    match suspect {
        Suspect::Calls(switch) => {
            format!("the fast {} at “{}”", functions(switch.family), switch.site.purpose())
        }
        Suspect::Flushing => "flushing subnormal numbers to zero".into(),
        Suspect::Rounding(part) => part.purpose().into(),
    }
}

/// Whose formulas the stepper and the filter of `profile` follow, where they are not our own.
fn models(profile: &Profile) -> impl Iterator<Item = &'static str> + use<> {
    let stepper = match profile.stepper {
        StepperKind::Stable => None,
        StepperKind::Textbook => Some("detray's helix class"),
        StepperKind::Rk4 => Some("traccc's Runge-Kutta stepper"),
    };
    let filter = match profile.filter {
        FilterKind::Stable => None,
        FilterKind::Textbook => Some("traccc's two-filter Kalman fitter"),
    };
    stepper.into_iter().chain(filter)
}

/// Says of each of `profiles` that imitates another project that it is not that project's code.
pub fn imitation<'a>(profiles: impl IntoIterator<Item = &'a Profile>) -> Option<String> {
    let mut sentences: Vec<String> = Vec::new();
    for profile in profiles {
        let (name, models) = (profile.reference(), Vec::from_iter(models(profile)));
        let sentence =
            format!("“{name}” is helixfit's own version of the formulas of {}.", list(&models));
        if !models.is_empty() && !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    }
    (!sentences.is_empty()).then(|| sentences.join(" ") + " Their code was not run.")
}
