//! Found tracks: ACTS's `tracks_*.csv`, a row a track, and `prototracks.csv`, a row a measurement.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::groups::{Groups, Member};
use super::measurements::Measurements;
use super::truth::Truth;
use crate::Error;
use crate::table::{Column, Row, Table};
use helixfit_model::event::TrackId;

/// The rows of the measurements of each track, by its id.
type RowsByTrack = BTreeMap<u64, Vec<usize>>;

/// ACTS lists a track's measurements from its first state to its last. The rows of a table may
/// stand in any order, so proto-tracks are not ordered.
pub fn read(
    path: &Path,
    measurements: &Measurements,
    truth: Option<&Truth>,
    notes: &mut Vec<String>,
) -> Result<Groups, Error> {
    let mut table = Table::open(path, &["track_id"])?;
    let (tracks, ordered) = match table.optional("measurementId")? {
        Some(column) => (one_a_row(&mut table, column, measurements)?, false),
        None => (lists(&mut table, measurements, notes)?, true),
    };
    notes.extend(table.doubt());
    let mut groups = Groups::default();
    for (id, mut rows) in tracks {
        let mut seen = BTreeSet::new();
        rows.retain(|&row| seen.insert(row));
        let particle = truth.and_then(|truth| truth.majority(&rows));
        let member = |row: usize| {
            let own = truth.and_then(|truth| truth.behind(row).find(|it| Some(it.0) == particle));
            Member { row, hit: own.map(|(_, hit)| hit) }
        };
        let mut members: Vec<_> =
            rows.into_iter().filter(|&row| measurements.has_position(row)).map(member).collect();
        if !ordered {
            measurements.tidy(&mut members);
        }
        groups.push(TrackId::Number(id), particle, ordered, &members);
    }
    Ok(groups)
}

fn one_a_row(
    table: &mut Table,
    measurement: Column,
    measurements: &Measurements,
) -> Result<RowsByTrack, Error> {
    let (track, mut tracks) = (table.column("track_id")?, RowsByTrack::new());
    while let Some(row) = table.next_row()? {
        let measurement = measurements.referred_to(row.id(measurement)?, &row)?;
        tracks.entry(row.id(track)?).or_default().push(measurement);
    }
    Ok(tracks)
}

fn lists(
    table: &mut Table,
    measurements: &Measurements,
    notes: &mut Vec<String>,
) -> Result<RowsByTrack, Error> {
    let [track, list] = table.columns(["track_id", "Measurements_ID"])?;
    let outliers = table.optional("nOutliers")?;
    let (mut tracks, mut has_outliers) = (RowsByTrack::new(), false);
    while let Some(row) = table.next_row()? {
        has_outliers |= outliers.is_some_and(|column| row.id(column).is_ok_and(|count| count > 0));
        let id = row.id(track)?;
        if tracks.insert(id, listed(&row, list, measurements)?).is_some() {
            let error = row.error(format!("duplicate track_id {id}"));
            return Err(error.advise("each id may appear once in an event"));
        }
    }
    notes.extend(has_outliers.then(|| crate::notes::OUTLIERS.to_owned()));
    Ok(tracks)
}

/// The rows of the measurements in a cell of ids.
fn listed(row: &Row, column: Column, measurements: &Measurements) -> Result<Vec<usize>, Error> {
    row.ids(column)?.into_iter().map(|id| measurements.referred_to(id, row)).collect()
}
