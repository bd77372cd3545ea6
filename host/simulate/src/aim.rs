//! Choosing a gun that suits a detector.

use std::f64::consts::TAU;

use nalgebra::Vector3;

use super::Settings;
use super::finder::SurfaceFinder;
use super::flight::Flight;
use helixfit_model::detector::{Detector, Shape};
use helixfit_model::trajectory::{Helix, Magnet};

/// How far before a telescope's first plane its beam starts, in mm.
const RUN_UP: f64 = 100.0;
/// A track needs as many modules to be fitted.
const FEWEST_MODULES: usize = 3;

pub fn at(detector: &Detector) -> Settings {
    let finder = SurfaceFinder::new(detector);
    match beam_line(detector)
        .filter(|&(start, axis)| modules_on(&finder, start, axis) >= FEWEST_MODULES)
    {
        Some((start, axis)) => Settings {
            pt: [1.0, 100.0],
            eta: slope_within(&finder, start, axis),
            beam: Some(axis.into()),
            vertex: start.into(),
            vertex_spread: [0.1; 3],
            // Across the beam, or it would measure no momentum.
            field: if axis.z.abs() < 0.7 { [0.0, 0.0, 1.0] } else { [0.0, 1.0, 0.0] },
            ..Settings::default()
        },
        None => Settings { eta: coverage(&finder), ..Settings::default() },
    }
}

/// The start and direction of a line through the middle of the modules, if all face one way.
fn beam_line(detector: &Detector) -> Option<(Vector3<f64>, Vector3<f64>)> {
    let modules: Vec<_> = detector.surfaces().iter().filter(|surface| surface.sensitive).collect();
    let normal: Vector3<f64> = modules.first()?.axes.column(2).into();
    let in_a_row = modules.iter().all(|module| {
        matches!(module.shape, Shape::Plane(_)) && module.axes.column(2).dot(&normal).abs() > 0.7
    });
    let middle =
        modules.iter().map(|module| module.centre).sum::<Vector3<f64>>() / modules.len() as f64;
    let axis = if middle.dot(&normal) < 0.0 { -normal } else { normal };
    let first =
        modules.iter().map(|module| (module.centre - middle).dot(&axis)).fold(0.0, f64::min);
    in_a_row.then(|| (middle + (first - RUN_UP) * axis, axis))
}

/// A divergence of the beam, up to 50 mrad, at which twice the slope still meets every plane.
fn slope_within(finder: &SurfaceFinder, start: Vector3<f64>, axis: Vector3<f64>) -> f64 {
    let [across, up] = super::gun::perpendiculars(&axis);
    let planes = modules_on(finder, start, axis);
    let stays_inside = |slope: &f64| {
        let corners = [across + up, across - up, up - across, -across - up];
        corners
            .iter()
            .all(|corner| modules_on(finder, start, axis + 2.0 * slope * corner) >= planes)
    };
    [0.05, 0.02, 0.01, 0.005, 0.002, 0.001].into_iter().find(stays_inside).unwrap_or(0.0)
}

/// The greatest η, up to 3, at which a straight track meets half as many modules as at best.
fn coverage(finder: &SurfaceFinder) -> f64 {
    const AZIMUTHS: usize = 16;
    let modules_at = |eta: f64| -> usize {
        let azimuths = (0..AZIMUTHS).map(|step| TAU * (step as f64 + 0.37) / AZIMUTHS as f64);
        let directions =
            azimuths.map(|phi| Vector3::new(libm::cos(phi), libm::sin(phi), libm::sinh(eta)));
        directions.map(|direction| modules_on(finder, Vector3::zeros(), direction)).sum()
    };
    let scan: Vec<_> =
        (1..=12).map(|step| 0.25 * f64::from(step)).map(|eta| (eta, modules_at(eta))).collect();
    let best = scan.iter().map(|&(_, modules)| modules).max().unwrap_or(0);
    let enough = (best / 2).max(FEWEST_MODULES * AZIMUTHS);
    let covered = scan.iter().rfind(|&&(_, modules)| modules >= enough);
    covered.map_or(Settings::default().eta, |&(eta, _)| eta)
}

fn modules_on(finder: &SurfaceFinder, position: Vector3<f64>, direction: Vector3<f64>) -> usize {
    let line = Helix {
        position,
        direction: direction.normalize(),
        qop: 0.0,
        magnet: Magnet::new([0.0; 3]),
    };
    let mut flight = Flight::new(finder, line);
    std::iter::from_fn(|| flight.advance()).filter(|crossing| crossing.surface.sensitive).count()
}
