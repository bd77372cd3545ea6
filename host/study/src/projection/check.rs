//! The model of a card, set against the times of a real one.

use helixfit_device::cost::{Rates, WholeFit};
use helixfit_engine::backend::{Backend, Format};
use helixfit_engine::fit::Extent;
use helixfit_engine::{Error, Fitter, Spec};
use helixfit_model::tracks::Tracks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{FAST, KERNELS, Variant, count};
use crate::bench::Workload;

/// The latest check on an H100. `tools/record-card` takes it anew.
const RECORDED: &str = include_str!("records/h100.json");

/// One on a card that had no part in the making of the model.
const BLIND: &str = include_str!("records/h200.json");

/// What a wide check adds. The model is for the stable filter, which leaves no trail in memory.
const FORMULATIONS: [&str; 2] = ["cuda-f32:stepper=rk4", "cuda-f32:stepper=rk4,fast"];

/// The timed runs of each case.
const REPEATS: usize = 3;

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
    /// As the driver states them.
    rates: Option<Rates>,
    /// That of the kernels which were timed.
    pub kernel_checksum: Option<String>,
    pub workload: String,
    /// Those of [`KERNELS`], on that workload.
    pub kernels: Vec<Miss>,
    /// Other workloads and formulations.
    #[serde(default)]
    others: Vec<Miss>,
}

/// How far it lies for one spec on one workload. Its own figures are those of the filter alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Miss {
    /// What was timed.
    pub spec: String,
    measured_steps_per_s: f64,
    projected_steps_per_s: f64,
    /// The projected time over the measured one, less 1.
    pub error: f64,
    /// The same with routing.
    pub whole_fit: Option<WholeMiss>,
}

/// How far it lies for the whole resident fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WholeMiss {
    workload: String,
    measured_tracks_per_s: f64,
    projected_tracks_per_s: f64,
    /// The projected time over the measured one, less 1.
    pub error: f64,
    /// What the model was given, so that a test can do its sums again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    work: Option<WholeFit>,
}

/// How many times as fast the whole fit is in `f32` as in `f64`, or under fast math as in exact `f32`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Gain {
    pub measured: f64,
    pub projected: f64,
}

impl Gain {
    /// The projected one over the measured one, less 1.
    pub fn error(self) -> f64 {
        self.projected / self.measured - 1.0
    }
}

impl Miss {
    fn new(
        rates: &Rates,
        workload: &str,
        spec: &str,
        work: WholeFit,
        [steps_per_s, tracks_per_s]: [f64; 2],
    ) -> Self {
        let filter = rates.time(&work.filter).projected / work.steps;
        let whole = rates.time(work.kernels()).projected;
        Self {
            spec: spec.into(),
            measured_steps_per_s: steps_per_s,
            projected_steps_per_s: filter.recip(),
            error: filter * steps_per_s - 1.0,
            whole_fit: Some(WholeMiss {
                workload: workload.into(),
                measured_tracks_per_s: tracks_per_s,
                projected_tracks_per_s: whole.recip(),
                error: whole * tracks_per_s - 1.0,
                work: Some(work),
            }),
        }
    }

    /// Times `spec`, which does this `work` on the `workload`.
    fn timed(
        rates: &Rates,
        workload: &Workload,
        spec: &str,
        work: WholeFit,
    ) -> Result<Option<Self>, Error> {
        let fitter = Fitter::new(&workload.detector, &workload.options, &spec.parse()?)?;
        let tracks = Tracks::of(&workload.detector, &workload.tracks);
        let filter = fitter.time_columns(Extent::Filter, &tracks, REPEATS)?;
        let whole = fitter.time_columns(Extent::Whole, &tracks, REPEATS)?;
        let steps_per_s =
            filter.tracks_per_s().map(|rate| rate * filter.steps as f64 / filter.tracks as f64);
        let measured = steps_per_s.zip(whole.tracks_per_s());
        Ok(measured.map(|measured| Self::new(rates, &workload.name, spec, work, measured.into())))
    }
}

impl ModelCheck {
    pub(super) fn recorded() -> Self {
        Self::read(RECORDED).without_work()
    }

    pub(super) fn blind() -> Self {
        Self::read(BLIND).without_work()
    }

    fn read(record: &str) -> Self {
        Self { recorded: true, ..serde_json::from_str(record).expect("`bench` wrote this file") }
    }

    fn without_work(mut self) -> Self {
        let misses = self.kernels.iter_mut().chain(&mut self.others);
        misses.flat_map(|miss| &mut miss.whole_fit).for_each(|whole| whole.work = None);
        self
    }

