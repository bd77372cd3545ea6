//! The thorough plan: smooth on every surface, judge each measurement by all the others, and fit
//! again until nothing is left to change.
//!
//! A round changes one measurement: it puts a wire's drift distance on the other side if that
//! lowers χ², or else drops the worst measurement above the cut. One at a time, because a bad
//! measurement makes its neighbours look bad too. Every round but the first is linearised about the
//! smoothed track of the one before.
//!
//! A wrong side on one of the first wires, where the filter knew little, can lead it so far astray
//! that no single change helps. So a track with wires and an absurd χ² starts again, taking each of
//! its first measurements in turn on the side that it would not have chosen.

use super::port::walk;
use super::trail::{Leg, Slots, State, Tally};
use super::{Fitter, Landmark, Plan, Port, Span, SurfaceState};
use crate::algebra::{Algebra, Mask, Part, Real, Record};
use crate::filter::Filter;
use crate::linear::{Vector5, array};
use crate::parameters::{LOC0, PHI, THETA, is_clear_of_the_poles};
use crate::profile::Site;
use crate::surface::{Kind, Surface};
use crate::{change, isolated, record, repeat, when};

/// The most passes that can be asked for.
pub const MAX_PASSES: u32 = 16;

/// After this many rounds, the last one stands.
const MAX_ROUNDS: u32 = 256;

/// The χ² for each coordinate above which a track with wires starts again.
const ASTRAY: f64 = 4.0;

/// How many of the first measurements are tried the other way. If none helps, one more start goes
/// back to the first choice.
const RESTARTS: f64 = 6.0;

/// A wire changes sides for no less χ² than this, so that rounding cannot swing it to and fro.
const LEAST_GAIN: f64 = 0.01;

/// A change to one measurement.
#[derive(Clone, Copy)]
struct Change<A: Algebra> {
    /// The number of its row, or 0 for no change.
    row: Real<A>,
    /// Its new side: 1, −1, or 0 to drop it.
    side: Real<A>,
    /// The χ² that this saves.
    gain: Real<A>,
}
record!(Change { row, side, gain });

/// One pass out and back.
#[derive(Clone, Copy)]
pub(super) struct Round<A: Algebra> {
    /// How often the fit has started again.
    restarts: Real<A>,
    /// Counted from 0 since the last start.
    number: Real<A>,
    /// What the round before decided.
    change: Change<A>,
    /// The lanes that need no further round.
    settled: Mask<A>,
}
record!(Round { restarts, number, change, settled });

impl<A: Algebra> Round<A> {
    #[inline(always)]
    pub fn is_refit(&self) -> Mask<A> {
        self.number.gt(0.0)
    }
}

/// The best change of side and the worst outlier so far.
#[derive(Clone, Copy)]
struct Findings<A: Algebra> {
    flip: Change<A>,
    drop: Change<A>,
    has_wires: Mask<A>,
}
record!(Findings { flip, drop, has_wires });

