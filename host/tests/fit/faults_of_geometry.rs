//! Angles and surfaces that have broken other fitters.

use std::f64::consts::{FRAC_PI_2, PI};

use helixfit::detector::{Detector, Material, Slab};
use helixfit::nalgebra::{Vector3, Vector5};
use helixfit::{Fit, Status};

use crate::stage::*;

on_every_backend!(
    angles_wrap_at_the_seam,
    a_telescope_along_z_is_fitted,
    an_update_may_carry_theta_over_the_pole,
    a_surface_that_is_never_reached_is_named,
    grazing_incidence_gives_numbers_or_a_name,
    the_first_crossing_ahead_is_taken,
    modules_a_hair_apart_are_both_used,
    a_passive_plane_scatters_within_its_bounds,
);

fn is_finite_or_named(fit: &Fit) -> bool {
    fit.result.iter().all(|solution| {
        let mut numbers =
            solution.perigee.iter().chain(&solution.covariance).chain(&solution.first.parameters);
        let positive =
            solution.sigmas().min() > 0.0 && (0.0..=PI + 1e-6).contains(&solution.perigee[3]);
        numbers.all(|x| x.is_finite()) && solution.chi2.is_finite() && positive
    })
}

/// Hits on both sides of the seam of cylinders and discs, against the same track at φ = π/2.
fn angles_wrap_at_the_seam(spec: &str) {
    let mut stage = Stage::new(
        silicon(0.3, [cylinders(&[40.0, 80.0, 120.0]), discs(&[400.0, 500.0, 700.0])].concat()),
        SOLENOID,
    );
    for (phi, seeded) in
        [FRAC_PI_2, PI - 1e-6, -PI + 1e-6].into_iter().flat_map(|phi| [(phi, false), (phi, true)])
    {
        let parameters = [0.0, 0.0, phi, 0.5, 1e-4];
        let track = stage.shoot(parameters, 1e-6);
        track.seed = perigee_seed(parameters, [1.0, 1.0, 1e-4, 1e-4, 1e-2]).filter(|_| seeded);
        for (n, measurement) in track.measurements.iter_mut().enumerate() {
            let (k, radius) = if n < 3 { (0, 40.0 * (n + 1) as f64) } else { (1, 1.0) };
            let azimuth = &mut measurement.coordinates[k].as_mut().unwrap().value;
            let moved = *azimuth / radius + if n % 2 == 0 { 1e-3 } else { -1e-3 } / radius;
            *azimuth = radius * moved.sin().atan2(moved.cos());
        }
        // Single precision holds a position on these discs to 6e-5 mm, so no length gets an error of
        // 1e-3 mm. The azimuths on them keep theirs.
        for (n, measurement) in track.measurements.iter_mut().enumerate() {
            let lengths = measurement.coordinates.iter_mut().take(if n < 3 { 2 } else { 1 });
            lengths.flatten().for_each(|length| length.variance = 1e-4);
        }
    }
    let fits = stage.solve(spec);
    for (n, fit) in fits.iter().enumerate().skip(2) {
        let expected = &fits[n % 2];
        let turn = if n < 4 { FRAC_PI_2 - 1e-6 } else { FRAC_PI_2 + 1e-6 };
        let shift =
            distance(&fit.perigee, &(expected.perigee + Vector5::ith(2, turn)), &expected.sigmas());
        assert!(
            shift < 1e-4 + allowance(spec) && (fit.chi2 - expected.chi2).abs() < 0.05,
            "{spec}: {shift} σ, χ² {}",
            fit.chi2
        );
        assert!(fit.perigee[2].abs() < PI + 1e-6);
    }
}

fn along_z() -> Vec<helixfit::detector::Surface> {
    planes(Vector3::z(), Vector3::x(), &[100.0, 200.0, 300.0, 400.0, 500.0, 600.0])
}

