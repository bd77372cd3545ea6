//! The particles, their hits, and the map from measurements to hits.

use std::cmp::Reverse;
use std::mem::replace;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::catalogue::TruthFiles;
use super::groups::{Groups, Member, order_by};
use super::measurements::Measurements;
use super::track_id::IdColumns;
use crate::geometry::Geometry;
use crate::table::Table;
use crate::{Error, ParticlesFrom, Source};
use helixfit_model::error::printable;
use helixfit_model::event::{Hit, Particle, TrackId};
use helixfit_model::particle::Hypothesis;

/// Which particle left which measurement.
pub struct Truth {
    /// Every particle that is listed or has a hit. The other fields refer to them by position.
    particles: Vec<Entry>,
    positions: HashMap<TrackId, usize>,
    /// Whether the event has a particles file.
    listed: bool,
    hits: Vec<HitRow>,
    /// For each of the hits, or empty if they are not wanted.
    true_hits: Vec<Hit>,
    /// Rows of the measurements and of the hits, sorted.
    links: Vec<(usize, usize)>,
}

struct Entry {
    id: TrackId,
    start: Option<Start>,
    measurements: usize,
}

/// A row of the particles.
#[derive(Clone, Copy)]
pub struct Start {
    pub particle: Particle,
    /// These two are read only if they are asked for.
    pub time: Option<f64>,
    pub hypothesis: Option<Hypothesis>,
}

struct HitRow {
    particle: usize,
    surface: u64,
    /// Its `index` along the flight and its time. Each is NaN where the file does not give it.
    sequence: [f64; 2],
}

/// Which rows of the measurements and of the hits the map names.
struct Mapped {
    measurements: Vec<bool>,
    hits: Vec<bool>,
}

impl Mapped {
    fn nothing(measurements: usize, hits: usize) -> Self {
        Self { measurements: vec![false; measurements], hits: vec![false; hits] }
    }
}

impl Truth {
    pub fn read(
        files: &TruthFiles,
        measurements: &Measurements,
        geometry: &Geometry,
        source: &Source,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut truth = Self {
            particles: Vec::new(),
            positions: HashMap::default(),
            listed: !files.particles.is_empty(),
            hits: Vec::with_capacity(measurements.len()),
            true_hits: Vec::new(),
            links: Vec::with_capacity(measurements.len()),
        };
        files.particles.iter().try_for_each(|path| truth.read_particles(path, source, notes))?;
        truth.read_hits(&files.hits, source.true_hits, notes)?;
        truth.read_map(files, measurements, geometry, notes)?;
        Ok(truth)
    }

    #[inline]
    fn enter(&mut self, id: TrackId) -> usize {
        self.positions.get(&id).copied().unwrap_or_else(|| self.enter_new(id))
    }

    fn enter_new(&mut self, id: TrackId) -> usize {
        self.positions.insert(id, self.particles.len());
        self.particles.push(Entry { id, start: None, measurements: 0 });
        self.particles.len() - 1
    }

    fn read_particles(
        &mut self,
        path: &Path,
        source: &Source,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let mut table = Table::open(path, &IdColumns::LANDMARKS)?;
        let ids = IdColumns::of(&table)?;
        let [pdg, charge] = table.columns(["particle_type", "q"])?;
        let vertex = table.columns(["vx", "vy", "vz"])?;
        let momentum = table.columns(["px", "py", "pz"])?;
        let is_assumed = source.particles_from == Some(ParticlesFrom::Truth);
        let time = if source.time { table.optional("vt")? } else { None };
        let mass = if is_assumed { table.optional("m")? } else { None };
        let mut seen = HashSet::default();
        while let Some(row) = table.next_row()? {
            let id = ids.read(&row)?;
            if !seen.insert(id) {
                let error = row.error(format!("duplicate particle {id}"));
                return Err(error.advise("each id may appear once in an event"));
            }
            let particle = Particle {
                pdg: row.finite(pdg)? as i32,
                vertex: row.point(vertex)?,
                momentum: row.point(momentum)?,
                charge: row.finite(charge)?,
            };
            let [time, mass] =
                [time, mass].map(|column| column.map(|it| row.finite(it)).transpose());
            let (time, mass) = (time?, mass?);
            let hypothesis = is_assumed.then(|| as_hypothesis(&particle, mass)).flatten();
            let (position, start) = (self.enter(id), Start { particle, time, hypothesis });
            self.particles[position].start.get_or_insert(start);
        }
        notes.extend(table.doubt());
        Ok(())
    }

