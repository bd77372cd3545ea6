//! The surfaces that navigation lists, against those met by marching along the true helix.

use helixfit::detector::{GeometryId, Outline, Shape, Surface};
use helixfit::nalgebra::{Matrix3, Rotation3, Vector3};
use helixfit_model::trajectory::{Frame, Helix, Magnet};

use crate::march::march;
use crate::stage::{SOLENOID, Stage, cylinders, discs, perigee_seed, silicon, surface};

pub fn passive(id: u64, shape: Shape, centre: [f64; 3], axes: Matrix3<f64>) -> Surface {
    let surface = Surface { sensitive: false, ..surface(id, shape, centre.into(), axes) };
    silicon(1e-6, vec![surface]).remove(0)
}

/// Six measured barrels, and passive surfaces of every sort between them.
fn obstacles() -> Vec<Surface> {
    let (upright, turned) = (Matrix3::identity(), Rotation3::new(Vector3::new(0.3, 1.1, 0.0)));
    let flipped = Matrix3::from_diagonal(&Vector3::new(1.0, -1.0, -1.0));
    let barrel = |radius, ends| Shape::Cylinder { radius, ends };
    let patch = |half: f64| Shape::Plane(Outline::Rectangle { min: [-half; 2], max: [half; 2] });
    let mut surfaces = cylinders(&[40.0, 90.0, 150.0, 250.0, 400.0, 500.0]);
    surfaces.extend([
        passive(11, barrel(20.0, [-500.0, 500.0]), [0.0; 3], upright),
        passive(12, barrel(93.0, [-60.0, 120.0]), [0.0; 3], upright),
        passive(13, barrel(320.0, [-100.0, 400.0]), [0.0, 0.0, 50.0], flipped),
        passive(14, Shape::Disc { radii: [100.0, 300.0] }, [0.0, 0.0, 200.0], upright),
        passive(15, Shape::Disc { radii: [0.0, 200.0] }, [0.0, 0.0, -150.0], upright),
        passive(16, Shape::Disc { radii: [50.0, 250.0] }, [150.0, 0.0, -300.0], upright),
        passive(17, patch(200.0), [50.0, 80.0, 330.0], upright),
        passive(18, patch(250.0), [200.0, 0.0, 60.0], turned.into()),
        passive(19, barrel(200.0, [-400.0, 400.0]), [30.0, -20.0, 0.0], upright),
    ]);
    surfaces
}

pub fn listed(stage: &Stage) -> Vec<Vec<GeometryId>> {
    let mut stage = stage.clone();
    stage.options.states = true;
    let fits = stage.solve("cpu-f64").into_iter();
    fits.map(|fit| fit.states.iter().map(|state| state.surface).collect()).collect()
}

#[test]
fn every_passive_surface_on_the_way_is_listed_in_order() {
    for field in [SOLENOID, [0.0, 0.0, -2.0], [0.3, -0.2, 1.5], [0.0; 3]] {
        let (mut stage, mut expected) = (Stage::new(obstacles(), field), Vec::new());
        for n in 0..120 {
            let (x, pt) = (f64::from(n), [0.2, -0.3, 1.0, -50.0][n as usize % 4]);
            let theta = 1.57 + 0.9 * (1.3 * x).sin();
            let perigee = [0.5, 10.0 * x.cos(), 3.0 * (0.7 * x).sin(), theta, theta.sin() / pt];
            let origin = Frame::perigee(&Vector3::zeros());
            let helix = Helix::from_bound(&origin, &perigee.into(), Magnet::new(field));
            let way = march(stage.detector.surfaces(), helix, 2000.0, &mut || 0.0);
            let end = way.iter().position(|passage| passage.surface.id.0 == 6).unwrap();
            if way[..=end].iter().all(|passage| !passage.is_doubtful(1.0)) {
                let met = way[..=end].iter().filter(|passage| passage.is_inside());
                let met: Vec<_> = met.map(|passage| passage.surface.id).collect();
                stage.shoot(perigee, 1e-4).seed = perigee_seed(perigee, [1e-2; 5]);
                expected.push(met);
            }
        }
        assert!(expected.len() > 90, "{field:?}: {} tracks", expected.len());
        assert!((11..=19).all(|id| expected.iter().any(|met| met.contains(&GeometryId(id)))));
        for (track, (listed, expected)) in listed(&stage).iter().zip(&expected).enumerate() {
            assert_eq!(listed, expected, "track {track} in {field:?}");
        }
    }
}

#[test]
fn two_close_hits_whose_errors_point_backwards_cross_a_surface_once() {
    let mut surfaces = discs(&[100.0, 200.0, 202.0, 300.0, 400.0]);
    let tube = Shape::Cylinder { radius: 100.5, ends: [0.0, 1000.0] };
    surfaces.push(passive(1, tube, [0.0; 3], Matrix3::identity()));
    let mut stage = Stage::new(surfaces, SOLENOID);
    let track = stage.shoot([0.0, 0.0, 1.0, 0.5_f64.atan(), 0.01], 1.0);
    for (hit, r) in [(1, 101.0), (2, 100.0)] {
        track.measurements[hit].coordinates[0].as_mut().unwrap().value = r;
    }
    assert_eq!(listed(&stage)[0].iter().filter(|id| id.0 == 1).count(), 1);
}
