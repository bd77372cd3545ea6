//! Transport between every two kinds of surface, in every formulation.

use std::f64::consts::FRAC_PI_2;

use helixfit::detector::Slab;
use helixfit::fit::Species;
use helixfit::nalgebra::{Matrix5, Rotation3, Vector3, Vector5};
use helixfit_core::algebra::{Algebra, Reference};
use helixfit_core::field::{self, Field};
use helixfit_core::math::Math;
use helixfit_core::stepper::Goal;
use helixfit_core::surface::{Kind, Surface};
use helixfit_core::transport::{Departure, transport};
use helixfit_core::{linear, profile::Profile};
use helixfit_model::trajectory::{Frame, Helix, Magnet};

use crate::stage::{SOLENOID, telescope};

const FIELDS: [[f64; 3]; 3] = [SOLENOID, [0.9, -1.2, 0.7], [0.0, 0.0, -3.5]];
const KINDS: [Kind; 4] = [Kind::Plane, Kind::Disc, Kind::Cylinder, Kind::Wire];

fn vector(v: Vector3<f64>) -> linear::Vector3<Reference> {
    linear::Vector3 { x: Reference::of(v.x), y: Reference::of(v.y), z: Reference::of(v.z) }
}

/// A tilted surface of this kind, which the track crosses well off its centre.
fn across(kind: Kind, track: &Helix) -> Surface<Reference> {
    let side = track.direction.cross(&Vector3::new(0.3, -0.5, 0.8)).normalize();
    let flat = matches!(kind, Kind::Plane | Kind::Disc);
    let w =
        if flat { track.direction + side * 0.5 } else { side + track.direction * 0.3 }.normalize();
    let outward = w.cross(&side.cross(&track.direction)).cross(&w).normalize();
    let (radius, offset) = match kind {
        Kind::Cylinder => (150.0, (Rotation3::new(w * 1.1) * outward) * 150.0 + w * 20.0),
        Kind::Wire => (0.0, w.cross(&track.direction).normalize() * 7.0 + w * 20.0),
        _ => (0.0, outward * 30.0),
    };
    let u = Rotation3::new(w * 0.4) * outward;
    Surface {
        centre: vector(track.position - offset),
        kind: Reference::of(kind.into()),
        w: vector(w),
        radius: Reference::of(radius),
        u: vector(u),
        v: vector(w.cross(&u)),
    }
}

struct Case {
    field: [f64; 3],
    from: Surface<Reference>,
    to: Surface<Reference>,
    path: f64,
    start: Vector5<f64>,
}

impl Case {
    /// Slow and stiff tracks of both charges, forward and back, some turning by over a radian.
    fn all() -> Vec<Self> {
        let mut cases = Vec::new();
        for (field, (qop, path)) in FIELDS
            .iter()
            .flat_map(|f| [(2.0, 1300.0), (-0.7, 250.0), (0.02, -400.0)].map(|t| (*f, t)))
        {
            let direction = Vector3::new(0.5, 0.6, 0.4).normalize();
            let track = Helix {
                position: Vector3::new(30.0, -20.0, 50.0),
                direction,
                qop,
                magnet: Magnet::new(field),
            };
            for (from, to) in KINDS.iter().flat_map(|from| KINDS.map(|to| (*from, to))) {
                let (from, to) = (across(from, &track), across(to, &track.at(path)));
                let math = Math { algebra: Reference::NEW, profile: &Profile::EXACT };
                let on = from.locate(
                    math,
                    vector(track.position),
                    vector(direction),
                    math.algebra.mask(true),
                );
                let [loc0, loc1] = on.local.map(|x| x.value());
                let start = Vector5::new(
                    loc0,
                    loc1,
                    direction.y.atan2(direction.x),
                    direction.z.acos(),
                    qop,
                );
                cases.push(Self { field, from, to, path: path * 1.003, start });
            }
        }
        cases
    }