fn a_telescope_along_z_is_fitted(spec: &str) {
    for field in [[0.0; 3], [0.0, 1.0, 0.0], SOLENOID] {
        let mut stage =
            Stage::simulated(Detector::new(silicon(0.3, along_z())).unwrap(), 300, |settings| {
                (settings.field, settings.pt, settings.eta) = (field, [5.0; 2], 1e-4);
            });
        stage.options.momentum = 5.0;
        assert!(stage.fit(spec).iter().all(is_finite_or_named));
        let mut squares = 0.0;
        for (track, fit) in stage.tracks.iter().zip(stage.solve(spec)) {
            // Near the pole only a direction has a meaningful error, and not φ or θ alone.
            let truth = track.measurements[0].truth.unwrap().momentum.normalize();
            let ((sin, cos), sin_theta) =
                (fit.first.parameters[2].sin_cos(), fit.first.parameters[3].sin());
            let (outward, around) =
                (truth.x * cos + truth.y * sin - sin_theta, truth.y * cos - truth.x * sin);
            squares += outward.powi(2) / fit.first.variances[3]
                + (around / sin_theta).powi(2) / fit.first.variances[2];
        }
        let width = (squares / (2 * stage.tracks.len()) as f64).sqrt();
        assert!((width - 1.0).abs() < 0.1, "{spec}, {field:?}: {width}");
    }
}

fn an_update_may_carry_theta_over_the_pole(spec: &str) {
    for (sign, pole) in [(1.0, 0.0), (-1.0, PI)] {
        let mut stage = Stage::new(
            planes(Vector3::z() * sign, Vector3::x(), &[100.0, 200.0, 300.0, 400.0]),
            [0.0; 3],
        );
        let truth = [0.0, 0.0, 0.5 - PI, pole + sign * 2e-3, 1.0];
        for theta in [1e-4, 0.03, 0.0] {
            let seed = [0.0, 0.0, 0.5, pole + sign * theta, 1.0];
            stage.shoot(truth, 1e-4).seed = perigee_seed(seed, [1.0, 1e8, 1e4, 1e-2, 1.0]);
        }
        let fits = stage.fit(spec);
        assert!(fits.iter().all(is_finite_or_named));
        // Near a pole the seed's error is followed to first order only, which costs 0.03³ radians.
        for (fit, bound) in fits.iter().zip([0.05, 1.0]) {
            let first = fit.result.as_ref().unwrap().first;
            let error = (first.parameters - Vector5::from(truth))
                .component_div(&first.variances.map(f64::sqrt));
            assert!(error[2].abs() < bound && error[3].abs() < bound, "{spec}: {error}");
        }
    }
}

fn a_surface_that_is_never_reached_is_named(spec: &str) {
    let mut stage = Stage::new(cylinders(&[30.0, 60.0, 90.0, 1000.0]), SOLENOID);
    let (looper, stiff) = ([0.0, 0.0, 0.0, FRAC_PI_2, 20.0], [0.0, 0.0, 0.0, FRAC_PI_2, 0.1]);
    let far = stage.shoot(stiff, 1e-4).measurements[3];
    let mut inner = Stage::new(cylinders(&[30.0, 60.0, 90.0]), SOLENOID);
    let track = inner.shoot(looper, 1e-4);
    track.measurements.push(far);
    track.seed = perigee_seed(looper, [1.0, 1.0, 1e-4, 1e-4, 1.0]);
    stage.tracks = inner.tracks;
    for stepper in ["stable", "textbook", "rk4"] {
        let spec = format!("{spec}{}stepper={stepper}", if spec.contains(':') { ',' } else { ':' });
        assert_eq!(stage.fit(&spec)[0].status(), Status::Unreachable, "{spec}");
    }

    let mut stage = Stage::new(silicon(90.0, telescope()), [0.0; 3]);
    stage.shoot([0.0, 0.0, 0.0, FRAC_PI_2, 1.0], 1e-4);
    stage.options.momentum = 0.15;
    assert_eq!(stage.fit(spec)[0].status(), Status::Stopped);
}

