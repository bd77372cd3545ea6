//! Numbers that have broken other fitters.

use std::f64::consts::FRAC_PI_2;

use helixfit::Status;
use helixfit::detector::builtin;
use helixfit::event::{Coordinate, Seed, SeedSurface, Track};
use helixfit::fit::Species;
use helixfit::nalgebra::{Matrix2, Vector2};

use crate::stage::*;

on_every_backend!(
    a_wide_prior_leaves_the_variance_of_the_hit,
    a_refit_from_inflated_seeds_keeps_its_sigma,
    a_seed_that_is_not_sound_is_named,
    the_sign_of_qop_may_be_in_doubt,
    a_straight_track_in_a_field_is_fitted,
    without_a_field_the_fit_is_a_line_with_four_parameters,
    stiff_tracks_stay_near_the_rounding_floor,
    only_the_measured_coordinate_counts,
    tiny_variances_do_not_underflow,
    a_hit_that_is_no_number_fails_its_track_alone,
    too_few_hits_are_named,
    the_mass_sets_the_scattering,
);

const ALONG_X: [f64; 5] = [0.3, -0.2, 0.05, 1.5, 0.5];

fn a_wide_prior_leaves_the_variance_of_the_hit(spec: &str) {
    let mut stage = Stage::new(telescope(), SOLENOID);
    stage.options.states = true;
    stage.shoot(ALONG_X, 1e-4).seed = perigee_seed(ALONG_X, [1e4, 1e4, 1e-4, 1e-4, 1e-2]);
    let filtered = stage.solve(spec)[0].states[0].filtered.variances;
    assert!(
        filtered.xy().iter().all(|variance| (variance / 1e-4 - 1.0).abs() < 1e-5),
        "{spec}: {filtered}"
    );
}

fn a_refit_from_inflated_seeds_keeps_its_sigma(spec: &str) {
    let mut stage = Stage::tracker(200, [1.0, 100.0]);
    let fits = stage.solve(spec);
    for (track, fit) in stage.tracks.iter_mut().zip(&fits) {
        track.seed = perigee_seed(fit.perigee.into(), fit.covariance.diagonal().into());
    }
    let warns = |stage: &Stage| {
        stage.quality(spec).warnings().iter().any(|warning| warning.contains("--inflate"))
    };
    assert!(warns(&stage));

    stage.options.inflate = 1e4;
    assert!(!warns(&stage));
    let ratio = |(refit, fit): (helixfit::fit::Solution, &helixfit::fit::Solution)| {
        refit.sigmas().component_div(&fit.sigmas()).add_scalar(-1.0).amax()
    };
    let ratios: Vec<f64> = stage.solve(spec).into_iter().zip(&fits).map(ratio).collect();
    assert!(quantile(&ratios, 0.5) < 0.03, "{spec}: {}", quantile(&ratios, 0.5));
}

fn a_seed_that_is_not_sound_is_named(spec: &str) {
    let mut stage = Stage::new(telescope(), SOLENOID);
    for variance in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        stage.shoot(ALONG_X, 1e-4).seed = perigee_seed(ALONG_X, [1.0, 1.0, variance, 1.0, 1.0]);
    }
    for parameters in [[0.0, 0.0, 0.0, -0.1, 1.0], [0.0, f64::NAN, 0.0, 1.0, 1.0]] {
        stage.shoot(ALONG_X, 1e-4).seed = perigee_seed(parameters, [1.0; 5]);
    }
    let surface = SeedSurface::Detector(helixfit::detector::GeometryId(99));
    stage.shoot(ALONG_X, 1e-4).seed =
        Some(Seed { surface, ..perigee_seed(ALONG_X, [1.0; 5]).unwrap() });
    assert!(stage.fit(spec).iter().all(|fit| fit.status() == Status::BadSeed));
}

fn the_sign_of_qop_may_be_in_doubt(spec: &str) {
    let stage = Stage::tracker(1000, [5000.0; 2]);
    let charges = stage.tracks.iter().map(|track| track.truth.unwrap().charge);
    let flipped = charges
        .zip(stage.solve(spec))
        .filter(|(charge, fit)| charge * fit.perigee[4] < 0.0)
        .count();
    assert!(flipped > 50);
    let quality = stage.quality(spec);
    assert_unit_pulls(&quality, 5, 0.1, spec);
    assert_eq!(quality.warnings(), [""; 0]);
}

