//! Tables of states to start from: on a perigee (ACTS), on a surface (traccc), or earlier fits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use nalgebra::Vector3;

use super::names::{EventName, FOUND};
use super::track_id::IdColumns;
use crate::geometry::Geometry;
use crate::table::{Column, Index, Row, Table};
use crate::{Error, Remedy, Source, TracksFrom, text};
use helixfit_model::event::{Coordinate, Seed, SeedSurface, TrackId};

const PARAMETERS: [&str; 5] = ["loc0", "loc1", "phi", "theta", "qop"];
const VARIANCES: [&str; 5] = ["var_loc0", "var_loc1", "var_phi", "var_theta", "var_qop"];
const COVARIANCE_DIAGONAL: [&str; 5] =
    ["cov_loc0_loc0", "cov_loc1_loc1", "cov_phi_phi", "cov_theta_theta", "cov_qop_qop"];
/// The same in ACTS's `track_parameters_*.csv`.
const PERIGEE: [&str; 5] = ["d0", "z0", "phi", "theta", "qop"];
const PERIGEE_VARIANCES: [&str; 5] = ["var_d0", "var_z0", "var_phi", "var_theta", "var_qop"];
const TRACK_ID: &str = "trackId";

/// The files that a path of seeds stands for.
pub enum SeedSource {
    Table(PathBuf),
    /// ACTS writes `track_parameters_*.csv` for each event. Naming one names all of its kind.
    PerEvent {
        named: PathBuf,
        kind: String,
        files: BTreeMap<u64, PathBuf>,
    },
}

impl SeedSource {
    pub fn of(path: &Path) -> Self {
        let is_per_event = |name: &EventName| name.kind.starts_with("track_parameters");
        let Some(EventName { number, kind, .. }) = EventName::of(path).filter(is_per_event) else {
            return Self::Table(path.to_owned());
        };
        let of_kind = |path: PathBuf| {
            let name = EventName::of(&path).filter(|name| name.is_table && name.kind == kind)?;
            Some((name.number, path))
        };
        let beside = text::list_beside(path).unwrap_or_default().into_iter().filter_map(of_kind);
        let files = beside.chain([(number, path.to_owned())]).collect();
        Self::PerEvent { named: path.to_owned(), kind, files }
    }

    pub fn files(self) -> Vec<PathBuf> {
        match self {
            Self::Table(path) => vec![path],
            Self::PerEvent { files, .. } => files.into_values().collect(),
        }
    }

    /// The tracks to take. Each of ACTS's stages numbers its tracks anew, so the parameters of one
    /// would seed the wrong tracks of another.
    pub fn tracks_from(&self, wanted: Option<TracksFrom>) -> Result<Option<TracksFrom>, Error> {
        let Self::PerEvent { named, kind, .. } = self else { return Ok(wanted) };
        let tracks = kind.replace("track_parameters", "tracks");
        match (FOUND.iter().find(|(kind, _)| *kind == tracks), wanted) {
            (Some(&(_, own)), None | Some(TracksFrom::Found)) => Ok(Some(own)),
            (Some(&(_, own)), Some(other)) if other != own => {
                let cause = format!("these seeds are numbered as the tracks of {tracks}.csv are");
                Err(Error::new(named, cause).ask_for(Remedy::TracksFrom, "choose those tracks"))
            }
            _ => Ok(wanted.or(Some(TracksFrom::Found))),
        }
    }
}

/// The seeds of all events. They stay on disk until their event is read.
#[derive(Debug)]
pub enum SeedTable {
    Indexed(Box<(Index, Layout)>),
    PerEvent(BTreeMap<u64, PathBuf>),
}

/// The columns of a table of seeds.
#[derive(Debug)]
pub struct Layout {
    ids: IdColumns,
    place: Place,
    parameters: [Column; 5],
    variances: [Column; 5],
    status: Option<Column>,
    /// The time and its variance, if they are there and wanted.
    time: Option<[Column; 2]>,
    /// Whether the ids are those of found tracks, and never of particles.
    names_tracks: bool,
}

/// The seeds of one event.
pub struct Seeds(HashMap<TrackId, TimedSeed>);

type TimedSeed = (Seed, Option<Coordinate>);

/// How a table says where its seeds are.
#[derive(Debug)]
enum Place {
    PerigeeThrough([Column; 3]),
    Surface(Column),
    PerigeeAt(Vector3<f64>),
}

impl SeedTable {
    /// Opens the seeds of these `events`, whose tracks are grouped by `tracks_from`. Earlier fits are
    /// taken to be about the beam line of the `input`.
    pub fn open(
        source: SeedSource,
        events: &[u64],
        tracks_from: TracksFrom,
        input: &Source,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let (SeedSource::Table(path) | SeedSource::PerEvent { named: path, .. }) = &source;
        let (table, layout) = Layout::open(path, input.beam_line, input.time)?;
        if layout.names_tracks && tracks_from == TracksFrom::Truth {
            let error = Error::new(path, "these are seeds of found tracks, and name no particle");
            return Err(error.ask_for(Remedy::TracksFrom, "choose the tracks that they belong to"));
        }
        if let SeedSource::PerEvent { files, .. } = source {
            return Ok(Self::PerEvent(files));
        }
        let is_of_one_event = layout.names_tracks && events.len() == 1 && !table.has("event");
        let event = (!is_of_one_event).then(|| table.column("event")).transpose()?;
        let key = |row: &Row| {
            let number = || event.map_or(Ok(events[0]), |event| row.id(event));
            layout.is_seed(row).then(number).transpose()
        };
        Ok(Self::Indexed(Box::new((Index::of(table, key, notes)?, layout))))
    }

