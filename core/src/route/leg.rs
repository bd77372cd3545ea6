//! The way to one hit, with the hits around it.

use super::Guidance;
use super::hits::SpacePoint;
use crate::algebra::{Algebra, Mask, Real};
use crate::linear::array;
use crate::record;

/// A hit that is nearer than this to a crossing of its own surface, in mm, is that crossing.
pub(super) const NEAR: f64 = 30.0;

/// The way to one hit. At the ends of a track, the end's hit stands in for those that it lacks.
#[derive(Clone, Copy)]
pub(super) struct Leg<A: Algebra> {
    /// The row of the hit that it leads to.
    pub row: Real<A>,
    /// The hit that it comes from.
    pub from: SpacePoint<A>,
    /// The one that it leads to.
    pub to: SpacePoint<A>,
    /// The one after that.
    next: SpacePoint<A>,
    /// The surface and the path of the one before them all.
    earlier: [Real<A>; 2],
    /// The lanes whose hits have a heading.
    pub scouted: Mask<A>,
    /// The lanes that have a measurement on a wire.
    pub wires: Mask<A>,
}
record!(Leg { row, from, to, next, earlier, scouted, wires });

/// The surfaces that a track has a hit on near some point, or 0 in place of each other one.
#[derive(Clone, Copy)]
pub(super) struct OwnSurfaces<A: Algebra>([Real<A>; 4]);

impl<A: Algebra> OwnSurfaces<A> {
    #[inline(always)]
    pub fn include(&self, surface: Real<A>) -> Mask<A> {
        let [a, b, c, d] = self.0;
        (surface.equals(a) | surface.equals(b)) | (surface.equals(c) | surface.equals(d))
    }
}

impl<A: Algebra> Leg<A> {
    /// What comes before the leg to the `first` hit.
    #[inline(always)]
    pub fn before(first: SpacePoint<A>, &Guidance { scouted, wires, .. }: &Guidance<A>) -> Self {
        let (row, earlier) = (first.path.algebra().real(-1.0), [first.surface, first.path]);
        Self { row, from: first, to: first, next: first, earlier, scouted, wires }
    }

    /// The leg that follows, given the hit that comes after that one's.
    #[inline(always)]
    pub fn followed_by(&self, next: SpacePoint<A>) -> Self {
        Self {
            row: self.row + 1.0,
            from: self.to,
            to: self.next,
            next: SpacePoint { path: next.path.max(self.next.path), ..next },
            earlier: [self.from.surface, self.from.path],
            ..*self
        }
    }

    /// The surfaces of those of its hits that are near `path`.
    #[inline(always)]
    pub fn own_surfaces(&self, path: Real<A>) -> OwnSurfaces<A> {
        let Self { from, to, next, earlier, .. } = self;
        let hits =
            [*earlier, [from.surface, from.path], [to.surface, to.path], [next.surface, next.path]];
        OwnSurfaces(array!(path.algebra(), 4, |k| {
            (hits[k][1] - path).abs().lt(NEAR).pick(hits[k][0], 0.0)
        }))
    }
}
