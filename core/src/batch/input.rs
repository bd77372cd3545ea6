//! The tracks that the kernels are given.

use allocator_api2::alloc::{Allocator, Global};
use allocator_api2::collections::TryReserveError;
use bytemuck::{Pod, Zeroable};

use super::tables::round_into;
use super::{GROUP, append, narrow, rows};
use crate::algebra::{Float, Portable, Record};
use crate::itinerary::{Detail, MAX_STOPS, Plan, Scope, Seed, Traits};

/// The rows of one track's [`Traits`].
const TRAITS_ROWS: u32 = rows::<Traits<Portable>>() as u32;

/// The rows of one [`Seed`].
const SEED_ROWS: usize = rows::<Seed<Portable>>();

/// The kind of the host's memory that a batch is packed into. A card reads some kinds faster than others.
pub type HostMemory = &'static (dyn Allocator + Sync);

type Column<T> = allocator_api2::vec::Vec<T, HostMemory>;

/// The measurements and the seeds of some tracks. Each array starts with an empty one.
#[derive(Clone, Debug)]
pub struct Batch<F> {
    /// One [`Reading`](crate::itinerary::Reading) to a row.
    pub readings: Column<[F; 4]>,
    /// The address of each reading's surface.
    pub sensors: Column<F>,
    /// The [`Seed`]s.
    pub seeds: Column<[F; 4]>,
    /// The [`Traits`] of all plain tracks that are not in order, and of those that are. Then those of
    /// each other track, with a [`Detail`] for each of its readings.
    pub details: Vec<[F; 4]>,
    /// The readings that have been given to tracks, and the empty one.
    taken: usize,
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
        let mut batch = Self::new(&Global);
        batch.reset(0, 0).expect("there is room for a few rows");
        batch
    }
}

impl<F: Float> Batch<F> {
    /// One that will keep all but its details in `memory`. It must be [reset](Self::reset) before it is used.
    pub fn new(memory: HostMemory) -> Self {
        let mut details = Vec::new();
        for ordered in [0.0, 1.0].map(Portable::of) {
            append(&mut details, &Traits { ordered, ..Traits::zero(Portable::NEW) });
        }
        let (readings, seeds) = (Column::new_in(memory), Column::new_in(memory));
        Self { readings, sensors: Column::new_in(memory), seeds, details, taken: 1 }
    }

    /// Removes every track, and makes room for so many `tracks`, which must have so many `readings` in all.
    pub fn reset(&mut self, tracks: usize, readings: usize) -> Result<(), TryReserveError> {
        fn resize<T: Copy + Default>(
            column: &mut Column<T>,
            length: usize,
            room: usize,
        ) -> Result<(), TryReserveError> {
            // With some slack at first, few of the batches that follow need more.
            let slack = if column.is_empty() { room / 8 } else { 0 };
            column.try_reserve((room + slack).saturating_sub(column.len()))?;
            column.resize(length, T::default());
            Ok(())
        }
        self.taken = 1;
        self.details.truncate(Entry::DETAILED as usize);
        resize(&mut self.readings, 1 + readings, 1 + readings)?;
        resize(&mut self.sensors, 1 + readings, 1 + readings)?;
        resize(&mut self.seeds, SEED_ROWS, (1 + tracks) * SEED_ROWS)
    }

    /// Adds a track with so many `hits`, and without a seed. For the number of each hit, `measurement`
    /// gives the address of its surface and the numbers of its reading.
    #[inline(always)]
    pub fn push(
        &mut self,
        hits: usize,
        ordered: bool,
        mut measurement: impl FnMut(usize) -> (u32, [f64; 4]),
    ) -> Entry {
        let first = self.taken;
        self.taken += hits;
        let (sensors, readings) =
            (&mut self.sensors[first..][..hits], &mut self.readings[first..][..hits]);
        for hit in 0..hits {
            let (surface, numbers) = measurement(hit);
            (sensors[hit], readings[hit]) = (F::narrow(surface.into()), numbers.map(narrow));
        }
        let traits = u32::from(ordered) * TRAITS_ROWS;
        Entry { first: first as u32, hits: hits as u32, seed: 0, traits }
    }

    /// Gives the track of `entry` a `seed`.
    #[inline(always)]
    pub fn add_seed(&mut self, entry: &mut Entry, seed: &Seed<Portable>) {
        let mut rows = [[F::default(); 4]; SEED_ROWS];
        round_into(&mut rows, seed);
        entry.seed = self.seeds.len() as u32;
        self.seeds.extend_from_slice(&rows);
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
