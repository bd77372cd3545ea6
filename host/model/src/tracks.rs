//! Many tracks in columns: the form in which a backend takes them.

use std::ops::Range;

use crate::detector::{Detector, GeometryId};
use crate::event::{Coordinate, Hit, Measurement, Particle, Seed, Track, TrackId};

/// The tracks of one detector, as one array for each quantity.
///
/// The id of each surface is looked up once, when its measurement is added. The truth lies in
/// columns of its own, which a fit never reads. Seeds and truth take no memory until one is given.
///
/// ```
/// use helixfit_model::detector::builtin;
/// use helixfit_model::event::{Measurement, TrackId};
/// use helixfit_model::tracks::Tracks;
///
/// let detector = builtin::telescope();
/// let on = |plane: usize| detector.surfaces()[plane].id;
/// let hits = (0..4).map(|k| Measurement::pixel(k as u64, on(k), [0.0; 2], [0.01; 2]));
///
/// let mut tracks = Tracks::new(&detector);
/// tracks.add(0, TrackId::Number(7), hits).ordered(true);
/// assert_eq!(tracks.get(0).measurements().len(), 4);
/// ```
#[derive(Clone, Debug)]
pub struct Tracks {
    detector: Detector,
    events: Vec<u64>,
    ids: Vec<TrackId>,
    offsets: Vec<usize>,
    ordered: Vec<bool>,
    seeds: Sparse<Seed>,
    measurement_ids: Vec<u64>,
    readings: Vec<Reading>,
    /// The ids that the detector lacks. Their rows go on after the detector's.
    unknown_surfaces: Vec<GeometryId>,
    true_particles: Sparse<Particle>,
    true_hits: Sparse<Hit>,
}

/// What a fit needs of a measurement.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// Where its surface stands in [`Detector::surfaces`]. An unknown surface lies past the end.
    pub surface: u32,
    /// Which of loc0 and loc1 were measured.
    pub measured: [bool; 2],
    /// Their values, or 0 where not measured.
    pub values: [f64; 2],
    /// Their variances, or 0 where not measured.
    pub variances: [f64; 2],
}

impl Reading {
    /// Whichever local `coordinates` were measured on the surface in this row of the detector.
    #[inline]
    pub fn new(surface: u32, coordinates: [Option<Coordinate>; 2]) -> Self {
        Self {
            surface,
            measured: coordinates.map(|coordinate| coordinate.is_some()),
            values: coordinates.map(|coordinate| coordinate.map_or(0.0, |c| c.value)),
            variances: coordinates.map(|coordinate| coordinate.map_or(0.0, |c| c.variance)),
        }
    }
}

/// A column that ends with its last value.
#[derive(Clone, Debug)]
struct Sparse<T>(Vec<Option<T>>);

impl<T: Copy> Sparse<T> {
    const EMPTY: Self = Self(Vec::new());

    #[inline]
    fn get(&self, row: usize) -> Option<&T> {
        self.0.get(row)?.as_ref()
    }

    fn set(&mut self, row: usize, value: Option<T>) {
        if value.is_some() && row >= self.0.len() {
            self.0.resize(row + 1, None);
        }
        if let Some(cell) = self.0.get_mut(row) {
            *cell = value;
        }
    }
}

impl Tracks {
    /// No tracks yet, in `detector`. Its surfaces are shared, not copied.
    pub fn new(detector: &Detector) -> Self {
        Self {
            detector: detector.clone(),
            events: Vec::new(),
            ids: Vec::new(),
            offsets: vec![0],
            ordered: Vec::new(),
            seeds: Sparse::EMPTY,
            measurement_ids: Vec::new(),
            readings: Vec::new(),
            unknown_surfaces: Vec::new(),
            true_particles: Sparse::EMPTY,
            true_hits: Sparse::EMPTY,
        }
    }

