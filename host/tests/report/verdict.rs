//! Each rule of the verdict, on real fits that are then spoilt by a known amount.

use std::sync::LazyLock;

use helixfit::detector::builtin;
use helixfit::event::Track;
use helixfit::fit::Solution;
use helixfit::simulate::{Settings, Simulator};
use helixfit::{Fit, Fits, Fitter, Options, Spec, Status, Tracks};
use helixfit_study::shifts::{Pair, Shifts, Verdict, eta};
use helixfit_study::statistics::Quality;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ContinuousCDF, Normal};

const TOLERANCE: f64 = 0.1;

/// 1200 tracks of 2 GeV, then 60 of 20 GeV, which make a full bin, then 8 of 200 GeV, which do not.
static FITTED: LazyLock<Vec<(Track, Fit)>> = LazyLock::new(|| {
    let detector = builtin::tracker();
    let tracks = [(1200, 2.0), (60, 20.0), (8, 200.0)].map(|(tracks, pt)| {
        let settings = Settings { tracks, pt: [pt; 2], eta: 2.0, ..Settings::default() };
        Simulator::new(&detector, &settings).unwrap().tracks()
    });
    let (tracks, fitter) =
        (tracks.concat(), Fitter::new(&detector, &Options::default(), &Spec::default()));
    let fits = fitter.unwrap().fit(&tracks).unwrap();
    assert_eq!(fits.iter().filter(|fit| fit.result.is_ok()).count(), 1268);
    tracks.into_iter().zip(fits).collect()
});

/// The verdict on the `first` tracks, with the reference's fits and the backend's changed.
fn judge_both(
    first: usize,
    reference: impl Fn(usize, &mut Fit),
    own: impl Fn(usize, &mut Fit),
) -> Verdict {
    let (mut fits, mut references) = (Fits::default(), Fits::default());
    for (i, (_, fit)) in FITTED.iter().enumerate().take(first) {
        let mut fit = fit.clone();
        reference(i, &mut fit);
        references.push(&fit);
        own(i, &mut fit);
        fits.push(&fit);
    }
    Shifts::between(&fits, &references).verdict(TOLERANCE)
}

fn judge(own: impl Fn(usize, &mut Fit)) -> Verdict {
    judge_both(usize::MAX, |_, _| {}, own)
}

fn solution(fit: &mut Fit) -> &mut Solution {
    fit.result.as_mut().unwrap()
}

/// The verdict when one `parameter` of each track moves by `sigmas`.
fn moved(parameter: usize, sigmas: impl Fn(usize) -> f64) -> Verdict {
    judge(|i, fit| {
        let solution = solution(fit);
        solution.perigee[parameter] += sigmas(i) * solution.sigmas()[parameter];
    })
}

/// ±`size` in turn, which has no mean.
fn noise(i: usize, size: f64) -> f64 {
    if i.is_multiple_of(2) { size } else { -size }
}

#[track_caller]
fn assert_is(verdict: Verdict, name: &str, reason: &str) {
    assert!(verdict.name() == name && verdict.reason().unwrap().contains(reason), "{verdict:?}");
}

#[test]
fn each_parameter_passes_just_within_the_tolerance_and_fails_just_beyond() {
    for (parameter, name) in ["loc0", "loc1", "phi", "theta", "qop"].into_iter().enumerate() {
        assert_eq!(moved(parameter, |i| noise(i, 0.099)), Verdict::Pass);
        assert_is(
            moved(parameter, |i| noise(i, 0.101)),
            "fail",
            &format!("{name} shifts by 0.10 σ"),
        );
    }
}

#[test]
fn one_track_in_a_hundred_may_exceed_the_tolerance() {
    assert_eq!(moved(0, |i| if i < 10 { noise(i, 0.5) } else { 0.0 }), Verdict::Pass);
    assert_is(moved(0, |i| if i < 14 { noise(i, 0.5) } else { 0.0 }), "fail", "0.50 σ");
}

