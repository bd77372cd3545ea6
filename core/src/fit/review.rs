//! The thorough plan: fit, smooth on every surface, judge each measurement by all the others, and
//! fit again until nothing is left to change. Every round but the first is linearised about the
//! smoothed track of the one before.
//!
//! A round changes one measurement: it puts a wire's drift distance on the other side if that
//! lowers χ², or else drops the worst measurement above the cut. One at a time, because a bad
//! measurement makes its neighbours look bad too. A long track would then need as many rounds as it
//! has outliers. So it drops at once all that are nearly as bad as the worst, unless they stand in
//! the *shadow* of a worse one: in its χ², fading with each measurement between them.
//!
//! A good measurement may still be dropped while bad ones pull the track, or its reference, away.
//! So a fit that has settled hears an *appeal*: it takes back all that the others now agree with, and
//! goes on. It does so once, as one at the very cut could else go in and out for ever.
//!
//! A wrong side on one of the first wires, where the filter knew little, can lead it so far astray
//! that no single change helps. So a track with wires and an absurd χ² starts again, taking each of
//! its first measurements in turn on the side that it would not have chosen. A track that was
//! seeded from its hits and got lost starts again too, with more momentum.
//! One whose reference runs out of energy starts again as well: see `range`.
//!
//! An outlier can throw the filter so far off that it gets lost before anything is judged. So with a
//! cut, a track that is still lost has one more start, which is *wary*: it does not follow the filter.

use super::convergence::ASTRAY;
use super::judge::{Change, FADING, Findings, likely_side};
use super::pace::Pace;
use super::range::{HELD_WITHIN, Range};
use super::trail::{Slots, Smoothed, State, Tally};
use super::{Fitter, Port, Status};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::filter::Filter;
use crate::itinerary::{Seed, Source};
use crate::linear::Vector5;
use crate::parameters::{PHI, QOP, THETA, is_clear_of_the_poles};
use crate::profile::FilterKind;
use crate::surface::{Kind, Surface};
use crate::{change, record, repeat, when};

/// The most passes that can be asked for.
pub const MAX_PASSES: u32 = 16;

/// A fit that is still changing measurements after this many rounds has not converged.
const MAX_ROUNDS: u32 = 256;

/// Nor has one that is still moving after this many rounds without such a change.
const PATIENCE: f64 = 12.0;

/// A fit has converged when it moves by this many of its errors, or in its last round by that many.
const SETTLED: [f64; 2] = [0.2, 1.0];

/// Or when it moves by this share of what counts as near for a first round. Short formats need that,
/// as their rounding alone can exceed the errors.
const SETTLED_SHARE: f64 = 0.1;

/// A fit from a given seed is repeated this often at most because its χ² is high.
const MENDING: f64 = 2.0;

/// With more χ² than this for each coordinate, an unsure route was the wrong one, or the wrong
/// measurements were dropped.
const ABSURD: f64 = 16.0;

/// How many of the first measurements are tried the other way. If none helps, one more start goes
/// back to the first choice.
const RESTARTS: f64 = 6.0;

/// How often a lost track starts again, and by which share of its seed's q/p that falls each time.
const STIFFER: [f64; 2] = [2.0, 0.25];

/// A track with more coordinates than this is long.
const LONG: f64 = 64.0;

/// It drops measurements down to this share of the worst χ².
const NEARLY_AS_BAD: f64 = 0.25;

/// One pass out and back.
#[derive(Clone, Copy)]
pub(super) struct Round<A: Algebra> {
    /// How often the fit has started again.
    restarts: Real<A>,
    /// Counted from 0 since the last start.
    number: Real<A>,
    /// The rounds since the last one that changed a measurement.
    calm: Real<A>,
    /// What the round before decided.
    change: Change<A>,
    /// The χ² from which it drops every measurement that is in no shadow, or 0.
    purge: Real<A>,
    /// The lanes in which it is the appeal,
    is_appeal: Mask<A>,
    /// and those that have had theirs.
    appealed: Mask<A>,
    /// The first state that it is linearised about.
    reference: Vector5<A>,
    /// The lanes whose reference keeps the assumed momentum.
    keeps_assumed: Mask<A>,
    /// What is known of the momentum that gets it to its last hit.
    range: Range<A>,
    /// The lanes whose reference is held to that, and does not follow the fitted q/p.
    held: Mask<A>,
    /// The lanes whose reference keeps to the seed's trajectory in a first round.
    pub wary: Mask<A>,
    /// What the times have said of q/p.
    pub pace: Pace<A>,
    /// The lanes whose route may be wrong.
    unsure: Mask<A>,
    /// The lanes with wires.
    has_wires: Mask<A>,
    /// The lanes that need no further round.
    pub settled: Mask<A>,
}
record!(Round {
    restarts,
    number,
    calm,
    change,
    purge,
    is_appeal,
    appealed,
    reference,
    keeps_assumed,
    range,
    held,
    wary,
    pace,
    unsure,
    has_wires,
    settled
});

