//! Trying one spec after another on the same tracks, as [`explain`](crate::explain) and
//! [`tune`](crate::tune) do.

mod draw;
mod switch;

pub use draw::Draw;
use helixfit_core::parameters::NAMES;
use serde::Serialize;
pub use switch::Switch;

use crate::compare::{Shifts, Verdict};
use crate::statistics::Quality;
use helixfit_engine::{Error, Fit, Fitter, Options, Spec};
use helixfit_model::detector::Detector;
use helixfit_model::event::Track;

/// What one spec does to the fits, in brief.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// The spec that was run.
    pub spec: String,
    /// The 99th percentile of the shift in σ, for the parameter that moves most. It is infinite if
    /// every track is lost.
    pub shift: f64,
    /// That parameter.
    pub parameter: &'static str,
    /// The tracks that the reference fits and this spec does not.
    pub lost: u64,
}

/// One spec's fits against those of its reference.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub spec: Spec,
    pub shifts: Shifts,
    pub reference: Quality,
}

impl Trial {
    pub fn verdict(&self, tolerance: f64) -> Verdict {
        Verdict::of(&self.shifts, &self.reference, tolerance)
    }

    pub fn effect(&self) -> Effect {
        let (sizes, lost) = (self.shifts.overall().size, self.shifts.lost);
        let without_tracks = if lost > 0 { f64::INFINITY } else { 0.0 };
        let figures = sizes.iter().map(|size| size.p99().unwrap_or(without_tracks)).zip(NAMES);
        let (shift, parameter) =
            figures.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are five parameters");
        Effect { spec: self.spec.to_string(), shift, parameter, lost }
    }

    /// Takes in the same spec's trial on other tracks.
    pub fn add(&mut self, other: &Self) {
        self.shifts += &other.shifts;
        self.reference += &other.reference;
    }
}

/// A set of tracks, with the fits of each reference that has been needed so far.
pub(crate) struct Trials<'a> {
    detector: &'a Detector,
    options: &'a Options,
    tracks: &'a [Track],
    references: Vec<Reference>,
}

pub(crate) struct Reference {
    spec: Spec,
    pub fits: Vec<Fit>,
    quality: Quality,
}

impl<'a> Trials<'a> {
    pub fn new(detector: &'a Detector, options: &'a Options, tracks: &'a [Track]) -> Self {
        Self { detector, options, tracks, references: Vec::new() }
    }

    /// Fits the tracks with `spec`, and sets them against its reference.
    pub fn run(&mut self, spec: Spec) -> Result<Trial, Error> {
        let (fits, tracks) = (self.fit(&spec)?, self.tracks);
        let reference = self.reference(&spec)?;
        let mut shifts = Shifts::default();
        for ((track, fit), other) in tracks.iter().zip(&fits).zip(&reference.fits) {
            shifts.add(track, fit, other);
        }
        Ok(Trial { spec, shifts, reference: reference.quality.clone() })
    }

    pub fn fit(&self, spec: &Spec) -> Result<Vec<Fit>, Error> {
        Fitter::new(self.detector, self.options, spec)?.fit(self.tracks)
    }

    /// What `spec` is set against.
    pub fn reference(&mut self, spec: &Spec) -> Result<&Reference, Error> {
        let spec = spec.reference();
        let known = self.references.iter().position(|known| known.spec == spec);
        if known.is_none() {
            let (fits, mut quality) = (self.fit(&spec)?, Quality::default());
            for (track, fit) in self.tracks.iter().zip(&fits) {
                quality.add(self.options, track, fit);
            }
            self.references.push(Reference { spec, fits, quality });
        }
        Ok(&self.references[known.unwrap_or(self.references.len() - 1)])
    }
}
