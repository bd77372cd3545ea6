//! The Bryson-Frazier smoother, against the other two.

use helixfit::event::Track;
use helixfit::fit::{Role, Solution, State};
use helixfit::simulate::with_seeds;
use helixfit::{Fitter, Options, Status, Tracks};
use helixfit_core::batch::{Array, Lists, Stage};
use helixfit_core::fit::Outcome;
use helixfit_core::profile::Profile;
use helixfit_device::kernels;
use helixfit_engine::fit::Packed;
use helixfit_report::explanation_text;
use helixfit_study::explain::explain;
use helixfit_study::parameters::difference;

use crate::{TRACKER, simulate, spec};

fn results(text: &str, options: &Options, tracks: &[Track]) -> Vec<Result<Solution, Status>> {
    let fits = Fitter::new(&TRACKER, options, &spec(text)).unwrap().fit(tracks).unwrap();
    fits.into_iter().map(|fit| fit.result).collect()
}

fn solve(text: &str, options: &Options, tracks: &[Track]) -> Vec<Solution> {
    results(text, options, tracks).into_iter().map(Result::unwrap).collect()
}

/// Soft and stiff tracks, with priors of 1 mm and 1°.
fn seeded() -> Vec<Track> {
    let mut tracks = [simulate(32, 0.6), simulate(32, 100.0)].concat();
    with_seeds(&mut tracks, Options::default().field, 0);
    tracks
}

/// The largest difference of the parameters in σ, or of their variances as a share.
fn distance(own: &State, other: &State) -> f64 {
    let sigmas = other.variances.map(f64::sqrt);
    let shifts = difference(&own.parameters, &other.parameters).component_div(&sigmas);
    shifts.amax().max((own.variances - other.variances).component_div(&other.variances).amax())
}

#[test]
fn in_f64_it_gives_the_states_and_the_residuals_of_the_other_smoothers() {
    let (options, tracks) = (Options::default().with_states(), seeded());
    let own = solve("f64:smoother=mbf", &options, &tracks);
    // The textbook's backward filter starts from a prior that weighs a thousandth of the data.
    for (text, limit) in [("f64", 1e-5), ("f64:filter=textbook", 0.2)] {
        for (own, other) in own.iter().zip(solve(text, &options, &tracks)) {
            let shifts = difference(&own.perigee, &other.perigee).component_div(&other.sigmas());
            assert!(shifts.amax() < limit, "{text}: {shifts}");
            assert_eq!(own.states.len(), other.states.len());
            for (own, other) in own.states.iter().zip(&other.states) {
                if own.role != Role::Missed {
                    let found = distance(&own.smoothed, &other.smoothed);
                    assert!(found < limit, "{text}: {found}");
                }
                let residuals =
                    own.residuals.iter().flatten().zip(other.residuals.iter().flatten());
                for (own, other) in residuals.filter(|_| text == "f64") {
                    assert!((own.value - other.value).abs() < limit * other.variance.sqrt());
                    // Without the first hit, P − P·Λ·P cancels to about four digits even in f64.
                    assert!((own.variance / other.variance - 1.0).abs() < 1e-3);
                }
            }
        }
    }
}

#[test]
fn it_drops_the_outliers_that_the_stable_smoother_drops() {
    let (mut options, mut tracks) = (Options::default(), seeded());
    options.chi2_cut = Some(25.0);
    for track in &mut tracks {
        let coordinate = track.measurements[3].coordinates[0].as_mut().unwrap();
        coordinate.value += 2.0;
    }
    let [own, stable] = ["f64:smoother=mbf", "f64"].map(|text| solve(text, &options, &tracks));
    assert!(stable.iter().filter(|fit| fit.outliers > 0).count() > 32);
    for (own, stable) in own.iter().zip(&stable) {
        assert!(own.outliers == stable.outliers && distance(&own.first, &stable.first) < 1e-5);
    }
}

#[test]
fn both_plans_and_the_traced_kernel_give_the_same_bits() {
    let (options, tracks) = (Options::default(), seeded()[..32].to_vec());
    let text = "cpu-f32:traccc-mbf,fast";
    let quick = results(text, &options, &tracks);
    let thorough = results(text, &options.with_states(), &tracks);
    let packed = Packed::<f32>::new(&options, &Tracks::of(&TRACKER, &tracks)).unwrap();
    let mut traced = Lists::default();
    for stage in Stage::ALL {
        kernels::interpret(stage, spec(text).profile(), packed.work(), &mut traced);
    }
    assert!(quick.iter().flatten().count() > 16);
    for (position, (quick, thorough)) in quick.iter().zip(&thorough).enumerate() {
        let result = |fit: &Solution| (fit.perigee, fit.covariance);
        assert_eq!(quick.as_ref().map(result), thorough.as_ref().map(result));
        let card: Outcome<_> = traced.record(Array::Outcomes, position, 0);
        for (fit, i) in quick.iter().flat_map(|fit| (0..5).map(move |i| (fit, i))) {
            assert_eq!(card.perigee[i].value(), fit.perigee[i]);
            assert_eq!(card.covariance[(i, i)].value(), fit.covariance[(i, i)]);
        }
    }
}

#[test]
fn in_f32_a_wide_prior_makes_its_variances_negative_and_explain_says_so() {
    let (options, tracks) = (Options::default(), simulate(64, 10.0));
    let fits = results("cpu-f32:traccc-mbf", &options, &tracks);
    assert!(fits.iter().filter(|fit| **fit == Err(Status::NegativeVariance)).count() > 16);

    let tracks = Tracks::of(&TRACKER, &tracks);
    let explanation = explain(&options, &spec("cpu-f32:traccc-mbf"), &tracks, 0.1).unwrap();
    let text = explanation_text(&explanation).split_whitespace().collect::<Vec<_>>().join(" ");
    for words in
        ["tracks are lost", "Without the Bryson-Frazier smoother", "helixfit's own version"]
    {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn the_later_of_filter_and_smoother_decides_both() {
    let name = |text: &str| text.parse::<Profile>().unwrap().to_string();
    assert_eq!(name("stepper=rk4,smoother=mbf"), "traccc-mbf");
    assert_eq!(name("traccc-mbf,smoother=two-filter"), "traccc");
    assert_eq!(name("traccc-mbf,filter=stable"), "stepper=rk4");
    assert_eq!(spec("cpu-f32:traccc-mbf,fast").reference(), spec("f64:traccc-mbf"));
}
