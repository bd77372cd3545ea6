//! ACTS's results: for each event and stage, `track_parameters_STAGE.csv` has the fits, and
//! `tracks_STAGE.csv` has the χ², the particle and the measurements of most of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use helixfit_model::error::printable;
use helixfit_model::event::TrackId;

use super::layout::{Layout, count, sorted_ids};
use super::{ColumnMap, Place, TableFit};
use crate::events::EventName;
use crate::table::{Column, Row, Table, whole_number};
use crate::{Error, text};

const PARAMETERS: &str = "track_parameters";
const TRACKS: &str = "tracks";

/// The stages in the order of preference. `ambi` is `ckf` without its duplicates.
const STAGES: [&str; 3] = ["_ambi", "_ckf", "_kf"];

/// The files of one stage.
#[derive(Debug)]
pub struct ActsResults {
    parameters: BTreeMap<u64, PathBuf>,
    tracks: BTreeMap<u64, PathBuf>,
    columns: ColumnMap,
}

/// The stage that a kind of file belongs to, with its underscore.
fn stage_of(kind: &str) -> Option<&str> {
    kind.strip_prefix(PARAMETERS).or(kind.strip_prefix(TRACKS))
}

impl ActsResults {
    /// Those that `path` stands for, if it is a folder or has one of ACTS's names. A file's name
    /// without its event stands for that file of every event.
    pub fn find(
        path: &Path,
        columns: &ColumnMap,
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>, Error> {
        let name = text::plain_name(path);
        let (stage, event) = match EventName::of(path) {
            _ if path.is_dir() => (None, None),
            Some(EventName { number, kind, .. }) if path.exists() => {
                (stage_of(&kind).map(String::from), Some(number))
            }
            None if !path.exists() => {
                (stage_of(name.trim_end_matches(".csv")).map(String::from), None)
            }
            _ => return Ok(None),
        };
        let paths = match stage {
            _ if path.is_dir() => text::list(path)?,
            Some(_) => text::list_beside(path)?,
            None => return Ok(None),
        };
        let mut by_kind = BTreeMap::<String, BTreeMap<u64, PathBuf>>::new();
        for (name, path) in paths.into_iter().filter_map(|path| Some((EventName::of(&path)?, path)))
        {
            if name.is_table && event.is_none_or(|event| event == name.number) {
                by_kind.entry(name.kind).or_default().entry(name.number).or_insert(path);
            }
        }
        let stage = stage.unwrap_or_else(|| preferred_stage(path, by_kind.keys(), notes));
        let [parameters, tracks] = [PARAMETERS, TRACKS]
            .map(|kind| by_kind.remove(&format!("{kind}{stage}")).unwrap_or_default());

        let missing = |cause: String| {
            Error::new(path, cause)
                .advise("name a table of fits, or a folder of ACTS's event…-track_parameters_….csv")
        };
        match tracks.keys().find(|event| !parameters.contains_key(event)) {
            Some(event) => Err(missing(format!("event {event} has no {PARAMETERS}{stage}.csv"))),
            None if parameters.is_empty() => Err(missing("there are no fits here".into())),
            None => Ok(Some(Self { parameters, tracks, columns: columns.clone() })),
        }
    }

    pub fn files(self) -> Vec<PathBuf> {
        self.parameters.into_values().chain(self.tracks.into_values()).collect()
    }

    pub fn events(&self) -> Vec<u64> {
        self.parameters.keys().copied().collect()
    }

    pub fn parameters_of(&self, event: u64) -> Option<&PathBuf> {
        self.parameters.get(&event)
    }

    /// That of the first event.
    pub fn layout(&self) -> Result<Layout, Error> {
        let first = self.parameters.values().next().expect("there is an event");
        Ok(Layout::open(first, &self.columns)?.1)
    }

    pub fn read(&self, event: u64, notes: &mut Vec<String>) -> Result<Vec<TableFit>, Error> {
        let Some(path) = self.parameters.get(&event) else { return Ok(Vec::new()) };
        let ((mut table, layout), mut fits) = (Layout::open(path, &self.columns)?, Vec::new());
        while let Some(row) = table.next_row()? {
            fits.push(layout.read(&row, Place::Perigee)?);
        }
        notes.extend(table.doubt());
        self.tracks.get(&event).map_or(Ok(()), |tracks| complete(&mut fits, tracks, notes))?;
        Ok(fits)
    }
}

/// The best of the stages that have parameters among these `kinds` of file.
fn preferred_stage<'a>(
    folder: &Path,
    kinds: impl Iterator<Item = &'a String>,
    notes: &mut Vec<String>,
) -> String {
    let stages: Vec<_> = kinds.filter_map(|kind| kind.strip_prefix(PARAMETERS)).collect();
    let best = STAGES.into_iter().find(|stage| stages.contains(stage));
    let best = best.or(stages.first().copied()).unwrap_or_default();
    if let Some(other) = stages.iter().find(|&&stage| stage != best) {
        let [read, other] = [best, other]
            .map(|it| printable(folder.join(format!("{PARAMETERS}{it}.csv")).display()));
        notes.push(format!("{read} is read; for another stage, name it as {other}"));
    }
    best.into()
}

/// Adds to `fits` what the table of tracks at `path` says of them.
fn complete(fits: &mut [TableFit], path: &Path, notes: &mut Vec<String>) -> Result<(), Error> {
    let mut table = Table::open(path, &["track_id"])?;
    let [id, chi2, ndf, list] = table.columns(["track_id", "chi2", "ndf", "Measurements_ID"])?;
    let (particle, outliers) = (table.optional("particleId")?, table.optional("nOutliers")?);
    let mut by_id: HashMap<_, _> = fits.iter_mut().map(|fit| (fit.id, fit)).collect();
    let mut seen = foldhash::HashSet::default();
    while let Some(row) = table.next_row()? {
        let id = TrackId::Number(row.id(id)?);
        if !seen.insert(id) {
            return Err(row
                .error(format!("duplicate track_id {id}"))
                .advise("each id may appear once in an event"));
        }
        let Some(fit) = by_id.get_mut(&id) else { continue };
        let measurements = sorted_ids(&row, list)?;
        (fit.hits, fit.measurements) = (Some(measurements.len() as u32), Some(measurements));
        fit.particle = particle.map(|column| read_particle(&row, column)).transpose()?.flatten();
        fit.outliers = outliers.map_or(Ok(0), |column| count(&row, column))?;
        fit.chi2 = Some((row.real(chi2)?, count(&row, ndf)?.saturating_sub(5)));
    }
    notes.extend(table.doubt());
    Ok(())
}

/// A particle's id as one number, or as `vp=4|vs=0|p=4|g=0|sp=0`. Zeros mean that there is none.
fn read_particle(row: &Row, column: Column) -> Result<Option<TrackId>, Error> {
    let text = row.text(column);
    let id = match whole_number(text) {
        Some(number) => Some(TrackId::Number(number)),
        None => {
            let part = |text: &[u8]| {
                whole_number(text.rsplit(|&byte| byte == b'=').next()?)?.try_into().ok()
            };
            let parts: Option<Vec<u32>> = text.split(|&byte| byte == b'|').map(part).collect();
            parts.and_then(|parts| parts.try_into().ok()).map(TrackId::Barcode)
        }
    };
    let id = id.ok_or_else(|| row.is_not(column, "a particle's id like vp=4|vs=0|p=4|g=0|sp=0"))?;
    Ok(Some(id).filter(|id| ![TrackId::Number(0), TrackId::Barcode([0; 5])].contains(id)))
}
