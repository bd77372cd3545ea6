//! Sorting itineraries into groups, and interleaving them.

use super::{GROUP, Itinerary, Stop, give, narrow, width};
use crate::algebra::{Float, Portable};
use crate::fit::{Seed, Step};

/// Where one group's rows are. Row 0 names the seed's surface, and the way out starts at row 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Group {
    /// The position of its row 0 among all rows of the batch.
    pub start: u32,
    /// The row of the first measurement.
    pub first: u32,
    /// The row where the way in starts.
    pub inward: u32,
    /// The number of its rows.
    pub rows: u32,
}

/// Tracks in a kernel's format.
#[derive(Clone, Debug, Default)]
pub struct Batch<F> {
    /// Its groups.
    pub groups: Vec<Group>,
    /// `[group][field of Seed][lane]`
    pub seeds: Vec<[F; GROUP]>,
    /// `[row][field of Step][lane]`
    pub steps: Vec<[F; GROUP]>,
    /// `[row][surface, slab][lane]`: rows of the tables.
    pub links: Vec<[u32; GROUP]>,
    /// For each itinerary in the order given: its lane in the batch, and its rows on the way out.
    pub(super) places: Vec<(u32, std::ops::Range<u32>)>,
}

impl<F: Float> Batch<F> {
    /// The numbers in one seed.
    pub const SEED_WIDTH: usize = width::<Seed<Portable>>();
    /// The numbers in one step.
    pub const STEP_WIDTH: usize = width::<Step<Portable>>();

    /// Packs `tracks`, with those alike side by side so that lanes agree on what to do.
    pub fn pack(tracks: &[Itinerary]) -> Self {
        let mut order: Vec<_> = tracks.iter().map(likeness).zip(0..tracks.len()).collect();
        order.sort_unstable();

        let mut batch = Self { places: vec![(0, 0..0); tracks.len()], ..Self::default() };
        let mut start = 0;
        for members in order.chunks(GROUP) {
            let most = |count: fn(&Itinerary) -> usize| {
                members.iter().map(|&(_, i)| count(&tracks[i])).max().unwrap_or(0) as u32
            };
            let first = 1 + most(|track| track.first);
            let inward = first + most(|track| track.outward - track.first);
            let rows = inward + most(|track| track.way_in().len());
            batch.groups.push(Group { start, first, inward, rows });
            start += rows;
        }
        batch.seeds = vec![[F::default(); GROUP]; batch.groups.len() * Self::SEED_WIDTH];
        batch.steps = vec![[F::default(); GROUP]; start as usize * Self::STEP_WIDTH];
        batch.links = vec![[0; GROUP]; start as usize * 2];
        for (place, &(_, i)) in order.iter().enumerate() {
            batch.places[i] = (place as u32, batch.put(place / GROUP, place % GROUP, &tracks[i]));
        }
        batch
    }

    /// The number of tracks.
    pub fn tracks(&self) -> usize {
        self.places.len()
    }

    /// The number of rows in all groups.
    pub fn rows(&self) -> usize {
        self.links.len() / 2
    }

    /// Writes one track into its lane, and returns its rows on the way out.
    fn put(&mut self, group: usize, lane: usize, track: &Itinerary) -> std::ops::Range<u32> {
        let seeds = &mut self.seeds[group * Self::SEED_WIDTH..];
        give(&track.origin.seed, |i, x| seeds[i][lane] = narrow(x.value()));

        let Group { start, first, inward, .. } = self.groups[group];
        self.links[2 * start as usize][lane] = track.origin.surface;
        let out = start + first - track.first as u32;
        for (from, stops) in [(out, track.way_out()), (start + inward, track.way_in())] {
            for (row, stop) in (from as usize..).zip(stops) {
                self.links[2 * row][lane] = stop.surface;
                self.links[2 * row + 1][lane] = stop.slab;
                let fields = &mut self.steps[row * Self::STEP_WIDTH..][..Self::STEP_WIDTH];
                give(&step(stop), |i, x| fields[i][lane] = narrow(x.value()));
            }
        }
        out..out + track.outward as u32
    }
}

/// Longest first, then by which of their surfaces are measured.
fn likeness(track: &Itinerary) -> (std::cmp::Reverse<usize>, u64) {
    let stops = &track.way_out()[track.first..];
    let pattern =
        stops.iter().take(64).fold(0, |bits, stop| bits << 1 | u64::from(stop.is_measured()));
    (std::cmp::Reverse(stops.len()), pattern)
}

/// The path is rounded to 8 bits, so that navigation in `f64` does no work for the kernel.
fn step(stop: &Stop) -> Step<Portable> {
    const DROPPED: u32 = f64::MANTISSA_DIGITS - 8;
    let path = f64::from_bits((stop.path.to_bits() + (1 << (DROPPED - 1))) >> DROPPED << DROPPED);
    Step {
        path: Portable::of(path),
        measurement: stop.measurement.map(Portable::of),
        variance: stop.variance.map(Portable::of),
    }
}
