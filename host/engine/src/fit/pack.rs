//! From columns to a kernel's format. Tracks that no kernel could fit are refused here.

use helixfit_core::algebra::{Float, Portable, Record};
use helixfit_core::batch::Batch;
use helixfit_core::geometry::PERIGEE;
use helixfit_core::itinerary::{self, MAX_STEPS, Status};
use helixfit_model::event::{Seed, SeedSurface};
use helixfit_model::tracks::{Reading, TrackRef, Tracks};
use helixfit_model::trajectory::{parameters_to_core, to_core};
use nalgebra::Vector3;
use prefetch_index::prefetch_index;

use super::Setup;
use super::queue::Queued;
use crate::Error;
use crate::geometry::Geometry;

/// Values and variances stay within this factor of 1, so that single precision holds their squares.
const RANGE: f64 = 1e18;

#[inline]
pub(super) fn is_usable_value(value: f64) -> bool {
    value.abs() < RANGE
}

#[inline]
pub(super) fn is_usable_variance(variance: f64) -> bool {
    (1.0 / RANGE..RANGE).contains(&variance)
}

/// How many tracks early the memory of each is sent for.
pub(super) const AHEAD: usize = 6;

/// So many of its readings are. A fixed number needs no loop.
const USUAL_HITS: usize = 16;

/// Starts to bring the readings of the track in `row` into the cache, if there is one.
#[inline(always)]
fn send_for(tracks: &Tracks, row: usize) {
    if let Some(&start) = tracks.offsets().get(row) {
        (start..start + USUAL_HITS).for_each(|reading| prefetch_index(tracks.readings(), reading));
    }
}

#[inline(always)]
fn numbers(&Reading { values, variances, .. }: &Reading) -> [f64; 4] {
    [values[0], values[1], variances[0], variances[1]]
}

/// Runs `work` as compiled for this processor's vectors, of which one then holds a whole reading.
fn with_wide_vectors(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work);
}

/// Whether anything was measured, and a kernel can take all of it.
#[inline(always)]
fn is_usable(&Reading { measured, values, variances, .. }: &Reading) -> bool {
    let usable = |k: usize| is_usable_value(values[k]) && is_usable_variance(variances[k]);
    measured != [false; 2] && (0..2).all(|k| !measured[k] || usable(k))
}

/// What is seen of a track's readings while they are packed. It does not branch on their numbers.
#[derive(Default)]
struct Screening {
    /// For each of a reading's numbers, all bits once it was none that a pixel may have.
    unusable: [u64; 4],
    /// Whether any reading is no pixel, or is on an unknown surface.
    unusual: bool,
    outermost: u32,
    /// The sum of their layers.
    layers: u32,
}

impl Screening {
    #[inline(always)]
    fn add(&mut self, reading: &Reading, layer: Option<u32>) {
        const LEAST: [f64; 4] = [(-RANGE).next_up(), (-RANGE).next_up(), 1.0 / RANGE, 1.0 / RANGE];
        let numbers = numbers(reading);
        for k in 0..4 {
            let usable = (LEAST[k] <= numbers[k]) & (numbers[k] < RANGE);
            self.unusable[k] |= if usable { 0 } else { u64::MAX };
        }
        self.unusual |= layer.is_none() | (reading.measured != [true; 2]);
        let layer = layer.unwrap_or(0);
        (self.outermost, self.layers) = (self.outermost.max(layer), self.layers + layer);
    }

    #[inline(always)]
    fn saw_only_sound_pixels(&self) -> bool {
        !self.unusual && self.unusable == [0; 4]
    }

    /// The [likeness](Queued::likeness) of a track with so many `hits`.
    #[inline(always)]
    fn likeness(&self, hits: u32) -> u32 {
        (self.outermost << 16) | ((hits % 256) << 8) | (self.layers % 256)
    }
}

