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
mod dice;
mod flight;
mod gun;
mod lookout;
mod readout;
mod seeds;
mod settings;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use dice::{Dice, Purpose};
use flight::Flight;
use helixfit_io::{self as io, Conditions, Recording};
use helixfit_model::detector::Detector;
pub use helixfit_model::error::InvalidSettings;
use helixfit_model::event::{Particle, Track, TrackId};
use helixfit_model::tracks::Tracks;
use helixfit_model::trajectory::Magnet;
use lookout::Lookout;
use readout::Readout;
pub use seeds::with_seeds;
pub use settings::Settings;

/// In GeV.
const MUON_MASS: f64 = 0.105_658_375_5;

/// A detector and a particle gun.
pub struct Simulator<'a> {
    detector: &'a Detector,
    settings: Settings,
    lookout: Lookout<'a>,
    readout: Readout,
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
        Ok(Self { detector, settings: settings.clone(), lookout: Lookout::new(detector), readout })
    }

    /// How many events the tracks fill.
    pub fn events(&self) -> u64 {
        self.settings.tracks.div_ceil(self.settings.tracks_per_event) as u64
    }

    /// One event, which depends on no other. Beyond [`Self::events`] they are empty.
    pub fn event(&self, number: u64) -> SimulatedEvent {
        let mut tracks = self.particles(number);
        let missed = tracks.extract_if(.., |track| track.measurements.is_empty());
        let missed = missed.filter_map(|track| Some((track.id, track.truth?))).collect();
        SimulatedEvent { number, tracks, missed }
    }

    /// The same event in columns.
    pub fn event_columns(&self, number: u64) -> SimulatedEvent<Tracks> {
        let SimulatedEvent { tracks, missed, .. } = self.event(number);
        SimulatedEvent { number, tracks: Tracks::of(self.detector, &tracks), missed }
    }

    /// The tracks of all events in columns, in order.
    pub fn columns(&self) -> Tracks {
        Tracks::of(self.detector, &self.tracks())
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
    /// unless `force` is set: then all of them are removed.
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
        let mut recording =
            Recording::start(folder.as_ref(), self.detector, &Conditions::new(field), force)?;
        // The seeds share one file, so events are finished a few at a time and in order.
        let at_once = 2 * rayon::current_num_threads();
        for first in (0..self.events()).step_by(at_once) {
            let numbers = first..self.events().min(first + at_once as u64);
            let record = |number| {
                let mut tracks = self.particles(number);
                recording.add_event(number, &tracks, MUON_MASS)?;
                tracks.retain(|track| !track.measurements.is_empty());
                with_seeds(&mut tracks, field, seed);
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
    fn particles(&self, event: u64) -> Vec<Track> {
        let Settings { tracks, tracks_per_event, field, seed, .. } = self.settings;
        let earlier = (event as usize).saturating_mul(tracks_per_event);
        let count = tracks.saturating_sub(earlier).min(tracks_per_event) as u32;
        let magnet = Magnet::new(field);
        let mut measured = 0;
        let shoot = |vertex| {
            let id = TrackId::Barcode([vertex, 0, 1, 0, 0]);
            let mut dice = Dice::new(seed, event, id, Purpose::Flight);
            let particle = gun::fire(&self.settings, &mut dice);
            let mut flight = Flight::new(&self.lookout, gun::helix(&particle, magnet));
            let mut measurements = Vec::new();
            while let Some(crossing) = flight.advance() {
                if crossing.surface.sensitive {
                    measurements.push(self.readout.measure(measured, &crossing, &mut dice));
                    measured += 1;
                }
                if self.settings.material {
                    flight.pass_material(&crossing, MUON_MASS, &mut dice);
                }
            }
            measurements.shrink_to_fit();
            let mut track = Track::named(event, id, measurements);
            track.truth = Some(particle);
            track
        };
        (1..=count).map(shoot).collect()
    }
}