fn a_straight_track_in_a_field_is_fitted(spec: &str) {
    let (mut stage, straight) =
        (Stage::new(silicon(0.3, telescope()), SOLENOID), [0.0, 0.0, 0.0, FRAC_PI_2, 0.0]);
    stage.shoot(straight, 1e-4);
    stage.shoot(straight, 1e-4).seed = perigee_seed(straight, [1.0, 1.0, 1e-4, 1e-4, 1.0]);
    for fit in stage.solve(spec) {
        assert!(
            distance(&fit.perigee, &straight.into(), &fit.sigmas()) < 0.05 && fit.chi2 < 0.01,
            "{spec}"
        );
    }
}

fn without_a_field_the_fit_is_a_line_with_four_parameters(spec: &str) {
    let mut stage = Stage::new(telescope(), [0.0; 3]);
    let track = stage.shoot([0.0, 0.0, 0.0, FRAC_PI_2, 1.0], 1e-4);
    let (mut normal, mut moments) = (Matrix2::zeros(), Vector2::zeros());
    for (measurement, y) in
        track.measurements.iter_mut().zip([0.01, -0.02, 0.015, 0.03, 0.0, 0.025])
    {
        measurement.coordinates[0].as_mut().unwrap().value = y;
        let row = Vector2::new(1.0, 100.0 * measurement.id as f64);
        (normal, moments) = (normal + row * row.transpose() / 1e-4, moments + row * y / 1e-4);
    }
    let (fit, covariance) = (&stage.solve(spec)[0], normal.try_inverse().unwrap());
    for (k, parameter) in [0, 2].into_iter().enumerate() {
        let sigma = covariance[(k, k)].sqrt();
        assert!(
            (fit.perigee[parameter] - (covariance * moments)[k]).abs() < 0.03 * sigma,
            "{spec}"
        );
        assert!((fit.sigmas()[parameter] / sigma - 1.0).abs() < 1e-4, "{spec}");
    }
    assert_eq!(fit.ndf, 12 - 4);

    let mut stage = Stage::simulated(builtin::telescope(), 600, |settings| {
        (settings.pt, settings.field) = ([4.0; 2], [0.0; 3])
    });
    assert!(stage.quality(spec).chi2_per_ndf().unwrap() < 0.7);
    stage.options.momentum = 4.0;
    assert_unit_pulls(&stage.quality(spec), 4, 0.1, spec);
}

fn stiff_tracks_stay_near_the_rounding_floor(spec: &str) {
    let stage = Stage::tracker(500, [1000.0; 2]);
    let (mut shifts, mut floors) = (Vec::new(), Vec::new());
    for (fit, reference) in stage.solve(spec).iter().zip(stage.solve("f64")) {
        shifts.push(shift(fit, &reference));
        floors.push(distance(
            &reference.perigee.map(|x| f64::from(x as f32)),
            &reference.perigee,
            &reference.sigmas(),
        ));
    }
    let bound = if spec.contains("fast") { 0.1 } else { 2.0 * quantile(&floors, 0.99) };
    assert!(quantile(&shifts, 0.99) < bound, "{spec}: {} σ", quantile(&shifts, 0.99));
}

/// Leaving a coordinate out is the same as measuring it very badly, but for ndf.
fn only_the_measured_coordinate_counts(spec: &str) {
    let mut strips = Stage::tracker(300, [0.5, 100.0]).seeded();
    let mut vague = strips.clone();
    for (strip, vague) in strips.tracks.iter_mut().zip(&mut vague.tracks) {
        for (n, (strip, vague)) in
            strip.measurements.iter_mut().zip(&mut vague.measurements).enumerate().skip(2)
        {
            strip.coordinates[n % 2] = None;
            vague.coordinates[n % 2].as_mut().unwrap().variance = 1e12;
        }
    }
    let mut shifts = Vec::new();
    for ((track, strip), vague) in
        strips.tracks.iter().zip(strips.solve(spec)).zip(vague.solve(spec))
    {
        assert_eq!(strip.ndf as usize, track.measurements.len() + 2 - 5);
        shifts.push(shift(&strip, &vague));
    }
    // A few are navigated differently at the edge of some material.
    assert!(quantile(&shifts, 0.9) < 0.01, "{spec}: {}", quantile(&shifts, 0.9));
    strips.tracks.iter_mut().for_each(|track| track.seed = None);
    assert_unit_pulls(&strips.quality(spec), 5, 0.15, spec);
}