impl<A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'_, A, P, F> {
    /// The account of the last round, and its smoothed state on the first measured surface.
    #[inline(always)]
    pub(super) fn fit_until_settled(&self) -> (Tally<A>, State<A, F>) {
        let a = self.math.algebra;
        let start: (Round<A>, Tally<A>, State<A, F>) = Record::zero(a);
        let (_, tally, first) = repeat!(MAX_ROUNDS, a.mask(true), start, |(round, _, _)| {
            let (tally, last) = self.forward(Some(&round));
            let Findings { flip, drop, has_wires } = self.review(&round, &tally, &last);
            let astray = flip.row.equals(0.0) & tally.chi2.gt(tally.coordinates * ASTRAY);
            let restart = has_wires & (astray | !tally.is_ok()) & round.restarts.le(RESTARTS);
            let restarts = round.restarts + restart.pick(1.0, 0.0);
            let number = restart.pick(0.0, round.number + 1.0);
            let change = flip.row.gt(0.0).select(flip, drop);
            let finished = change.row.equals(0.0) & number.ge(self.constants.passes);
            let settled = (finished | !tally.is_ok()) & !restart;
            let first = self.kept(self.port.row(Landmark::First), Slots::<A, F>::SMOOTHED);
            ((Round { restarts, number, change, settled }, tally, first), settled)
        });
        (tally, first)
    }

    /// The side to take a measurement on, as kept in [`Slots::SIDE`]. In the first round, a wire's
    /// is that of the prediction.
    #[inline(always)]
    pub(super) fn choose_side(
        &self,
        row: P::Row,
        surface: &Surface<A>,
        predicted: &State<A, F>,
        tally: &Tally<A>,
        round: &Round<A>,
    ) -> Real<A> {
        let contrary = round.restarts.equals(tally.coordinates + 1.0) & round.restarts.le(RESTARTS);
        let side = likely_side::<A, F>(surface, predicted);
        let side = (contrary & surface.is(Kind::Wire)).pick(-side, side);
        let side = when!(round.is_refit(), side, {
            let changed = self.port.number(row).equals(round.change.row);
            changed.pick(round.change.side, self.kept(row, Slots::<A, F>::SIDE))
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

    /// Runs the backward filter, smooths on each surface, and looks for measurements to change.
    #[inline(always)]
    fn review(&self, round: &Round<A>, tally: &Tally<A>, last: &F::Covariance) -> Findings<A> {
        let a = self.math.algebra;
        let _part = Part::Smoother.enter(a);
        let mut findings = Findings::zero(a);
        findings.flip.gain = a.real(LEAST_GAIN);
        findings.drop.gain = self.constants.chi2_cut;
        let mut known = (F::turn_back(a, last), findings);
        walk!(self.port, Span::Back, &mut known, |row, (hindsight, findings)| {
            let leg = self.kept(row, Slots::<A, F>::LEG);
            let old = (*findings, Record::zero(a));
            let unbiased;
            (*findings, unbiased) = change!(leg.was_crossed(), hindsight, old, |hindsight| {
                F::scatter_back(self.math, hindsight, &leg.noise);
                let filtered = self.kept(row, Slots::<A, F>::FILTERED);
                self.keep(
                    row,
                    Slots::<A, F>::SMOOTHED,
                    &F::combine(self.math, &filtered, hindsight),
                );
                let judged = when!(leg.was_measured(), old, {
                    isolated!(a, self.judge(row, *hindsight, tally, old.0))
                });
                self.retrace(row, &leg, hindsight);
                judged
            });
            if self.plan == Plan::WithStates {
                let state = isolated!(a, self.surface_state(row, &leg, unbiased));
                self.port.store_state(row, !round.settled, &state);
            }
        });
        known.1
    }

    /// Sets one measurement against all the others. Returns the findings with this one, and its
    /// unbiased residuals with their variances.
    #[inline(always)]
    fn judge(
        &self,
        row: P::Row,
        mut hindsight: F::Hindsight,
        tally: &Tally<A>,
        mut findings: Findings<A>,
    ) -> (Findings<A>, [[Real<A>; 2]; 2]) {
        let (a, number) = (self.math.algebra, self.port.number(row));
        let surface = self.port.surface(row);
        let step = self.port.step(row);
        F::recentre(&mut hindsight, &self.kept(row, Slots::<A, F>::HIT).correction);
        let others = F::combine(self.math, &self.kept(row, Slots::<A, F>::PREDICTED), &hindsight);

        let side = self.kept(row, Slots::<A, F>::SIDE);
        let (in_use, wire) = (!side.equals(0.0), surface.is(Kind::Wire));
        findings.has_wires = findings.has_wires | wire;
        let side = in_use.pick(side, likely_side::<A, F>(&surface, &others));
        let innovation = self.innovation(&surface, &step, side, &others);
        let chi2 =
            F::update(self.math, Site::Smoother, &mut { others.covariance }, &innovation).chi2;

        findings.flip = when!(wire & in_use, findings.flip, {
            let flipped = self.innovation(&surface, &step, -side, &others);
            let update = F::update(self.math, Site::Smoother, &mut { others.covariance }, &flipped);
            let flip = Change { row: number, side: -side, gain: chi2 - update.chi2 };
            flip.gain.gt(findings.flip.gain).select(flip, findings.flip)
        });

        // A measurement can be spared if the rest still have a degree of freedom to be checked by.
        let used = array!(a, 2, |k| step.variance[k].gt(0.0));
        let left = tally.coordinates - used[0].pick(1.0, 0.0) - used[1].pick(1.0, 0.0);
        let worst = in_use & left.gt(5.0) & chi2.gt(findings.drop.gain);
        let drop = Change { row: number, side: a.real(0.0), gain: chi2 };
        findings.drop = worst.select(drop, findings.drop);

        let spread = F::matrix(&others.covariance);
        let variances = array!(a, 2, |k| used[k].pick(spread[(k, k)] + step.variance[k], 0.0));
        (findings, [innovation.residual, variances])
    }

    #[inline(always)]
    fn surface_state(
        &self,
        row: P::Row,
        leg: &Leg<A>,
        unbiased: [[Real<A>; 2]; 2],
    ) -> SurfaceState<A> {
        let a = self.math.algebra;
        when!(leg.was_crossed(), SurfaceState::zero(a), {
            let surface = self.port.surface(row);
            let states = [
                self.kept(row, Slots::<A, F>::PREDICTED),
                self.kept(row, Slots::<A, F>::FILTERED),
                self.kept(row, Slots::<A, F>::SMOOTHED),
            ];
            let [predicted, filtered, smoothed] =
                array!(a, 3, |i| self.summary(&surface, &self.settle(&surface, &states[i])));
            let chi2 = leg.was_measured().pick(self.kept(row, Slots::<A, F>::CHI2), 0.0);
            SurfaceState { role: leg.role, chi2, predicted, filtered, smoothed, unbiased }
        })
    }
}

/// −1 where `state` passes a wire on its negative side, and 1 everywhere else.
#[inline(always)]
fn likely_side<A: Algebra, F: Filter<A>>(surface: &Surface<A>, state: &State<A, F>) -> Real<A> {
    let negative = (state.reference[LOC0] + state.deviation[LOC0]).lt(0.0);
    (surface.is(Kind::Wire) & negative).pick(-1.0, 1.0)
}
