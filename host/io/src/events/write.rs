//! Simulated events and their seeds, in ACTS's layout.

use std::io::Write;
use std::path::Path;

use nalgebra::Vector3;
use serde::{Serialize, Serializer};

use super::names::{HITS, MAP, MEASUREMENTS, file_name};
use super::track_id::BARCODE;
use crate::Error;
use helixfit_model::event::{Measurement, Particle, SeedSurface, TrackId};
use helixfit_model::tracks::{TrackRef, Tracks};

const PARTICLE_COLUMNS: &str = "particle_type,process,vx,vy,vz,vt,px,py,pz,m,q";
const HIT_COLUMNS: &str =
    "geometry_id,tx,ty,tz,tt,tpx,tpy,tpz,te,deltapx,deltapy,deltapz,deltae,index";
const MEASUREMENT_COLUMNS: &str = "measurement_id,geometry_id,local_key,local0,local1,phi,theta,time,\
    var_local0,var_local1,var_phi,var_theta,var_time,global_x,global_y,global_z";
const SEED_COLUMNS: &str = "ref_x,ref_y,ref_z,loc0,loc1,phi,theta,qop,time,\
    var_loc0,var_loc1,var_phi,var_theta,var_qop,var_time";
/// A seed's time is 0, and this is its variance: (10 ns)², in mm².
const TIME_VARIANCE: f64 = 9e6;

type Rows = csv::Writer<std::fs::File>;

/// A number, or a plain 0 if there is none.
struct OrZero(Option<f64>);

impl Serialize for OrZero {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Some(number) => out.serialize_f64(number),
            None => out.serialize_u8(0),
        }
    }
}

/// Writes the four files of an event. Each track is a particle of this mass, with its measurements
/// in the order of flight; a particle that left none is a track without measurements.
pub fn write_event(folder: &Path, number: u64, tracks: &Tracks, mass: f64) -> Result<(), Error> {
    let table = |kind, header: &str, write_rows: &dyn Fn(&mut Rows) -> csv::Result<()>| {
        let path = folder.join(file_name(number, kind));
        let written = writer().from_path(&path).and_then(|mut rows| {
            rows.write_record(header.split(','))?;
            write_rows(&mut rows)?;
            Ok(rows.flush()?)
        });
        written.map_err(|cause| Error::writing(&path, &unwrapped(cause)))
    };
    let barcode = BARCODE.join(",");
    let measurements = || tracks.iter().flat_map(TrackRef::measurements);

    table("particles", &format!("{barcode},{PARTICLE_COLUMNS}"), &|rows| {
        tracks.iter().try_for_each(|track| {
            let Some(Particle { pdg, vertex, momentum, charge }) = track.particle() else {
                return Ok(());
            };
            let start = (xyz(vertex), OrZero(track.true_time()), xyz(momentum));
            rows.serialize((parts(track.id()), pdg, 0, start, mass, charge))
        })
    })?;
    table(HITS, &format!("{barcode},{HIT_COLUMNS}"), &|rows| {
        for track in tracks.iter() {
            for (index, measurement) in track.measurements().enumerate() {
                let Some(hit) = measurement.truth else { continue };
                let energy = (hit.momentum.norm_squared() + mass * mass).sqrt() as f32;
                let (position, momentum) = ((xyz(hit.position), 0), (xyz(hit.momentum), energy));
                rows.serialize((
                    parts(track.id()),
                    measurement.surface.0,
                    position,
                    momentum,
                    [0; 4],
                    index,
                ))?;
            }
        }
        Ok(())
    })?;
    table(MEASUREMENTS, MEASUREMENT_COLUMNS, &|rows| {
        measurements().try_for_each(|Measurement { id, surface, coordinates, time, .. }| {
            let key = 2 * u8::from(coordinates[0].is_some())
                + 4 * u8::from(coordinates[1].is_some())
                + 64 * u8::from(time.is_some());
            let values = coordinates.map(|measured| measured.map_or(0.0, |it| it.value));
            let variances = coordinates.map(|measured| measured.map_or(0.0, |it| it.variance));
            rows.serialize((
                id,
                surface.0,
                char::from(key),
                values,
                (0, 0, OrZero(time.map(|it| it.value))),
                variances,
                (0, 0, OrZero(time.map(|it| it.variance))),
                ["nan"; 3],
            ))
        })
    })?;
    table(MAP, "measurement_id,hit_id", &|rows| {
        let with_hit = measurements().filter(|measurement| measurement.truth.is_some());
        with_hit
            .enumerate()
            .try_for_each(|(hit, measurement)| rows.serialize((measurement.id, hit)))
    })
}

/// A table of seeds on perigees.
pub struct SeedWriter<W: Write>(csv::Writer<W>);

impl<W: Write> SeedWriter<W> {
    pub fn new(out: W) -> std::io::Result<Self> {
        let mut rows = writer().from_writer(out);
        let header = ["event"].into_iter().chain(BARCODE).chain(SEED_COLUMNS.split(','));
        rows.write_record(header).map_err(unwrapped)?;
        Ok(Self(rows))
    }

    pub fn write(&mut self, tracks: &Tracks) -> std::io::Result<()> {
        for track in tracks.iter() {
            let Some(seed) = track.seed() else { continue };
            let SeedSurface::Perigee(point) = seed.surface else { continue };
            let state = (seed.parameters.as_slice(), 0, seed.variances.as_slice(), TIME_VARIANCE);
            self.0
                .serialize((track.event(), parts(track.id()), xyz(point), state))
                .map_err(unwrapped)?;
        }
        self.0.flush()
    }
}

fn writer() -> csv::WriterBuilder {
    let mut builder = csv::WriterBuilder::new();
    builder.has_headers(false).buffer_capacity(1 << 16);
    builder
}

/// The system's own error, so that a full disk is known as such.
fn unwrapped(error: csv::Error) -> std::io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => std::io::Error::new(cause.kind(), cause.to_string()),
        _ => error.into(),
    }
}

fn parts(id: TrackId) -> [u64; 5] {
    match id {
        TrackId::Barcode(parts) => parts.map(u64::from),
        TrackId::Number(number) => [0, 0, number, 0, 0],
        _ => unreachable!("every kind of id of the model is listed here"),
    }
}

fn xyz(vector: Vector3<f64>) -> [f64; 3] {
    vector.into()
}