    /// These `tracks` in columns.
    pub fn of<'t>(detector: &Detector, tracks: impl IntoIterator<Item = &'t Track>) -> Self {
        let mut columns = Self::new(detector);
        tracks.into_iter().for_each(|track| columns.push(track));
        columns
    }

    /// Adds a track. What else is known of it is set through the result.
    pub fn add(
        &mut self,
        event: u64,
        id: TrackId,
        measurements: impl IntoIterator<Item = Measurement>,
    ) -> TrackMut<'_> {
        for Measurement { id, surface, coordinates, truth } in measurements {
            let reading = Reading::new(self.row_of(surface), coordinates);
            self.push_reading(id, reading, truth);
        }
        self.end_track(event, id)
    }

    /// The same where the surfaces' rows are known already. Each measurement is its id, its reading
    /// and its true hit. Panics if a row is not the detector's.
    pub fn add_readings(
        &mut self,
        event: u64,
        id: TrackId,
        measurements: impl IntoIterator<Item = (u64, Reading, Option<Hit>)>,
    ) -> TrackMut<'_> {
        for (id, reading, truth) in measurements {
            let row = reading.surface as usize;
            assert!(row < self.detector.surfaces().len(), "the detector has no row {row}");
            self.push_reading(id, reading, truth);
        }
        self.end_track(event, id)
    }

    #[inline]
    fn push_reading(&mut self, id: u64, reading: Reading, truth: Option<Hit>) {
        self.true_hits.set(self.readings.len(), truth);
        self.measurement_ids.push(id);
        self.readings.push(reading);
    }

    fn end_track(&mut self, event: u64, id: TrackId) -> TrackMut<'_> {
        self.events.push(event);
        self.ids.push(id);
        self.ordered.push(false);
        self.offsets.push(self.readings.len());
        self.get_mut(self.len() - 1)
    }

    fn row_of(&mut self, id: GeometryId) -> u32 {
        self.detector.position(id).unwrap_or_else(|| {
            self.unknown_surfaces.push(id);
            self.detector.surfaces().len() + self.unknown_surfaces.len() - 1
        }) as u32
    }

    /// Adds a copy of `track`.
    pub fn push(&mut self, track: &Track) {
        let added = self.add(track.event, track.id, track.measurements.iter().copied());
        added.ordered(track.ordered).seed(track.seed).particle(track.truth);
    }

    /// The same without its truth, which a fit never reads.
    pub fn push_without_truth(&mut self, track: &Track) {
        let measurements = track.measurements.iter().map(|m| Measurement { truth: None, ..*m });
        self.add(track.event, track.id, measurements).ordered(track.ordered).seed(track.seed);
    }

    /// Removes every track, and keeps the memory.
    pub fn clear(&mut self) {
        self.events.clear();
        self.ids.clear();
        self.offsets.truncate(1);
        self.ordered.clear();
        self.seeds.0.clear();
        self.measurement_ids.clear();
        self.readings.clear();
        self.unknown_surfaces.clear();
        self.true_particles.0.clear();
        self.true_hits.0.clear();
    }

    /// The detector that they are in.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// How many tracks there are.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Track number `row`. Panics if there is none.
    #[inline]
    pub fn get(&self, row: usize) -> TrackRef<'_> {
        assert!(row < self.len(), "there is no track {row} among {}", self.len());
        TrackRef { tracks: self, row }
    }

    /// Track number `row`, to change. Panics if there is none.
    pub fn get_mut(&mut self, row: usize) -> TrackMut<'_> {
        assert!(row < self.len(), "there is no track {row} among {}", self.len());
        TrackMut { tracks: self, row }
    }

    /// Each track in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = TrackRef<'_>> + Clone {
        (0..self.len()).map(|row| TrackRef { tracks: self, row })
    }

    /// A copy of the tracks in these `rows`, in that order.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::new(&self.detector);
        selected.extend(rows.into_iter().map(|row| self.get(row)));
        selected
    }

    /// A copy of each track by itself.
    pub fn to_vec(&self) -> Vec<Track> {
        self.iter().map(TrackRef::to_track).collect()
    }

    /// The event of each track.
    pub fn events(&self) -> &[u64] {
        &self.events
    }

    /// The name of each track within its event.
    pub fn ids(&self) -> &[TrackId] {
        &self.ids
    }

    /// Where each track starts in [`Self::readings`], and where the last one ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The measurements of all tracks.
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }
}