    fn read_hits(
        &mut self,
        path: &Path,
        true_hits: bool,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let mut table = Table::open(path, &IdColumns::LANDMARKS)?;
        let ids = IdColumns::of(&table)?;
        let surface = table.column("geometry_id")?;
        let position = table.columns(["tx", "ty", "tz"])?;
        let momentum = table.columns(["tpx", "tpy", "tpz"])?;
        let sequence = [table.optional("index")?, table.optional("tt")?];
        while let Some(row) = table.next_row()? {
            let particle = self.enter(ids.read(&row)?);
            if true_hits {
                let (position, momentum) = (row.point(position)?, row.point(momentum)?);
                self.true_hits.push(Hit { position, momentum });
            }
            let given = |column: Option<_>| column.and_then(|column| row.real(column).ok());
            let [index, time] = sequence.map(given);
            // ACTS writes −1 for an index that it does not know.
            let sequence = [index.filter(|&it| it >= 0.0), time].map(|it| it.unwrap_or(f64::NAN));
            self.hits.push(HitRow { particle, surface: row.id(surface)?, sequence });
        }
        notes.extend(table.doubt());
        Ok(())
    }

    fn read_map(
        &mut self,
        files: &TruthFiles,
        measurements: &Measurements,
        geometry: &Geometry,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let mut table = Table::open(&files.map, &["measurement_id", "hit_id"])?;
        let [measurement_id, hit_id] = table.columns(["measurement_id", "hit_id"])?;
        let mut mapped = Mapped::nothing(measurements.len(), self.hits.len());
        while let Some(row) = table.next_row()? {
            let measurement = measurements.referred_to(row.id(measurement_id)?, &row)?;
            let number = row.id(hit_id)? as usize;
            let hit = self.hits.get(number).ok_or_else(|| {
                let (path, rows) = (files.hits.display(), self.hits.len());
                row.error(format!("hit {number} is not among the {rows} rows of {path}"))
                    .advise("is that file cut off, or from another run?")
            })?;
            let (id, surface) = (measurements.id(measurement), measurements.surface(measurement));
            if hit.surface != surface.0 && geometry.surface(hit.surface) != Some(surface) {
                let (path, other) = (files.hits.display(), hit.surface);
                let cause = format!(
                    "measurement {id} is on surface {surface}, but its hit {number} is on {other}"
                );
                return Err(row.error(cause).advise(format!(
                    "a hit's id is its row in {path}: was that file sorted, or this line cut off?"
                )));
            }
            (mapped.measurements[measurement], mapped.hits[number]) = (true, true);
            if !self.is_nobody(hit.particle) {
                self.particles[hit.particle].measurements += 1;
                self.links.push((measurement, number));
            }
        }
        self.links.sort_unstable();
        notes.extend(table.doubt());
        if self.map_ends_early(&mapped, measurements, geometry) {
            notes.push(format!(
                "{} seems to end early: it omits measurements and hits that lie on the same \
                 surfaces, so tracks lack them",
                printable(files.map.display())
            ));
        }
        Ok(())
    }

    /// Noise has no hit, and a lost hit has no measurement. A map that is cut off leaves both over,
    /// on one surface: at the measurement that follows its last, or at most of those that it omits.
    fn map_ends_early(
        &self,
        mapped: &Mapped,
        measurements: &Measurements,
        geometry: &Geometry,
    ) -> bool {
        let omitted = || (0..measurements.len()).filter(|&row| !mapped.measurements[row]);
        if omitted().next().is_none() {
            return false;
        }
        let left_over = self.hits.iter().zip(&mapped.hits).filter(|(_, is_mapped)| !**is_mapped);
        let surfaces: HashSet<_> =
            left_over.filter_map(|(hit, _)| geometry.surface(hit.surface)).collect();
        let has_hit = |row: usize| surfaces.contains(&measurements.surface(row));
        let next = mapped.measurements.iter().rposition(|&it| it).map_or(0, |last| last + 1);
        (next < measurements.len() && has_hit(next))
            || 2 * omitted().filter(|&row| has_hit(row)).count() > omitted().count()
    }