    fn transport(&self, stepper: &str, start: &Vector5<f64>) -> (Vector5<f64>, Matrix5<f64>) {
        let profile = &format!("stepper={stepper}").parse().unwrap();
        let (a, math) = (Reference::NEW, Math { algebra: Reference::NEW, profile });
        let from = Departure::new(math, &self.from, start.data.0[0].map(Reference::of).into());
        let goal = Goal { surface: &self.to, path: a.real(self.path), active: a.mask(true) };
        let arrival = transport(
            math,
            &field::Magnet::uniform(Field::from_tesla(a, self.field), ()),
            &from,
            goal,
            a.mask(true),
        );
        assert!(arrival.arrived.flag());
        let jacobian = arrival.jacobian.dense();
        (
            arrival.parameters.entries.map(|x| x.value()).into(),
            Matrix5::from_fn(|i, j| jacobian[i][j].value()),
        )
    }
}

fn wrapped(a: &Vector5<f64>, b: &Vector5<f64>) -> Vector5<f64> {
    Frame::perigee(&Vector3::zeros()).difference(a, b)
}

/// A change of each parameter that moves a track by about a mm.
const SCALE: Vector5<f64> = Vector5::new(1.0, 1.0, 1e-3, 1e-3, 1e-3);

#[test]
fn jacobians_equal_finite_differences() {
    for case in Case::all() {
        for (stepper, tolerance) in [("stable", 1e-6), ("textbook", 1e-6), ("rk4", 1e-4)] {
            let (_, jacobian) = case.transport(stepper, &case.start);
            for by in 0..5 {
                let step = Vector5::ith(by, SCALE[by] * 1e-4);
                let [ahead, behind] =
                    [step, -step].map(|d| case.transport(stepper, &(case.start + d)).0);
                let measured = wrapped(&ahead, &behind).component_div(&SCALE) / 2e-4;
                let derived = jacobian.column(by).component_div(&SCALE) * SCALE[by];
                assert!(
                    (measured - derived).amax() < tolerance * measured.amax().max(1.0),
                    "{stepper}, column {by}: {measured} {derived}"
                );
            }
        }
    }
}

#[test]
fn the_steppers_agree_in_double_precision() {
    for case in Case::all() {
        let (end, jacobian) = case.transport("stable", &case.start);
        for (stepper, tolerance) in [("textbook", 1e-8), ("rk4", 1e-3)] {
            let (other_end, other_jacobian) = case.transport(stepper, &case.start);
            assert!(
                wrapped(&other_end, &end).component_div(&SCALE).amax() < tolerance,
                "{stepper}"
            );
            assert!((other_jacobian - jacobian).amax() < tolerance * jacobian.amax(), "{stepper}");
        }
    }
}

#[test]
fn a_positive_track_circles_clockwise_about_a_field_along_z() {
    let direction = Vector3::new(0.6, 0.0, 0.8);
    let track =
        Helix { position: Vector3::zeros(), direction, qop: 0.5, magnet: Magnet::new(SOLENOID) };
    let radius = 1.2 / (0.000_299_792_458 * 2.0);
    for angle in [1e-6, 0.5, 0.999, 1.001, FRAC_PI_2, 20.0] {
        let path = angle * radius / 0.6;
        let expected =
            Vector3::new(radius * angle.sin(), -radius * (1.0 - angle.cos()), 0.8 * path);
        assert!((track.at(path).position - expected).norm() < 1e-10, "{angle}");
    }
}

#[test]
fn a_muon_in_silicon_scatters_and_slows_as_in_acts() {
    let slab = Slab { radiation_length: 93.7, molar_density: 8.292_535e-5, ..Slab::silicon(0.3) };
    let muon = Helix {
        position: Vector3::x() * 100.0,
        direction: Vector3::x(),
        qop: 1.0,
        magnet: Magnet::new(SOLENOID),
    };
    let mass = 0.105_658_375_5;
    let effects =
        muon.effects(&Frame::from(&telescope()[0]), &slab, &Species::Muon.into()).unwrap();
    let loss = f64::hypot(1.0, mass) - f64::hypot(1.0 / effects.qop, mass);
    for (found, expected) in
        [(effects.theta0, 6.05242e-4), (loss, 1.31412e-4), (effects.sigma_qop, 9.23603e-6)]
    {
        assert!((found / expected - 1.0).abs() < 5e-6, "{found} is not {expected}");
    }
}
