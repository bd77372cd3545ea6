//! Tables of states to start from: on a perigee (ACTS), on a surface (traccc), or our own fits.

use std::path::Path;

use nalgebra::Vector3;
use rustc_hash::FxHashMap;

use super::track_id::IdColumns;
use crate::Error;
use crate::geometry::Geometry;
use crate::table::{Column, Index, Row, Table};
use helixfit_model::event::{Seed, SeedSurface, TrackId};

const PARAMETERS: [&str; 5] = ["loc0", "loc1", "phi", "theta", "qop"];
const VARIANCES: [&str; 5] = ["var_loc0", "var_loc1", "var_phi", "var_theta", "var_qop"];
const COVARIANCE_DIAGONAL: [&str; 5] =
    ["cov_loc0_loc0", "cov_loc1_loc1", "cov_phi_phi", "cov_theta_theta", "cov_qop_qop"];

/// The seeds of all events. They stay on disk until their event is read.
#[derive(Debug)]
pub struct SeedTable {
    by_event: Index,
    ids: IdColumns,
    place: Place,
    parameters: [Column; 5],
    variances: [Column; 5],
}

/// The seeds of one event.
pub struct Seeds(FxHashMap<TrackId, Seed>);

/// How a table says where its seeds are.
#[derive(Debug)]
enum Place {
    PerigeeThrough([Column; 3]),
    Surface(Column),
    PerigeeAtOrigin,
}

impl SeedTable {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let table = Table::open(path, &IdColumns::LANDMARKS)?;
        let (event, ids) = (table.column("event")?, IdColumns::of(&table)?);
        let status = table.optional("status")?;
        let holds_fits = table.has(COVARIANCE_DIAGONAL[0]);
        let parameters = table.columns(PARAMETERS)?;
        let variances = table.columns(if holds_fits { COVARIANCE_DIAGONAL } else { VARIANCES })?;
        let place = if holds_fits {
            Place::PerigeeAtOrigin
        } else if table.has("geometry_id") && !table.has("ref_x") {
            Place::Surface(table.column("geometry_id")?)
        } else {
            Place::PerigeeThrough(table.columns(["ref_x", "ref_y", "ref_z"])?)
        };

        let by_event = Index::of(table, |row| {
            let is_seed = status.is_none_or(|status| succeeded(row.text(status)));
            is_seed.then(|| row.id(event)).transpose()
        })?;
        Ok(Self { by_event, ids, place, parameters, variances })
    }

    pub fn read(&self, event: u64, geometry: &Geometry) -> Result<Seeds, Error> {
        let mut seeds = FxHashMap::default();
        seeds.reserve(self.by_event.count(event));
        self.by_event.rows(event, |row| {
            let (surface, loc0_scale) = self.place.read(row, geometry)?;
            let mut seed = Seed {
                surface,
                parameters: row.vector(&self.parameters)?,
                variances: row.vector(&self.variances)?,
            };
            seed.parameters[0] *= loc0_scale;
            seed.variances[0] *= loc0_scale * loc0_scale;
            let id = self.ids.read(row)?;
            if seeds.insert(id, seed).is_some() {
                let error = row.error(format!("a second seed for particle {id} of event {event}"));
                return Err(error.advise("keep one seed for each track"));
            }
            Ok(())
        })?;
        Ok(Seeds(seeds))
    }
}

impl Seeds {
    /// A track's own seed, or else its particle's. Only a barcode is sure to name a particle: a
    /// plain number may be that of another found track.
    pub fn of(&self, track: TrackId, particle: Option<TrackId>) -> Option<Seed> {
        let barcode = particle.filter(|id| matches!(id, TrackId::Barcode(_)));
        self.0.get(&track).or_else(|| self.0.get(&barcode?)).copied()
    }
}

impl Place {
    /// The surface, and the factor that takes loc0 to our frame.
    fn read(&self, row: &Row, geometry: &Geometry) -> Result<(SeedSurface, f64), Error> {
        Ok(match self {
            Self::PerigeeThrough(point) => (SeedSurface::Perigee(row.vector(point)?), 1.0),
            Self::PerigeeAtOrigin => (SeedSurface::Perigee(Vector3::zeros()), 1.0),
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
