//! The last step of routing: the stops in order, and the rows that the fit must know.

use super::leg::NEAR;
use super::seed::Start;
use super::{Guidance, List, Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::geometry::PERIGEE;
use crate::itinerary::{Itinerary, MAX_STOPS, Marks, Status, Stop, Summary, Verdict};
use crate::{each, record, when};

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
            stops,
            active,
            #[inline(always)]
            |one: &Stop<A>, other: &Stop<A>| one.path.lt(other.path),
        );

        let Survey { mut marks, mut summary, last, .. } =
            each!(a.real(0.0)..stops, active, Survey::zero(a), |row, going, survey| {
                self.note(row, going, survey, start)
            });
        // The last material changes nothing, unless the perigee lies beyond it.
        let ends = active & marks.perigee.lt(marks.last);
        port.put(List::Stops, marks.last, ends, &Stop { slab: a.real(0.0), ..last });
        marks.end = active.pick(marks.last.max(marks.perigee) + 1.0, 0.0);
        marks.thorough = (guidance.wires | marks.perigee.gt(marks.first)).pick(1.0, 0.0);
        marks.unsure = guidance.unsure.pick(1.0, 0.0);
        (marks.verdict, summary.verdict) = (verdict, verdict);
        port.store_itinerary(&Itinerary { seed: start.seed, marks }, &summary);
    }

    /// The survey with one more row.
    #[inline(always)]
    fn note(&self, row: Real<A>, going: Mask<A>, survey: Survey<A>, start: &Start<A>) -> Survey<A> {
        let Survey { mut marks, mut summary, so_far: [holes, digest], hits, last } = survey;
        let stop: Stop<A> = self.port.get(List::Stops, row);
        let (measured, perigee) = (stop.reading.ge(1.0), stop.surface.equals(PERIGEE as f64));
        let (before_first, after_first) = (hits.equals(0.0), hits.gt(0.0));

        let behind = before_first & !measured & (perigee | stop.path.le(start.seed.path));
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

        let hole = when!(!measured & after_first, self.math.algebra.mask(false), {
            self.is_sensitive(stop.surface)
        });
        // Hits count by their place, so that two in the other order give another digest.
        let odd = measured & (hits * 0.5).floor().lt(hits * 0.5);
        let tag =
            residue(stop.surface) * odd.pick(-1.0, 1.0) + residue(stop.slab) + (MODULUS + 1.0);
        let so_far = [holes + hole.pick(1.0, 0.0), digest + perigee.pick(0.0, tag)];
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
