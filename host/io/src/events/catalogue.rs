//! Which events a folder holds, and which files each of them is read from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::measurements;
use crate::table::{Table, whole_number};
use crate::{Error, TracksFrom, text};

pub const MEASUREMENTS: &str = "measurements";
pub const HITS: &str = "hits";
pub const MAP: &str = "measurement-simhit-map";
/// All give the start of a particle, which `particles_final` does not.
const PARTICLES: [&str; 3] = ["particles_initial", "particles", "particles_simulated"];
/// The first that is present is used.
const FOUND: [&str; 2] = ["tracks_ckf", "prototracks"];

/// The events of a folder.
#[derive(Debug)]
pub struct Catalogue {
    folder: PathBuf,
    tracks_from: TracksFrom,
    events: BTreeMap<u64, EventFiles>,
}

/// The files of one event.
#[derive(Debug)]
pub struct EventFiles {
    pub measurements: PathBuf,
    pub truth: Option<TruthFiles>,
    /// Present when the tracks are to be taken from it.
    pub found: Option<PathBuf>,
}

/// The files that say which particle left which measurement.
#[derive(Debug)]
pub struct TruthFiles {
    pub hits: PathBuf,
    pub map: PathBuf,
    pub particles: Vec<PathBuf>,
}

impl Catalogue {
    /// Lists the folder. A kind of file that one event needs, every event must have.
    pub fn of(
        folder: &Path,
        wanted: Option<TracksFrom>,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let listing = Listing::of(folder, notes)?;
        listing.refuse_trackml()?;
        let found = FOUND.into_iter().find(|kind| listing.has(kind));
        let has_truth = listing.has(HITS) && listing.has(MAP);
        let default =
            if has_truth || found.is_none() { TracksFrom::Truth } else { TracksFrom::Found };
        let tracks_from = wanted.unwrap_or(default);
        let found = (tracks_from == TracksFrom::Found).then(|| found.unwrap_or(FOUND[0]));
        let reads_truth = has_truth || found.is_none();

        let mut events = BTreeMap::new();
        for &number in listing.events.keys() {
            let files = EventFiles {
                measurements: listing.require(number, MEASUREMENTS)?,
                truth: reads_truth.then(|| listing.truth(number)).transpose()?,
                found: found.map(|kind| listing.require(number, kind)).transpose()?,
            };
            events.insert(number, files);
        }
        if reads_truth && !listing.has_particles() {
            notes.push("there is no event…-particles.csv, so there are no pulls".into());
        }
        if !reads_truth && (listing.has(HITS) || listing.has(MAP)) {
            let missing = if listing.has(HITS) { MAP } else { HITS };
            notes.push(format!("there is no event…-{missing}.csv, so the truth is not used"));
        }
        Ok(Self { folder: folder.to_owned(), tracks_from, events })
    }

    pub fn tracks_from(&self) -> TracksFrom {
        self.tracks_from
    }

    pub fn numbers(&self) -> Vec<u64> {
        self.events.keys().copied().collect()
    }

    pub fn files(&self, number: u64) -> Result<&EventFiles, Error> {
        let missing = || Error::new(&self.folder, format!("there is no event {number}"));
        self.events.get(&number).ok_or_else(missing)
    }

    /// Checks what can be checked of the first event without a detector.
    pub fn check_layout(&self) -> Result<(), Error> {
        let mut first = self.events.values().take(1);
        first.try_for_each(|files| measurements::check_layout(&files.measurements))
    }
}

/// The files `eventNNN-KIND.csv[.gz]` of a folder, by number and kind.
struct Listing<'a> {
    folder: &'a Path,
    events: BTreeMap<u64, BTreeMap<&'static str, PathBuf>>,
}

impl<'a> Listing<'a> {
    fn of(folder: &'a Path, notes: &mut Vec<String>) -> Result<Self, Error> {
        if folder.is_file() {
            let error = Error::new(folder, "this is a file, not a folder of events");
            return Err(error.advise("name the folder that holds event…-measurements.csv"));
        }
        let mut events = BTreeMap::<u64, BTreeMap<_, PathBuf>>::new();
        for path in text::list(folder)? {
            let Some((number, kind)) = number_and_kind(&path) else { continue };
            let used = events.entry(number).or_default().entry(kind).or_insert(path.clone());
            if *used != path {
                notes.push(format!("{} is read, and not {}", used.display(), path.display()));
            }
        }
        if events.is_empty() {
            return Err(Error::new(folder, "there are no events in this folder").advise(
                "it should hold files like event000000000-measurements.csv; `helixfit simulate` makes some",
            ));
        }
        Ok(Self { folder, events })
    }

    fn has(&self, kind: &str) -> bool {
        self.events.values().any(|files| files.contains_key(kind))
    }

    fn has_particles(&self) -> bool {
        PARTICLES.iter().any(|kind| self.has(kind))
    }

    fn require(&self, number: u64, kind: &str) -> Result<PathBuf, Error> {
        self.events[&number].get(kind).cloned().ok_or_else(|| {
            let advice = if self.has(kind) {
                "other events have it; restore it, or move this event's files away"
            } else if FOUND.contains(&kind) {
                "--tracks-from found needs ACTS's tracks_ckf.csv or prototracks.csv"
            } else if kind == MEASUREMENTS {
                "the fit needs local positions and their variances: run the digitisation too"
            } else {
                "tracks need the hits and their map, or else tracks_ckf.csv or prototracks.csv"
            };
            let path = self.folder.join(file_name(number, kind));
            Error::new(&path, "this file is missing").advise(advice)
        })
    }

    fn truth(&self, number: u64) -> Result<TruthFiles, Error> {
        let (hits, map) = (self.require(number, HITS)?, self.require(number, MAP)?);
        let files = &self.events[&number];
        let particles: Vec<_> =
            PARTICLES.iter().filter_map(|kind| files.get(kind)).cloned().collect();
        if particles.is_empty()
            && let Some(kind) = PARTICLES.iter().find(|kind| self.has(kind))
        {
            self.require(number, kind)?;
        }
        Ok(TruthFiles { hits, map, particles })
    }

    fn refuse_trackml(&self) -> Result<(), Error> {
        let is_trackml = |hits: &Path| Table::open(hits, &["hit_id"]).is_ok_and(|it| it.has("x"));
        match self.events.values().find_map(|files| files.get(HITS)) {
            Some(hits) if !self.has(MEASUREMENTS) && is_trackml(hits) => {
                let cause =
                    "TrackML events are not read: they have global positions and no variances";
                Err(Error::new(hits, cause).advise("use the CSV output of ACTS or traccc"))
            }
            _ => Ok(()),
        }
    }
}

pub fn file_name(number: u64, kind: &str) -> String {
    format!("event{number:09}-{kind}.csv")
}

/// Whether this is a table of an event, of a kind that we read or not.
pub fn is_event_file(path: &Path) -> bool {
    split_name(&text::plain_name(path)).is_some()
}

fn number_and_kind(path: &Path) -> Option<(u64, &'static str)> {
    let name = text::plain_name(path);
    let (number, kind) = split_name(&name)?;
    let mut kinds = [MEASUREMENTS, HITS, MAP].into_iter().chain(PARTICLES).chain(FOUND);
    Some((number, kinds.find(|&known| known == kind)?))
}

fn split_name(name: &str) -> Option<(u64, &str)> {
    let (number, kind) = name.strip_prefix("event")?.strip_suffix(".csv")?.split_once('-')?;
    Some((whole_number(number.as_bytes())?, kind))
}
