//! The order of a track's hits, where the input does not give it.

use std::f64::consts::PI;
use std::ops::Range;

use super::course::Course;
use super::hits::{Census, Farthest, SpacePoint};
use super::scout::Heading;
use super::{List, Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::linear::Vector3;
use crate::surface::Point;
use crate::{each, isolated, proceed, when};

/// Hits that are farther apart than this, in mm, are in the order of their points.
pub(super) const CLOSE: f64 = 100.0;

/// So are those that are this many of their errors apart.
const SIGMAS: f64 = 5.0;

/// A track that goes back along the field by more than this, in mm, is not in order.
const SETBACK: f64 = 50.0;

/// A hit is far nearer than another at this share of its distance.
const FAR_NEARER: f64 = 0.5;

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// Sorts some `rows` of a list by insertion, which is quick for one that is nearly in order.
    #[inline(always)]
    pub(super) fn sort<R: Record<A>>(
        &self,
        list: List,
        Range { start, end }: Range<Real<A>>,
        active: Mask<A>,
        precedes: impl Fn(&R, &R) -> Mask<A>,
    ) {
        let port = self.port;
        each!(start + 1.0..end, active, port.get(list, start), |row, going, last| {
            let item: R = port.get(list, row);
            let misplaced = going & precedes(&item, &last);
            when!(misplaced, (), {
                let (gap, _) = proceed!(misplaced, (row, last), |going, (gap, other)| {
                    port.put(list, gap, going, &other);
                    let next = port.get(list, (gap - 2.0).max(start));
                    ((gap - 1.0, next), gap.gt(start + 1.0) & precedes(&item, &next))
                });
                port.put(list, gap, misplaced, &item);
            });
            misplaced.select(last, item)
        });
    }

    /// Sorts the hits towards one end of the track, which is their order of flight for up to half a
    /// turn. The end is the one that the seed points to, or else the one farthest from the origin.
    #[inline(always)]
    pub(super) fn order(&self, census: &Census<A>, prior: &Course<A>, active: Mask<A>) {
        let (a, hits, outer) = (self.math.algebra, self.request.hits, census.farthest.point);
        let seeded = active & self.request.seeded;
        let end = when!(seeded, outer, {
            let inner = each!(a.real(0.0)..hits, seeded, Farthest::zero(a), |row, _, farthest| {
                let hit = self.hit(row);
                farthest.with(&hit, hit.point - outer)
            })
            .point;
            let tangent = self.tangent_in_main_field(prior, (inner + outer) * 0.5);
            tangent.dot(outer - inner).lt(0.0).select(inner, outer)
        });
        self.sort(
            List::Hits,
            a.real(0.0)..hits,
            active,
            #[inline(always)]
            |one: &SpacePoint<A>, other: &SpacePoint<A>| {
                let (to_one, to_other) = (one.point - end, other.point - end);
                let keys = [
                    one.has_point().pick(-to_one.dot(to_one), 1.0),
                    other.has_point().pick(-to_other.dot(to_other), 1.0),
                ];
                self.is_before(keys, one, other)
            },
        );
    }

    /// Whether the first of two `keys` is less. A tie is broken by what was measured, so that the
    /// order of the input changes no bit.
    #[inline(always)]
    pub(super) fn is_before(
        &self,
        keys: [Real<A>; 2],
        one: &SpacePoint<A>,
        other: &SpacePoint<A>,
    ) -> Mask<A> {
        when!(keys[0].equals(keys[1]), keys[0].lt(keys[1]), {
            isolated!(self.math.algebra, {
                let (x, y) = (self.port.reading(one.reading), self.port.reading(other.reading));
                let mut before = self.math.algebra.mask(false);
                for (x, y) in [
                    (x.variances[1], y.variances[1]),
                    (x.variances[0], y.variances[0]),
                    (x.values[1], y.values[1]),
                    (x.values[0], y.values[0]),
                    (one.surface, other.surface),
                ] {
                    before = x.lt(y) | (x.equals(y) & before);
                }
                before
            })
        })
    }

    /// Puts hits that lie within each other's errors in the order in which `guide` crosses their
    /// surfaces. Those are known exactly.
    #[inline(always)]
    pub(super) fn untangle(&self, guide: &Course<A>, active: Mask<A>) {
        let a = self.math.algebra;
        self.sort(
            List::Hits,
            a.real(0.0)..self.request.hits,
            active,
            #[inline(always)]
            |one: &SpacePoint<A>, other: &SpacePoint<A>| {
                let chord = one.point - other.point;
                when!(chord.dot(chord).lt(CLOSE * CLOSE), a.mask(false), {
                    isolated!(a, self.is_crossed_first(guide, one, other))
                })
            },
        );
    }

    #[inline(always)]
    fn is_crossed_first(
        &self,
        guide: &Course<A>,
        one: &SpacePoint<A>,
        other: &SpacePoint<A>,
    ) -> Mask<A> {
        let middle = (one.point + other.point) * 0.5;
        let tangent = self.tangent_at(guide, middle);
        let apart = (one.point - other.point).dot(tangent);
        let doubtful = apart.squared().lt(self.blur(one, other));
        when!(doubtful, self.math.algebra.mask(false), {
            self.distance_to(one.surface, middle, tangent).lt(self.distance_to(
                other.surface,
                middle,
                tangent,
            ))
        })
    }

    /// The squared distance that the errors of two hits can account for.
    #[inline(always)]
    pub(super) fn blur(&self, one: &SpacePoint<A>, other: &SpacePoint<A>) -> Real<A> {
        let [x, y] = self.port.reading(one.reading).variances;
        let [u, v] = self.port.reading(other.reading).variances;
        (x + y + u + v) * (SIGMAS * SIGMAS)
    }

    /// The path along a straight line to a surface that is near.
    #[inline(always)]
    pub(super) fn distance_to(
        &self,
        surface: Real<A>,
        position: Vector3<A>,
        tangent: Vector3<A>,
    ) -> Real<A> {
        let a = self.math.algebra;
        isolated!(a, {
            let point = Point { position, tangent, curvature: Record::zero(a) };
            let gap = self.surface(surface).gap(&point, a.real(0.0));
            self.calls().div(-gap.value, gap.slope)
        })
    }

    /// Turns the tracks round whose last hit is nearer to the origin than their first, and returns
    /// those lanes. The ends of a track that curls are known only once it has been scouted.
    #[inline(always)]
    pub(super) fn start_inside(&self, active: Mask<A>) -> Mask<A> {
        let (zero, last) = (self.real(0.0), self.request.hits - 1.0);
        let (from, to) = (self.hit(zero).point, self.hit(last).point);
        let turned = active & to.dot(to).lt(from.dot(from));
        each!(zero..(last * 0.5).floor() + 1.0, turned, (), |row, going, ()| {
            let (one, other) = (self.hit(row), self.hit(last - row));
            self.put_hit(last - row, going, &SpacePoint { path: -one.path, ..one });
            self.put_hit(row, going, &SpacePoint { path: -other.path, ..other });
        });
        turned
    }

    /// Seen along the field a track closes on itself, so its outer hits may be taken for those of the
    /// turn before. Returns the scouted lanes of `active` that look so: a leg takes more than half a
    /// turn, and a hit is far nearer to the origin than the first.
    #[inline(always)]
    pub(super) fn may_be_wrapped(&self, active: Mask<A>) -> Mask<A> {
        let (a, first) = (self.math.algebra, self.hit(self.real(0.0)));
        let Heading { qop, .. } = self.port.get(List::Headings, a.real(0.0));
        let (rows, start) = (a.real(1.0)..self.request.hits, first.point.dot(first.point));
        let (_, nearest, longest) = each!(
            rows,
            active,
            (first.path, start, a.real(0.0)),
            |row, _, (last, nearest, longest)| {
                let SpacePoint { point, path, .. } = self.hit(row);
                (path, nearest.min(point.dot(point)), longest.max(path - last))
            }
        );
        active
            & nearest.lt(start * (FAR_NEARER * FAR_NEARER))
            & (longest * self.rate(qop).abs()).gt(PI)
    }

    /// A helix never goes back along the field. If the sorted hits do, the track curls, and they are
    /// sorted along the field instead: as the seed flies, or else away from the origin. Returns those
    /// lanes.
    #[inline(always)]
    pub(super) fn unwind(&self, census: &Census<A>, prior: &Course<A>, active: Mask<A>) -> Mask<A> {
        let (a, hits, field) = (self.math.algebra, self.request.hits, &self.constants.field);
        let sense =
            field.axis.dot(self.request.seeded.select(prior.tangent, census.farthest.point));
        let forward = field.axis * a.real(1.0).copysign(sense);
        let active = active & field.strength.gt(0.0) & census.pixels.equals(hits);

        let start = (a.real(f64::NEG_INFINITY), a.mask(false));
        let (_, curls) = each!(a.real(0.0)..hits, active, start, |row, _, (front, curls)| {
            let advance = forward.dot(self.hit(row).point);
            (front.max(advance), curls | advance.lt(front - SETBACK))
        });
        self.sort(
            List::Hits,
            a.real(0.0)..hits,
            curls,
            #[inline(always)]
            |one: &SpacePoint<A>, other: &SpacePoint<A>| {
                self.is_before([forward.dot(one.point), forward.dot(other.point)], one, other)
            },
        );
        curls
    }
}
