//! The helix through three hits, and how far along it the others are.

use super::bending::Kick;
use super::course::Course;
use super::hits::{Census, Quality, SpacePoint};
use super::order::CLOSE;
use super::scout::Heading;
use super::{List, Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::linear::Vector3;
use crate::{each, isolated, record, when};

/// The least field times lever arm, as a momentum in GeV, that outweighs the scattering in a few
/// per cent of a radiation length. Below it, a curvature says nothing of q/p.
pub(super) const LEAST_BENDING: f64 = 0.003;

/// A track has turned back when its squared distance from the first hit, across the field, falls
/// to this share of the greatest so far, less [`JITTER`].
const TURNED_BACK: f64 = 0.8;
/// In mm².
const JITTER: f64 = 400.0;

/// The errors of two hits that are closer than this, in mm, hide the direction from one to the other.
const SHORT_LEG: f64 = 20.0;

/// Three pixels are cramped if the product of their two chords across the field is below this, in mm².
/// Their errors then outweigh the curvature, as when two of them are on modules that overlap.
const CRAMPED: f64 = 100.0;

/// The cosine of the angle within which a leg must follow the guide.
const ALIGNED: f64 = 0.98;

/// The greatest turn, in radians, for which one helix is trusted.
pub(super) const STEADY: f64 = 2.0;

/// A helix that follows a track's hits, at least up to where it turns back.
#[derive(Clone, Copy)]
pub(super) struct Guide<A: Algebra> {
    pub course: Course<A>,
    /// Whether there were hits enough for it.
    pub exists: Mask<A>,
    /// Whether its q/p comes from them.
    pub measures_momentum: Mask<A>,
    /// The three points that it is laid through.
    points: [Vector3<A>; 3],
}

/// The part of a track on which it moves away from its first hit.
#[derive(Clone, Copy)]
struct Opening<A: Algebra> {
    first: Vector3<A>,
    last: Vector3<A>,
    /// The number of its useful hits.
    hits: Real<A>,
    /// The row after its last hit.
    end: Real<A>,
    /// The greatest squared distance from the first, across the field.
    reach: Real<A>,
    over: Mask<A>,
}
record!(Opening { first, last, hits, end, reach, over });

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// The guide through the pixels. With fewer than three it is a straight line through the strips
    /// too. Wires are of no help, having two sides.
    #[inline(always)]
    pub(super) fn guide(&self, census: &Census<A>, prior: &Course<A>) -> Guide<A> {
        let a = self.math.algebra;
        isolated!(a, {
            let precise = census.pixels.ge(3.0);
            let worst = precise.pick(Quality::Pixel.code(), Quality::Strip.code());
            let Opening { first, last, hits, end, .. } = self.opening(worst);
            let start = (first, a.real(0.0), a.real(0.0));
            let (middle, _, row) = each!(a.real(1.0)..end, precise, start, |row, _, best| {
                let hit = self.hit(row);
                let (before, after) = (hit.point - first, last - hit.point);
                let balance = before.dot(before) * after.dot(after);
                (hit.quality.le(worst) & balance.gt(best.1)).select((hit.point, balance, row), best)
            });

            let qop = self.request.seeded.pick(prior.qop, self.constants.assumed_qop);
            let line = Course { position: first, tangent: self.unit(last - first), qop };
            let (helix, bent) = match self.magnet.is_mapped() {
                true => self.through_the_map(first, [row, end], precise),
                false => self.through(first, middle, last),
            };
            let measures_momentum = precise & bent;
            let course = measures_momentum.select(helix, line);
            let exists = hits.ge(3.0) & course.tangent.dot(course.tangent).gt(0.5);
            Guide { course, exists, measures_momentum, points: [first, middle, last] }
        })
    }

    /// The same for a track that may have strips or wires too. If its pixels are [`CRAMPED`], only
    /// their direction is taken, and the other hits must give the momentum.
    #[inline(always)]
    pub(super) fn cautious_guide(&self, census: &Census<A>, prior: &Course<A>) -> Guide<A> {
        let (guide, h) = (self.guide(census, prior), self.constants.field.axis);
        let [first, middle, last] = guide.points;
        let (before, after) = ((middle - first).across(h), (last - middle).across(h));
        let cramped = (before.dot(before) * after.dot(after)).lt(CRAMPED * CRAMPED);
        let doubted = guide.measures_momentum & cramped & census.pixels.lt(self.request.hits);
        let tangent = doubted.select(self.unit(last - first), guide.course.tangent);
        Guide {
            course: Course { tangent, ..guide.course },
            measures_momentum: guide.measures_momentum & !doubted,
            ..guide
        }
    }

    /// The opening, among the hits that are of no worse quality than `worst`.
    #[inline(always)]
    fn opening(&self, worst: Real<A>) -> Opening<A> {
        let (a, h) = (self.math.algebra, self.constants.field.axis);
        each!(a.real(0.0)..self.request.hits, a.mask(true), Opening::zero(a), |row, _, so_far| {
            let SpacePoint { point, quality, .. } = self.hit(row);
            let first = so_far.hits.gt(0.0).select(so_far.first, point);
            let across = (point - first).across(h);
            let (distance, useful) = (across.dot(across), quality.le(worst));
            let back = distance.lt(so_far.reach.mul_add(TURNED_BACK, -JITTER));
            let over = so_far.over | (useful & back & so_far.hits.ge(3.0));
            let (hits, reach) = (so_far.hits + 1.0, so_far.reach.max(distance));
            let longer = Opening { first, last: point, hits, end: row + 1.0, reach, over };
            (useful & !over).select(longer, Opening { over, ..so_far })
        })
    }

    /// The helix from `first` on, and whether the field bends it enough to be measured.
    #[inline(always)]
    fn through(
        &self,
        first: Vector3<A>,
        middle: Vector3<A>,
        last: Vector3<A>,
    ) -> (Course<A>, Mask<A>) {
        let (calls, h, strength) =
            (self.calls(), self.constants.field.axis, self.constants.field.strength);
        let (a, b) = ((middle - first).across(h), (last - middle).across(h));
        let (c, area) = (a + b, h.dot(a.cross(b)));
        let (a2, b2, c2) = (a.dot(a), b.dot(b), c.dot(c));
        let (per_a, per_b, per_c) = (calls.rsqrt(a2), calls.rsqrt(b2), calls.rsqrt(c2));

        // Across the field it is a circle. Each chord's angle at the third point is half its turn.
        let curvature = area * per_a * per_b * per_c * 2.0;
        let half_turn = calls.atan2(area, a.dot(b));
        let curved = half_turn.abs().gt(1e-3);
        let around = curved.pick(calls.div(half_turn * 2.0, curvature), c2 * per_c);
        let (sin, cos) = (area * per_b * per_c, b.dot(c) * per_b * per_c);
        let tangent = a.mul_add(cos, h.cross(a) * -sin) * per_a;

        let flight = tangent.mul_add(around, h * h.dot(last - first));
        let per_length = calls.rsqrt(flight.dot(flight));
        let qop = calls.div(-curvature * around * per_length, strength);
        let bent = (around * strength).ge(LEAST_BENDING) & qop.is_finite();
        (Course { position: first, tangent: flight * per_length, qop }, bent)
    }

    /// Gives each hit its path from the first, in the lanes of `active`. Returns the lanes in which
    /// all hits follow `guide`, and the track's own seed does not say that it curls. In a field map
    /// each hit gets its heading too.
    #[inline(always)]
    pub(super) fn place_on(
        &self,
        guide: &Course<A>,
        prior: &Course<A>,
        active: Mask<A>,
    ) -> Mask<A> {
        let (a, rate) = (self.math.algebra, self.rate(guide.qop));
        self.untangle(guide, active & !self.request.ordered);
        let (mapped, zero) = (self.magnet.is_mapped(), a.real(0.0));
        if mapped {
            self.put_heading(zero, active, guide.tangent, guide.qop);
        }
        // In a map it carries the tangent at the last hit, and the sum of the kicks' sizes.
        let start = (self.hit(zero), active, (guide.tangent, zero));
        let rows = a.real(1.0)..self.request.hits;
        let (last, follows, (_, kicks)) =
            each!(rows, active, start, |row, going, (last, follows, mut bent)| {
                let hit = self.hit(row);
                let chord = hit.point - last.point;
                let (tangent, turn2) = if mapped {
                    let Kick { whole, mean } = self.kick(last.point, hit.point);
                    let (tangent, size2) = (mean.mul_add(guide.qop, bent.0), whole.dot(whole));
                    bent = (whole.mul_add(guide.qop, bent.0), bent.1 + self.calls().sqrt(size2));
                    self.put_heading(row, going, bent.0, guide.qop);
                    (tangent, size2 * guide.qop.squared())
                } else {
                    let across = chord.across(self.constants.field.axis);
                    let tangent = self.tangent_at(guide, chord.mul_add(0.5, last.point));
                    (tangent, across.dot(across) * rate.squared())
                };
                let (length, along) = (self.calls().sqrt(chord.dot(chord)), chord.dot(tangent));
                let arc = length * turn2.mul_add(1.0 / 24.0, 1.0);

                let speed = self.calls().sqrt(tangent.dot(tangent));
                let aligned = along.gt(length * speed * ALIGNED);
                let blur = when!(!aligned, a.real(0.0), self.blur(&hit, &last));
                let short = length.lt(SHORT_LEG) | (length.lt(CLOSE) & length.squared().lt(blur));
                let step = when!(short, arc, {
                    let distance = self.distance_to(hit.surface, last.point, tangent);
                    // A track that grazes a cylinder meets it again after a short way.
                    let same = (distance - along).squared().lt(self.blur(&hit, &last));
                    same.pick(distance, along).max(0.0)
                });
                let hit = SpacePoint { path: last.path + step, ..hit };
                self.put_hit(row, going, &hit);
                let blurred = along.gt(0.0) & (length.squared() - along.squared()).lt(blur);
                (hit, follows & (short | aligned | blurred), bent)
            });
        let kicks = if mapped { kicks } else { last.path * self.constants.field.strength };
        let own_qop = self.request.seeded.pick(prior.qop, 0.0);
        follows & (kicks * guide.qop.abs().max(own_qop.abs())).lt(STEADY)
    }

    #[inline(always)]
    fn put_heading(&self, row: Real<A>, mask: Mask<A>, tangent: Vector3<A>, qop: Real<A>) {
        isolated!(self.math.algebra, {
            let heading =
                Heading { tangent: self.unit(tangent), qop, ..Heading::zero(self.math.algebra) };
            self.port.put(List::Headings, row, mask, &heading);
        })
    }
}