fn grazing_incidence_gives_numbers_or_a_name(spec: &str) {
    let diameter = 2.0 * 0.3 / (0.000_299_792_458 * 2.0);
    let parameters = [0.0, 0.0, 0.0, FRAC_PI_2, 1.0 / 0.3];
    let mut stage = Stage::new(cylinders(&[200.0, 500.0, 800.0, 950.0]), SOLENOID);
    let last = &mut stage.shoot(parameters, 1e-4).measurements[3];
    last.coordinates[0].as_mut().unwrap().value = -FRAC_PI_2 * diameter;
    for margin in [-1e-3, -1e-9, 0.0, 1e-9, 1e-3] {
        stage.detector =
            Detector::new(cylinders(&[200.0, 500.0, 800.0, diameter + margin])).unwrap();
        stage.tracks[0].seed = None;
        assert!(is_finite_or_named(&stage.fit(spec)[0]));
        stage.tracks[0].seed = perigee_seed(parameters, [1e-4; 5]);
        assert!(is_finite_or_named(&stage.fit(spec)[0]));
    }

    // The third plane holds the track.
    let mut stage = Stage::new(silicon(0.3, telescope()), SOLENOID);
    stage.shoot([0.0, 0.0, 0.0, FRAC_PI_2, 0.1], 1e-4);
    let mut surfaces = stage.detector.surfaces().to_vec();
    surfaces[2].axes = helixfit::nalgebra::Matrix3::identity();
    stage.detector = Detector::new(surfaces).unwrap();
    assert!(is_finite_or_named(&stage.fit(spec)[0]));
}

/// The circle has a radius of 500 mm, so it meets the last plane again 90 mm further on.
fn the_first_crossing_ahead_is_taken(spec: &str) {
    let parameters = [0.0, 0.0, 0.0, FRAC_PI_2, 1.0 / (500.0 * 0.000_299_792_458 * 2.0)];
    let mut stage =
        Stage::new(planes(Vector3::x(), Vector3::y(), &[100.0, 250.0, 400.0, 498.0]), SOLENOID);
    stage.options.states = true;
    stage.shoot(parameters, 1e-4);
    stage.shoot(parameters, 1e-4).seed = perigee_seed(parameters, [1.0, 1.0, 1e-4, 1e-4, 1e-2]);
    for fit in stage.solve(spec) {
        let angle = (498.0_f64 / 500.0).asin();
        assert!(
            (fit.states[3].smoothed.parameters[2] + angle).abs() < 1e-4 && fit.chi2 < 0.1,
            "{spec}"
        );
    }
}

fn modules_a_hair_apart_are_both_used(spec: &str) {
    let distances = [100.0, 100.0 + 1e-6, 300.0, 300.0, 500.0, 500.001];
    let mut pairs = Stage::new(planes(Vector3::x(), Vector3::y(), &distances), SOLENOID);
    let mut singles =
        Stage::new(planes(Vector3::x(), Vector3::y(), &[100.0, 300.0, 500.0]), SOLENOID);
    pairs.shoot([0.3, -0.2, 0.05, 1.5, 0.5], 1e-4);
    singles.shoot([0.3, -0.2, 0.05, 1.5, 0.5], 0.5e-4);
    let (pair, single) = (&pairs.solve(spec)[0], &singles.solve(spec)[0]);
    assert!(
        pair.ndf == 7
            && pair.sigmas().component_div(&single.sigmas()).add_scalar(-1.0).amax() < 1e-3
    );
}

fn a_passive_plane_scatters_within_its_bounds(spec: &str) {
    let foil = |side: f64| {
        let mut foil = planes(Vector3::x(), Vector3::y(), &[50.0]).remove(0);
        (foil.id.0, foil.sensitive, foil.centre.y) = (50, false, side);
        foil.material = Material::Homogeneous(Slab::silicon(0.3));
        let mut stage = Stage::new([telescope(), vec![foil]].concat(), [0.0; 3]);
        stage.shoot([0.0, 0.0, 0.0, FRAC_PI_2, 1.0], 1e-8);
        stage.solve(spec)[0].sigmas()[3]
    };
    assert!((foil(1999.0) / 6.05242e-4 - 1.0).abs() < 1e-3 && foil(2001.0) < 1e-6, "{spec}");
}
