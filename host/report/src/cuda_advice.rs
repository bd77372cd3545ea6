//! What our settings mean for someone's own CUDA code.

use helixfit_core::profile::{Family, Profile, Site};
use helixfit_study::explain::Suspect;

use crate::text::list;
use crate::vocabulary::functions;

/// How to have the exact functions of a family.
fn exact(family: Family) -> &'static str {
    match family {
        Family::Trig => {
            "call sinf, cosf or sincosf in a file that is compiled without --use_fast_math, which \
             turns them into __sinf and its kin"
        }
        Family::Sqrt => "call __fsqrt_rn or __frsqrt_rn, or compile with -prec-sqrt=true",
        Family::Div => "call __fdiv_rn or __frcp_rn, or compile with -prec-div=true",
        Family::Log => "call logf and expf in a file that is compiled without --use_fast_math",
        Family::Tanh => "call tanhf in a file that is compiled without --use_fast_math",
    }
}

/// How to have the fast ones, without the other families'.
fn fast(family: Family) -> &'static str {
    match family {
        Family::Trig => "call __sincosf",
        Family::Sqrt => "compile with -prec-sqrt=false",
        Family::Div => "compile with -prec-div=false",
        Family::Log => "call __logf and __expf",
        Family::Tanh => "use the instruction tanh.approx.f32",
    }
}

/// How to do away with one cause of a shift.
pub fn for_suspect(suspect: Suspect) -> String {
    match suspect {
        Suspect::Calls(switch) => format!(
            "Keep the exact {} at “{}”: {}.",
            functions(switch.family),
            switch.site.purpose(),
            exact(switch.family)
        ),
        Suspect::Flushing => "Keep subnormal numbers: compile with -ftz=false.".into(),
        Suspect::Rounding(part) => format!("Use double for {}.", part.purpose()),
    }
}

/// How to write the formula that a `setting` chooses.
pub fn for_formula(setting: &str) -> &'static str {
    match setting {
        "stepper=stable" => {
            "Step along a helix that never divides by the curvature: take (1 − cos x)/x² and \
             (x − sin x)/x³ from their series, and add the change of direction to φ and θ. See \
             core/src/stepper/stable.rs."
        }
        "combine=differences" => {
            "In the smoother, subtract the forward state from both states before you take their \
             weighted mean, and add it back afterwards."
        }
        "smoother=two-filter" => {
            "Do not take the smoothed covariance as P − P·Λ·P from the predicted P, which on the \
             first surface is still the prior. Combine a forward and a backward filter."
        }
        "route=f64" => {
            "Use double to make the seed, and to find the surfaces that a track crosses."
        }
        "direction=theta" => "Take sin θ and cos θ from θ itself, and not from tanh η.",
        _ => {
            "Keep the covariance as factors U·D·Uᵀ, so that nothing is subtracted from a variance \
             and no matrix is inverted. See core/src/filter/stable.rs."
        }
    }
}

/// How to build a kernel with the arithmetic of `profile`, a sentence for each thing to do.
pub fn for_profile(profile: &Profile) -> Vec<String> {
    if *profile == profile.with_fast_math() {
        return vec!["Compile with --use_fast_math.".into()];
    }
    let families = Family::ALL.into_iter().filter_map(|family| {
        let (approximate, kept): (Vec<_>, Vec<_>) =
            Site::with(family).partition(|&site| profile.is_approximate(family, site));
        let kept: Vec<_> = kept.iter().map(|site| format!("“{}”", site.purpose())).collect();
        let exception = match kept[..] {
            [] => String::new(),
            _ => format!(" At {}, {}.", list(&kept), exact(family)),
        };
        let sentence = format!("For the fast {}, {}.{exception}", functions(family), fast(family));
        (!approximate.is_empty()).then_some(sentence)
    });
    let flushing = profile.ftz.then(|| "Compile with -ftz=true.".into());
    ["Do not compile with --use_fast_math.".into()]
        .into_iter()
        .chain(families)
        .chain(flushing)
        .collect()
}
