//! A kernel's view of memory.

use super::{Constants, Outcome, Seed, Step, SurfaceState};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::material::Slab;
use crate::surface::Surface;

/// The memory of the tracks in the lanes.
///
/// Each track is a column of *rows*, one for each surface, and all lanes are at the same row at the
/// same time. Row 0 names the seed's surface. The way out follows, padded so that every lane has its
/// first measurement in the same row, and then the way in to the perigee.
pub trait Port<A: Algebra> {
    /// The position in the column.
    type Row: Copy;

    /// A row that every track has.
    fn row(&self, landmark: Landmark) -> Self::Row;
    /// The number of a row, the same in every lane.
    fn number(&self, row: Self::Row) -> Real<A>;
    /// Lets `body` change `state` at each row of `span`.
    fn walk<R: Record<A>>(&self, span: Span, state: &mut R, body: impl FnMut(Self::Row, &mut R));
    /// What is the same for every track.
    fn constants(&self) -> Constants<A>;
    /// The track's seed.
    fn seed(&self) -> Seed<A>;
    /// A row's step.
    fn step(&self, row: Self::Row) -> Step<A>;
    /// The surface that a row names.
    fn surface(&self, row: Self::Row) -> Surface<A>;
    /// The slab that a row names.
    fn slab(&self, row: Self::Row) -> Slab<A>;
    /// Reads back what [`Self::keep`] wrote.
    fn kept<R: Record<A>>(&self, row: Self::Row, offset: usize) -> R;
    /// Writes a record into a row's scratch memory, `offset` numbers from its start. It must be
    /// read back with the same offset and type.
    fn keep<R: Record<A>>(&self, row: Self::Row, offset: usize, record: &R);
    /// Writes the state on one surface, in the lanes of `mask` alone.
    fn store_state(&self, row: Self::Row, mask: Mask<A>, state: &SurfaceState<A>);
    /// Writes the result.
    fn store_outcome(&self, outcome: &Outcome<A>);
}

/// A row that every track has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    /// It names the seed's surface.
    Seed,
    /// It has the first measurement.
    First,
}

/// A run of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// From the seed to the last measurement.
    Outward,
    /// The same rows, last first.
    Back,
    /// From the last measurement back to the row after the first.
    BackToFirst,
    /// From the first measurement to the perigee.
    Inward,
}

/// `walk!(port, span, &mut state, |row, state| …)` is [`Port::walk`] with its closure inlined.
macro_rules! walk {
    ($port:expr, $span:expr, $state:expr, |$row:ident, $name:pat_param| $body:expr $(,)?) => {
        $port.walk(
            $span,
            $state,
            #[inline(always)]
            |$row, $name| $body,
        )
    };
}
pub(super) use walk;
