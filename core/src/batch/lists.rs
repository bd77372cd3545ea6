//! What the kernels write, in the host's memory, and reading it back lane by lane.

use std::ops::{Index, IndexMut};

use super::{Array, Attempt, Extent, GROUP, take};
use crate::algebra::{Float, Portable, Record};
use crate::itinerary::Itinerary;
use crate::profile::FilterKind;

/// The arrays that are not inputs. Those for scratch have room for one group.
#[derive(Clone, Debug, Default)]
pub struct Lists<F> {
    pub(super) arrays: [Vec<[F; 4]>; Array::ALL.len()],
    /// The rows that each has for one lane.
    pub(super) depths: [usize; Array::ALL.len()],
}

impl<F: Float> Lists<F> {
    /// Makes room in `arrays` for `attempt`. What they hold is then of no meaning.
    pub fn make_room(&mut self, arrays: &[Array], attempt: &Attempt, filter: FilterKind) {
        for &array in arrays {
            let (depth, lanes) = match array.extent(attempt, filter) {
                Extent::Given => (0, 0),
                Extent::Scratch(rows) => (rows, GROUP),
                Extent::Kept(rows) => (rows, attempt.entries.len()),
            };
            self.depths[array as usize] = depth;
            self.arrays[array as usize].resize(depth * lanes, [F::default(); 4]);
        }
    }

    /// Each array with its rows.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Array, &mut [[F; 4]])> {
        Array::ALL.into_iter().zip(self.arrays.iter_mut().map(Vec::as_mut_slice))
    }

    /// Makes `array` that of `other`, rounded.
    pub fn round_from(&mut self, other: &Lists<f64>, array: Array) {
        self.depths[array as usize] = other.depths[array as usize];
        let own = &mut self.arrays[array as usize];
        own.clear();
        own.extend(other[array].iter().map(|row| row.map(super::narrow)));
    }

    /// The record at `position` among those that `lane` has in `array`, widened to `f64`.
    #[inline]
    pub fn record<R: Record<Portable>>(&self, array: Array, lane: usize, position: usize) -> R {
        let (rows, depth) = (R::WIDTH.div_ceil(4), self.depths[array as usize]);
        let start = (lane / GROUP * depth + position * rows) * GROUP + lane % GROUP;
        let rows = &self[array][start..][..(rows - 1) * GROUP + 1];
        take(
            Portable::NEW,
            #[inline(always)]
            |i| rows[i / 4 * GROUP][i % 4].widen(),
        )
    }

    /// The surfaces of the detector that `lane` lists, if it has been routed.
    pub fn steps(&self, lane: usize) -> Option<usize> {
        let Itinerary { marks, .. } = self.record(Array::Itineraries, lane, 0);
        (marks.end.value() as usize).checked_sub(1)
    }
}

impl<F> Index<Array> for Lists<F> {
    type Output = [[F; 4]];

    #[inline]
    fn index(&self, array: Array) -> &[[F; 4]] {
        &self.arrays[array as usize]
    }
}

impl<F> IndexMut<Array> for Lists<F> {
    #[inline]
    fn index_mut(&mut self, array: Array) -> &mut [[F; 4]] {
        &mut self.arrays[array as usize]
    }
}
