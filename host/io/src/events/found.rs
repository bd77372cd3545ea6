//! Found tracks: ACTS's `tracks_ckf.csv`, a row a track, and `prototracks.csv`, a row a measurement.

use std::collections::BTreeMap;
use std::path::Path;

use super::Group;
use super::measurements::Measurements;
use super::truth::Truth;
use crate::Error;
use crate::table::{Column, Row, Table, whole_number};
use helixfit_model::event::TrackId;

pub fn read(
    path: &Path,
    measurements: &Measurements,
    truth: Option<&Truth>,
) -> Result<Vec<Group>, Error> {
    let group = |(id, mut rows): (u64, Vec<usize>)| {
        rows.sort_unstable();
        rows.dedup();
        let particle = truth.and_then(|truth| truth.majority(&rows));
        let with_truth = |&row: &usize| {
            let own = truth.and_then(|truth| truth.behind(row).find(|hit| Some(hit.0) == particle));
            measurements.get(row, own.and_then(|(_, hit)| hit))
        };
        Group {
            id: TrackId::Number(id),
            particle,
            measurements: rows.iter().map(with_truth).collect(),
        }
    };
    Ok(rows_by_track(path, measurements)?.into_iter().map(group).collect())
}

fn rows_by_track(
    path: &Path,
    measurements: &Measurements,
) -> Result<BTreeMap<u64, Vec<usize>>, Error> {
    let mut table = Table::open(path, &["track_id"])?;
    let track = table.column("track_id")?;
    let mut tracks = BTreeMap::<u64, Vec<usize>>::new();
    if let Some(measurement) = table.optional("measurementId")? {
        while let Some(row) = table.next_row()? {
            let measurement = measurements.referred_to(row.id(measurement)?, &row)?;
            tracks.entry(row.id(track)?).or_default().push(measurement);
        }
    } else {
        let list = table.column("Measurements_ID")?;
        while let Some(row) = table.next_row()? {
            let id = row.id(track)?;
            if tracks.insert(id, listed(&row, list, measurements)?).is_some() {
                let error = row.error(format!("duplicate track_id {id}"));
                return Err(error.advise("each id may appear once in an event"));
            }
        }
    }
    Ok(tracks)
}

/// The rows of the measurements in a cell like `[209,432,586,]`.
fn listed(row: &Row, column: Column, measurements: &Measurements) -> Result<Vec<usize>, Error> {
    let malformed = || row.is_not(column, "a list of ids like [209,432,586]");
    let [b'[', list @ .., b']'] = row.text(column) else { return Err(malformed()) };
    list.split(|byte| b",; ".contains(byte))
        .filter(|id| !id.is_empty())
        .map(|id| measurements.referred_to(whole_number(id).ok_or_else(malformed)?, row))
        .collect()
}