    /// Times `kernels` on this machine's card, if it has one that the model knows.
    pub(super) fn live(workload: &Workload, kernels: &[Variant]) -> Result<Option<Self>, Error> {
        let Some((card, rates)) = card() else { return Ok(None) };
        let time = |kernel: &Variant| {
            Miss::timed(&rates, workload, &kernel.spec, kernel.per_track.clone())
        };
        let kernels = kernels.iter().map(time).collect::<Result<Option<_>, _>>()?;
        Ok(kernels.map(|kernels| Self {
            recorded: false,
            card,
            card_has_strong_fp64: rates.fp32_per_fp64() <= STRONG,
            rates: Some(rates),
            kernel_checksum: Some(count::kernel_checksum()),
            workload: workload.name.clone(),
            kernels,
            others: Vec::new(),
        }))
    }

    /// Adds the other formulations on the first of `workloads`, and the usual specs on the rest.
    pub(super) fn widen(&mut self, workloads: &[Workload]) -> Result<(), Error> {
        let (Some(rates), false, [first, rest @ ..]) = (self.rates, self.recorded, workloads)
        else {
            return Ok(());
        };
        let usual = rest
            .iter()
            .flat_map(|workload| KERNELS[..=FAST].iter().map(move |&(spec, _)| (workload, spec)));
        let cases: Vec<_> =
            FORMULATIONS.map(|spec| (first, spec)).into_iter().chain(usual).collect();
        let count = |&(workload, spec): &(&Workload, &str)| {
            let tracks = Tracks::of(&workload.detector, &workload.tracks);
            count::work(&spec.parse()?, &workload.options, &tracks)
        };
        let works = cases.par_iter().map(count).collect::<Result<Vec<_>, Error>>()?;
        for ((workload, spec), work) in cases.into_iter().zip(works) {
            if let Some(work) = work {
                self.others.extend(Miss::timed(&rates, workload, spec, work)?);
            }
        }
        Ok(())
    }

    /// Whether it comes with the release, for want of a card to take it on.
    pub fn is_recorded(&self) -> bool {
        self.recorded
    }

    /// Each case in `f32` or `f64`, with its spec. Float-float is far beyond the others in the length
    /// of its code, and is reported apart.
    pub fn cases(&self) -> impl Iterator<Item = (Spec, &WholeMiss)> {
        let misses = self.kernels.iter().chain(&self.others);
        let cases = misses
            .filter_map(|miss| Some((miss.spec.parse::<Spec>().ok()?, miss.whole_fit.as_ref()?)));
        cases.filter(|(spec, _)| spec.backend().format() != Format::Ff32)
    }

    /// The gains among those cases: first those of `f32` over `f64`, then those of fast math.
    pub fn gains(&self) -> [Vec<Gain>; 2] {
        let mut gains = [Vec::new(), Vec::new()];
        for (spec, own) in self.cases().filter(|(spec, _)| spec.backend() == Backend::CudaF32) {
            let is_fast = spec.profile().departs_from_ieee();
            let slower = (
                if is_fast { Backend::CudaF32 } else { Backend::CudaF64 },
                spec.profile().formulation(),
            );
            let mut others = self.cases().filter(|(_, other)| other.workload == own.workload);
            let other = others.find(|(other, _)| (other.backend(), *other.profile()) == slower);
            gains[usize::from(is_fast)].extend(other.map(|(_, other)| Gain {
                measured: own.measured_tracks_per_s / other.measured_tracks_per_s,
                projected: own.projected_tracks_per_s / other.projected_tracks_per_s,
            }));
        }
        gains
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The times that the model's constants were fitted to.
    const CALIBRATION: &str = include_str!("records/calibration.json");

    #[test]
    fn the_model_still_gives_what_it_gave_in_each_record() {
        for check in [CALIBRATION, RECORDED, BLIND].map(ModelCheck::read) {
            for miss in check.kernels.iter().chain(&check.others) {
                let WholeMiss { workload, measured_tracks_per_s, error, work, .. } =
                    miss.whole_fit.clone().unwrap();
                let measured = [miss.measured_steps_per_s, measured_tracks_per_s];
                let again = Miss::new(
                    &check.rates.unwrap(),
                    &workload,
                    &miss.spec,
                    work.unwrap(),
                    measured,
                );
                let moved = (again.error - miss.error).abs()
                    + (again.whole_fit.unwrap().error - error).abs();
                assert!(
                    moved < 1e-9,
                    "another model needs new records: {} on {workload}",
                    miss.spec
                );
            }
        }
    }

    #[test]
    fn in_each_record_times_are_within_25_per_cent_and_gains_within_15() {
        for check in [CALIBRATION, RECORDED, BLIND].map(ModelCheck::read) {
            for miss in check.kernels.iter().chain(&check.others) {
                let error = miss.whole_fit.as_ref().unwrap().error;
                assert!(error.abs() <= 0.25, "{}: {} is off by {error}", check.card, miss.spec);
            }
            for gains in check.gains() {
                assert!(gains.len() >= 3, "{}: too few cases", check.card);
                let within = gains.iter().all(|gain| gain.error().abs() <= 0.15);
                assert!(within, "{}: {gains:?}", check.card);
            }
        }
    }
}
