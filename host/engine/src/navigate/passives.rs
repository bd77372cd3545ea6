//! The passive surfaces that a piece of a track crosses.
//!
//! A surface is crossed where the two ends of the piece lie on different sides of it. Most are
//! cylinders about z or discs across it. Those are kept in order, and the track carries its place
//! among them from one piece to the next.

use nalgebra::Vector3;

use super::Catalogue;
use super::piece::{Parabola, Piece, Waypoint};
use helixfit_model::detector::{Detector, Shape};
use helixfit_model::trajectory::Helix;

#[derive(Default)]
pub(super) struct Passives {
    /// Cylinders about the z axis, by squared radius.
    barrels: Ladder,
    /// Flat surfaces across it, by z.
    endcaps: Ladder,
    others: Vec<u32>,
    /// Whether one straight piece could enter one of the others and leave it again.
    pub needs_fine_pieces: bool,
}

/// Surfaces on each of which one quantity is constant, in ascending order.
#[derive(Default)]
struct Ladder(Vec<Rung>);

struct Rung {
    level: f64,
    /// Its bounds in the other of z and the squared radius.
    extent: [f64; 2],
    /// Whether there is more to its bounds than that.
    has_outline: bool,
    row: u32,
}

/// How many barrels and how many endcaps lie below a point.
pub(super) struct Place([usize; 2]);

impl Passives {
    pub fn new(detector: &Detector) -> Self {
        let mut passives = Self::default();
        for (position, surface) in detector.surfaces().iter().enumerate() {
            if surface.sensitive || surface.material.slabs().is_empty() {
                continue;
            }
            let (row, w, z) =
                (Catalogue::row_at(position), surface.axes.column(2), surface.centre.z);
            let (along_z, centred) = (w.xy().norm() < 1e-12, surface.centre.xy().norm() < 1e-9);
            let rung = |level, extent| Rung { level, extent, has_outline: false, row };
            match surface.shape {
                Shape::Cylinder { radius, ends } if along_z && centred => {
                    let [a, b] = ends.map(|end| z + end * w.z);
                    let extent = [a.min(b), a.max(b)];
                    passives.barrels.0.push(rung(radius * radius, extent));
                }
                Shape::Disc { radii } if along_z && centred => {
                    let extent = radii.map(|r| r * r.abs());
                    passives.endcaps.0.push(rung(z, extent));
                }
                Shape::Disc { .. } | Shape::Plane(_) if along_z => {
                    passives
                        .endcaps
                        .0
                        .push(Rung { has_outline: true, ..rung(z, [f64::MIN, f64::MAX]) });
                }
                Shape::Disc { .. } | Shape::Plane(_) => passives.others.push(row),
                _ => {
                    passives.others.push(row);
                    passives.needs_fine_pieces = true;
                }
            }
        }
        for ladder in [&mut passives.barrels, &mut passives.endcaps] {
            ladder.0.sort_by(|a, b| a.level.total_cmp(&b.level));
        }
        passives
    }

    pub fn is_empty(&self) -> bool {
        self.barrels.0.is_empty() && self.endcaps.0.is_empty() && self.others.is_empty()
    }

    pub fn place_of(&self, point: &Vector3<f64>) -> Place {
        Place([self.barrels.below(point.xy().norm_squared()), self.endcaps.below(point.z)])
    }

    /// Calls `crossed` with the row and the f of each surface that `piece` meets within its bounds,
    /// in any order. `place` is that of its start, and becomes that of its end.
    #[inline(always)]
    pub fn on(
        &self,
        catalogue: &Catalogue,
        guide: &Helix,
        piece: &Piece,
        Place([barrel, endcap]): &mut Place,
        mut crossed: impl FnMut(u32, f64),
    ) {
        let (r2, z) = (piece.r2(), piece.z());
        self.barrels.climb(barrel, r2, z, |rung, f| crossed(rung.row, f));
        self.endcaps.climb(endcap, z, r2, |rung, f| {
            if !rung.has_outline || contains(catalogue, rung.row, piece, f) {
                crossed(rung.row, f);
            }
        });
        for &row in &self.others {
            if let Some(f) = crossing_of_any(catalogue, guide, row, piece) {
                crossed(row, f);
            }
        }
    }
}

/// The f at which `piece` meets a surface of any kind within its bounds.
#[inline(never)]
fn crossing_of_any(catalogue: &Catalogue, guide: &Helix, row: u32, piece: &Piece) -> Option<f64> {
    let (frame, length) = (catalogue.frame(row), piece.length());
    let gap = |end: &Waypoint| {
        Helix { position: end.point, direction: piece.chord / length, ..*guide }.gap_to(frame)
    };
    let ((from, bend), (to, _)) = (gap(&piece.from), gap(&piece.to));
    let gap = Parabola { from, to, bow: 0.5 * bend * length * length };
    let f = ((from <= 0.0) != (to <= 0.0)).then(|| gap.reaches(0.0))?;
    contains(catalogue, row, piece, f).then_some(f)
}

#[inline(never)]
fn contains(catalogue: &Catalogue, row: u32, piece: &Piece, f: f64) -> bool {
    let local = catalogue.frame(row).local_but_azimuth(&piece.at(f).point, &piece.chord);
    catalogue.surface(row).shape.contains(local)
}

impl Ladder {
    fn below(&self, level: f64) -> usize {
        self.0.partition_point(|rung| rung.level <= level)
    }

    /// Follows the level `along` a piece from a place with `below` rungs below it, and calls `met`
    /// with the f of each rung whose extent holds `across` there.
    #[inline(always)]
    fn climb(
        &self,
        below: &mut usize,
        along: Parabola,
        across: Parabola,
        mut met: impl FnMut(&Rung, f64),
    ) {
        let rising = along.to > along.from;
        let (mut next, step) = if rising { (*below, 1) } else { (below.wrapping_sub(1), -1) };
        while let Some(rung) = self.0.get(next).filter(|rung| (rung.level <= along.to) == rising) {
            let (f, [low, high]) = (along.reaches(rung.level), rung.extent);
            if (low <= across.at(f)) & (across.at(f) <= high) {
                met(rung, f);
            }
            next = next.wrapping_add_signed(step);
        }
        *below = next.wrapping_add(usize::from(!rising));
    }
}
