//! How fast a backend fits.

use std::time::Instant;

use serde::Serialize;

use crate::Error;
use crate::backend::Spec;
use crate::detector::Detector;
use crate::event::Track;
use crate::fit::{Fitter, Options, Timing};

/// The speed of one backend on one sample. Each rate is that of the median run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Speed {
    /// Its spec, as typed.
    pub spec: String,
    /// The instruction set or the card.
    pub hardware: String,
    /// Whether this is the speed of a CPU's model of NVIDIA's instructions.
    pub speed_is_modelled: bool,
    /// The host's threads.
    pub threads: usize,
    /// The tracks that reached the kernel.
    pub tracks: usize,
    /// The surfaces that they list, each counted once and without padding.
    pub steps: usize,
    /// The kernel alone, on tracks that are in its memory.
    pub fit_tracks_per_s: Option<f64>,
    /// The same in steps.
    pub fit_steps_per_s: Option<f64>,
    /// From tracks in memory to fits in memory, with navigation, packing and copies.
    pub total_tracks_per_s: Option<f64>,
}

/// Times `spec` on `tracks`: after one run to warm up, `repeats` of the kernel and as many in total.
pub fn measure(
    detector: &Detector,
    options: &Options,
    spec: &Spec,
    tracks: &[Track],
    repeats: usize,
) -> Result<Speed, Error> {
    let fitter = Fitter::new(detector, options, spec)?;
    let kernel = fitter.time(tracks, repeats)?;
    let once = || {
        let start = Instant::now();
        fitter.fit(tracks).map(|_fits| start.elapsed())
    };
    once()?;
    let mut runs = kernel.runs.iter().map(|_| once()).collect::<Result<Vec<_>, _>>()?;
    runs.sort();
    Ok(Speed {
        spec: spec.to_string(),
        hardware: fitter.hardware(),
        speed_is_modelled: spec.is_modelled(),
        threads: rayon::current_num_threads(),
        tracks: kernel.tracks,
        steps: kernel.steps,
        fit_tracks_per_s: kernel.tracks_per_s(),
        fit_steps_per_s: kernel
            .tracks_per_s()
            .map(|rate| rate * kernel.steps as f64 / kernel.tracks as f64),
        total_tracks_per_s: Timing { runs, ..kernel }.tracks_per_s(),
    })
}
