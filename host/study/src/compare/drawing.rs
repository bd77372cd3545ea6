//! The detector as two line drawings, whose size does not grow with the number of its modules.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};

use super::layers::faces_z;
use helixfit_model::detector::{Detector, Outline, Sector, Shape, Surface, turned};

/// The most segments in one view.
const MOST: usize = 1200;

/// The two ends of a line, in mm.
pub type Segment = [[f32; 2]; 2];

/// The modules of a detector in two views.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Drawing {
    /// From the side, as (z, r).
    pub rz: Vec<Segment>,
    /// Along the beam, as (x, y). Discs would hide the barrel, and are left out if there is one.
    pub xy: Vec<Segment>,
}

impl Drawing {
    /// Draws the modules of `detector`.
    pub fn of(detector: &Detector) -> Self {
        let modules = detector.surfaces().iter().filter(|surface| surface.sensitive);
        let has_barrel = !modules.clone().all(faces_z);
        let end_on = modules.clone().filter(|module| !(has_barrel && faces_z(module)));
        Self {
            rz: view(modules, |point| [point.z, point.xy().norm()]),
            xy: view(end_on, |point| [point.x, point.y]),
        }
    }
}

/// Lines that span a surface, in its own frame.
fn spans(shape: Shape) -> Vec<Vec<[f64; 3]>> {
    let arc = |r: f64, Sector { mean, half_angle, .. }| {
        let angles = (0..=48).map(|i| mean - half_angle + 2.0 * half_angle * f64::from(i) / 48.0);
        angles.map(|angle| [r * libm::cos(angle), r * libm::sin(angle), 0.0]).collect()
    };
    let circle = |r| arc(r, Sector::new(PI, PI));
    let cross = |[u0, v0]: [f64; 2], [u1, v1]: [f64; 2]| {
        let (u, v) = (u0.midpoint(u1), v0.midpoint(v1));
        let middle = [u, v, 0.0];
        vec![vec![[u0, v, 0.0], middle, [u1, v, 0.0]], vec![[u, v0, 0.0], middle, [u, v1, 0.0]]]
    };
    match shape {
        Shape::Plane(Outline::Trapezoid { half_widths: [a, b], half_length }) => {
            cross([-a.midpoint(b), -half_length], [a.midpoint(b), half_length])
        }
        Shape::Plane(_) | Shape::DiscPart(_) => {
            let [min, max] = shape.rectangle();
            cross(min, max)
        }
        Shape::CylinderSector { radius, ends, sector } => {
            let [u, v] = turned([radius, 0.0], sector.mean);
            vec![arc(radius, sector), ends.map(|w| [u, v, w]).into()]
        }
        Shape::Cylinder { radius, ends } => {
            vec![circle(radius), ends.map(|w| [radius, 0.0, w]).into()]
        }
        Shape::Disc { radii } => vec![circle(radii[1]), radii.map(|r| [r, 0.0, 0.0]).into()],
        Shape::Wire { half_length: w, .. } | Shape::Straw { half_length: w, .. } => {
            vec![vec![[0.0, 0.0, -w], [0.0, 0.0, w]]]
        }
        _ => unreachable!("every shape of the model is listed here"),
    }
}

/// Each module as the span that is longest in this projection.
fn view<'a>(
    modules: impl Iterator<Item = &'a Surface>,
    project: fn(Vector3<f64>) -> [f64; 2],
) -> Vec<Segment> {
    let length = |line: &[[f64; 2]]| -> f64 {
        line.windows(2).map(|ends| (ends[1][0] - ends[0][0]).hypot(ends[1][1] - ends[0][1])).sum()
    };
    let mut segments = Vec::new();
    for module in modules {
        let place = |local: [f64; 3]| project(module.centre + module.axes * Vector3::from(local));
        let lines = spans(module.shape).into_iter().map(|span| span.into_iter().map(place));
        let longest = lines.map(Vec::from_iter).max_by(|a, b| length(a).total_cmp(&length(b)));
        match longest.unwrap_or_default()[..] {
            [a, middle, b] if length(&[a, middle, b]) < 1.01 * length(&[a, b]) => {
                segments.push([a, b]);
            }
            ref line => segments.extend(line.windows(2).map(|ends| [ends[0], ends[1]])),
        }
    }
    thinned(&segments)
}

/// Snaps the segments to the finest grid on which few enough of them differ.
fn thinned(segments: &[[[f64; 2]; 2]]) -> Vec<Segment> {
    let extent = segments.as_flattened().as_flattened().iter().fold(1.0, |a, x| x.abs().max(a));
    let mut pitch = extent / 1000.0;
    loop {
        let snap = |segment: &[[f64; 2]; 2]| {
            let [a, b] = segment.map(|end| end.map(|x| (x / pitch).round() as i32));
            [a.min(b), a.max(b)]
        };
        let distinct: BTreeSet<_> = segments.iter().map(snap).collect();
        if distinct.len() <= MOST {
            let in_mm = |end: [i32; 2]| end.map(|steps| (f64::from(steps) * pitch) as f32);
            return distinct.into_iter().map(|segment| segment.map(in_mm)).collect();
        }
        pitch *= 1.5;
    }
}
