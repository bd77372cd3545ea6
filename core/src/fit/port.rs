//! A kernel's view of memory.

use super::{Outcome, SurfaceState};
use crate::algebra::{Algebra, Mask, Real, Record};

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
    /// Folds `body` over the rows of `span`.
    fn walk<R: Record<A>>(&self, span: Span, state: R, body: impl FnMut(Self::Row, R) -> R) -> R;
    /// Reads a record.
    fn load<R: Record<A>>(&self, from: Input<Self::Row>) -> R;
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

/// Something to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input<Row> {
    /// The [`Constants`](super::Constants).
    Constants,
    /// The track's [`Seed`](super::Seed).
    Seed,
    /// A row's [`Step`](super::Step).
    Step(Row),
    /// The [`Surface`](crate::surface::Surface) that a row names.
    Surface(Row),
    /// The [`Slab`](crate::material::Slab) that a row names.
    Slab(Row),
    /// What was kept in a row's scratch memory, at this offset.
    Kept(Row, usize),
}

/// `walk!(port, span, state, |row, state| next)` is [`Port::walk`] with its closure inlined.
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
