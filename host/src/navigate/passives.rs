//! The passive surfaces that a helix crosses.
//!
//! The helix is cut into pieces that are nearly straight. A surface is crossed where the two ends of
//! a piece lie on different sides of it. Most are cylinders about z or discs across it, and these
//! are found by bisection.

use std::ops::Range;

use helixfit_core::batch::Stop;
use nalgebra::Vector3;

use super::Catalogue;
use super::hits::{Hit, Quality};
use crate::detector::{Detector, Shape};
use crate::trajectory::Helix;

/// The angle that one piece may turn by.
const PIECE: f64 = 0.3;
const MAX_PIECES: f64 = 64.0;
/// A straight piece could enter a cylinder and leave it again, so those off the z axis get more.
const PIECES_FOR_OTHERS: f64 = 16.0;

/// Within this distance of an edge, in mm, scattering may decide on which side a track passes.
const NEAR_AN_EDGE: f64 = 20.0;

#[derive(Default)]
pub(super) struct Passives {
    /// Cylinders about the z axis, as radius and row, ascending.
    barrels: Vec<(f64, u32)>,
    /// Flat surfaces across it, as z and row, ascending.
    endcaps: Vec<(f64, u32)>,
    others: Vec<u32>,
}

impl Passives {
    pub fn new(detector: &Detector) -> Self {
        let mut passives = Self::default();
        for (position, surface) in detector.surfaces().iter().enumerate() {
            if surface.sensitive || surface.material.slabs().is_empty() {
                continue;
            }
            let row = Catalogue::row_at(position);
            let along_z = surface.axes.column(2).xy().norm() < 1e-12;
            match surface.shape {
                Shape::Cylinder { radius, .. } if along_z && surface.centre.xy().norm() < 1e-9 => {
                    passives.barrels.push((radius, row));
                }
                Shape::Disc { .. } | Shape::Plane(_) if along_z => {
                    passives.endcaps.push((surface.centre.z, row));
                }
                _ => passives.others.push(row),
            }
        }
        for sorted in [&mut passives.barrels, &mut passives.endcaps] {
            sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        passives
    }

    /// The crossings within bounds over this `range` of paths, in order. A piece ends at the
    /// `perigee`, where the distance from the z axis turns round.
    pub fn along(
        &self,
        catalogue: &Catalogue,
        guide: &Helix,
        hits: &[Hit],
        perigee: f64,
        range: Range<f64>,
    ) -> Vec<Stop> {
        let mut found = Vec::with_capacity(16);
        if self.barrels.is_empty() && self.endcaps.is_empty() && self.others.is_empty() {
            return found;
        }
        let turn = perigee.max(range.start).min(range.end);
        for (from, to) in
            [(range.start, turn), (turn, range.end)].into_iter().filter(|(a, b)| a < b)
        {
            let least = if self.others.is_empty() { 1.0 } else { PIECES_FOR_OTHERS };
            let pieces = ((to - from) * guide.turn_rate() / PIECE).ceil().clamp(least, MAX_PIECES);
            let mut before = (from, guide.at(from));
            for piece in 1..=pieces as u32 {
                let path = from + (to - from) * f64::from(piece) / pieces;
                let after = (path, guide.at(path));
                self.between(catalogue, &before.1, &after.1, |row, fraction| {
                    let guess = before.0 + fraction * (after.0 - before.0);
                    found.extend(crossing(catalogue, guide, hits, row, guess));
                });
                before = after;
            }
        }
        found.sort_unstable_by(|a: &Stop, b| {
            a.path.total_cmp(&b.path).then(a.surface.cmp(&b.surface))
        });
        found
    }

    /// Calls `crossed` for each surface between two points, with the fraction of the way to it.
    fn between(
        &self,
        catalogue: &Catalogue,
        a: &Helix,
        b: &Helix,
        mut crossed: impl FnMut(u32, f64),
    ) {
        let radius = |p: &Vector3<f64>| p.xy().norm();
        let (p, q) = (&a.position, &b.position);
        for (sorted, from, to) in [(&self.barrels, radius(p), radius(q)), (&self.endcaps, p.z, q.z)]
        {
            let up_to = |end: f64| sorted.partition_point(|&(at, _)| at <= end);
            for &(at, row) in &sorted[up_to(from.min(to))..up_to(from.max(to))] {
                crossed(row, (at - from) / (to - from));
            }
        }
        for &row in &self.others {
            let (from, to) = (a.side_of(catalogue.frame(row)), b.side_of(catalogue.frame(row)));
            if (from <= 0.0) != (to <= 0.0) {
                crossed(row, from / (from - to));
            }
        }
    }
}

/// The stop on a surface that `guide` crosses near the path `guess`, if that is within its bounds.
fn crossing(
    catalogue: &Catalogue,
    guide: &Helix,
    hits: &[Hit],
    row: u32,
    guess: f64,
) -> Option<Stop> {
    let (frame, shape) = (catalogue.frame(row), &catalogue.surface(row).shape);
    let cross = |helix: &Helix, guess| {
        let path = helix.path_to(frame, guess)?;
        let there = helix.at(path);
        Some((path, frame.local_but_azimuth(&there.position, &there.direction)))
    };
    let (path, [loc0, loc1]) = cross(guide, guess)?;
    let mut within = shape.contains([loc0, loc1]);

    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    let mut around =
        corners.iter().map(|(a, b)| [loc0 + a * NEAR_AN_EDGE, loc1 + b * NEAR_AN_EDGE]);
    if around.any(|corner| shape.contains(corner) != within) {
        let moved = Helix { position: guide.position + offset(guide, hits, path), ..*guide };
        within = cross(&moved, path).is_some_and(|(_, local)| shape.contains(local));
    }
    within.then(|| Stop {
        surface: row,
        slab: catalogue.slab_on(row, guide, path),
        path,
        ..Stop::default()
    })
}

/// How far the track is from its guide after `path`, going by the hits on either side.
fn offset(guide: &Helix, hits: &[Hit], path: f64) -> Vector3<f64> {
    let (before, after) = hits.split_at(hits.partition_point(|hit| hit.stop.path < path));
    let known = |hit: &Hit| {
        let point = hit.point.filter(|_| hit.quality == Quality::Pixel)?;
        Some((hit.stop.path, point - guide.at(hit.stop.path).position))
    };
    match (before.iter().rev().find_map(known), after.iter().find_map(known)) {
        (Some((from, a)), Some((to, b))) => a.lerp(&b, (path - from) / (to - from)),
        _ => Vector3::zeros(),
    }
}
