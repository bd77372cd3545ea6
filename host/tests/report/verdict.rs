//! Each rule of the verdict, on real fits that are then spoilt by a known amount.

use std::sync::LazyLock;

use helixfit::detector::builtin;
use helixfit::event::Track;
use helixfit::fit::Solution;
use helixfit::simulate::{Settings, Simulator};
use helixfit::{Fit, Fitter, Options, Spec, Status};
use helixfit_study::compare::{Shifts, Verdict, shift};
use helixfit_study::statistics::Quality;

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
    let (mut shifts, mut quality) = (Shifts::default(), Quality::default());
    for (i, (track, fit)) in FITTED.iter().enumerate().take(first) {
        let mut base = fit.clone();
        reference(i, &mut base);
        let mut fit = base.clone();
        own(i, &mut fit);
        quality.add(&Options::default(), track, &base);
        shifts.add(track, &fit, &base);
    }
    Verdict::of(&shifts, &quality, TOLERANCE)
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
    assert_is(spoilt(|fit| fit.perigee[4] *= -1.0), "inconclusive", "most charges");
    assert_is(spoilt(|fit| fit.perigee[4] *= 2.0), "inconclusive", "2.00 times the true one");
    assert_is(judge_both(300, lose(100), |_, _| {}), "inconclusive", "100 of 300 tracks");
}

#[test]
fn the_shift_of_phi_wraps_at_pi() {
    let [mut a, mut b] = [0; 2].map(|_| FITTED[0].1.result.clone().unwrap());
    let sigma = b.sigmas()[2];
    (a.perigee[2], b.perigee[2]) = (sigma - std::f64::consts::PI, std::f64::consts::PI - sigma);
    assert!((shift(&a, &b)[2] - 2.0).abs() < 1e-6);
}