impl Setup {
    /// Packs these `rows` of `tracks` in place of what `batch` holds. For each in turn, `note` is given
    /// its place among them, and the packed track or the reason why it cannot be fitted.
    pub(super) fn pack<F: Float>(
        &self,
        tracks: &Tracks,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        batch: &mut Batch<F>,
        mut note: impl FnMut(usize, Result<Queued, Status>),
    ) -> Result<(), Error> {
        let lengths = rows.clone().map(|number| tracks.get(number).readings().len());
        let readings = lengths.filter(|&length| length <= MAX_STEPS).sum();
        batch.reset(rows.len(), readings).map_err(|_| Error::HostMemory(rows.len()))?;
        with_wide_vectors(
            #[inline(always)]
            || {
                for (row, number) in rows.enumerate() {
                    send_for(tracks, number + AHEAD);
                    note(row, self.pack_one(tracks.get(number), row as u32, batch));
                }
            },
        );
        Ok(())
    }

    /// No entry leads to what a refused track has left in the `batch`.
    #[inline(always)]
    fn pack_one<F: Float>(
        &self,
        track: TrackRef,
        row: u32,
        batch: &mut Batch<F>,
    ) -> Result<Queued, Status> {
        let (readings, mut screening) = (track.readings(), Screening::default());
        if readings.len() > MAX_STEPS {
            return Err(Status::TooManySteps);
        }
        let mut entry = batch.push(
            readings.len(),
            track.is_ordered(),
            #[inline(always)]
            |hit| {
                let position = readings[hit].surface as usize;
                screening.add(&readings[hit], self.geometry.layer(position));
                (Geometry::address(position), numbers(&readings[hit]))
            },
        );
        if readings.len() < 3 || !screening.saw_only_sound_pixels() {
            self.check(readings)?;
        }
        if let Some(seed) = track.seed() {
            batch.add_seed(&mut entry, &self.prior(&seed)?);
        }
        if !track.is_plain() {
            entry = self.describe(track, entry, batch)?;
        }
        Ok(Queued { likeness: screening.likeness(entry.hits), entry, row })
    }

    /// Whether a track with these `readings` can be fitted. One of three sound pixels always can.
    #[inline(never)]
    fn check(&self, readings: &[Reading]) -> Result<(), Status> {
        let (mut measured, mut sound) = (0, true);
        for reading in readings {
            measured += reading.measured.iter().filter(|&&it| it).count();
            sound &= self.geometry.layer(reading.surface as usize).is_some() && is_usable(reading);
        }
        if readings.len() < 3 || measured < self.fitted_parameters {
            return Err(Status::TooFewMeasurements);
        }
        sound.then_some(()).ok_or(Status::BadMeasurement)
    }

    #[inline(always)]
    fn prior(&self, seed: &Seed) -> Result<itinerary::Seed<Portable>, Status> {
        let (surface, origin) = match seed.surface {
            SeedSurface::Perigee(centre) => (PERIGEE as u32, centre),
            SeedSurface::Detector(id) => {
                let position = self.geometry.detector().position(id).ok_or(Status::BadSeed)?;
                (Geometry::address(position), Vector3::zeros())
            }
            _ => return Err(Status::BadSeed),
        };
        let (mut parameters, variances) = (seed.parameters, seed.variances * self.options.inflate);
        if parameters[4] == 0.0 && !self.options.has_field() {
            parameters[4] = self.options.assumed().charge / self.options.momentum;
        }
        let sound = parameters.iter().chain(&origin).all(|&x| is_usable_value(x))
            && variances.iter().all(|&variance| is_usable_variance(variance))
            && (0.0..=f64::from(std::f32::consts::PI)).contains(&parameters[3]);
        let seed = itinerary::Seed {
            surface: Portable::of(surface.into()),
            origin: to_core(&origin),
            parameters: parameters_to_core(&parameters),
            variances: parameters_to_core(&variances),
            ..Record::zero(Portable::NEW)
        };
        sound.then_some(seed).ok_or(Status::BadSeed)
    }
}