/// The lanes that start again, by their reason.
struct NewStart<A: Algebra> {
    /// Their reference ran out of energy.
    stopped: Mask<A>,
    /// They try another side of a wire, or more momentum.
    restart: Mask<A>,
    /// They have nothing else left to try.
    turns_wary: Mask<A>,
    /// What is known of the momentum by now, in all lanes.
    range: Range<A>,
}

impl<A: Algebra> Round<A> {
    #[inline(always)]
    pub fn is_refit(&self) -> Mask<A> {
        self.number.gt(0.0)
    }

    /// The q/p that it gives a `seed` from the hits.
    #[inline(always)]
    pub fn qop(&self, seed: &Seed<A>) -> Real<A> {
        (self.held | !self.is_refit()).pick(self.reference[QOP], seed.parameters[QOP])
    }

    /// The lanes whose reference does not follow the fitted q/p.
    #[inline(always)]
    pub fn keeps_qop(&self) -> Mask<A> {
        self.held | self.keeps_assumed
    }
}

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// The result of the last round.
    #[inline(always)]
    pub(super) fn fit_until_settled(&self) -> Smoothed<A, F::Covariance> {
        let (a, seed) = (self.math.algebra, self.port.itinerary().seed);
        let mut start: (Round<A>, Smoothed<A, F::Covariance>) = Record::zero(a);
        (start.0.reference, start.0.unsure) = (seed.parameters, self.marks.unsure.gt(0.0));
        start.0.range = Range::open(a);
        let (last, mut smoothed) = repeat!(MAX_ROUNDS, a.mask(true), start, |(round, _)| {
            let (tally, last, anchored) = self.forward(Some(&round));
            let (findings, mut smoothed) = self.review(&round, tally, &last, anchored.as_ref());
            let mut next = self.after(&round, &seed, &findings, &mut smoothed);
            if self.scope.time {
                let reference =
                    round.keeps_assumed.pick(seed.parameters[QOP], round.reference[QOP]);
                let (pace, again) =
                    change!(next.settled, &mut smoothed, (next.pace, a.mask(false)), |smoothed| {
                        self.follow_the_times(&round.pace, reference, smoothed)
                    });
                next.reference[QOP] = again.pick(pace.qop, next.reference[QOP]);
                (next.pace, next.settled) = (pace, next.settled & !again);
            }
            ((next, smoothed), next.settled)
        });
        let tally = &mut smoothed.tally;
        let absurd =
            (last.unsure | tally.outliers.gt(0.0)) & tally.chi2.gt(tally.coordinates * ABSURD);
        tally.verdict.fail(!last.settled | absurd, Status::NotConverged);
        smoothed
    }

    /// The round that follows `round`.
    #[inline(always)]
    fn after(
        &self,
        round: &Round<A>,
        seed: &Seed<A>,
        &Findings { flip, drop, has_wires, has_innocent, .. }: &Findings<A>,
        Smoothed { tally, first, .. }: &mut Smoothed<A, F::Covariance>,
    ) -> Round<A> {
        let (given, lost) = (self.given, !tally.verdict.is_ok());
        let has_wires = has_wires | round.has_wires;
        let astray = flip.row.equals(0.0) & tally.chi2.gt(tally.coordinates * ASTRAY);
        let NewStart { stopped, restart, turns_wary, range } =
            self.new_start(round, seed, tally, has_wires & (astray | lost));

        let (flips, change) = (flip.row.gt(0.0), flip.row.gt(0.0).select(flip, drop));
        let least = (drop.gain * NEARLY_AS_BAD).max(self.constants.chi2_cut);
        let purge = (!flips & drop.row.gt(0.0) & tally.coordinates.gt(LONG)).pick(least, 0.0);

        let tired = round.calm.ge(PATIENCE);
        let sigmas = tired.pick(SETTLED[1], SETTLED[0]);
        let at_once = self.is_sound(tally) & self.is_near(seed, &round.reference, first, 1.0);
        let steady = self.is_within(&round.reference, first, sigmas)
            | self.is_near(seed, &round.reference, first, SETTLED_SHARE);
        let steady = (round.is_refit() & steady) | (!round.is_refit() & at_once);

        let mut fitted = first.reference + first.deviation;
        fitted[QOP] = round.pace.is_set().pick(round.pace.qop, fitted[QOP]);
        let mut reference = (restart | turns_wary).select(seed.parameters, fitted);
        let stiffening = has_wires.pick(1.0, (round.restarts + 1.0).mul_add(-STIFFER[1], 1.0));
        reference[QOP] = reference[QOP] * restart.pick(stiffening, 1.0);
        let held = stopped | (!lost & reference[QOP].abs().gt(range.next()));
        reference = stopped.select(seed.parameters, reference);
        reference[QOP] = held.pick(range.next().copysign(reference[QOP]), reference[QOP]);
        let near = self.is_within(&round.reference, first, self.math.algebra.real(HELD_WITHIN));
        tally.verdict.fail(held & range.is_closed() & !near, Status::Stopped);
        let excused = self.is_sound(tally) | round.number.ge(MENDING) | !self.mends();
        // A given seed needs no steady fit, unless an outlier has led its reference away.
        let undisturbed = tally.outliers.equals(0.0) & !round.appealed & !round.wary;
        let converged = (given & excused & undisturbed)
            | round.pace.is_set()
            | (held & range.is_narrow() & near)
            | (!held & steady & (!given | round.is_refit()));

        // The round that drops a measurement is still linearised about a track through it.
        let tainted = round.change.row.gt(0.0) & round.change.side.equals(0.0);
        let asked =
            (round.number + 1.0).ge(self.constants.passes) & change.row.equals(0.0) & !tainted;
        tally.verdict.fail(asked & tired & !converged, Status::NotConverged);

        let afresh = restart | turns_wary | stopped;
        let is_appeal = asked & converged & has_innocent & !round.appealed & !afresh;
        Round {
            restarts: round.restarts + restart.pick(1.0, 0.0),
            number: afresh.pick(0.0, round.number + 1.0),
            calm: (afresh | is_appeal | change.row.gt(0.0)).pick(0.0, round.calm + 1.0),
            change,
            purge,
            is_appeal,
            appealed: round.appealed | is_appeal,
            reference,
            keeps_assumed: self.keeps_assumed(seed, first) & !afresh,
            range,
            held,
            wary: round.wary | turns_wary,
            pace: Pace { qop: afresh.pick(0.0, round.pace.qop), ..round.pace },
            unsure: round.unsure | tally.detoured,
            has_wires,
            settled: (!tally.verdict.is_ok() | (asked & converged & !is_appeal)) & !afresh,
        }
    }

    /// Whether a fit starts again after `round`. The lanes of `wrong_sides` may have wires on the wrong side.
    #[inline(always)]
    fn new_start(
        &self,
        round: &Round<A>,
        seed: &Seed<A>,
        tally: &Tally<A>,
        wrong_sides: Mask<A>,
    ) -> NewStart<A> {
        let (routed, lost) = (self.marks.verdict.is_ok(), !tally.verdict.is_ok());
        let stopped = tally.verdict.is(Status::Stopped) & seed.is(Source::Hits);
        let range = round.range.with(round.reference[QOP].abs(), !lost, stopped);
        let stopped = stopped & range.has_room(seed.parameters[QOP].abs());
        let strayed = !self.given & lost & !tally.verdict.is(Status::Stopped);
        let restart = routed
            & !stopped
            & ((wrong_sides & round.restarts.le(RESTARTS))
                | (strayed & round.restarts.lt(STIFFER[0])));
        let given_up = routed & lost & !stopped & !restart;
        let turns_wary =
            given_up & self.mends() & self.constants.chi2_cut.is_finite() & !round.wary;
        let range = turns_wary.select(Range::open(self.math.algebra), range);
        NewStart { stopped, restart, turns_wary, range }
    }

    /// Whether a fit that has gone wrong is mended. The textbook filter imitates others, and so takes a
    /// given seed as they do.
    #[inline(always)]
    fn mends(&self) -> Mask<A> {
        self.math.algebra.mask(self.math.profile.filter == FilterKind::Stable)
    }

    /// The side to take a measurement on, as kept in [`Slots::SIDE`]. In the first round, a wire's
    /// is that of the prediction.
    #[inline(always)]
    pub(super) fn choose_side(
        &self,
        row: P::Row,
        surface: &Surface<A>,
        predicted: &State<A, F>,
        tally: &mut Tally<A>,
        round: &Round<A>,
    ) -> Real<A> {
        let contrary = round.restarts.equals(tally.coordinates + 1.0) & round.restarts.le(RESTARTS);
        let mut side = likely_side::<A, F>(surface, predicted);
        side = (contrary & surface.is(Kind::Wire)).pick(-side, side);
        (side, tally.shadow) = when!(round.is_refit(), (side, tally.shadow), {
            let (suspicion, shadow) =
                (self.kept(row, Slots::<A, F>::SUSPICION), tally.shadow * FADING);
            let purged = round.purge.gt(0.0) & suspicion.gt(round.purge) & suspicion.gt(shadow);
            let changed = self.port.number(row).equals(round.change.row - 1.0);
            let side = changed.pick(round.change.side, self.kept(row, Slots::<A, F>::SIDE));
            let side = when!(round.is_appeal, side, self.kept(row, Slots::<A, F>::SIDE_ON_APPEAL));
            (purged.pick(0.0, side), shadow.max(suspicion.abs()))
        });
        self.keep(row, Slots::<A, F>::SIDE, &side);
        side
    }

    /// The lanes in which the round before crossed this surface too, and its smoothed parameters.
    #[inline(always)]
    pub(super) fn smoothed_before(&self, row: P::Row, now: &State<A, F>) -> (Mask<A>, Vector5<A>) {
        let before = self.kept(row, Slots::<A, F>::SMOOTHED);
        let mut target = before.reference + before.deviation;
        let clear = is_clear_of_the_poles(before.reference[THETA]);
        (target[PHI], target[THETA]) =
            clear.select((target[PHI], target[THETA]), (now.reference[PHI], now.reference[THETA]));
        (self.kept(row, Slots::<A, F>::LEG).was_crossed(), target)
    }
}