impl<'t> Extend<TrackRef<'t>> for Tracks {
    fn extend<I: IntoIterator<Item = TrackRef<'t>>>(&mut self, tracks: I) {
        for track in tracks {
            let added = self.add(track.event(), track.id(), track.measurements());
            added.ordered(track.is_ordered()).seed(track.seed()).particle(track.particle());
        }
    }
}

impl PartialEq for Tracks {
    fn eq(&self, other: &Self) -> bool {
        self.iter().map(TrackRef::to_track).eq(other.iter().map(TrackRef::to_track))
    }
}

/// One track of a [`Tracks`].
#[derive(Clone, Copy)]
pub struct TrackRef<'t> {
    tracks: &'t Tracks,
    row: usize,
}

impl<'t> TrackRef<'t> {
    /// The number of its event.
    pub fn event(self) -> u64 {
        self.tracks.events[self.row]
    }

    /// Its name within the event.
    pub fn id(self) -> TrackId {
        self.tracks.ids[self.row]
    }

    /// Whether its measurements stand in the order in which the particle left them.
    #[inline]
    pub fn is_ordered(self) -> bool {
        self.tracks.ordered[self.row]
    }

    /// The prior of its fit, if it has one.
    #[inline]
    pub fn seed(self) -> Option<Seed> {
        self.tracks.seeds.get(self.row).copied()
    }

    /// The simulated particle, where it is known.
    pub fn particle(self) -> Option<Particle> {
        self.tracks.true_particles.get(self.row).copied()
    }

    #[inline]
    fn rows(self) -> Range<usize> {
        self.tracks.offsets[self.row]..self.tracks.offsets[self.row + 1]
    }

    /// What a fit needs of its measurements.
    #[inline]
    pub fn readings(self) -> &'t [Reading] {
        &self.tracks.readings[self.rows()]
    }

    /// The ids of its measurements.
    pub fn measurement_ids(self) -> &'t [u64] {
        &self.tracks.measurement_ids[self.rows()]
    }

    /// Its measurements, with their ids and their truth.
    pub fn measurements(self) -> impl ExactSizeIterator<Item = Measurement> + Clone + 't {
        let Tracks { detector, unknown_surfaces, true_hits, .. } = self.tracks;
        self.rows().map(move |row| {
            let Reading { surface, measured, values, variances } = self.tracks.readings[row];
            let (known, surface) = (detector.surfaces(), surface as usize);
            let unknown = || unknown_surfaces[surface - known.len()];
            let coordinate = |k: usize| Coordinate { value: values[k], variance: variances[k] };
            Measurement {
                id: self.tracks.measurement_ids[row],
                surface: known.get(surface).map_or_else(unknown, |surface| surface.id),
                coordinates: [0, 1].map(|k| measured[k].then(|| coordinate(k))),
                truth: true_hits.get(row).copied(),
            }
        })
    }

    /// A copy of it that stands by itself.
    pub fn to_track(self) -> Track {
        Track {
            event: self.event(),
            id: self.id(),
            measurements: self.measurements().collect(),
            ordered: self.is_ordered(),
            seed: self.seed(),
            truth: self.particle(),
        }
    }
}

/// One track of a [`Tracks`], to be changed.
pub struct TrackMut<'t> {
    tracks: &'t mut Tracks,
    row: usize,
}

impl TrackMut<'_> {
    /// Says whether its measurements stand in the order in which the particle left them.
    pub fn ordered(self, ordered: bool) -> Self {
        self.tracks.ordered[self.row] = ordered;
        self
    }

    /// Gives it a prior, or takes that away.
    pub fn seed(self, seed: Option<Seed>) -> Self {
        self.tracks.seeds.set(self.row, seed);
        self
    }

    /// Gives it a simulated particle, or takes that away.
    pub fn particle(self, particle: Option<Particle>) -> Self {
        self.tracks.true_particles.set(self.row, particle);
        self
    }
}