#[test]
fn a_full_bin_of_pt_fails_although_the_whole_would_pass() {
    let verdict = moved(2, |i| if (1200..1204).contains(&i) { noise(i, 0.3) } else { 0.0 });
    assert_is(verdict, "fail", "phi shifts by 0.30 σ (p99) for pT from 10 to 30 GeV");
}

#[test]
fn a_bin_with_few_tracks_counts_only_as_part_of_the_whole() {
    assert_eq!(moved(2, |i| if i >= 1260 { 0.3 } else { 0.0 }), Verdict::Pass);
}

#[test]
fn a_bias_fails_at_a_tenth_of_the_tolerance() {
    assert_eq!(moved(4, |_| -0.009), Verdict::Pass);
    assert_is(moved(4, |_| -0.011), "fail", "qop is biased by 0.011 σ");
}

#[test]
fn the_sigmas_must_agree_to_a_tenth_of_the_tolerance() {
    let scaled = |factor: f64| judge(|_, fit| solution(fit).covariance[(3, 3)] *= factor * factor);
    assert_eq!(scaled(0.991), Verdict::Pass);
    assert_is(scaled(0.989), "fail", "the σ of theta is off by 1.1%");
}

#[test]
fn one_track_that_moves_by_a_sigma_fails() {
    assert_eq!(moved(1, |i| if i == 7 { 0.99 } else { 0.0 }), Verdict::Pass);
    assert_is(moved(1, |i| if i == 7 { 1.01 } else { 0.0 }), "fail", "loc1 moves by 1.0 σ");
    assert_is(moved(1, |i| if i == 7 { f64::NAN } else { 0.0 }), "fail", "loc1 moves by");
}

/// Makes the first `count` fits fail.
fn lose(count: usize) -> impl Fn(usize, &mut Fit) {
    move |i, fit| {
        if i < count {
            fit.result = Err(Status::NotFinite);
        }
    }
}

#[test]
fn one_lost_track_fails_unless_the_reference_loses_it_too() {
    assert_is(judge(lose(1)), "fail", "a track is lost");
    assert_eq!(judge_both(usize::MAX, lose(1), |_, _| {}), Verdict::Pass);
}

#[test]
fn other_outliers_fail_only_on_more_than_one_track_in_a_hundred() {
    let flipped = |count| judge(|i, fit| solution(fit).outliers += u32::from(i < count));
    assert_eq!(flipped(12), Verdict::Pass);
    assert_is(flipped(13), "fail", "13 tracks have other outliers");
}

#[test]
fn fewer_than_a_hundred_tracks_are_inconclusive() {
    assert_eq!(judge_both(100, |_, _| {}, |_, _| {}), Verdict::Pass);
    assert_is(judge_both(99, |_, _| {}, |_, _| {}), "inconclusive", "99 tracks were fitted");
    assert_is(judge_both(0, |_, _| {}, |_, _| {}), "inconclusive", "0 tracks were fitted");
}

#[test]
fn a_reference_that_fits_badly_is_inconclusive() {
    let spoilt =
        |spoil: fn(&mut Solution)| judge_both(300, |_, fit| spoil(solution(fit)), |_, _| {});
    assert_is(spoilt(|fit| fit.chi2 *= 3.0), "inconclusive", "the median χ²/ndf");
    assert_is(judge_both(300, lose(100), |_, _| {}), "inconclusive", "100 of 300 tracks");
}

#[test]
fn the_shift_of_phi_wraps_at_pi() {
    let [mut a, mut b] = [0; 2].map(|_| Fits::from_iter([&FITTED[0].1]));
    let sigma = b.sigmas(0)[2];
    (a.perigee[0][2], b.perigee[0][2]) =
        (sigma - std::f64::consts::PI, std::f64::consts::PI - sigma);
    assert!((Pair::of(&a, &b, 0).shift().unwrap()[2] - 2.0).abs() < 1e-6);
}

/// The parameters of track `i`.
fn perigee(i: usize) -> helixfit::nalgebra::Vector5<f64> {
    FITTED[i].1.result.as_ref().unwrap().perigee
}

