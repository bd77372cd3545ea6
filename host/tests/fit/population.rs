//! Whole samples from the simulator, from 200 MeV to 5 TeV.

use helixfit::detector::builtin;
use helixfit::{Fit, Status};
use helixfit_study::statistics::Quality;

use crate::stage::{Stage, assert_unit_pulls};

/// The chance of a larger χ², for an odd `ndf` (Abramowitz and Stegun, 26.4.4).
fn probability(chi2: f64, ndf: u32) -> f64 {
    assert!(ndf % 2 == 1);
    let (mut sum, mut term) = (0.0, chi2.sqrt());
    for k in 0..ndf / 2 {
        sum += term;
        term *= chi2 / f64::from(2 * k + 3);
    }
    libm::erfc((0.5 * chi2).sqrt())
        + (2.0 / std::f64::consts::PI).sqrt() * (-0.5 * chi2).exp() * sum
}

/// `margin` is how far a pull's width may be from 1, and a tenth of the χ² probabilities from 10%.
fn assert_sound(spec: &str, tracks: usize, margin: f64) {
    let stage = Stage::tracker(tracks, [0.2, 5000.0]);
    let (fits, reference) = (stage.fit(spec), stage.fit("f64"));
    let (mut quality, mut deciles, mut lost, mut other_status) =
        (Quality::default(), [0.0; 10], 0, 0);
    for ((track, fit), reference) in stage.tracks.iter().zip(&fits).zip(&reference) {
        let pt = track.truth.unwrap().momentum.xy().norm();
        // A slow track can graze its last module, where the least change decides whether it is met.
        let at_an_edge =
            |fit: &Fit| matches!(fit.status(), Status::Ok | Status::Unreachable) && pt < 0.4;
        assert!(
            (fit.result.is_ok() && reference.result.is_ok())
                || (at_an_edge(fit) && at_an_edge(reference)),
            "{fit:?}"
        );
        lost += usize::from(fit.result.is_err());
        other_status += usize::from(fit.status() != reference.status());
        let Ok(solution) = &fit.result else { continue };
        assert!(solution.covariance.cholesky().is_some() && solution.perigee.norm().is_finite());
        assert!(solution.chi2 >= 0.0 && solution.repairs == 0);
        if pt > 1.0 {
            let track = helixfit::Tracks::of(&stage.detector, [track]);
            quality.add(&stage.options, &track, &[fit].into_iter().collect());
            deciles[((probability(solution.chi2, solution.ndf) * 10.0) as usize).min(9)] += 10.0;
        }
    }
    let deciles = deciles.map(|count| count / quality.fitted as f64);
    let (total, summary) = (fits.len(), helixfit_report::quality_text(&quality));
    println!("{spec}: {lost} of {total} lost, {other_status} with another status than f64's");
    println!("above 1 GeV: {summary}; deciles of the χ² probability {deciles:.3?}");
    assert!(1000 * lost < total);
    assert!(
        quality.pulls[..5]
            .iter()
            .all(|pulls| (pulls.core.width().unwrap() - 1.0).abs() < margin.min(0.03))
    );
    assert!(deciles.iter().all(|share| (share - 1.0).abs() < margin), "{deciles:?}");
}

#[test]
fn fast_math_fits_the_whole_spectrum() {
    assert_sound("cpu-f32:fast", 12_000, 0.1);
}

#[cfg(feature = "cuda")]
#[test]
#[ignore = "needs a card"]
fn fast_math_on_a_card_fits_a_million_tracks() {
    assert_sound("cuda-f32:fast", 1_000_000, 0.03);
}

#[test]
fn every_formulation_has_unit_pulls_in_double_precision() {
    let tilted =
        Stage::simulated(builtin::tracker(), 1000, |settings| settings.field = [0.5, -0.4, -1.5]);
    for stage in [tilted.clone(), tilted.seeded()] {
        for spec in ["f64", "f64:textbook", "f64:traccc"] {
            let quality = stage.quality(spec);
            assert_unit_pulls(&quality, 5, 0.1, spec);
            assert!(
                quality.failed() == 0 && (quality.chi2_per_ndf().unwrap() - 1.0).abs() < 0.05,
                "{spec}"
            );
        }
    }
}