    /// To ACTS the id 0 means no particle; to traccc it is the first, and is listed.
    fn is_nobody(&self, particle: usize) -> bool {
        match self.particles[particle] {
            Entry { id: TrackId::Barcode([0, 0, 0, 0, 0]), start: None, .. } => true,
            Entry { id: TrackId::Number(0), start: None, .. } => self.listed,
            _ => false,
        }
    }

    /// A group for each particle that left a measurement. One that two particles left is in both.
    pub fn groups(&self, measurements: &Measurements) -> Groups {
        // A counting sort of the links by particle.
        let counts = self.particles.iter().map(|entry| entry.measurements);
        let mut ends: Vec<_> =
            counts.scan(0, |sum, count| Some(replace(sum, *sum + count))).collect();
        let mut sorted = vec![Member { row: 0, hit: None }; self.links.len()];
        for &(row, hit) in &self.links {
            let end = &mut ends[self.hits[hit].particle];
            sorted[*end] = Member { row, hit: Some(hit) };
            *end += 1;
        }
        let mut measured: Vec<_> =
            self.particles.iter().zip(ends).filter(|(entry, _)| entry.measurements > 0).collect();
        measured.sort_unstable_by_key(|(entry, _)| entry.id);

        let (mut groups, mut members) = (Groups::default(), Vec::new());
        for (entry, end) in measured {
            members.clear();
            members.extend_from_slice(&sorted[end - entry.measurements..end]);
            measurements.tidy(&mut members);
            let ordered = (0..2).any(|by| {
                let place = |hit: usize| self.hits[hit].sequence[by];
                order_by(&mut members, |member| member.hit.map_or(f64::NAN, place))
            });
            if !ordered {
                measurements.tidy(&mut members);
            }
            groups.push(entry.id, Some(entry.id), ordered, &members);
        }
        groups
    }

    /// Where a particle was on this row of the hits, if that was asked for.
    #[inline]
    pub fn hit(&self, row: usize) -> Option<Hit> {
        self.true_hits.get(row).copied()
    }

    /// The particles behind the measurement on this row, each with the row of its hit.
    pub fn behind(&self, row: usize) -> impl Iterator<Item = (TrackId, usize)> {
        let first = self.links.partition_point(|link| link.0 < row);
        let links = self.links[first..].iter().take_while(move |link| link.0 == row);
        links.map(|&(_, hit)| (self.particles[self.hits[hit].particle].id, hit))
    }

    /// The particle that left most of these measurements; of several, that with the least id.
    pub fn majority(&self, rows: &[usize]) -> Option<TrackId> {
        let mut votes: Vec<_> =
            rows.iter().flat_map(|&row| self.behind(row)).map(|it| it.0).collect();
        votes.sort_unstable();
        votes.chunk_by(|a, b| a == b).min_by_key(|same| Reverse(same.len())).map(|same| same[0])
    }

    pub fn start(&self, id: TrackId) -> Option<Start> {
        self.particles[*self.positions.get(&id)?].start
    }

    /// How many measurements some particle left.
    pub fn measurements_left(&self) -> usize {
        self.links.chunk_by(|a, b| a.0 == b.0).count()
    }

    pub fn particles_without_hits(&self) -> usize {
        self.particles
            .iter()
            .filter(|entry| entry.start.is_some() && entry.measurements == 0)
            .count()
    }

    /// Whether the particles file omits a particle that left a measurement.
    pub fn lacks_particles(&self) -> bool {
        self.listed && self.particles.iter().any(|it| it.start.is_none() && it.measurements > 0)
    }
}

/// The mass and the charge of `particle`. The known ones have more digits than a file's `mass`.
fn as_hypothesis(particle: &Particle, mass: Option<f64>) -> Option<Hypothesis> {
    let known = Hypothesis::of_pdg(particle.pdg).map(|known| known.mass);
    let known = known.filter(|known| mass.is_none_or(|mass| (mass / known - 1.0).abs() < 1e-5));
    Some(Hypothesis::new(particle.pdg, known.or(mass)?, particle.charge))
}