#[test]
fn a_bias_that_is_odd_in_charge_or_lies_in_one_region_does_not_average_away() {
    let odd = moved(2, |i| noise(i, 0.03) + 0.02 * perigee(i)[4].signum());
    assert_is(odd, "fail", "σ for negative tracks");
    let endcap = moved(3, |i| if eta(&perigee(i)) > 1.5 { 0.03 } else { 0.0 });
    assert_is(endcap, "fail", "theta is biased by 0.030 σ for η from 1.5 to 2");
    let sector = moved(0, |i| if (0.0..0.78).contains(&perigee(i)[2]) { -0.03 } else { 0.0 });
    assert_is(sector, "fail", "σ for φ from 0.00 to 0.79");
}

#[test]
fn large_shifts_in_one_region_fail_although_they_are_under_a_hundredth_of_all() {
    let forward: Vec<_> = (0..1200).filter(|&i| eta(&perigee(i)) > 1.5).take(11).collect();
    let verdict =
        moved(1, |i| forward.iter().position(|&it| it == i).map_or(0.0, |k| noise(k, 0.3)));
    assert_is(verdict, "fail", "loc1 shifts by 0.30 σ (p99) for η from 1.5 to 2");
}

#[test]
fn pure_noise_passes_99_times_in_100() {
    // Its 99th percentile is 0.077 σ, and the mean of a bin of 60 tracks scatters by 0.004 σ.
    const WIDTH: f64 = 0.03;
    const TRIES: usize = 1000;
    let reference: Fits = FITTED.iter().skip(600).map(|(_, fit)| fit).collect();
    let (mut random, normal) = (ChaCha8Rng::seed_from_u64(1), Normal::new(0.0, WIDTH).unwrap());
    let passes = (0..TRIES).filter(|_| {
        let mut fits = reference.clone();
        for row in 0..fits.len() {
            fits.perigee[row] +=
                reference.sigmas(row).map(|it| it * normal.inverse_cdf(random.random()));
        }
        Shifts::between(&fits, &reference).verdict(TOLERANCE) == Verdict::Pass
    });
    let passes = passes.count();
    println!("{passes} of {TRIES} pass");
    assert!(100 * passes >= 99 * TRIES, "{passes} of {TRIES}");
}

#[test]
fn another_route_has_no_shift_and_fails_on_more_than_one_track_in_a_thousand() {
    let flipped = |count| {
        judge(|i, fit| {
            if i < count {
                solution(fit).route ^= 1;
                solution(fit).perigee[0] += 100.0;
            }
        })
    };
    assert_eq!(flipped(1), Verdict::Pass);
    assert_is(flipped(2), "fail", "2 tracks cross other surfaces");
}

#[test]
fn fits_without_a_perigee_are_passed_over() {
    let without = |count| {
        move |i, fit: &mut Fit| {
            if i < count {
                solution(fit).perigee.fill(f64::NAN);
            }
        }
    };
    assert_eq!(judge_both(300, without(200), |_, _| {}), Verdict::Pass);
    assert_eq!(judge_both(300, |_, _| {}, without(3)), Verdict::Pass);
    assert_is(
        judge_both(300, without(201), |_, _| {}),
        "inconclusive",
        "99 tracks were fitted with a perigee",
    );
}

#[test]
fn a_reference_that_contradicts_the_truth_is_said_to_and_still_judges() {
    let tracks = Tracks::of(&builtin::tracker(), FITTED.iter().map(|(track, _)| track));
    for (factor, words) in [(-1.0, "most charges"), (2.0, "2.00 times the true one")] {
        let mut fits: Fits = FITTED.iter().map(|(_, fit)| fit).collect();
        fits.perigee.iter_mut().for_each(|perigee| perigee[4] *= factor);
        let mut quality = Quality::default();
        quality.add(&Options::default(), &tracks, &fits);
        assert!(quality.disagreement_with_truth().unwrap().contains(words));
        assert_eq!(Shifts::between(&fits, &fits).verdict(TOLERANCE), Verdict::Pass);
    }
}
