//! A kernel by itself: what it is given, and how long it takes.

use std::time::Duration;

use helixfit_core::batch::{Itinerary, Setup};
use rayon::prelude::*;

use super::{Fitter, Options};
use crate::Error;
use crate::navigate::Navigator;
use helixfit_model::detector::Detector;
use helixfit_model::event::Track;

/// How long a kernel takes over tracks that are already in its memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The tracks that reached the kernel.
    pub tracks: usize,
    /// The surfaces that they list, each counted once and without padding.
    pub steps: usize,
    /// The time of each run, shortest first.
    pub runs: Vec<Duration>,
}

impl Timing {
    /// The rate of the median run, or nothing without tracks.
    pub fn tracks_per_s(&self) -> Option<f64> {
        let mut seconds: Vec<_> = self.runs.iter().map(Duration::as_secs_f64).collect();
        median(&mut seconds).map(|seconds| self.tracks as f64 / seconds)
    }
}

/// The middle of some timings, which it sorts on the way.
pub fn median(values: &mut [f64]) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

impl Fitter<'_> {
    /// Times the kernel alone: after one run to warm up, `repeats` more.
    #[doc(hidden)]
    pub fn time(&self, tracks: &[Track], repeats: usize) -> Result<Timing, Error> {
        let itineraries = itineraries(&self.navigator, tracks);
        let mut runs = if itineraries.is_empty() {
            Vec::new()
        } else {
            self.kernel.time(&itineraries, repeats)?
        };
        runs.sort();
        let steps = itineraries.iter().map(Itinerary::steps).sum();
        Ok(Timing { tracks: itineraries.len(), steps, runs })
    }
}

fn itineraries(navigator: &Navigator, tracks: &[Track]) -> Vec<Itinerary> {
    tracks.par_iter().filter_map(|track| navigator.route(track).ok()).collect()
}

/// What a kernel is given for `tracks`. Those that cannot be
/// fitted are left out.
pub fn navigate(
    detector: &Detector,
    options: &Options,
    tracks: &[Track],
) -> Result<(Setup, Vec<Itinerary>), Error> {
    let (navigator, setup) = Navigator::new(detector, options)?;
    Ok((setup, itineraries(&navigator, tracks)))
}
