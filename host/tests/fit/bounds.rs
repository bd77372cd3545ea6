//! Passive surfaces are met exactly within their bounds.

use helixfit::detector::{DiscOutline, GeometryId, Outline, Polygon, Sector, Shape};
use helixfit::nalgebra::Matrix3;

use crate::navigation::{listed, passive};
use crate::stage::{Stage, discs, perigee_seed};

/// Whether a shape has the point with this r and azimuth, or this u and v.
type Oracle = fn([f64; 2], [f64; 2]) -> bool;

#[test]
fn sectors_annuli_trapezoids_ellipses_and_polygons_end_at_their_edges() {
    let (radii, sector) = ([30.0, 80.0], Sector::new(3.0, 1.0));
    let diamond = Polygon::new(&[[70.0, 0.0], [0.0, 50.0], [-70.0, 0.0], [0.0, -50.0]]).unwrap();
    let annulus =
        DiscOutline::Annulus { radii, azimuths: [-1.0, 1.5], rotation: 0.0, centre: [10.0, -5.0] };
    let trapezoid =
        DiscOutline::Trapezoid { half_widths: [20.0, 60.0], radii: [20.0, 100.0], azimuth: 0.0 };
    let ellipse =
        Outline::Ellipse { inner: [30.0, 10.0], outer: [90.0, 50.0], sector: Sector::WHOLE };
    let shapes: [(Shape, Oracle); 6] = [
        (Shape::DiscPart(DiscOutline::Sector { radii, sector }), |[r, phi], _| {
            (30.0..80.0).contains(&r) && (phi - 3.0).cos() > 1_f64.cos()
        }),
        (Shape::DiscPart(annulus), |[_, phi], [u, v]| {
            (30.0..80.0).contains(&(u - 10.0).hypot(v + 5.0)) && (-1.0..1.5).contains(&phi)
        }),
        (Shape::DiscPart(trapezoid), |_, [u, v]| {
            (20.0..80.0).contains(&u) && v.abs() < 20.0 + (u - 20.0) / 1.5
        }),
        (Shape::Plane(Outline::Polygon(diamond)), |_, [u, v]| {
            u.abs() / 70.0 + v.abs() / 50.0 < 1.0
        }),
        (Shape::Plane(ellipse), |_, [u, v]| {
            (u / 90.0).hypot(v / 50.0) < 1.0 && (u / 30.0).hypot(v / 10.0) > 1.0
        }),
        // A straight track that has r at z = 250 meets this cylinder at z = 250 · 60 / r.
        (Shape::CylinderSector { radius: 60.0, ends: [-100.0, 100.0], sector }, |[r, phi], _| {
            (15e3 / r - 250.0).abs() < 100.0 && (phi - 3.0).cos() > 1_f64.cos()
        }),
    ];
    for (shape, has) in shapes {
        let mut surfaces = discs(&[100.0, 200.0, 300.0, 400.0]);
        surfaces.push(passive(1, shape, [0.0, 0.0, 250.0], Matrix3::identity()));
        let (mut stage, mut expected) = (Stage::new(surfaces, [0.0; 3]), Vec::new());
        for n in (0..400).map(f64::from) {
            let (r, phi) = (15.0 + 0.2371 * n, 3.1 * (2.4 * n).sin());
            stage.shoot([0.0, 0.0, phi, r.atan2(250.0), 1.0], 1e-6);
            expected.push(has([r, phi], [r * phi.cos(), r * phi.sin()]));
        }
        let met = Vec::from_iter(listed(&stage).iter().map(|ids| ids.contains(&GeometryId(1))));
        assert!(met == expected, "{shape:?}");
        assert!((30..370).contains(&met.iter().filter(|&&it| it).count()), "{shape:?}");
    }
}

#[test]
fn the_fit_decides_on_an_edge_that_coarse_hits_pass_on_the_wrong_side() {
    for (r, error) in [(99.0, 3.0), (101.0, -3.0)] {
        let mut surfaces = discs(&[50.0, 100.0, 150.0, 400.0, 600.0]);
        surfaces.push(passive(
            1,
            Shape::Disc { radii: [10.0, 100.0] },
            [0.0, 0.0, 500.0],
            Matrix3::identity(),
        ));
        let mut stage = Stage::new(surfaces, [0.0; 3]);
        let perigee = [0.0, 0.0, 1.0, f64::atan2(r, 500.0), 0.1];
        let track = stage.shoot(perigee, 1e-6);
        track.seed = perigee_seed(perigee, [1e-2; 5]);
        for hit in &mut track.measurements[3..] {
            let radius = hit.coordinates[0].as_mut().unwrap();
            (radius.value, radius.variance) = (radius.value + error, 9.0);
        }
        assert_eq!(listed(&stage)[0].contains(&GeometryId(1)), r < 100.0);
    }
}
