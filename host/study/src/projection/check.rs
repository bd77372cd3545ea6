//! The model of a card, set against the times of a real one.

use helixfit_device::cost::Rates;
use serde::{Deserialize, Serialize};

use super::Variant;
use helixfit_engine::Error;
use helixfit_engine::backend::Spec;
use helixfit_engine::fit::Timing;

/// `helixfit bench --project --record-check host/study/src/projection/h100.json` writes this anew.
const RECORDED: &str = include_str!("h100.json");

/// A card counts as strong in FP64 if that is at most this much slower than FP32.
const STRONG: u32 = 2;

/// How far the model lies from the times of one card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct ModelCheck {
    /// Whether it comes with the release, and was not taken in this run.
    recorded: bool,
    pub card: String,
    pub card_has_strong_fp64: bool,
    pub workload: String,
    pub kernels: Vec<Miss>,
}

/// How far it lies for one kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    /// The kernel.
    pub spec: String,
    measured_steps_per_s: f64,
    projected_steps_per_s: f64,
    /// The projected time over the measured one, less 1.
    pub error: f64,
}

impl ModelCheck {
    pub(super) fn recorded() -> Self {
        Self { recorded: true, ..serde_json::from_str(RECORDED).expect("`bench` wrote this file") }
    }

    /// Times `kernels` on this machine's card, if it has one that the model knows.
    pub(super) fn live(
        workload: &str,
        kernels: &[Variant],
        time: impl Fn(&Spec) -> Result<Timing, Error>,
    ) -> Result<Option<Self>, Error> {
        let Some((card, rates)) = card() else { return Ok(None) };
        let mut misses = Vec::new();
        for Variant { spec, per_step } in kernels {
            let timing = time(&spec.parse()?)?;
            let Some(tracks_per_s) = timing.tracks_per_s() else { return Ok(None) };
            let measured = tracks_per_s * timing.steps as f64 / timing.tracks as f64;
            let seconds = rates.time(per_step).projected();
            misses.push(Miss {
                spec: spec.clone(),
                measured_steps_per_s: measured,
                projected_steps_per_s: seconds.recip(),
                error: seconds * measured - 1.0,
            });
        }
        Ok(Some(Self {
            recorded: false,
            card,
            card_has_strong_fp64: rates.fp32_per_fp64() <= STRONG,
            workload: workload.into(),
            kernels: misses,
        }))
    }

    /// Whether it comes with the release, for want of a card to take it on.
    pub fn is_recorded(&self) -> bool {
        self.recorded
    }
}

/// The name and the rates of this machine's card.
fn card() -> Option<(String, Rates)> {
    #[cfg(feature = "cuda")]
    return helixfit_engine::backend::card()
        .ok()
        .and_then(|card| Some((card.name().into(), card.rates()?)));
    #[cfg(not(feature = "cuda"))]
    None
}
