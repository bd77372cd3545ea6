//! The names of an event's files: `eventNNN-KIND.ENDING`.

use std::path::Path;

use crate::table::whole_number;
use crate::{TracksFrom, text};

pub const MEASUREMENTS: &str = "measurements";
pub const HITS: &str = "hits";
pub const MAP: &str = "measurement-simhit-map";
/// All give the start of a particle, which `particles_final` does not.
pub const PARTICLES: [&str; 3] = ["particles_initial", "particles", "particles_simulated"];
/// What our simulator writes.
const SIMULATED: [&str; 4] = [MEASUREMENTS, HITS, MAP, PARTICLES[1]];
/// The files of found tracks, in the order of preference, each with the source that names it.
pub const FOUND: [(&str, TracksFrom); 4] = [
    ("tracks_ckf", TracksFrom::Ckf),
    ("tracks_ambi", TracksFrom::Ambi),
    ("tracks_kf", TracksFrom::Kf),
    ("prototracks", TracksFrom::Found),
];
/// The endings of a table, each of which `.gz` may follow.
const TABLE_ENDINGS: [&str; 3] = ["csv", "tsv", "txt"];

pub fn file_name(number: u64, kind: &str) -> String {
    format!("event{number:09}-{kind}.csv")
}

/// A file's name, taken apart.
pub struct EventName {
    pub number: u64,
    pub kind: String,
    /// Whether its ending is one that we read.
    pub is_table: bool,
}

impl EventName {
    pub fn of(path: &Path) -> Option<Self> {
        let name = text::plain_name(path);
        let (number, rest) = name.strip_prefix("event")?.split_once('-')?;
        let (kind, ending) = rest.split_once('.').unwrap_or((rest, ""));
        let (number, is_table) =
            (whole_number(number.as_bytes())?, TABLE_ENDINGS.contains(&ending));
        Some(Self { number, kind: kind.to_owned(), is_table })
    }

    /// Its kind, if that is one that makes an event.
    pub fn known_kind(&self) -> Option<&'static str> {
        let mut kinds = SIMULATED.into_iter().chain(PARTICLES).chain(FOUND.map(|(kind, _)| kind));
        kinds.find(|&known| known == self.kind)
    }

    /// Whether it is a table that is read whatever the source of the tracks.
    pub fn is_always_read(&self) -> bool {
        self.is_table && SIMULATED.iter().chain(&PARTICLES).any(|&kind| kind == self.kind)
    }

    /// Whether our simulator writes files of exactly this name.
    pub fn is_simulated(path: &Path) -> bool {
        Self::of(path).is_some_and(|Self { number, kind, .. }| {
            SIMULATED.contains(&&*kind) && path.ends_with(file_name(number, &kind))
        })
    }
}
