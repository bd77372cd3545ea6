//! Material on the boundaries between volumes.
//!
//! Each of two neighbouring volumes has its own portal on their boundary, and both may carry the
//! material. A track meets it once, on the portal of the volume that it leaves. We have no volumes,
//! so where portals coincide we keep that of the inner volume, which a track from the beam leaves.

use super::schema::{GivenSurface, Volume};
use helixfit_model::detector::{GeometryId, Shape, Surface};

/// Portals closer than this, in mm, coincide.
const TOLERANCE: f64 = 1e-3;

/// A stretch along a cylinder's axis or a disc's radius.
type Span = [f64; 2];

/// A portal with material.
pub struct Portal {
    surface: Surface,
    /// What its masks cover.
    spans: Vec<Span>,
    /// How far out its volume reaches, in the direction across this portal.
    volume_reach: f64,
}

impl Portal {
    /// A cylinder or a disc.
    pub fn new(surface: Surface, given: &GivenSurface, volume: &Volume) -> Self {
        let reach = |other: &GivenSurface| match (surface.shape, other.shapes().next()) {
            (Shape::Cylinder { .. }, Some(Shape::Cylinder { radius, .. })) => radius,
            (Shape::Disc { .. }, Some(Shape::Disc { .. })) => other.transform.translation[2].abs(),
            _ => 0.0,
        };
        let volume_reach = volume.surfaces.iter().map(reach).fold(0.0, f64::max);
        let spans = joined(given.shapes().filter_map(span).collect());
        Self { surface, spans, volume_reach }
    }

    /// A face of a box.
    pub fn plane(surface: Surface) -> Self {
        Self { surface, spans: Vec::new(), volume_reach: 0.0 }
    }
}

/// The parts of the portals that no portal of a volume further in covers.
pub fn without_overlaps(mut portals: Vec<Portal>) -> Vec<Surface> {
    portals.sort_by(|a, b| a.volume_reach.total_cmp(&b.volume_reach));
    let mut kept: Vec<Surface> = Vec::new();
    for Portal { surface, mut spans, .. } in portals {
        if let Shape::Plane(_) = surface.shape {
            if !kept.iter().any(|other| same_face(&surface, other)) {
                kept.push(surface);
            }
            continue;
        }
        for covered in kept.iter().filter_map(|other| covered_by(&surface, other)) {
            spans = spans.into_iter().flat_map(|span| outside(span, covered)).collect();
        }
        for (piece, span) in spans.into_iter().enumerate() {
            // Further pieces take ids from the far end of the range, which detray does not reach.
            let id = if piece == 0 { surface.id } else { GeometryId(u64::MAX - kept.len() as u64) };
            let shape = match surface.shape {
                Shape::Cylinder { radius, .. } => Shape::Cylinder { radius, ends: span },
                _ => Shape::Disc { radii: span },
            };
            kept.push(Surface { id, shape, ..surface.clone() });
        }
    }
    kept
}

fn span(shape: Shape) -> Option<Span> {
    match shape {
        Shape::Cylinder { ends, .. } => Some(ends),
        Shape::Disc { radii } => Some(radii),
        _ => None,
    }
}

fn joined(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
    spans.dedup_by(|next, last| {
        let touch = next[0] <= last[1] + TOLERANCE;
        if touch {
            last[1] = last[1].max(next[1]);
        }
        touch
    });
    spans
}

fn outside([low, high]: Span, covered: Span) -> impl Iterator<Item = Span> {
    let pieces = [[low, high.min(covered[0])], [low.max(covered[1]), high]];
    pieces.into_iter().filter(|[low, high]| high - low > TOLERANCE)
}

fn parallel(a: &Surface, b: &Surface) -> bool {
    a.axes.column(2).cross(&b.axes.column(2)).norm() < 1e-6
}

fn same_face(a: &Surface, b: &Surface) -> bool {
    matches!(b.shape, Shape::Plane(_)) && parallel(a, b) && (a.centre - b.centre).norm() < TOLERANCE
}

/// The span of `other` in the coordinate of `surface`, if both lie on one cylinder or one plane.
fn covered_by(surface: &Surface, other: &Surface) -> Option<Span> {
    let offset = surface.axes.tr_mul(&(other.centre - surface.centre));
    if !parallel(surface, other) || offset.xy().norm() > TOLERANCE {
        return None;
    }
    match (surface.shape, other.shape) {
        (Shape::Cylinder { radius, .. }, Shape::Cylinder { radius: other_radius, ends })
            if (radius - other_radius).abs() < TOLERANCE =>
        {
            let sense = surface.axes.column(2).dot(&other.axes.column(2));
            let [a, b] = ends.map(|end| offset.z + sense * end);
            Some([a.min(b), a.max(b)])
        }
        (Shape::Disc { .. }, Shape::Disc { radii }) if offset.z.abs() < TOLERANCE => Some(radii),
        _ => None,
    }
}
