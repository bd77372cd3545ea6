//! The tracks that the kernels are given.

use bytemuck::{Pod, Zeroable};

use super::{GROUP, append, narrow, rows};
use crate::algebra::{Float, Portable, Record};
use crate::itinerary::{Detail, MAX_STOPS, Plan, Scope, Seed, Traits};

/// The rows of one track's [`Traits`].
const TRAITS_ROWS: u32 = rows::<Traits<Portable>>() as u32;

/// The measurements and the seeds of some tracks. Each array starts with an empty one.
#[derive(Clone, Debug)]
pub struct Batch<F> {
    /// One [`Reading`](crate::itinerary::Reading) to a row.
    pub readings: Vec<[F; 4]>,
    /// The address of each reading's surface.
    pub sensors: Vec<F>,
    /// The [`Seed`]s.
    pub seeds: Vec<[F; 4]>,
    /// The [`Traits`] of all plain tracks that are not in order, and of those that are. Then those of
    /// each other track, with a [`Detail`] for each of its readings.
    pub details: Vec<[F; 4]>,
}

/// Where one track is in a [`Batch`]. The default is no track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The number of its first reading.
    pub first: u32,
    /// How many it has.
    pub hits: u32,
    /// The first row of its seed, or 0 if it has none.
    pub seed: u32,
    /// The first row of its traits.
    pub traits: u32,
}

impl Entry {
    /// Its traits are its own from this row on.
    pub const DETAILED: u32 = 2 * TRAITS_ROWS;
    /// Its details start so many rows after them.
    pub const TO_DETAILS: u32 = TRAITS_ROWS;

    /// Whether it has details.
    #[inline]
    pub fn is_detailed(&self) -> bool {
        self.traits >= Self::DETAILED
    }

    /// The row of the details for this one of the batch's readings, or an empty one.
    #[inline]
    pub fn detail(&self, reading: u32) -> u32 {
        let is_there = self.is_detailed() && reading >= self.first;
        if is_there { self.traits + Self::TO_DETAILS + (reading - self.first) } else { 0 }
    }
}

impl<F: Float> Default for Batch<F> {
    fn default() -> Self {
        let (zero, row, mut details) = (F::default(), [F::default(); 4], Vec::new());
        for ordered in [0.0, 1.0].map(Portable::of) {
            append(&mut details, &Traits { ordered, ..Traits::zero(Portable::NEW) });
        }
        Self {
            readings: vec![row],
            sensors: vec![zero],
            seeds: vec![row; rows::<Seed<Portable>>()],
            details,
        }
    }
}

impl<F: Float> Batch<F> {
    /// Removes every track, and keeps the memory.
    pub fn clear(&mut self) {
        self.readings.truncate(1);
        self.sensors.truncate(1);
        self.seeds.truncate(rows::<Seed<Portable>>());
        self.details.truncate(Entry::DETAILED as usize);
    }

    /// Adds a track. Each measurement is the address of its surface and the numbers of its reading.
    #[inline(always)]
    pub fn push(
        &mut self,
        measurements: impl ExactSizeIterator<Item = (u32, [f64; 4])> + Clone,
        seed: Option<&Seed<Portable>>,
        ordered: bool,
    ) -> Entry {
        let (first, hits) = (self.readings.len() as u32, measurements.len() as u32);
        self.sensors.extend(measurements.clone().map(|(surface, _)| F::narrow(surface.into())));
        self.readings.extend(measurements.map(|(_, reading)| reading.map(narrow)));
        let seed = seed.map_or(0, |seed| append(&mut self.seeds, seed) as u32);
        Entry { first, hits, seed, traits: u32::from(ordered) * TRAITS_ROWS }
    }

    /// Gives the track of `entry` its own `traits`, and `details` for each of its readings.
    pub fn describe(
        &mut self,
        entry: &mut Entry,
        traits: &Traits<Portable>,
        details: impl Iterator<Item = Detail<Portable>>,
    ) {
        entry.traits = append(&mut self.details, traits) as u32;
        details.for_each(|detail| _ = append(&mut self.details, &detail));
    }
}

/// One launch of the kernels over some tracks of a batch.
#[derive(Clone, Debug, Default)]
pub struct Attempt {
    /// How much the kernels do.
    pub plan: Plan,
    /// What they have to deal with.
    pub scope: Scope,
    /// The most stops that a track has room for. One that needs more is deferred.
    pub capacity: usize,
    /// No track has more hits than this.
    pub hits: usize,
    /// The track of each lane, in whole groups.
    pub entries: Vec<Entry>,
}

impl Attempt {
    /// The first attempt at tracks of so many `hits`, still without them. Detectors have one or two
    /// passive surfaces for each hit, so this leaves room for nearly every track.
    pub fn first(plan: Plan, scope: Scope, hits: usize) -> Self {
        Self { plan, scope, capacity: (3 * hits + 16).min(MAX_STOPS), hits, entries: Vec::new() }
    }

    /// Makes it the attempt that follows. One that is thorough and has room for [`MAX_STOPS`] defers
    /// no track.
    pub fn escalate(&mut self) {
        if self.plan == Plan::Quick {
            self.plan = Plan::Thorough;
        } else {
            self.capacity = (self.capacity * 4).min(MAX_STOPS);
        }
    }

    /// Gives it these tracks.
    pub fn select(&mut self, entries: impl Iterator<Item = Entry>) {
        self.entries.clear();
        self.entries.extend(entries);
        self.entries.resize(self.entries.len().next_multiple_of(GROUP), Entry::default());
    }

    /// The number of its groups.
    pub fn groups(&self) -> usize {
        self.entries.len() / GROUP
    }
}
