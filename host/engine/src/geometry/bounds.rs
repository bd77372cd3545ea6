//! The bounds of a surface: the ranges of its coordinates, and the edges that cut those down.

use std::f64::consts::PI;

use helixfit_core::algebra::{Portable, Record};
use helixfit_core::geometry::{Bounds, Edge};
use helixfit_model::detector::{Figure, Outline, Sector, Shape, turned};
use nalgebra::Vector2;

use super::{Table, real};

/// The bounds of an azimuth, or of the arc around a cylinder.
const ALL_ROUND: [f64; 2] = [-1e18, 1e18];

/// The bounds of `shape`. Its edges go into `table`.
pub(super) fn bounds(table: &mut Table, shape: &Shape) -> Bounds<Portable> {
    let (around, mut flare) = (|half: f64| [-half, half], 0.0);
    let [loc0, loc1] = match shape.whole() {
        Shape::Plane(Outline::Trapezoid { half_widths: [low, high], half_length }) => {
            flare = (high - low) / (2.0 * half_length);
            [around(0.5 * (low + high)), around(half_length)]
        }
        Shape::Plane(_) => {
            let [min, max] = shape.rectangle();
            [0, 1].map(|k| [min[k], max[k]])
        }
        Shape::Cylinder { ends, .. } => [ALL_ROUND, ends],
        Shape::Disc { radii } => [radii, ALL_ROUND],
        Shape::Wire { reach, half_length } | Shape::Straw { reach, half_length } => {
            [around(reach), around(half_length)]
        }
        _ => unreachable!("every shape of the model is listed here"),
    };
    let [low, high] = [0, 1].map(|end| [loc0[end], loc1[end]].map(Portable::of));
    let edges = edges(shape);
    let address = if edges.is_empty() { 0 } else { table.push(&real(edges.len())) };
    for edge in &edges {
        table.push(edge);
    }
    Bounds { low, high, flare: Portable::of(flare), edges: real(address) }
}

pub(super) fn edges(shape: &Shape) -> Vec<Edge<Portable>> {
    match *shape {
        Shape::Plane(Outline::Polygon(polygon)) => sides(polygon.corners()),
        Shape::Plane(Outline::Ellipse { inner, outer, sector }) => {
            ring([inner, outer], [0.0; 2], sector)
        }
        Shape::CylinderSector { sector, .. } => wedge(sector).into_iter().collect(),
        Shape::DiscPart(outline) => match outline.figure() {
            Figure::Ring { radii, centre, sector } => ring(radii.map(|r| [r; 2]), centre, sector),
            Figure::Corners(corners) => sides(&corners),
        },
        _ => Vec::new(),
    }
}

/// Those of a convex polygon whose corners run anticlockwise.
fn sides(corners: &[[f64; 2]]) -> Vec<Edge<Portable>> {
    let side = |(from, to): (&[f64; 2], &[f64; 2])| {
        let normal = Vector2::new(from[1] - to[1], to[0] - from[0]).try_normalize(0.0)?;
        let (origin, normal) = (from.map(Portable::of), [normal.x, normal.y].map(Portable::of));
        Some(Edge { origin, normal, ..Edge::zero(Portable::NEW) })
    };
    corners.iter().zip(corners.iter().cycle().skip(1)).filter_map(side).collect()
}

/// Those of a sector of what lies between two ellipses, each given by its half axes.
fn ring([inner, outer]: [[f64; 2]; 2], centre: [f64; 2], sector: Sector) -> Vec<Edge<Portable>> {
    let ellipse = |half_axes: [f64; 2], sense: f64| Edge {
        origin: centre.map(Portable::of),
        weights: half_axes.map(|half| Portable::of(-sense / (half * half))),
        offset: Portable::of(sense),
        ..Edge::zero(Portable::NEW)
    };
    let hole = (inner[0] > 0.0 && inner[1] > 0.0).then(|| ellipse(inner, -1.0));
    [wedge(sector), Some(ellipse(outer, 1.0)), hole].into_iter().flatten().collect()
}

/// Both sides of a sector, unless it goes all round.
fn wedge(sector: Sector) -> Option<Edge<Portable>> {
    let [cos, sin] = turned([1.0, 0.0], sector.half_angle);
    (sector.half_angle < PI).then(|| Edge {
        normal: turned([1.0, 0.0], sector.mean).map(Portable::of),
        fold: Portable::of(-cos / sin.max(1e-12)),
        ..Edge::zero(Portable::NEW)
    })
}
