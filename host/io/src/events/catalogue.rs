//! Which events a folder holds, and which files each of them is read from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::measurements;
use super::names::{EventName, FOUND, HITS, MAP, MEASUREMENTS, PARTICLES, file_name};
use crate::table::Table;
use crate::{Error, Remedy, TracksFrom, text};
use helixfit_model::error::printable;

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
        let kinds = FOUND.map(|(kind, _)| kind);
        let found = kinds.into_iter().find(|kind| listing.has(kind));
        let has_truth = listing.has(HITS) && listing.has(MAP);
        let default =
            if has_truth || found.is_none() { TracksFrom::Truth } else { TracksFrom::Found };
        let tracks_from = wanted.unwrap_or(default);
        let found = match tracks_from {
            TracksFrom::Truth => None,
            TracksFrom::Found => found.or(Some(kinds[0])),
            named => FOUND.iter().find(|(_, source)| *source == named).map(|(kind, _)| *kind),
        };
        if tracks_from == TracksFrom::Found && listing.has(kinds[0]) && listing.has(kinds[1]) {
            notes.push(crate::notes::DUPLICATES.into());
        }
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

    /// The tables in a folder that some source of tracks would read.
    pub fn tables(folder: &Path) -> Vec<PathBuf> {
        let events = Listing::of(folder, &mut Vec::new()).map(|listing| listing.events);
        events.unwrap_or_default().into_values().flat_map(BTreeMap::into_values).collect()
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

/// The tables of a folder's events, by number and kind.
struct Listing<'a> {
    folder: &'a Path,
    events: BTreeMap<u64, BTreeMap<&'static str, PathBuf>>,
    /// The files that are there only under an ending that we do not read.
    unread: BTreeMap<(u64, &'static str), PathBuf>,
}

const UNREAD: &str = "a file with this ending is not read";
const UNPACK: &str = "save it as .csv or .csv.gz";

impl<'a> Listing<'a> {
    fn of(folder: &'a Path, notes: &mut Vec<String>) -> Result<Self, Error> {
        if folder.is_file() {
            let error = Error::new(folder, "this is a file, not a folder of events");
            return Err(error.advise("name the folder that holds event…-measurements.csv"));
        }
        let mut events = BTreeMap::<u64, BTreeMap<_, PathBuf>>::new();
        let mut unread = BTreeMap::new();
        for path in text::list(folder)? {
            let Some(name) = EventName::of(&path) else { continue };
            let (number, Some(kind)) = (name.number, name.known_kind()) else { continue };
            if !name.is_table {
                unread.insert((number, kind), path);
                continue;
            }
            let used = events.entry(number).or_default().entry(kind).or_insert(path.clone());
            if *used != path {
                let [used, other] = [&*used, &path].map(|path| printable(path.display()));
                notes.push(format!("{used} is read, and not {other}"));
            }
        }
        unread
            .retain(|(number, kind), _| events.get(number).is_none_or(|it| !it.contains_key(kind)));
        notes.extend(
            unread.values().map(|it| format!("{}: {UNREAD}; {UNPACK}", printable(it.display()))),
        );
        if events.is_empty() {
            if let Some(path) = unread.values().next() {
                return Err(Error::new(path, UNREAD).advise(UNPACK));
            }
            return Err(Error::new(folder, "there are no events in this folder").advise(
                "it should hold files like event000000000-measurements.csv; `helixfit simulate` makes some",
            ));
        }
        Ok(Self { folder, events, unread })
    }

    fn has(&self, kind: &str) -> bool {
        self.events.values().any(|files| files.contains_key(kind))
    }

    fn has_particles(&self) -> bool {
        PARTICLES.iter().any(|kind| self.has(kind))
    }

    fn require(&self, number: u64, kind: &'static str) -> Result<PathBuf, Error> {
        self.events[&number].get(kind).cloned().ok_or_else(|| {
            if let Some(path) = self.unread.get(&(number, kind)) {
                return Error::new(path, UNREAD).advise(UNPACK);
            }
            let error =
                Error::new(&self.folder.join(file_name(number, kind)), "this file is missing");
            if self.has(kind) {
                error.advise("other events have it; restore it, or move this event's files away")
            } else if FOUND.iter().any(|(found, _)| *found == kind) {
                error
                    .ask_for(Remedy::TracksFrom, "no event has it; choose another source of tracks")
            } else if kind == MEASUREMENTS {
                error.advise(
                    "the fit needs local positions and their variances: run the digitisation too",
                )
            } else {
                error.advise(
                    "tracks need the hits and their map, or else tracks_ckf.csv or prototracks.csv",
                )
            }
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
