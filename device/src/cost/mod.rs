//! A model of what the fit costs on a card. It needs neither a card nor a toolkit.
//!
//! The traced kernel is interpreted, and what it executes is turned into machine instructions and
//! bytes: its [`Work`]. A card's [`Rates`] turn that into a [`Time`]. `docs/benchmark.md` has the
//! method, and how far it has been checked.

mod rates;
mod sass;

use helixfit_core::algebra::Float;
use helixfit_core::batch::{self, Array, Attempt, GROUP, Lists, Stage};
use helixfit_core::profile::Profile;
pub use rates::{Bound, Rates, Time, cards};
pub use sass::Mix;
use serde::{Deserialize, Serialize};

use crate::graph::Executed;
use crate::kernels::interpret;

/// The buffers that stay in the card's cache, being shared by all tracks or used again by each.
const CACHED: [Array; 3] = [Array::Geometry, Array::Hits, Array::Headings];

/// At most this many groups of a batch are interpreted.
const SAMPLED: usize = 8;

/// What a kernel does for one track, on average. An instruction counts for every lane of its warp,
/// even those that wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// The machine instructions that it executes.
    pub mix: Mix,
    /// What it reads from the card's memory and writes to it.
    pub bytes: f64,
    /// The length of the code that tracks pass through, in instructions.
    pub code: f64,
}

impl Work {
    /// That of these `stages` of `work`, from a few of its groups that are spread evenly over it.
    /// Also returns the surfaces that those tracks list, on average.
    pub fn of<F: Float>(stages: &[Stage], profile: &Profile, work: batch::Work<F>) -> (Self, f64) {
        let (all, count) = (work.attempt.groups(), work.attempt.groups().min(SAMPLED));
        let chosen = (0..count).map(|n| (2 * n + 1) * all / (2 * count));
        let entries = chosen.flat_map(|group| &work.attempt.entries[group * GROUP..][..GROUP]);
        let sample = Attempt { entries: entries.copied().collect(), ..work.attempt.clone() };
        let (mut lists, mut total) = (Lists::default(), Self::default());
        let counted = Stage::ALL.map(|stage| {
            interpret(stage, profile, batch::Work { attempt: &sample, ..work }, &mut lists)
        });

        // Each group counts as a full one.
        let lanes = sample.entries.len().max(1) as f64;
        for Executed { double, operations, reached, bytes } in
            stages.iter().map(|&stage| &counted[stage as usize])
        {
            let streamed =
                bytes.iter().filter(|(buffer, _)| !CACHED.map(Array::name).contains(buffer));
            total.mix = total.mix + Mix::of(operations, *double) * (GROUP as f64 / lanes);
            total.bytes += streamed.map(|(_, &bytes)| bytes as f64).sum::<f64>() / lanes;
            total.code = total.code.max(Mix::of(reached, *double).total());
        }
        let steps: Vec<_> =
            (0..sample.entries.len()).filter_map(|lane| lists.steps(lane)).collect();
        (total, steps.iter().sum::<usize>() as f64 / steps.len().max(1) as f64)
    }

    /// The same for one of a track's `steps`.
    pub fn per(self, steps: f64) -> Self {
        Self { mix: self.mix * steps.recip(), bytes: self.bytes / steps, ..self }
    }
}
