//! `event…-measurements.csv`.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::groups::Member;
use crate::geometry::Geometry;
use crate::table::{Column, Row, Table};
use crate::{Error, ParticlesFrom, Source, notes};
use helixfit_model::detector::GeometryId;
use helixfit_model::event::Coordinate;
use helixfit_model::particle::Hypothesis;
use helixfit_model::tracks::{Detail, Reading};

/// The measurements of an event, in the order of their rows.
pub struct Measurements {
    path: PathBuf,
    rows: Vec<MeasurementRow>,
    /// Each of these has one entry for every row, or none.
    details: Vec<Detail>,
    hypotheses: Vec<Option<Hypothesis>>,
    /// The row of each id that is not its own row number. As ACTS and traccc write, there is none.
    displaced: HashMap<u64, usize>,
}

/// One row of the table.
#[derive(Clone, Copy)]
struct MeasurementRow {
    id: u64,
    line: u64,
    surface: GeometryId,
    reading: Reading,
}

/// `local_key`: bit i + 1 is set if bound parameter i is measured.
#[derive(Clone, Copy)]
struct LocalKey(u8);

impl LocalKey {
    const LOCAL: [u8; 2] = [0x02, 0x04];
    const MOMENTUM: u8 = 0x38;
    const TIME: u8 = 0x40;

    /// ACTS and traccc write the raw byte; other programs write its number.
    #[inline]
    fn read(row: &Row, column: Column) -> Result<Self, Error> {
        let bits = match *row.text(column) {
            [byte] if !byte.is_ascii_digit() => Some(byte),
            _ => row.id(column).ok().and_then(|number| u8::try_from(number).ok()),
        };
        bits.filter(|&bits| bits != 0 && bits & 0x81 == 0).map(Self).ok_or_else(|| {
            row.is_not(column, "a set of measured coordinates").advise(
                "set it to 2 for loc0, 4 for loc1 or 6 for both; old traccc wrote `unknown`",
            )
        })
    }

    fn has(self, bits: u8) -> bool {
        self.0 & bits != 0
    }
}

fn open(path: &Path) -> Result<Table, Error> {
    Table::open(path, &["measurement_id", "geometry_id"])
}

/// Checks that the first row says what it measures.
pub fn check_layout(path: &Path) -> Result<(), Error> {
    let mut table = open(path)?;
    let key = table.column("local_key")?;
    table.next_row()?.map_or(Ok(()), |row| LocalKey::read(&row, key).map(drop))
}

