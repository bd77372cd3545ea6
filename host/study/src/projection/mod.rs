//! What the kernel would do on cards that are not here. The model is `helixfit_device::cost`.

mod check;

use helixfit_core::algebra::{Ff32, Float};
use helixfit_core::batch::Stage;
use helixfit_device::cost::{Bound, Mix, Rates, Work, cards};
use helixfit_device::graph::Operation;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::check::{Miss, ModelCheck};
use helixfit_engine::Error;
use helixfit_engine::backend::{Backend, Spec};
use helixfit_engine::fit::{Fitter, Options, Packed};
use helixfit_model::detector::Detector;
use helixfit_model::event::Track;
use helixfit_model::tracks::Tracks;

/// The kernels that are projected, each with its name in a table.
pub const KERNELS: [(&str, &str); 4] =
    [("cuda-f64", "f64"), ("cuda-f32", "f32"), ("cuda-f32:fast", "fast"), ("cuda-ff32", "ff32")];

/// The one of them that FP64 is added to.
const FAST: usize = 2;

/// The timed runs of each kernel, when the model is checked.
const REPEATS: usize = 7;

/// The speeds that a model gives for several cards. None of them is a measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Projection {
    /// Always true, for whoever meets these figures in a file.
    is_projection: bool,
    /// The name of the tracks.
    pub workload: String,
    kernels: Vec<Variant>,
    /// What each card would do.
    pub cards: Vec<Card>,
    check: ModelCheck,
}

/// What a kernel does for one step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Variant {
    pub spec: String,
    pub per_step: Work,
}

/// One card, with a speed for each of [`KERNELS`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Card {
    pub name: String,
    pub rates: Rates,
    pub kernels: Vec<Projected>,
    /// The share of its time that `fast` would take longer, with one more in each step.
    pub projected_cost_of_fp64_operation: f64,
    pub projected_cost_of_fp64_division: f64,
}

/// One kernel on one card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Projected {
    spec: String,
    pub projected_steps_per_s: f64,
    /// If memory and arithmetic hid each other altogether.
    projected_steps_per_s_at_best: f64,
    pub bound: Bound,
}

impl Projection {
    /// With the model checked against this machine's card, if it has one, on the same tracks. That
    /// leaves out float-float unless `thorough` is set, since the driver is slow to compile it.
    pub(crate) fn checked(
        self,
        detector: &Detector,
        options: &Options,
        tracks: &[Track],
        thorough: bool,
    ) -> Result<Self, Error> {
        let kernels = &self.kernels[..if thorough { KERNELS.len() } else { FAST + 1 }];
        let time = |spec: &Spec| Fitter::new(detector, options, spec)?.time(tracks, REPEATS);
        let check = ModelCheck::live(&self.workload, kernels, time)?;
        Ok(Self { check: check.unwrap_or(self.check), ..self })
    }

    /// For `tracks`, or nothing if none of them can be fitted. Nothing is timed: it has the recorded
    /// check.
    pub(crate) fn of_tracks(
        name: &str,
        detector: &Detector,
        options: &Options,
        tracks: &[Track],
    ) -> Result<Option<Self>, Error> {
        let tracks = Tracks::of(detector, tracks);
        let count = |&(text, _): &(&str, &str)| {
            let spec: Spec = text.parse()?;
            let work = match spec.backend() {
                Backend::CudaF64 => work::<f64>,
                Backend::CudaFf32 => work::<Ff32>,
                _ => work::<f32>,
            };
            Ok(work(&spec, options, &tracks)?
                .map(|per_step| Variant { spec: text.into(), per_step }))
        };
        let kernels = KERNELS.par_iter().map(count).collect::<Result<Option<Vec<_>>, Error>>()?;
        let Some(kernels) = kernels else { return Ok(None) };
        Ok(Some(Self {
            is_projection: true,
            workload: name.into(),
            cards: cards().map(|(name, rates)| Card::new(name, rates, &kernels)).into(),
            kernels,
            check: ModelCheck::recorded(),
        }))
    }

    /// How far the model lies from the times of a real card.
    pub fn check(&self) -> &ModelCheck {
        &self.check
    }
}

/// What the filter does for one step, unless no track has any.
fn work<F: Float>(spec: &Spec, options: &Options, tracks: &Tracks) -> Result<Option<Work>, Error> {
    let (work, steps) =
        Work::of(&[Stage::Fit], spec.profile(), Packed::<F>::sorted(options, tracks)?.work());
    Ok((steps > 0.0).then(|| work.per(steps)))
}

impl Card {
    fn new(name: &str, rates: Rates, kernels: &[Variant]) -> Self {
        let project = |kernel: &Variant| {
            let time = rates.time(&kernel.per_step);
            Projected {
                spec: kernel.spec.clone(),
                projected_steps_per_s: time.projected().recip(),
                projected_steps_per_s_at_best: time.least().recip(),
                bound: time.bound,
            }
        };
        let fast = rates.time(&kernels[FAST].per_step).projected();
        let cost = |operation| rates.added_time(Mix::of_one(operation, true)) / fast;
        Self {
            name: name.into(),
            rates,
            kernels: kernels.iter().map(project).collect(),
            projected_cost_of_fp64_operation: cost(Operation::Arithmetic),
            projected_cost_of_fp64_division: cost(Operation::Division),
        }
    }
}
