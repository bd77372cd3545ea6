//! A new folder of simulated events, with all that a fit of them needs.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::events::{SeedWriter, write_event};
use super::staging::Staging;
use super::{Conditions, Error, geometry};
use helixfit_model::detector::Detector;
use helixfit_model::event::Track;

/// A folder that is being written. Nothing shows until [`Recording::commit`].
pub struct Recording {
    // Closed before its folder is removed.
    seeds: SeedWriter<File>,
    staging: Staging,
}

impl Recording {
    const SEEDS: &str = "seeds.csv";

    /// Starts with the detector and the conditions. Only `force` lets it replace events.
    pub fn start(
        folder: &Path,
        detector: &Detector,
        conditions: &Conditions,
        force: bool,
    ) -> Result<Self, Error> {
        let names = [Conditions::DETECTOR, Self::SEEDS, Conditions::FILE_NAME];
        let staging = Staging::create(folder, &names, force)?;
        let create = |name| File::create(staging.path().join(name));
        let write = || -> io::Result<_> {
            let mut packed =
                BufWriter::new(GzEncoder::new(create(Conditions::DETECTOR)?, Compression::best()));
            geometry::write_json(detector, &mut packed)?;
            packed.into_inner()?.finish()?;
            conditions.write(create(Conditions::FILE_NAME)?)?;
            SeedWriter::new(create(Self::SEEDS)?)
        };
        let seeds = write().map_err(|cause| Error::writing(folder, &cause))?;
        Ok(Self { seeds, staging })
    }

    /// Adds an event of particles of this mass, from any thread and in any order.
    pub fn add_event(&self, number: u64, tracks: &[Track], mass: f64) -> Result<(), Error> {
        write_event(self.staging.path(), number, tracks, mass)
    }

    /// Appends the seeds of these tracks.
    pub fn add_seeds(&mut self, tracks: &[Track]) -> Result<(), Error> {
        let failed = |cause| Error::writing(&self.staging.path().join(Self::SEEDS), &cause);
        self.seeds.write(tracks).map_err(failed)
    }

    /// Moves every file to its place.
    pub fn commit(self) -> Result<(), Error> {
        drop(self.seeds);
        self.staging.commit()
    }
}
