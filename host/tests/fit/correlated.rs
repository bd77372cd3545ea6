//! Measurements whose two coordinates are correlated.

use helixfit::Status;
use helixfit::detector::{Detector, Surface, builtin};
use helixfit::event::{Coordinate, Measurement};
use helixfit::nalgebra::{Matrix2, Rotation2, Rotation3, Vector2, Vector3};

use crate::outliers::displace;
use crate::stage::{Stage, allowance, shift};

on_every_backend!(a_strip_gives_one_fit_in_its_own_axes_and_in_turned_ones);

/// The angle from a plane's old axes to its new ones.
fn angle(surface: &Surface) -> f64 {
    (0.01 * surface.centre.x).sin()
}

/// The same planes and measurements, in axes that are turned about each normal.
fn turned(stage: &Stage) -> Stage {
    let turn = |surface: &Surface| Surface {
        axes: surface.axes * Rotation3::new(Vector3::z() * angle(surface)),
        ..surface.clone()
    };
    let detector = Detector::new(stage.detector.surfaces().iter().map(turn).collect()).unwrap();
    let mut turned = Stage { detector, ..stage.clone() };
    for hit in turned.tracks.iter_mut().flat_map(|track| &mut track.measurements) {
        let back =
            Rotation2::new(-angle(stage.detector.surface(hit.surface).unwrap())).into_inner();
        let old = Vector2::from(hit.coordinates.map(Option::unwrap));
        let values = back * old.map(|it| it.value);
        let covariance =
            back * Matrix2::from_diagonal(&old.map(|it| it.variance)) * back.transpose();
        let new =
            [0, 1].map(|k| Some(Coordinate { value: values[k], variance: covariance[(k, k)] }));
        *hit = Measurement::new(hit.id, hit.surface, new).with_covariance(covariance[(0, 1)]);
    }
    turned
}

fn strips(tracks: usize) -> Stage {
    Stage::simulated(builtin::telescope(), tracks, |it| it.resolution = Some([0.02, 0.5])).seeded()
}

fn a_strip_gives_one_fit_in_its_own_axes_and_in_turned_ones(spec: &str) {
    for cut in [None, Some(25.0)] {
        let mut stage = strips(60);
        displace(&mut stage, if cut.is_some() { 0.03 } else { 0.0 });
        stage.options.chi2_cut = cut;
        for (fit, expected) in turned(&stage).solve(spec).iter().zip(stage.solve("cpu-f64")) {
            assert_eq!(fit.outliers, expected.outliers, "{spec}");
            assert!(shift(fit, &expected) < 1e-6 + allowance(spec), "{spec}");
            assert!((fit.chi2 - expected.chi2).abs() < 1e-5 + 3.0 * allowance(spec), "{spec}");
        }
    }
}

#[test]
fn a_correlation_of_1_or_more_fails_its_track() {
    let mut stage = strips(3);
    stage.tracks[0].measurements[4].covariance = 0.02 * 0.5 * 1.001;
    stage.tracks[1].measurements[4].covariance = f64::NAN;
    let statuses = Vec::from_iter(stage.fit("cpu-f32").iter().map(|fit| fit.status()));
    assert_eq!(statuses, [Status::BadMeasurement, Status::BadMeasurement, Status::Ok]);
}
