//! Tables of states to start from: on a perigee (ACTS), on a surface (traccc), or our own fits.

use std::path::Path;

use nalgebra::Vector3;
use rustc_hash::FxHashMap;

use super::track_id::IdColumns;
use crate::event::{Seed, SeedSurface, TrackId};
use crate::io::Error;
use crate::io::geometry::Geometry;
use crate::io::table::{Column, Row, Table};

const PARAMETERS: [&str; 5] = ["loc0", "loc1", "phi", "theta", "qop"];
const VARIANCES: [&str; 5] = ["var_loc0", "var_loc1", "var_phi", "var_theta", "var_qop"];
const COVARIANCE_DIAGONAL: [&str; 5] =
    ["cov_loc0_loc0", "cov_loc1_loc1", "cov_phi_phi", "cov_theta_theta", "cov_qop_qop"];

/// The seeds of all events.
#[derive(Debug)]
pub struct Seeds(FxHashMap<(u64, TrackId), Seed>);

/// How a table says where its seeds are.
enum Place {
    PerigeeThrough([Column; 3]),
    Surface(Column),
    PerigeeAtOrigin,
}

impl Seeds {
    pub fn read(path: &Path, geometry: &Geometry) -> Result<Self, Error> {
        let mut table = Table::open(path, &IdColumns::LANDMARKS)?;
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

        let mut seeds = FxHashMap::default();
        while let Some(row) = table.next_row()? {
            if status.is_some_and(|status| !succeeded(row.text(status))) {
                continue;
            }
            let (surface, loc0_scale) = place.read(&row, geometry)?;
            let mut seed = Seed {
                surface,
                parameters: row.vector(&parameters)?,
                variances: row.vector(&variances)?,
            };
            seed.parameters[0] *= loc0_scale;
            seed.variances[0] *= loc0_scale * loc0_scale;
            let (event, id) = (row.id(event)?, ids.read(&row)?);
            if seeds.insert((event, id), seed).is_some() {
                let error = row.error(format!("a second seed for particle {id} of event {event}"));
                return Err(error.advise("keep one seed for each track"));
            }
        }
        Ok(Self(seeds))
    }

    /// A track's own seed, or else its particle's. Only a barcode is sure to name a particle: a
    /// plain number may be that of another found track.
    pub fn of(&self, event: u64, track: TrackId, particle: Option<TrackId>) -> Option<Seed> {
        let barcode = particle.filter(|id| matches!(id, TrackId::Barcode(_)));
        self.0.get(&(event, track)).or_else(|| self.0.get(&(event, barcode?))).copied()
    }
}

impl Place {
    /// The surface, and the factor that takes loc0 to our frame.
    fn read(&self, row: &Row, geometry: &Geometry) -> Result<(SeedSurface, f64), Error> {
        Ok(match self {
            Self::PerigeeThrough(point) => (SeedSurface::Perigee(row.vector(point)?), 1.0),
            Self::PerigeeAtOrigin => (SeedSurface::Perigee(Vector3::zeros()), 1.0),
            Self::Surface(id) => {
                let frame = geometry.frame(row, *id)?;
                (SeedSurface::Detector(frame.surface), frame.loc0_scale)
            }
        })
    }
}

fn succeeded(status: &[u8]) -> bool {
    status.eq_ignore_ascii_case(b"ok") || status.eq_ignore_ascii_case(b"success")
}
