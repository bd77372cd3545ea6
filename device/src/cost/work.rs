//! What the kernels do for one track.

use std::ops::Mul;

use helixfit_core::algebra::Float;
use helixfit_core::batch::{self, Array, Attempt, GROUP, Lists, Stage};
use helixfit_core::profile::Profile;
use serde::{Deserialize, Serialize};

use super::Mix;
use crate::graph::{Executed, Operation};
use crate::kernels;
use crate::ptx::{Architecture, Pace};

/// The buffers that are taken to stay in the card's cache, being shared by all tracks or used again by
/// each. A full H100 has no room for all the hits: see `docs/performance.md`.
const CACHED: [Array; 4] = [Array::Geometry, Array::Nodes, Array::Hits, Array::Headings];

/// At most this many groups of the first attempt are interpreted, and of each later one.
const SAMPLED: [usize; 2] = [16, 2];

/// What a kernel does for one track, on average. An instruction counts for every lane of its warp,
/// even those that wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// The machine instructions that it executes.
    pub mix: Mix,
    /// Its correctly rounded divisions, reciprocals and roots. Each branches around a slow path.
    pub guarded: f64,
    /// The lines of the cache that each of its warp's loads and stores touches, summed.
    pub lines: f64,
    /// What it reads from the card's memory and writes to it.
    pub bytes: f64,
    /// The length of the code that tracks pass through, in instructions.
    pub code: f64,
    /// The warps that keep step, and so share what is fetched of that code. It is 0 if none do.
    pub warps_in_step: u32,
}

/// What all kernels do for one track, on average.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WholeFit {
    /// The surfaces that it lists.
    pub steps: f64,
    /// In each attempt. Only the share of the tracks that come to it counts.
    pub routing: Vec<Work>,
    /// The same for the filter.
    pub filter: Vec<Work>,
}

impl Work {
    /// That of each stage of `work`, and the surfaces that its tracks list on average.
    pub fn of<F: Float>(profile: &Profile, work: batch::Work<F>) -> ([Self; 2], f64) {
        let (Attempt { plan, scope, entries, .. }, mut lists) = (work.attempt, Lists::default());
        let stages = Stage::ALL.map(|stage| {
            let Executed { double, operations, reached, bytes, lines } =
                kernels::interpret(stage, profile, work, &mut lists);
            let count = |kind| operations.get(&kind).copied().unwrap_or(0) as f64;
            let streamed =
                bytes.iter().filter(|(buffer, _)| !CACHED.map(Array::name).contains(buffer));
            let program = kernels::stage::<F>(stage, profile, *plan, *scope);
            let of_all = Self {
                mix: Mix::of(&operations, double),
                guarded: count(Operation::Division)
                    + count(Operation::Reciprocal)
                    + count(Operation::Root),
                lines: lines as f64,
                bytes: streamed.map(|(_, &bytes)| bytes as f64).sum::<f64>() / GROUP as f64,
                code: Mix::of(&reached, double).total(),
                warps_in_step: match Pace::of(&program, Architecture::TURING) {
                    Pace::Free => 0,
                    pace => pace.threads() / GROUP as u32,
                },
            };
            // Each group counts as a full one.
            of_all * (work.attempt.groups().max(1) as f64).recip()
        });
        let steps: Vec<_> = (0..entries.len()).filter_map(|lane| lists.steps(lane)).collect();
        (stages, steps.iter().sum::<usize>() as f64 / steps.len().max(1) as f64)
    }
}

impl Mul<f64> for Work {
    type Output = Self;

    /// The same kernel, run so many times.
    fn mul(self, times: f64) -> Self {
        let [guarded, lines, bytes] =
            [self.guarded, self.lines, self.bytes].map(|count| count * times);
        Self { mix: self.mix * times, guarded, lines, bytes, ..self }
    }
}

impl WholeFit {
    /// That of these `attempts` at the batch of `work`, from a few groups that are spread evenly over
    /// each. There is none if no track lists a surface.
    pub fn of<F: Float>(
        profile: &Profile,
        work: batch::Work<F>,
        attempts: &[Attempt],
    ) -> Option<Self> {
        let tracks = |attempt: &Attempt| {
            attempt.entries.iter().filter(|entry| entry.hits > 0).count() as f64
        };
        let mut whole = Self::default();
        for (number, attempt) in attempts.iter().enumerate() {
            let (all, count) = (attempt.groups(), attempt.groups().min(SAMPLED[number.min(1)]));
            let chosen = (0..count).map(|n| (2 * n + 1) * all / (2 * count));
            let entries = chosen.flat_map(|group| &attempt.entries[group * GROUP..][..GROUP]);
            let sample = Attempt { entries: entries.copied().collect(), ..attempt.clone() };
            let ([routing, filter], steps) =
                Work::of(profile, batch::Work { attempt: &sample, ..work });
            let share = tracks(attempt) / tracks(&attempts[0]);
            whole.routing.push(routing * share);
            whole.filter.push(filter * share);
            // Wires are listed only in the second attempt.
            if whole.steps == 0.0 {
                whole.steps = steps;
            }
        }
        (whole.steps > 0.0).then_some(whole)
    }

    /// The work of each kernel that is run.
    pub fn kernels(&self) -> impl Iterator<Item = &Work> {
        self.routing.iter().chain(&self.filter)
    }
}
