//! The fit in field maps.

use helixfit::Status;
use helixfit::detector::builtin;
use helixfit::fit::{FieldAxis, FieldMap};
use helixfit_study::shifts::Shifts;

use crate::stage::{Stage, allowance, assert_unit_pulls, quantile, shift};

on_every_backend!(
    a_map_of_a_uniform_field_gives_the_fit_of_the_helix,
    a_solenoid_and_a_dipole_give_unit_pulls,
    a_track_that_leaves_the_map_fails_by_name_and_alone,
);

pub fn in_the_solenoid(tracks: usize, pt: [f64; 2]) -> Stage {
    Stage::assuming(builtin::tracker(), tracks, pt, |it| it.field_map = Some(FieldMap::solenoid()))
}

/// The telescope, with next to no field at its first three planes and at its last.
pub fn in_a_dipole(tracks: usize) -> Stage {
    let across = FieldAxis::new([-600.0, 600.0], 13);
    let field = |[x, y, _]: [f64; 3]| {
        let bz = 1.5 * (-((x - 620.0) / 120.0).powi(2)).exp();
        [0.0, 0.1 * bz, bz * (1.0 - 1e-6 * y * y)]
    };
    let map =
        FieldMap::new(&[FieldAxis::new([-100.0, 1100.0], 61), across, across], field).unwrap();
    Stage::assuming(builtin::telescope(), tracks, [1.0, 30.0], |it| it.field_map = Some(map))
}

fn a_map_of_a_uniform_field_gives_the_fit_of_the_helix(spec: &str) {
    let (wide, radial) = (FieldAxis::new([-4e3, 4e3], 5), FieldAxis::new([0.0, 2e3], 3));
    let tilted = [0.3, -0.2, 1.8];
    for (field, map) in [
        ([0.0, 0.0, 2.0], FieldMap::new(&[radial, wide], |_| [0.0, 2.0, 0.0])),
        (tilted, FieldMap::new(&[wide; 3], |_| tilted)),
    ] {
        let mut stage = Stage::simulated(builtin::tracker(), 150, |it| it.field = field).seeded();
        let helices = stage.solve("cpu-f64");
        stage.options.field_map = Some(map.unwrap());
        let shifts =
            Vec::from_iter(stage.solve(spec).iter().zip(&helices).map(|(a, b)| shift(a, b)));
        let found = quantile(&shifts, 0.97);
        assert!(found < 0.01 + allowance(spec), "{spec} in {field:?}: {found}");
    }
}

fn a_solenoid_and_a_dipole_give_unit_pulls(spec: &str) {
    for stage in [in_the_solenoid(600, [0.4, 50.0]), in_a_dipole(600)] {
        for stage in [stage.clone(), stage.seeded()] {
            let quality = stage.quality(spec);
            assert_eq!(quality.failed(), 0, "{spec}: {:?}", quality.failures);
            assert_unit_pulls(&quality, 5, 0.1, spec);
            assert!((quality.chi2_per_ndf().unwrap() - 1.0).abs() < 0.05, "{spec}");
        }
    }
}

fn a_track_that_leaves_the_map_fails_by_name_and_alone(spec: &str) {
    let mut stage = Stage::tracker(200, [1.0, 10.0]);
    let axes = [FieldAxis::new([0.0, 1200.0], 25), FieldAxis::new([-2000.0, 2000.0], 81)];
    stage.options.field_map = Some(FieldMap::new(&axes, |_| [0.0, 2.0, 0.0]).unwrap());
    let mut outside = 0;
    for (track, fit) in stage.tracks.iter().zip(stage.fit(spec)) {
        let leaves =
            track.measurements.iter().any(|it| it.truth.unwrap().position.z.abs() > 2000.0);
        assert_eq!(fit.status(), if leaves { Status::OutsideField } else { Status::Ok }, "{spec}");
        outside += usize::from(leaves);
    }
    assert!((20..180).contains(&outside));
    let warning = format!("{outside} tracks need the field outside its map");
    assert!(stage.quality(spec).warnings()[0].starts_with(&warning));
}

#[test]
fn the_steps_follow_the_map_as_well_as_those_of_rk4_and_a_helix_does_not() {
    let stage = in_the_solenoid(300, [0.5, 10.0]).seeded();
    let own = stage.solve("cpu-f64");
    let distance = |spec| {
        let shifts = Vec::from_iter(stage.solve(spec).iter().zip(&own).map(|(a, b)| shift(a, b)));
        quantile(&shifts, 0.99)
    };
    let [rk4, helix] = ["cpu-f64:stepper=rk4", "cpu-f64:stepper=helix"].map(distance);
    assert!(rk4 < 0.01 && helix > 0.1, "{rk4} and {helix}");
}

#[test]
fn fast_math_holds_at_1_tev_and_has_no_bias() {
    let pt = [1000.0; 2];
    for (stage, limit) in [(Stage::tracker(3000, pt), 0.02), (in_the_solenoid(3000, pt), 0.03)] {
        let [fast, reference] =
            ["cpu-f32:fast", "cpu-f64"].map(|it| stage.fit(it).iter().collect());
        let shifts = Shifts::between(&fast, &reference);
        assert_eq!((shifts.lost, shifts.route_flips), (0, 0));
        assert!(shifts.overall().worst_p99().unwrap() < limit);
        for (bin, spread) in shifts.by_eta().filter(|(_, spread)| spread.tracks() > 100) {
            assert!(
                spread.signed[..5].iter().all(|it| it.mean().unwrap().abs() < 0.005),
                "{bin:?}"
            );
        }
    }
}

#[test]
fn the_built_in_solenoid_has_2_tesla_and_no_divergence() {
    let map = FieldMap::solenoid();
    let at = |r: f64, z: f64| map.at([r, 0.0, z]).unwrap();
    assert!((at(0.0, 0.0)[2] - 2.0).abs() < 1e-6);
    for (r, z) in [(300.0, 1500.0), (700.0, -2500.0), (500.0, 3000.0)] {
        let outward =
            ((r + 25.0) * at(r + 25.0, z)[0] - (r - 25.0) * at(r - 25.0, z)[0]) / (50.0 * r);
        let along = (at(r, z + 50.0)[2] - at(r, z - 50.0)[2]) / 100.0;
        assert!((outward / along + 1.0).abs() < 0.01, "{outward} and {along} at {r}, {z}");
    }
}
