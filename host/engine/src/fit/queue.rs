//! Which tracks of a batch go into which attempt, and in which lanes.

use std::ops::Range;

use helixfit_core::algebra::Float;
use helixfit_core::batch::{Array, Attempt, Entry, Lists};
use helixfit_core::fit::Scope;
use helixfit_core::itinerary::DEFERRED;

use super::Setup;

/// A packed track.
#[derive(Clone, Copy)]
pub(super) struct Queued {
    /// A number that is close for tracks which are likely to cross the same layers. Lanes that hold
    /// such tracks mostly agree on what to do.
    pub likeness: u32,
    pub entry: Entry,
    /// Counted from the first of the batch.
    pub row: u32,
}

/// The tracks of a batch that are still to be fitted. Each is named by its place in the first three
/// columns.
#[derive(Clone, Default)]
pub(super) struct Queue {
    likenesses: Vec<u32>,
    entries: Vec<Entry>,
    rows: Vec<u32>,
    /// The most that any of them has.
    hits: u32,
    /// Whether any has details.
    details: bool,
    /// Those of this round, in the order of their lanes.
    round: Vec<u32>,
    /// The part of the round that the present attempt has.
    taken: Range<usize>,
    /// Those that wait for the next round.
    deferred: Vec<u32>,
    /// The likeness and the place of each track that is being sorted.
    keys: Vec<(u32, u32)>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.likenesses.clear();
        self.entries.clear();
        self.rows.clear();
        (self.hits, self.details) = (0, false);
    }

    #[inline]
    pub fn push(&mut self, track: Queued) {
        self.hits = self.hits.max(track.entry.hits);
        self.details |= track.entry.is_detailed();
        self.likenesses.push(track.likeness);
        self.entries.push(track.entry);
        self.rows.push(track.row);
    }

    /// Puts every track into a first round, and makes `attempt` that round's. Like
    /// tracks come side by side within each `window` of so many.
    pub fn start(&mut self, setup: &Setup, window: usize, attempt: &mut Attempt) {
        let window = window.clamp(1, self.rows.len().max(1));
        self.round.clear();
        self.deferred.clear();
        self.taken = 0..0;
        for (likenesses, first) in self.likenesses.chunks(window).zip((0..).step_by(window)) {
            self.keys.clear();
            self.keys.extend(likenesses.iter().copied().zip(first..));
            radsort::sort_by_key(&mut self.keys, |&(likeness, _)| likeness);
            self.round.extend(self.keys.iter().map(|&(_, place)| place));
        }
        let entries = std::mem::take(&mut attempt.entries);
        let scope = Scope { details: self.details || setup.scope.details, ..setup.scope };
        *attempt = Attempt { entries, ..Attempt::first(setup.plan(), scope, self.hits as usize) };
    }

    /// Whether any track is left. If its round is over, this escalates `attempt` for the next.
    pub fn go_on(&mut self, attempt: &mut Attempt) -> bool {
        if self.taken.end == self.round.len() {
            std::mem::swap(&mut self.round, &mut self.deferred);
            self.deferred.clear();
            self.taken = 0..0;
            attempt.escalate();
        }
        !self.round.is_empty()
    }

    /// Gives `attempt` the next tracks, as far as there is `room`.
    pub fn take(&mut self, room: usize, attempt: &mut Attempt) {
        self.taken = self.taken.end..self.round.len().min(self.taken.end + room);
        attempt.select(self.places().iter().map(|&place| self.entries[place as usize]));
    }

    fn places(&self) -> &[u32] {
        &self.round[self.taken.clone()]
    }

    /// The row of the track in each lane of the present attempt.
    pub fn lanes(&self) -> impl ExactSizeIterator<Item = u32> {
        self.places().iter().map(|&place| self.rows[place as usize])
    }

    /// Keeps the tracks for the next round that the present attempt has deferred, as its `lists` say.
    pub fn defer<F: Float>(&mut self, lists: &Lists<F>) {
        let lanes = self.round[self.taken.clone()].iter().zip(&lists[Array::Summaries]);
        self.deferred.extend(
            lanes.filter(|(_, [verdict, ..])| verdict.widen() == DEFERRED).map(|(place, _)| place),
        );
    }
}
