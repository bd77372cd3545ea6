//! The last step of routing: the hits and the crossings merged into one list of stops, and the rows
//! that the fit must know.

use super::hits::{Quality, SpacePoint};
use super::leg::NEAR;
use super::seed::Start;
use super::{Guidance, List, Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::geometry::PERIGEE;
use crate::itinerary::{MAX_STOPS, Marks, Status, Stop, Summary, Verdict};
use crate::{each, isolated, record, when};

/// The nature of a module that is crossed without a hit.
pub(super) const HOLE: f64 = -1.0;

/// A [`Stop`] without a hit.
#[derive(Clone, Copy)]
pub(super) struct Crossing<A: Algebra> {
    pub path: Real<A>,
    pub surface: Real<A>,
    pub slab: Real<A>,
    /// [`HOLE`], [`DOUBTFUL`](crate::itinerary::DOUBTFUL), or else 0.
    pub nature: Real<A>,
}
record!(Crossing { path, surface, slab, nature });

/// Each stop adds less than twice this to the digest, so that single precision holds the sum exactly.
const MODULUS: f64 = 4096.0;

/// What has been seen of the sorted stops.
#[derive(Clone, Copy)]
struct Survey<A: Algebra> {
    marks: Marks<A>,
    summary: Summary<A>,
    /// The holes and the digest with the stops since the last hit, which may prove to be the last.
    so_far: [Real<A>; 2],
    hits: Real<A>,
    /// The last hit.
    last: Stop<A>,
}
record!(Survey { marks, summary, so_far, hits, last });

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// Adds `crossing` to a list of so many `stops`, and returns their new number.
    #[inline(always)]
    pub(super) fn add(&self, stops: Real<A>, mask: Mask<A>, crossing: &Crossing<A>) -> Real<A> {
        isolated!(self.math.algebra, self.port.put(List::Stops, stops, mask, crossing));
        stops + mask.pick(1.0, 0.0)
    }

    /// Writes the itinerary of a track with so many `stops`. Each row is written only after the crossing
    /// that waited there has been taken.
    #[inline(always)]
    pub(super) fn finish(
        &self,
        stops: Real<A>,
        guidance: &Guidance<A>,
        start: &Start<A>,
        mut verdict: Verdict<A>,
    ) {
        let (a, port) = (self.math.algebra, self.port);
        let overflows = stops.gt(port.capacity());
        verdict.fail(overflows & port.capacity().ge(MAX_STOPS as f64), Status::TooManySteps);
        verdict.defer(overflows);
        let active = verdict.is_ok();
        self.sort(
            List::Stops,
            self.request.hits..stops,
            active,
            #[inline(always)]
            |one: &Crossing<A>, other: &Crossing<A>| one.path.lt(other.path),
        );

        let Survey { mut marks, mut summary, last, .. } =
            each!(a.real(0.0)..stops, active, Survey::zero(a), |row, going, survey| {
                let (stop, hole) = self.next_stop(guidance, &survey, [row, stops], going);
                port.put(List::Stops, row, going, &stop);
                self.note(row, going, survey, (stop, hole), start)
            });
        // The last material changes nothing, unless the perigee lies beyond it.
        let ends = active & marks.perigee.lt(marks.last);
        port.put(List::Stops, marks.last, ends, &Stop { slab: a.real(0.0), ..last });
        marks.end = active.pick(marks.last.max(marks.perigee) + 1.0, 0.0);
        marks.thorough = (guidance.wires | marks.perigee.gt(marks.first)).pick(1.0, 0.0);
        marks.unsure = guidance.unsure.pick(1.0, 0.0);
        (marks.verdict, summary.verdict) = (verdict, verdict);
        port.store_marks(&marks, &summary);
    }

    /// The stop for a `row` of so many `stops`, which is the next hit or the next crossing, and whether it is
    /// a hole. Of two at the same path the hit comes first, but for the perigee.
    #[inline(always)]
    fn next_stop(
        &self,
        guidance: &Guidance<A>,
        &Survey { hits, last, .. }: &Survey<A>,
        [row, stops]: [Real<A>; 2],
        going: Mask<A>,
    ) -> (Stop<A>, Mask<A>) {
        let SpacePoint { path, surface, material, reading, .. } = self.hit(hits);
        let path = hits.gt(0.0).pick(path.max(last.path), path);
        let waiting = row - hits + self.request.hits;
        let other: Crossing<A> = self.port.get(List::Stops, waiting);
        let sooner =
            path.lt(other.path) | (path.equals(other.path) & !other.surface.equals(PERIGEE as f64));
        let is_hit = hits.lt(self.request.hits) & (sooner | waiting.ge(stops));
        let slab = when!(going & is_hit & material.lt(0.0), material, {
            isolated!(self.math.algebra, self.slab_at_hit(guidance, hits))
        });
        let stop = is_hit.select(
            Stop { path, surface, slab, reading: reading + 1.0 },
            Stop {
                path: other.path,
                surface: other.surface,
                slab: other.slab,
                reading: other.nature.max(0.0),
            },
        );
        (stop, !is_hit & other.nature.equals(HOLE))
    }

    /// The slab of the hit in `row`, whose surface has a map of material.
    #[inline(always)]
    fn slab_at_hit(&self, guidance: &Guidance<A>, row: Real<A>) -> Real<A> {
        let hit = self.hit(row);
        let pixel = hit.is_at_least(Quality::Pixel);
        let local = when!(!pixel, self.port.reading(hit.reading).values, {
            let tangent = self.course_at(guidance, row, &hit).tangent;
            self.surface(hit.surface).locate(self.math, hit.point, tangent, !pixel).local
        });
        self.slab_in_map(-hit.material, local)
    }

    /// The survey with one more row, whose `stop` may be a `hole`.
    #[inline(always)]
    fn note(
        &self,
        row: Real<A>,
        going: Mask<A>,
        survey: Survey<A>,
        (stop, hole): (Stop<A>, Mask<A>),
        start: &Start<A>,
    ) -> Survey<A> {
        let Survey { mut marks, mut summary, so_far: [holes, digest], hits, last } = survey;
        let (measured, perigee) = (stop.reading.ge(1.0), stop.surface.equals(PERIGEE as f64));
        let (before_first, after_first) = (hits.equals(0.0), hits.gt(0.0));

        let behind = before_first & !measured & (perigee | stop.path.le(start.seed));
        marks.start = (behind & marks.start.equals(row)).pick(row + 1.0, marks.start);
        marks.perigee = perigee.pick(row, marks.perigee);
        (marks.first, summary.first_surface) = (measured & before_first)
            .select((row, stop.surface), (marks.first, summary.first_surface));

        // A module that is measured twice is crossed once.
        let again = going & measured & stop.surface.equals(last.surface);
        let again = again & (stop.path - last.path).lt(NEAR) & (row - marks.last).equals(1.0);
        when!(again, (), {
            self.port.put(List::Stops, marks.last, again, &Stop { slab: self.real(0.0), ..last });
        });

        // Hits count by their place, so that two in the other order give another digest.
        let odd = measured & (hits * 0.5).floor().lt(hits * 0.5);
        let tag =
            residue(stop.surface) * odd.pick(-1.0, 1.0) + residue(stop.slab) + (MODULUS + 1.0);
        let so_far = [holes + (hole & after_first).pick(1.0, 0.0), digest + perigee.pick(0.0, tag)];
        [summary.holes, summary.digest] = measured.select(so_far, [summary.holes, summary.digest]);
        marks.last = measured.pick(row, marks.last);
        let (hits, last) = measured.select((hits + 1.0, stop), (hits, last));
        Survey { marks, summary, so_far, hits, last }
    }
}

/// `address` less the nearest multiple of [`MODULUS`], exactly.
#[inline(always)]
fn residue<A: Algebra>(address: Real<A>) -> Real<A> {
    (address * (1.0 / MODULUS)).round().mul_add(-MODULUS, address)
}