impl Measurements {
    pub fn read(
        path: &Path,
        geometry: &Geometry,
        source: &Source,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut table = open(path)?;
        let [id, surface, key] = table.columns(["measurement_id", "geometry_id", "local_key"])?;
        let values = table.columns(["local0", "local1"])?;
        let variances = table.columns(["var_local0", "var_local1"])?;
        let covariance = table.optional("cov_local0_local1")?;
        let time = source.time.then(|| table.columns(["time", "var_time"])).transpose()?;
        let has_particles = source.particles_from == Some(ParticlesFrom::Column);
        let pdg = has_particles.then(|| table.column("pdg")).transpose()?;

        let (rows, details, hypotheses, displaced) = Default::default();
        let mut all = Self { path: path.to_owned(), rows, details, hypotheses, displaced };
        let (mut keys_seen, mut any_without_position) = (LocalKey(0), false);
        while let Some(row) = table.next_row()? {
            let key = LocalKey::read(&row, key)?;
            let surface = GeometryId(row.id(surface)?);
            let coordinate = |axis: usize| {
                let measured = key.has(LocalKey::LOCAL[axis]);
                measured.then(|| coordinate(&row, values[axis], variances[axis])).transpose()
            };
            let coordinates = [coordinate(0)?, coordinate(1)?];
            if covariance.is_some() || time.is_some() {
                let covariance = covariance.filter(|&it| !row.text(it).is_empty());
                let covariance =
                    covariance.filter(|_| LocalKey::LOCAL.iter().all(|&it| key.has(it)));
                let time = time.filter(|_| key.has(LocalKey::TIME));
                all.details.push(Detail::new(
                    covariance.map_or(Ok(0.0), |column| row.real(column))?,
                    time.map(|[value, variance]| self::coordinate(&row, value, variance))
                        .transpose()?,
                ));
            }
            if let Some(column) = pdg {
                all.hypotheses.push(hypothesis(&row, column)?);
            }
            keys_seen.0 |= key.0;
            any_without_position |= coordinates == [None, None];

            let id = row.id(id)?;
            if all.row_of(id).is_some() {
                let error = row.error(format!("duplicate measurement_id {id}"));
                return Err(
                    error.advise("each id may appear once in an event; were two files joined?")
                );
            }
            if id != all.len() as u64 {
                all.displaced.insert(id, all.len());
            }
            let reading = Reading::new(0, coordinates);
            all.rows.push(MeasurementRow { id, line: row.line(), surface, reading });
        }
        all.bring_into(geometry)?;
        notes.extend(table.doubt());

        let unused = [
            (keys_seen.has(LocalKey::TIME) && !source.time, notes::TIMES),
            (
                source.time && !keys_seen.has(LocalKey::TIME) && all.len() > 0,
                "an event has no measured time",
            ),
            (
                keys_seen.has(LocalKey::MOMENTUM),
                "φ, θ or q/p is measured, but the fit does not use it",
            ),
            (any_without_position, "measurements of neither loc0 nor loc1 are left out"),
        ];
        notes.extend(
            unused.iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_string()),
        );
        Ok(all)
    }

    /// Turns the file's ids and local frames into the detector's. In a loop of their own, the
    /// look-ups wait for memory side by side.
    fn bring_into(&mut self, geometry: &Geometry) -> Result<(), Error> {
        for (row, MeasurementRow { line, surface, reading, .. }) in self.rows.iter_mut().enumerate()
        {
            let fault = |cause| Error::new(&self.path, cause).at_line(*line);
            let frame = geometry.frame(surface.0, fault)?;
            (*surface, reading.surface) = (frame.surface, frame.row);
            reading.values[0] *= frame.loc0_scale;
            reading.variances[0] = reading.variances[0] * frame.loc0_scale * frame.loc0_scale;
            if let Some(detail) = self.details.get_mut(row) {
                detail.covariance *= frame.loc0_scale;
            }
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The id of the measurement on a row.
    #[inline]
    pub fn id(&self, row: usize) -> u64 {
        self.rows[row].id
    }

    #[inline]
    pub fn surface(&self, row: usize) -> GeometryId {
        self.rows[row].surface
    }

    #[inline]
    pub fn reading(&self, row: usize) -> Reading {
        self.rows[row].reading
    }

    /// Whether times or covariances were read.
    pub fn has_details(&self) -> bool {
        !self.details.is_empty()
    }

    pub fn detail(&self, row: usize) -> Detail {
        self.details[row]
    }

    /// The particle that the measurements of a track name, if any does. They must agree.
    pub fn hypothesis(&self, members: &[Member]) -> Result<Option<Hypothesis>, Error> {
        let mut named = members
            .iter()
            .filter_map(|it| Some((self.hypotheses[it.row]?, self.rows[it.row].line)));
        let Some((first, first_line)) = named.next() else { return Ok(None) };
        named.find(|(other, _)| *other != first).map_or(Ok(Some(first)), |(other, line)| {
            let cause = format!(
                "pdg names a {other}, but a {first} on line {first_line} of the same track"
            );
            Err(Error::new(&self.path, cause)
                .at_line(line)
                .advise("leave it empty where two tracks share a measurement"))
        })
    }

    /// Sorts a track's measurements by id, and drops those that are there twice or have no position.
    pub fn tidy(&self, members: &mut Vec<Member>) {
        members.retain(|member| self.has_position(member.row));
        members.sort_by_key(|member| self.rows[member.row].id);
        members.dedup_by_key(|member| member.row);
    }

    /// Whether loc0 or loc1 was measured on this row.
    pub fn has_position(&self, row: usize) -> bool {
        self.rows[row].reading.measured != [false; 2]
    }

    /// The row of a measurement that another table refers to on this row of its own.
    #[inline]
    pub fn referred_to(&self, id: u64, by: &Row) -> Result<usize, Error> {
        self.row_of(id).ok_or_else(|| {
            by.error(format!("measurement {id} is not in {}", self.path.display()))
                .advise("is that file cut off, or from another run?")
        })
    }

    #[inline]
    fn row_of(&self, id: u64) -> Option<usize> {
        let in_place = self.rows.get(id as usize).is_some_and(|row| row.id == id);
        if in_place { Some(id as usize) } else { self.displaced.get(&id).copied() }
    }
}

/// NaN and infinity pass: they fail their own track, and no other.
#[inline]
fn coordinate(row: &Row, value: Column, variance: Column) -> Result<Coordinate, Error> {
    let spread = row.real(variance)?;
    if spread <= 0.0 {
        return Err(row.is_not(variance, "a positive variance").advise(
            "local_key says that this coordinate is measured; correct the one or the other",
        ));
    }
    Ok(Coordinate { value: row.real(value)?, variance: spread })
}

/// The particle whose name or code is in a cell, unless that is empty.
fn hypothesis(row: &Row, column: Column) -> Result<Option<Hypothesis>, Error> {
    let word = String::from_utf8_lossy(row.text(column));
    let parse = || {
        word.trim_end_matches(".0")
            .parse()
            .map_err(|_| row.is_not(column, "a charged particle that is known"))
    };
    (!word.is_empty()).then(parse).transpose()
}