    pub fn read(
        &self,
        event: u64,
        geometry: &Geometry,
        notes: &mut Vec<String>,
    ) -> Result<Seeds, Error> {
        let mut seeds = HashMap::default();
        match self {
            Self::Indexed(indexed) => {
                let (index, layout) = &**indexed;
                seeds.reserve(index.count(event));
                index.rows(event, |row| layout.add(row, event, geometry, &mut seeds))?;
            }
            Self::PerEvent(files) if files.contains_key(&event) => {
                let (mut table, layout) = Layout::open(&files[&event], [0.0; 2], false)?;
                while let Some(row) = table.next_row()? {
                    if layout.is_seed(&row) {
                        layout.add(&row, event, geometry, &mut seeds)?;
                    }
                }
                notes.extend(table.doubt());
            }
            Self::PerEvent(_) => {}
        }
        Ok(Seeds(seeds))
    }
}

impl Layout {
    fn open(path: &Path, [x, y]: [f64; 2], wants_time: bool) -> Result<(Table, Self), Error> {
        let table = Table::open(path, &[IdColumns::LANDMARKS.as_slice(), &[TRACK_ID]].concat())?;
        let names_tracks = !IdColumns::LANDMARKS.iter().any(|name| table.has(name));
        let ids = if names_tracks {
            IdColumns::One(table.column(TRACK_ID)?)
        } else {
            IdColumns::of(&table)?
        };
        let (parameters, variances) = if table.has(PERIGEE[0]) && !table.has(PARAMETERS[0]) {
            (PERIGEE, PERIGEE_VARIANCES)
        } else if table.has(COVARIANCE_DIAGONAL[0]) {
            (PARAMETERS, COVARIANCE_DIAGONAL)
        } else {
            (PARAMETERS, VARIANCES)
        };
        let centre = match variances {
            COVARIANCE_DIAGONAL => Some(Vector3::new(x, y, 0.0)),
            PERIGEE_VARIANCES => Some(Vector3::zeros()),
            _ => None,
        };
        let (parameters, variances) = (table.columns(parameters)?, table.columns(variances)?);
        let place = if let Some(centre) = centre {
            Place::PerigeeAt(centre)
        } else if table.has("geometry_id") && !table.has("ref_x") {
            Place::Surface(table.column("geometry_id")?)
        } else {
            Place::PerigeeThrough(table.columns(["ref_x", "ref_y", "ref_z"])?)
        };
        let status = table.optional("status")?;
        let time =
            ["var_time", "cov_time_time"].into_iter().find(|name| wants_time && table.has(name));
        let time = time.map(|variance| table.columns(["time", variance])).transpose()?;
        Ok((table, Self { ids, place, parameters, variances, status, time, names_tracks }))
    }

    /// A fit that failed is no seed, nor is one without a perigee.
    fn is_seed(&self, row: &Row) -> bool {
        let has_state = || self.parameters.iter().any(|&column| !row.text(column).is_empty());
        self.status.is_none_or(|status| succeeded(row.text(status)) && has_state())
    }

    fn add(
        &self,
        row: &Row,
        event: u64,
        geometry: &Geometry,
        seeds: &mut HashMap<TrackId, TimedSeed>,
    ) -> Result<(), Error> {
        let (surface, loc0_scale) = self.place.read(row, geometry)?;
        let (parameters, variances) = (row.vector(&self.parameters)?, row.vector(&self.variances)?);
        let mut seed = Seed { surface, parameters, variances };
        seed.parameters[0] *= loc0_scale;
        seed.variances[0] *= loc0_scale * loc0_scale;
        let id = self.ids.read(row)?;
        let time =
            self.time.filter(|&[time, _]| !row.text(time).is_empty()).map(|it| row.vector(&it));
        let time = time.transpose()?.map(|it| Coordinate { value: it[0], variance: it[1] });
        if seeds.insert(id, (seed, time)).is_some() {
            let error = row.error(format!("a second seed for particle {id} of event {event}"));
            return Err(error.advise("keep one seed for each track"));
        }
        Ok(())
    }
}

impl Seeds {
    /// A track's own seed, or else its particle's. Only a barcode is sure to name a particle: a
    /// plain number may be that of another found track.
    pub fn of(&self, track: TrackId, particle: Option<TrackId>) -> Option<TimedSeed> {
        let barcode = particle.filter(|id| matches!(id, TrackId::Barcode(_)));
        self.0.get(&track).or_else(|| self.0.get(&barcode?)).copied()
    }
}

impl Place {
    /// The surface, and the factor that takes loc0 to our frame.
    fn read(&self, row: &Row, geometry: &Geometry) -> Result<(SeedSurface, f64), Error> {
        Ok(match self {
            Self::PerigeeThrough(point) => (SeedSurface::Perigee(row.vector(point)?), 1.0),
            Self::PerigeeAt(centre) => (SeedSurface::Perigee(*centre), 1.0),
            Self::Surface(id) => {
                let frame = geometry.frame(row.id(*id)?, |cause| row.error(cause))?;
                (SeedSurface::Detector(frame.surface), frame.loc0_scale)
            }
        })
    }
}

fn succeeded(status: &[u8]) -> bool {
    status.eq_ignore_ascii_case(b"ok") || status.eq_ignore_ascii_case(b"success")
}
