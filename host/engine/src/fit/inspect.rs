//! What the kernels are given, for the studies that run or count them in their own way.

use helixfit_core::algebra::Float;
use helixfit_core::batch::{Attempt, Batch, Lists, Stage, Tables, Work};
use helixfit_core::profile::Profile;
use helixfit_cpu::{Precision, Simd};
use helixfit_model::tracks::Tracks;

use super::queue::Queue;
use super::timing::STREAM_WINDOW;
use super::{Options, Setup};
use crate::Error;

/// Some tracks in the format `F`, with the first attempt at them.
pub struct Packed<F> {
    tables: Tables<F>,
    batch: Batch<F>,
    queue: Queue,
    /// It has the tracks that a kernel can take.
    pub attempt: Attempt,
}

impl<F: Float> Packed<F> {
    /// Packs `tracks`, in their order. Those that cannot be fitted are left out.
    pub fn new(options: &Options, tracks: &Tracks) -> Result<Self, Error> {
        Self::in_windows(options, tracks, 1)
    }

    /// The same, with like tracks side by side, as when a card is timed.
    pub fn sorted(options: &Options, tracks: &Tracks) -> Result<Self, Error> {
        Self::in_windows(options, tracks, STREAM_WINDOW)
    }

    fn in_windows(options: &Options, tracks: &Tracks, window: usize) -> Result<Self, Error> {
        let (setup, mut batch) = (Setup::new(tracks.detector(), options)?, Batch::default());
        let (mut queue, mut attempt) = (Queue::default(), Attempt::default());
        setup.pack(tracks, 0..tracks.len(), &mut batch, |_, packed| {
            packed.into_iter().for_each(|queued| queue.push(queued))
        })?;
        queue.start(&setup, window, &mut attempt);
        queue.take(tracks.len(), &mut attempt);
        Ok(Self { tables: setup.tables(), batch, queue, attempt })
    }

    /// All that a kernel needs.
    pub fn work(&self) -> Work<'_, F> {
        Work { tables: &self.tables, batch: &self.batch, attempt: &self.attempt }
    }
}

impl<F: Precision> Packed<F> {
    /// The first attempt, and those that follow for the tracks which a fit in `profile` defers. They
    /// suit the same tracks in any other format.
    pub fn attempts(&self, profile: &Profile) -> Result<Vec<Attempt>, Error> {
        let (mut queue, mut attempt) = (self.queue.clone(), self.attempt.clone());
        let (unit, mut lists, mut all) = (Simd::default().unit()?, Lists::default(), Vec::new());
        loop {
            let work = Work { attempt: &attempt, ..self.work() };
            Stage::ALL.into_iter().for_each(|stage| F::run(unit, profile, stage, work, &mut lists));
            all.push(attempt.clone());
            queue.defer(&lists);
            if !queue.go_on(&mut attempt) {
                return Ok(all);
            }
            queue.take(self.attempt.entries.len(), &mut attempt);
        }
    }
}