fn tiny_variances_do_not_underflow(spec: &str) {
    let mut stage = Stage::new(silicon(1e-6, telescope()), SOLENOID);
    let stiff = [0.0, 0.0, 0.0, FRAC_PI_2, 1e-5];
    stage.shoot(stiff, 1e-12);
    stage.shoot(stiff, 1e-12).seed = perigee_seed(stiff, [1e-12; 5]);
    for (fit, reference) in stage.solve(spec).iter().zip(stage.solve("f64")) {
        assert!(
            fit.sigmas().component_div(&reference.sigmas()).add_scalar(-1.0).amax() < 1e-3,
            "{spec}"
        );
    }
}

fn a_hit_that_is_no_number_fails_its_track_alone(spec: &str) {
    let mut stage = Stage::tracker(90, [1.0, 100.0]);
    let sound = stage.fit(spec);
    let numbers = [
        (f64::NAN, 1e-4),
        (f64::INFINITY, 1e-4),
        (-1e18, 1e-4),
        (1e39, 1e-4),
        (0.0, f64::NAN),
        (0.0, 0.0),
        (0.0, 1e-60),
        (0.0, 1e18),
    ];
    let mut broken = vec![[None; 2]];
    for (value, variance) in numbers {
        let bad = Some(Coordinate { value, variance });
        let good = Some(Coordinate { value: 0.0, variance: 1e-4 });
        broken.extend([[bad, good], [good, bad], [bad, None], [None, bad]]);
    }
    // Each lies between two sound tracks, which a kernel reads right beside it.
    for (track, &coordinates) in stage.tracks.iter_mut().skip(1).step_by(2).zip(&broken) {
        track.measurements[2].coordinates = coordinates;
    }
    for (n, (fit, sound)) in stage.fit(spec).iter().zip(&sound).enumerate() {
        match broken.get(n / 2).filter(|_| n % 2 == 1) {
            Some(hit) => assert_eq!(fit.status(), Status::BadMeasurement, "{spec}: {hit:?}"),
            None => assert_eq!(fit, sound, "{spec}"),
        }
    }
}

fn too_few_hits_are_named(spec: &str) {
    let mut stage = Stage::new(telescope(), SOLENOID);
    for count in 0..=3 {
        let track: &mut Track = stage.shoot(ALONG_X, 1e-4);
        track.measurements.truncate(count);
    }
    let statuses: Vec<Status> = stage.fit(spec).iter().map(|fit| fit.status()).collect();
    assert_eq!(statuses, [[Status::TooFewMeasurements; 3].as_slice(), &[Status::Ok]].concat());
}

/// Where scattering dominates, the angle's σ goes as Highland's 1/β, but for its logarithm.
fn the_mass_sets_the_scattering(spec: &str) {
    let mut stage = Stage::new(silicon(0.3, telescope()), [0.0; 3]);
    stage.shoot([0.0, 0.0, 0.0, FRAC_PI_2, 1.0], 1e-8);
    let mut sigma_over_highland = |particle: Species| {
        stage.options.particle = particle;
        let y = 0.3 / 93.7 * (1.0 + particle.mass().powi(2));
        stage.solve(spec)[0].sigmas()[3] / (0.0136 * y.sqrt() * (1.0 + 0.038 * y.ln()))
    };
    for particle in [Species::Muon, Species::Kaon, Species::Proton] {
        assert!((sigma_over_highland(particle) - 1.0).abs() < 1e-3, "{spec}: {particle:?}");
    }
}
