//! Muons through any detector, under the same physics that the fit assumes.
//!
//! ```
//! use helixfit_model::detector::builtin;
//! use helixfit_simulate::{Settings, Simulator};
//!
//! let detector = builtin::telescope();
//! let settings = Settings { tracks: 50, ..Settings::for_detector(&detector) };
//! let tracks = Simulator::new(&detector, &settings)?.tracks();
//! assert!(tracks.iter().all(|track| track.measurements.len() == 10));
//! # Ok::<(), helixfit_simulate::InvalidSettings>(())
//! ```
//!
//! This crate knows the model and the writers. It must not know of fitting, which it is there to test.
//!
//! The same settings give the same bits on every machine and with any number of threads.
//! `docs/simulation.md` describes the model.

mod aim;
mod boxes;
mod cylinders;
mod decay;
mod finder;
mod flight;
mod gun;
mod random;
mod readout;
mod seeds;
mod settings;

use std::iter::from_fn;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

pub use decay::usual_pt;
use finder::SurfaceFinder;
use flight::Flight;
use helixfit_io::{self as io, Conditions, Recording};
pub use helixfit_model::decay::Decay;
use helixfit_model::detector::Detector;
pub use helixfit_model::error::InvalidSettings;
use helixfit_model::event::{Particle, Track, TrackId};
use helixfit_model::options::Species;
use helixfit_model::tracks::Tracks;
use helixfit_model::trajectory::Magnet;
use random::{Purpose, RandomStream};
use readout::Readout;
pub use seeds::{add_seeds, with_seeds};
pub use settings::Settings;

/// A detector and a particle gun.
pub struct Simulator<'a> {
    detector: &'a Detector,
    settings: Settings,
    finder: SurfaceFinder<'a>,
    readout: Readout,
    decay: Option<Decay>,
}

/// One simulated event.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SimulatedEvent<T = Vec<Track>> {
    /// Counted from 0.
    pub number: u64,
    /// The particles that left a measurement, with their truth and without a seed.
    pub tracks: T,
    /// The particles that left none.
    pub missed: Vec<(TrackId, Particle)>,
}

impl<'a> Simulator<'a> {
    /// Checks the settings and indexes the detector.
    pub fn new(detector: &'a Detector, settings: &Settings) -> Result<Self, InvalidSettings> {
        settings.check()?;
        if !detector.surfaces().iter().any(|surface| surface.sensitive) {
            return Err(InvalidSettings::NoModules);
        }
        let readout = Readout::new(detector, settings.resolution);
        Ok(Self {
            detector,
            settings: settings.clone(),
            finder: SurfaceFinder::new(detector),
            readout,
            decay: None,
        })
    }

    /// The same with pairs from this `decay` in place of single muons. The settings' pT is then
    /// that of the parent, and an event with an odd number of tracks gets one more.
    pub fn with_decay(self, decay: Decay) -> Self {
        Self { decay: Some(decay), ..self }
    }

    /// The mass of its particles, in GeV.
    fn mass(&self) -> f64 {
        self.decay.map_or(Species::Muon, Decay::daughter).mass()
    }

    /// How many events the tracks fill.
    pub fn events(&self) -> u64 {
        self.settings.tracks.div_ceil(self.settings.tracks_per_event) as u64
    }

    /// One event, which depends on no other. Beyond [`Self::events`] they are empty.
    pub fn event(&self, number: u64) -> SimulatedEvent {
        let SimulatedEvent { tracks, missed, .. } = self.event_columns(number);
        SimulatedEvent { number, tracks: tracks.to_vec(), missed }
    }

    /// The same event in columns.
    pub fn event_columns(&self, number: u64) -> SimulatedEvent<Tracks> {
        let particles = self.particles(number);
        let missed = particles.iter().filter(|track| track.readings().is_empty());
        let missed = missed.filter_map(|track| Some((track.id(), track.particle()?))).collect();
        SimulatedEvent { number, tracks: measured(particles), missed }
    }

    /// The tracks of all events in columns, in order.
    pub fn columns(&self) -> Tracks {
        let mut all = Tracks::new(self.detector);
        for numbers in self.rounds() {
            let events: Vec<_> = numbers.into_par_iter().map(|it| self.event_columns(it)).collect();
            all.extend(events.iter().flat_map(|event| event.tracks.iter()));
        }
        all
    }

