//! A track's first hits in the memory of its multiprocessor, and only the others in the card's.
//!
//! Routing goes over the hits many times. A large card has so many tracks in flight that their hits
//! outgrow its cache, and would be written out and read back more than once.

use helixfit_core::algebra::{Algebra, Float, Record};
use helixfit_core::batch::{Array, GROUP};
use helixfit_core::route::HIT_WIDTH;

use super::global::Global;
use super::output;
use crate::{Buffer, BufferId, Int, Op, Tracer};

/// The hits of a track that stay on the chip. They take their room from the near cache, and with more
/// the search would wait longer for the geometry.
const KEPT: usize = 11;

/// The rows of one hit.
const ROWS: usize = HIT_WIDTH.div_ceil(4);

impl<'t, F: Float> Global<'t, F> {
    /// Declares the buffer for those hits.
    pub fn with_hits_on_chip(self) -> Self {
        let buffer = Buffer { on_chip: Some(KEPT * ROWS * GROUP * 4), ..output("first_hits") };
        Self { first_hits: Some(self.t.buffer(buffer)), ..self }
    }

    fn row_on_chip(&self, position: Int) -> Int {
        self.t.index(position, ROWS * GROUP, Int(self.t.op(Op::Lane)))
    }

    /// The hit at `position`. It is always looked for on the `chip`, so that only a later one needs a branch.
    pub fn read_hit<R: Record<Tracer<'t, F>>>(&self, chip: BufferId, position: Int) -> R {
        let (t, last) = (self.t, self.t.int(KEPT - 1));
        let row = self.row_on_chip(Int(t.op(Op::IntMin(position.0, last.0))));
        let kept = self.load_from(chip, row, GROUP);
        t.when(self.is_less(last, position), kept, || self.read(Array::Hits, position))
    }

    /// Writes what [`Self::read_hit`] reads.
    pub fn write_hit<R: Record<Tracer<'t, F>>>(&self, chip: BufferId, position: Int, hit: &R) {
        let (t, kept) = (self.t, self.is_less(position, self.t.int(KEPT)));
        t.when(kept, (), || self.store(chip, self.row_on_chip(position), hit));
        t.when(!kept, (), || self.write(Array::Hits, position, hit));
    }
}
