//! Changes of the whole world that must change nothing, or only what they name.

use std::f64::consts::PI;

use helixfit::detector::{Detector, Shape, builtin};
use helixfit::nalgebra::{Matrix3, Rotation3, Vector3, Vector5};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::stage::{Stage, distance};

fn stage(seed: u64, field: [f64; 3]) -> Stage {
    Stage::simulated(builtin::tracker(), 30, |settings| {
        (settings.seed, settings.field) = (seed, field)
    })
}

/// Applies `map` to every surface and to the field, which is an axial vector.
fn mapped(stage: &Stage, map: Matrix3<f64>) -> Stage {
    let mut surfaces = stage.detector.surfaces().to_vec();
    for surface in &mut surfaces {
        surface.centre = map * surface.centre;
        if matches!(surface.shape, Shape::Plane(_)) {
            surface.axes = map * surface.axes;
        }
    }
    let mut image = Stage { detector: Detector::new(surfaces).unwrap(), ..stage.clone() };
    image.options.field = (map * Vector3::from(stage.options.field) * map.determinant()).into();
    image
        .tracks
        .iter_mut()
        .flat_map(|track| &mut track.truth)
        .for_each(|truth| truth.vertex = map * truth.vertex);
    image
}

fn assert_images(stage: &Stage, image: &Stage, expected: impl Fn(Vector5<f64>) -> Vector5<f64>) {
    for (spec, tolerance) in [("f64", 1e-5), ("cpu-f32", 0.03)] {
        for (fit, image) in stage.solve(spec).iter().zip(image.solve(spec)) {
            let shift = distance(&image.perigee, &expected(fit.perigee), &fit.sigmas());
            assert!(
                shift < tolerance && (fit.chi2 - image.chi2).abs() < 10.0 * tolerance,
                "{spec}: {shift} σ"
            );
        }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 8,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn turning_about_z_turns_phi(seed: u64, angle in -PI..PI, bx in -0.5..0.5, bz in 1.0..3.0) {
        let stage = stage(seed, [bx, 0.0, bz]);
        let turned = mapped(&stage, Rotation3::new(Vector3::z() * angle).into());
        assert_images(&stage, &turned, |perigee| perigee + Vector5::ith(2, angle));
    }

    #[test]
    fn the_opposite_field_gives_the_opposite_charge(seed: u64, by in -0.5..0.5, bz in 1.0..3.0) {
        let stage = stage(seed, [0.0, by, bz]);
        let mut opposite = stage.clone();
        opposite.options.field = [0.0, -by, -bz];
        assert_images(&stage, &opposite, |p| Vector5::new(p[0], p[1], p[2], p[3], -p[4]));
        let warnings = opposite.quality("f64").warnings();
        prop_assert!(warnings[0].contains("charges") && warnings[0].contains("--bz"));
    }

    #[test]
    fn a_mirror_image_is_fitted_as_one(seed: u64, bz in 1.0..3.0) {
        let stage = stage(seed, [0.0, 0.0, bz]);
        let image = mapped(&stage, Matrix3::from_diagonal(&Vector3::new(1.0, -1.0, 1.0)));
        assert_images(&stage, &image, |p| Vector5::new(-p[0], p[1], -p[2], p[3], p[4]));
    }

    #[test]
    fn tracks_may_come_in_any_order(seed: u64, order in Just((0..25).collect::<Vec<usize>>()).prop_shuffle()) {
        let stage = stage(seed, [0.0, 0.0, 2.0]);
        let shuffled = Stage { tracks: order.iter().map(|&n| stage.tracks[n].clone()).collect(), ..stage.clone() };
        let fits = stage.fit("cpu-f32:fast");
        prop_assert!(order.iter().map(|&n| &fits[n]).eq(&shuffled.fit("cpu-f32:fast")));
    }
}
