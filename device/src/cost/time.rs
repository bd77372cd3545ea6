//! The time that a card takes for some work.
//!
//! A fit fills few of a card's units. Its threads need so many registers that a multiprocessor holds
//! only 8 to 20 warps, and those mostly wait: for a result, for a load, or for their next instructions.
//! So the model has a time for waiting, beside the time of the busiest unit.

use helixfit_core::batch::GROUP;
use serde::{Deserialize, Serialize};

use super::{Mix, Rates, Work};

/// A multiprocessor has four schedulers, and each issues one instruction of a warp in a clock.
const SCHEDULERS: f64 = 4.0;

/// The special-function results of a multiprocessor in a clock.
const SPECIAL_LANES: f64 = 16.0;

/// The share of its bandwidth that memory reaches in a plain copy, by `tools/card_limits.cu`.
const MEMORY_SHARE: f64 = 0.9;

// The next six were fitted to an H100's times, which are in the projection's `calibration.json`, and
// are frozen. Other cards are taken to be alike. The first five are the clocks that a multiprocessor
// loses when one of its warps meets such a thing.

/// An instruction that is no arithmetic: a comparison, a selection, a load or a branch. Those mostly
/// wait for each other, while the arithmetic of a filter has enough to do side by side.
const OTHER: f64 = 0.38;
/// Arithmetic in FP64. It takes longer, and its numbers leave room for fewer warps.
const FP64: f64 = 0.28;
/// A correctly rounded division or root, on top of its instructions. Little moves across its branch.
const GUARDED: f64 = 1.7;
/// A line of the cache that a load or a store touches.
const LINE: f64 = 1.5;
/// An instruction that is in no cache.
const FETCH: f64 = 2.5;
/// The length of code, in instructions, at which half of them are in none.
const CACHED_CODE: f64 = 5500.0;

/// What takes longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bound {
    /// Waiting for results and loads.
    Latency,
    /// Fetching code that is too long for the caches.
    Fetch,
    /// The schedulers.
    Issue,
    /// The FP32 units.
    Fp32,
    /// The FP64 units.
    Fp64,
    /// The special-function units.
    Special,
    /// The card's memory.
    Memory,
}

/// The seconds that a full card spends on some work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    /// By the model.
    pub projected: f64,
    /// If the busiest unit never had to wait.
    pub least: f64,
    /// What takes longest in the longest kernel.
    pub bound: Bound,
}

fn longest<const N: usize>(parts: [(Bound, f64); N]) -> (Bound, f64) {
    parts.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are some")
}

impl Rates {
    /// The time for these `kernels`, one after the other.
    pub fn time<'w>(&self, kernels: impl IntoIterator<Item = &'w Work>) -> Time {
        let times: Vec<_> = kernels.into_iter().map(|work| self.time_of_one(work)).collect();
        let slowest = times.iter().max_by(|a, b| a.projected.total_cmp(&b.projected));
        Time {
            projected: times.iter().map(|time| time.projected).sum(),
            least: times.iter().map(|time| time.least).sum(),
            bound: slowest.map_or(Bound::Latency, |time| time.bound),
        }
    }

    /// The seconds that the instructions of `mix` add to a kernel, if nothing hides them.
    pub fn added_time(&self, mix: Mix) -> f64 {
        self.busiest(&Work { mix, ..Work::default() }).1
    }

    /// Waiting and the busiest unit partly hide each other, so they add in quadrature.
    fn time_of_one(&self, work: &Work) -> Time {
        let (waits, busiest) = (self.waits(work), self.busiest(work));
        Time {
            projected: (waits[0].1 + waits[1].1).hypot(busiest.1),
            least: busiest.1,
            bound: longest([waits[0], waits[1], busiest]).0,
        }
    }

    fn waits(
        &self,
        &Work { mix, guarded, lines, code, warps_in_step, .. }: &Work,
    ) -> [(Bound, f64); 2] {
        let latency = OTHER * mix.other + FP64 * mix.fp64 + GUARDED * guarded + LINE * lines;
        let excess = (code / CACHED_CODE).powi(4);
        // Warps in step drift apart between two barriers, so four share a fetch as if they were two.
        let sharing = f64::from(warps_in_step.max(1)).sqrt();
        let fetch = FETCH * mix.total() * excess / (1.0 + excess) / sharing;
        [(Bound::Latency, latency), (Bound::Fetch, fetch)]
            .map(|(bound, clocks)| (bound, self.seconds(clocks / GROUP as f64)))
    }

    fn busiest(&self, Work { mix, bytes, .. }: &Work) -> (Bound, f64) {
        longest([
            (Bound::Issue, self.seconds(mix.total() / (GROUP as f64 * SCHEDULERS))),
            (Bound::Fp32, self.seconds(mix.fp32 / f64::from(self.fp32_lanes))),
            (Bound::Fp64, self.seconds(mix.fp64 / f64::from(self.fp64_lanes))),
            (Bound::Special, self.seconds(mix.special / SPECIAL_LANES)),
            (Bound::Memory, bytes / (MEMORY_SHARE * self.memory_gb_per_s * 1e9)),
        ])
    }

    /// What so many `clocks` of one multiprocessor come to when all are at work.
    fn seconds(&self, clocks: f64) -> f64 {
        clocks / (f64::from(self.multiprocessors) * self.clock_mhz * 1e6)
    }
}
