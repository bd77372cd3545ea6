//! A new folder of simulated events, with all that a fit of them needs.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::events::{EventName, SeedWriter, write_event};
use super::staging::Staging;
use super::{Conditions, Error, Remedy, field, geometry, text};
use helixfit_model::detector::Detector;
use helixfit_model::field::FieldMap;
use helixfit_model::tracks::Tracks;

/// A folder that is being written. Nothing shows until [`Recording::commit`].
pub struct Recording {
    // Closed before its folder is removed.
    seeds: SeedWriter<File>,
    staging: Staging,
    /// What an earlier recording left there.
    earlier: Vec<PathBuf>,
}

impl Recording {
    const SEEDS: &str = "seeds.csv";

    /// The files in `folder` that a recording there would replace or remove.
    pub fn replaced(folder: &Path) -> Vec<PathBuf> {
        let names = [Conditions::DETECTOR, Self::SEEDS, Conditions::FILE_NAME];
        let has_map = Conditions::read(folder).ok().flatten().is_some_and(|it| it.has_field_map);
        let names =
            Vec::from_iter(names.into_iter().chain(has_map.then_some(Conditions::FIELD_MAP)));
        let mut files = text::list(folder).unwrap_or_default();
        files.retain(|it| {
            EventName::is_simulated(it) || names.iter().any(|name| it.ends_with(name))
        });
        files
    }

    fn check_room(folder: &Path, force: bool) -> Result<(), Error> {
        if let Some(path) = Self::replaced(folder).first().filter(|_| !force) {
            let advice = "choose another folder, or replace its events";
            return Err(Error::new(path, "this file would be lost").ask_for(Remedy::Force, advice));
        }
        let would_mix = |path: &PathBuf| {
            EventName::of(path).is_some_and(|it| it.is_always_read())
                && !EventName::is_simulated(path)
        };
        match text::list(folder).unwrap_or_default().into_iter().find(would_mix) {
            Some(path) => {
                Err(Error::new(&path, "this file would be read as part of the new events").advise(
                    "the simulator did not write it, so move it away or choose another folder",
                ))
            }
            None => Ok(()),
        }
    }

    /// Starts with the detector and the conditions. Only `force` lets it replace events.
    pub fn start(
        folder: &Path,
        detector: &Detector,
        conditions: &Conditions,
        force: bool,
    ) -> Result<Self, Error> {
        Self::check_room(folder, force)?;
        let staging = Staging::create(folder)?;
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
        Ok(Self { seeds, staging, earlier: Self::replaced(folder) })
    }

    /// Adds the field's `map`. It replaces only a map that the simulator wrote.
    pub fn add_field_map(&self, folder: &Path, map: &FieldMap) -> Result<(), Error> {
        let path = folder.join(Conditions::FIELD_MAP);
        if path.exists() && !self.earlier.contains(&path) {
            let advice = "the simulator did not write it, so move it away or choose another folder";
            return Err(Error::new(&path, "this file would be lost").advise(advice));
        }
        let write = || -> io::Result<_> {
            let file = File::create(self.staging.path().join(Conditions::FIELD_MAP))?;
            let mut packed = BufWriter::new(GzEncoder::new(file, Compression::fast()));
            field::write(map, &mut packed)?;
            packed.into_inner()?.finish().map(drop)
        };
        write().map_err(|cause| Error::writing(folder, &cause))
    }

    /// Adds an event of particles of this mass, from any thread and in any order.
    pub fn add_event(&self, number: u64, tracks: &Tracks, mass: f64) -> Result<(), Error> {
        write_event(self.staging.path(), number, tracks, mass)
    }

    /// Appends the seeds of these tracks.
    pub fn add_seeds(&mut self, tracks: &Tracks) -> Result<(), Error> {
        let failed = |cause| Error::writing(&self.staging.path().join(Self::SEEDS), &cause);
        self.seeds.write(tracks).map_err(failed)
    }

    /// Moves every file to its place.
    pub fn commit(self) -> Result<(), Error> {
        drop(self.seeds);
        let had_map = self.earlier.iter().any(|path| path.ends_with(Conditions::FIELD_MAP));
        let is_map = |path: &Path| had_map && path.ends_with(Conditions::FIELD_MAP);
        self.staging.commit(|path| EventName::is_simulated(path) || is_map(path))
    }
}