    /// The numbers of the events, a few for each thread at a time.
    fn rounds(&self) -> impl Iterator<Item = Range<u64>> {
        let (events, at_once) = (self.events(), 2 * rayon::current_num_threads());
        (0..events).step_by(at_once).map(move |first| first..events.min(first + at_once as u64))
    }

    /// The tracks of all events, in order.
    pub fn tracks(&self) -> Vec<Track> {
        (0..self.events())
            .into_par_iter()
            .flat_map_iter(|number| self.event(number).tracks)
            .collect()
    }

    /// Writes the events in ACTS's layout, with the detector, the conditions and `seeds.csv`.
    ///
    /// The files appear together or not at all. Events that are in the folder already are an error,
    /// unless `force` is set: then all of its files there are removed, and any others stay.
    pub fn write(&self, folder: impl AsRef<Path>, force: bool) -> Result<(), io::Error> {
        self.write_until(folder, force, &AtomicBool::new(false))
    }

    /// Like [`Self::write`], but fails and leaves nothing behind once `stop` is set, as a handler of
    /// Ctrl-C would do.
    #[doc(hidden)]
    pub fn write_until(
        &self,
        folder: impl AsRef<Path>,
        force: bool,
        stop: &AtomicBool,
    ) -> Result<(), io::Error> {
        let Settings { field, seed, .. } = self.settings;
        let mut conditions = Conditions::new(field);
        conditions.decay = self.decay;
        let mut recording = Recording::start(folder.as_ref(), self.detector, &conditions, force)?;
        // The seeds share one file, so events are finished a few at a time and in order.
        for numbers in self.rounds() {
            let record = |number| {
                let particles = self.particles(number);
                recording.add_event(number, &particles, self.mass())?;
                let mut tracks = measured(particles);
                add_seeds(&mut tracks, field, seed);
                Ok(tracks)
            };
            let events: Vec<_> =
                numbers.into_par_iter().map(record).collect::<Result<_, io::Error>>()?;
            events.iter().try_for_each(|tracks| recording.add_seeds(tracks))?;
            if stop.load(Ordering::Relaxed) {
                return Err(io::Error::new(folder.as_ref(), "interrupted, so nothing was written"));
            }
        }
        recording.commit()
    }

    /// A track for every particle of an event, even one that leaves no measurement.
    fn particles(&self, event: u64) -> Tracks {
        let Settings { tracks, tracks_per_event, field, seed, .. } = self.settings;
        let earlier = (event as usize).saturating_mul(tracks_per_event);
        let count = tracks.saturating_sub(earlier).min(tracks_per_event) as u32;
        let (magnet, mut tracks, mut ids) = (Magnet::new(field), Tracks::new(self.detector), 0..);
        let per_vertex = if self.decay.is_some() { 2 } else { 1 };
        for index in 0..count.next_multiple_of(per_vertex) {
            let (vertex, sibling) = (index / per_vertex + 1, index % per_vertex);
            let id = TrackId::Barcode([vertex, 0, sibling + 1, 0, 0]);
            let mut random = RandomStream::new(seed, event, id, Purpose::Flight);
            let particle = match self.decay {
                None => gun::fire(&self.settings, &mut random),
                Some(kind) => {
                    let parent = TrackId::Barcode([vertex, 0, 0, 0, 0]);
                    let mut shared = RandomStream::new(seed, event, parent, Purpose::Flight);
                    decay::fire(kind, &self.settings, &mut shared)[sibling as usize]
                }
            };
            let mut flight = Flight::new(&self.finder, gun::helix(&particle, magnet));
            let next_hit = || loop {
                let crossing = flight.advance()?;
                let is_module = crossing.surface.sensitive;
                let measured = is_module.then(|| self.readout.measure(&crossing, &mut random));
                if self.settings.material {
                    flight.pass_material(&crossing, self.mass(), &mut random);
                }
                if let Some((reading, hit)) = measured {
                    return Some((ids.next()?, reading, Some(hit)));
                }
            };
            tracks.add_readings(event, id, from_fn(next_hit)).particle(Some(particle));
        }
        tracks
    }
}

/// The tracks that have a measurement.
fn measured(tracks: Tracks) -> Tracks {
    let rows = || (0..tracks.len()).filter(|&row| !tracks.get(row).readings().is_empty());
    if rows().count() == tracks.len() { tracks } else { tracks.select(rows()) }
}
