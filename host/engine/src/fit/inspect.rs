//! What the kernels are given, for the studies that run or count them in their own way.

use helixfit_core::algebra::Float;
use helixfit_core::batch::{Attempt, Batch, Tables, Work};
use helixfit_model::tracks::Tracks;

use super::{Options, Setup};
use crate::Error;

/// Some tracks in the format `F`, with the first attempt at them.
pub struct Packed<F> {
    tables: Tables<F>,
    batch: Batch<F>,
    /// It has the tracks that a kernel can take, in their order.
    pub attempt: Attempt,
}

impl<F: Float> Packed<F> {
    /// Packs `tracks`. Those that cannot be fitted are left out.
    pub fn new(options: &Options, tracks: &Tracks) -> Result<Self, Error> {
        let (setup, mut batch) = (Setup::new(tracks.detector(), options)?, Batch::default());
        let entries: Vec<_> =
            tracks.iter().filter_map(|track| setup.pack(track, &mut batch).ok()).collect();
        let hits = entries.iter().map(|entry| entry.hits).max().unwrap_or(0);
        let mut attempt = Attempt::first(setup.plan(), hits as usize);
        attempt.select(entries.into_iter());
        Ok(Self { tables: setup.tables(), batch, attempt })
    }

    /// All that a kernel needs.
    pub fn work(&self) -> Work<'_, F> {
        Work { tables: &self.tables, batch: &self.batch, attempt: &self.attempt }
    }
}
