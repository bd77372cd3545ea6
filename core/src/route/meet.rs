//! Whether a piece of a track crosses a surface, and through which material.

use super::leg::{Leg, NEAR};
use super::list::{Crossing, HOLE};
use super::piece::{Parabola, Piece};
use super::scout::Heading;
use super::{List, Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::geometry::{EDGE_ROWS, Edge, Element, Map, WIRE_REACH};
use crate::itinerary::DOUBTFUL;
use crate::linear::{Vector3, array};
use crate::surface::Kind;
use crate::{each, isolated, proceed, record, when};

/// Beside a hit, a module is taken to be crossed only if that is so by this many of the hit's errors.
/// Otherwise every hit near an edge would make a hole of the next module.
const MARGIN: f64 = 4.0;

/// A crossing is doubtful within so many errors of the hits from an edge, and within so many mm.
const DOUBT: [f64; 2] = [3.0, 15.0];

/// So many hits before and after a leg are always taken to lie beside it. Further ones do if they
/// are [`NEAR`].
const NEIGHBOURS: f64 = 4.0;

/// The rows of a [`Map`].
const MAP_ROWS: f64 = 2.0;

/// A range of f that holds every crossing of a piece.
pub(super) const ALL_OF_IT: [f64; 2] = [-1.0, 2.0];

/// A surface that a piece may cross.
#[derive(Clone, Copy)]
pub(super) struct Candidate<A: Algebra> {
    /// Its address, or 0 for none.
    pub address: Real<A>,
    /// The range of f in which a crossing counts.
    share: [Real<A>; 2],
    /// Whether it is a shell's single surface. The search may pass over any other when a track goes
    /// by just outside it, so only these crossings can be doubtful.
    is_single: Mask<A>,
}
record!(Candidate { address, share, is_single });

impl<A: Algebra> Candidate<A> {
    #[inline(always)]
    pub fn single(address: Real<A>) -> Self {
        let a = address.algebra();
        Self { address, share: array!(a, 2, |k| a.real(ALL_OF_IT[k])), is_single: a.mask(true) }
    }

    #[inline(always)]
    pub fn within(address: Real<A>, share: [Real<A>; 2]) -> Self {
        Self { address, share, is_single: address.algebra().mask(false) }
    }
}

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// Adds the crossings of a candidate, of which a piece may have two. Returns the new number of `stops`.
    #[inline(always)]
    pub(super) fn meet(
        &self,
        leg: &Leg<A>,
        piece: &Piece<A>,
        &Candidate { address, share, is_single }: &Candidate<A>,
        stops: Real<A>,
        active: Mask<A>,
    ) -> Real<A> {
        let a = self.math.algebra;
        isolated!(a, {
            let element: Element<A> = self.port.fetch(address);
            let ([from, to], zero) = (piece.ends(), a.real(0.0));
            let (from, to) = (element.surface.gap(&from, zero), element.surface.gap(&to, zero));
            let gap =
                Parabola { from: from.value, to: to.value, bow: (from.bend + to.bend) * 0.25 };
            let (below, ends_below) = (gap.from.le(0.0), gap.to.le(0.0));
            let once = (below & !ends_below) | (ends_below & !below);
            let sense = below.pick(1.0, -1.0);
            let returns = gap.turns() & (gap.bow * sense).lt(0.0) & gap.discriminant(zero).gt(0.0);
            let twice = !once & returns & !element.surface.is_line();

            proceed!(2, active & (once | twice), (stops, sense), |going, (stops, towards)| {
                let f = gap.passes(self.calls(), zero, towards);
                let going = going & f.ge(share[0]) & f.lt(share[1]);
                let stops = self.cross(leg, piece, f, (address, &element, is_single), stops, going);
                ((stops, -towards), twice & towards.equals(sense))
            })
            .0
        })
    }

    /// Adds the crossing at `f` if it is within the surface's bounds, and is not one of the hits.
    #[inline(always)]
    fn cross(
        &self,
        leg: &Leg<A>,
        piece: &Piece<A>,
        f: Real<A>,
        (address, element, is_single): (Real<A>, &Element<A>, Mask<A>),
        stops: Real<A>,
        active: Mask<A>,
    ) -> Real<A> {
        let (a, there, mapped) = (self.math.algebra, piece.at(f), element.material.lt(0.0));
        let local = element.surface.locate(self.math, there.point, piece.velocity(f), mapped).local;
        let (bounds, own) = (self.bounds(address), leg.own_surfaces(there.path));
        let rough = leg.wires & element.surface.is_line();
        let local = [rough.pick(local[0] * (1.0 / WIRE_REACH), local[0]), local[1]];
        let (depth, passive) = (bounds.depth(local), element.sensitive.equals(0.0));
        let near_the_edge = active & is_single & passive & depth.abs().lt(DOUBT[1]);
        let doubtful = when!(near_the_edge, a.mask(false), {
            let is_simple = bounds.edges.equals(0.0) & !element.surface.is_line();
            let between = there.path.gt(leg.start()) & leg.row.gt(0.0);
            is_simple & between & depth.abs().lt(self.largest_error(leg) * DOUBT[0])
        });
        let inside = active & !own.include(address) & (doubtful | depth.ge(0.0));

        let module = inside & !passive;
        let (mut inside, margin) = when!(module, (inside, Record::zero(a)), {
            let (measured, margin) = isolated!(a, self.beside(leg, address, there.path, module));
            (!measured & (rough | bounds.contain(local, margin)), margin)
        });
        if self.port.scope().details {
            let cut = inside & bounds.edges.gt(0.0);
            inside = when!(cut, inside, {
                isolated!(a, self.within_edges(address, there.point, margin, cut))
            });
        }
        when!(inside, stops, {
            let slab = when!(mapped, element.material, self.slab_in_map(-element.material, local));
            let nature = module.pick(HOLE, doubtful.pick(DOUBTFUL, 0.0));
            self.add(stops, inside, &Crossing { path: there.path, surface: address, slab, nature })
        })
    }

    /// That of any coordinate of the two hits of `leg`.
    #[inline(always)]
    fn largest_error(&self, leg: &Leg<A>) -> Real<A> {
        isolated!(self.math.algebra, {
            let [x, y] = self.port.reading(self.hit(leg.origin()).reading).variances;
            let to = self.hit(leg.row.min(self.request.hits - 1.0));
            let [u, v] = self.port.reading(to.reading).variances;
            self.calls().sqrt(x.max(y).max(u.max(v)))
        })
    }

    /// Whether a `point` of the surface at `address` is inside all its [`Edge`]s, by a `margin` in
    /// each local coordinate.
    #[inline(always)]
    fn within_edges(
        &self,
        address: Real<A>,
        point: Vector3<A>,
        margin: [Real<A>; 2],
        active: Mask<A>,
    ) -> Mask<A> {
        let (a, surface, edges) =
            (self.math.algebra, self.surface(address), self.bounds(address).edges);
        let (d, zero) = (point - surface.centre, a.real(0.0));
        let [u, v] = [d.dot(surface.u), d.dot(surface.v)];
        let on_plane = [[margin[0], zero], [zero, margin[1]]];
        let steps = when!(!surface.is(Kind::Plane), on_plane, {
            let share = margin[0] * self.calls().rsqrt(u.mul_add(u, v * v).max(1e-12));
            let (outward, turn) = surface.is(Kind::Disc).select((share, margin[1]), (zero, share));
            [[u * outward, v * outward], [-v * turn, u * turn]]
        });
        let count: Real<A> = self.port.fetch(edges);
        each!(zero..count, active, active, |k, _, inside| {
            let edge: Edge<A> = self.port.fetch(k.mul_add(EDGE_ROWS as f64, edges + 1.0));
            inside & edge.admits([u, v], steps)
        })
    }

    /// Whether a hit near `path` is on this `surface`, and the margin that the nearest one asks for.
    #[inline(always)]
    fn beside(
        &self,
        leg: &Leg<A>,
        surface: Real<A>,
        path: Real<A>,
        active: Mask<A>,
    ) -> (Mask<A>, [Real<A>; 2]) {
        let a = self.math.algebra;
        let first = proceed!(active, (leg.row - NEIGHBOURS).max(0.0), |_, row| {
            let further = row.gt(0.0) & self.hit(row).path.gt(path - NEAR);
            (row - further.pick(1.0, 0.0), further)
        });
        let start = (first, a.mask(false), [a.real(NEAR), a.real(0.0), a.real(0.0)]);
        let (_, measured, [distance, row, reading]) =
            proceed!(active, start, |_, (row, measured, nearest)| {
                let (hit, next) = (self.hit(row), row + 1.0);
                let distance = (hit.path - path).abs();
                let same = hit.surface.equals(surface) & distance.lt(NEAR);
                let nearest = distance.lt(nearest[0]).select([distance, row, hit.reading], nearest);
                let further = next.lt(leg.row + NEIGHBOURS) | hit.path.lt(path + NEAR);
                ((next, measured | same, nearest), further & next.lt(self.request.hits))
            });
        let margin = when!(distance.lt(NEAR) & !measured, Record::zero(a), {
            let variances = when!(leg.scouted, self.port.reading(reading).variances, {
                self.port.get::<Heading<A>>(List::Headings, row).variances
            });
            array!(a, 2, |k| self.calls().sqrt(variances[k]) * MARGIN)
        });
        (measured, margin)
    }

    /// The address of the slab that the [`Map`] at `address` has at these local coordinates.
    #[inline(always)]
    pub(super) fn slab_in_map(&self, address: Real<A>, local: [Real<A>; 2]) -> Real<A> {
        let a = self.math.algebra;
        isolated!(a, {
            let map: Map<A> = self.port.fetch(address);
            let bins = array!(a, 2, |k| {
                let (axis, edges) = (map.axes[k], map.edges[k]);
                let unequal = address.gt(0.0) & edges.gt(0.0) & axis.bins.gt(1.0);
                when!(unequal, axis.bin(local[k]), {
                    proceed!(24, unequal, (a.real(0.0), axis.bins), |_, (low, high)| {
                        let middle = ((low + high) * 0.5).floor();
                        let edge: Real<A> = self.port.fetch(edges + middle);
                        let (low, high) = edge.le(local[k]).select((middle, high), (low, middle));
                        ((low, high), (high - low).gt(1.0))
                    })
                    .0
                })
            });
            address + MAP_ROWS + bins[1].mul_add(map.axes[0].bins, bins[0])
        })
    }
}
