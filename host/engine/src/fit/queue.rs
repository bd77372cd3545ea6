//! Which tracks of a batch go into which attempt, and in which lanes.

use std::ops::Range;

use helixfit_core::batch::{Attempt, Entry};
use helixfit_core::fit::Scope;

use super::Setup;

/// The bits of a sorting key that hold a track's place in its window.
const PLACE_BITS: u32 = 16;

/// A packed track.
#[derive(Clone, Copy)]
pub(super) struct Queued {
    /// See [`super::Setup::likeness`].
    pub likeness: u32,
    pub entry: Entry,
    /// Counted from the first of the batch.
    pub row: u32,
}

/// The tracks of a batch that are still to be fitted. Each is named by its place in `tracks`.
#[derive(Clone, Default)]
pub(super) struct Queue {
    tracks: Vec<Queued>,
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
    keys: Vec<u64>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.tracks.clear();
        (self.hits, self.details) = (0, false);
    }

    #[inline]
    pub fn push(&mut self, track: Queued) {
        self.hits = self.hits.max(track.entry.hits);
        self.details |= track.entry.is_detailed();
        self.tracks.push(track);
    }

    /// Puts every track into a first round, and makes `attempt` that round's. Like
    /// tracks come side by side within each `window` of so many.
    pub fn start(&mut self, setup: &Setup, window: usize, attempt: &mut Attempt) {
        let window = window.clamp(1, 1 << PLACE_BITS);
        self.round.clear();
        self.deferred.clear();
        self.taken = 0..0;
        for (tracks, first) in self.tracks.chunks(window).zip((0..).step_by(window)) {
            let key =
                |(track, place): (&Queued, u64)| (u64::from(track.likeness) << PLACE_BITS) | place;
            self.keys.clear();
            self.keys.extend(tracks.iter().zip(0..).map(key));
            self.keys.sort_unstable();
            let place = |key: &u64| (first + key % (1 << PLACE_BITS)) as u32;
            self.round.extend(self.keys.iter().map(place));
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
        attempt.select(self.lanes().map(|track| track.entry));
    }

    /// The track in each lane of the present attempt.
    pub fn lanes(&self) -> impl ExactSizeIterator<Item = &Queued> {
        self.round[self.taken.clone()].iter().map(|&place| &self.tracks[place as usize])
    }

    /// Keeps the tracks for the next round whose lane `is_deferred`.
    pub fn defer(&mut self, is_deferred: impl Fn(usize) -> bool) {
        let places = self.round[self.taken.clone()].iter().enumerate();
        self.deferred.extend(places.filter(|&(lane, _)| is_deferred(lane)).map(|(_, place)| place));
    }
}
