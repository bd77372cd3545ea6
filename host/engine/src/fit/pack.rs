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
#[inline]
pub(super) fn send_for(tracks: &Tracks, row: usize) {
    if let Some(&start) = tracks.offsets().get(row) {
        (start..start + USUAL_HITS).for_each(|reading| prefetch_index(tracks.readings(), reading));
    }
}

#[inline(always)]
fn numbers(&Reading { values, variances, .. }: &Reading) -> [f64; 4] {
    [values[0], values[1], variances[0], variances[1]]
}

/// How many coordinates were measured, if a kernel can take them all.
#[inline(always)]
fn coordinates(reading @ &Reading { measured, values, variances, .. }: &Reading) -> Option<usize> {
    // A sound pixel is told by a few vector instructions.
    const LEAST: [f64; 4] = [(-RANGE).next_up(), (-RANGE).next_up(), 1.0 / RANGE, 1.0 / RANGE];
    let within =
        numbers(reading).into_iter().zip(LEAST).map(|(x, least)| (least <= x) & (x < RANGE));
    if within.fold(true, |all, one| all & one) && measured == [true; 2] {
        return Some(2);
    }
    let usable = |k: usize| is_usable_value(values[k]) && is_usable_variance(variances[k]);
    match measured {
        [true, false] => usable(0).then_some(1),
        [false, true] => usable(1).then_some(1),
        _ => None,
    }
}

impl Setup {
    /// Adds `track` to `batch` as this `row`, or says why it cannot be fitted.
    #[inline(always)]
    pub(super) fn pack<F: Float>(
        &self,
        track: TrackRef,
        row: u32,
        batch: &mut Batch<F>,
    ) -> Result<Queued, Status> {
        let likeness = self.check(track.readings())?;
        let seed = track.seed().map(|seed| self.prior(&seed)).transpose()?;
        let measurements = track.readings().iter();
        let measurements =
            measurements.map(|it| (Geometry::address(it.surface as usize), numbers(it)));
        let mut entry = batch.push(measurements, seed.as_ref(), track.is_ordered());
        if !track.is_plain() {
            entry = self.describe(track, entry, batch)?;
        }
        Ok(Queued { likeness, entry, row })
    }

    /// The [likeness](Queued::likeness) of a track with these `readings`, if they can be fitted.
    #[inline(never)]
    fn check(&self, readings: &[Reading]) -> Result<u32, Status> {
        if readings.len() > MAX_STEPS {
            return Err(Status::TooManySteps);
        }
        let (mut measured, mut outermost, mut layers, mut sound) = (0, 0, 0, true);
        for reading in readings {
            if let (Some(layer), Some(count)) =
                (self.geometry.layer(reading.surface as usize), coordinates(reading))
            {
                (measured, outermost, layers) =
                    (measured + count, layer.max(outermost), layers + layer);
            } else {
                measured += reading.measured.iter().filter(|&&it| it).count();
                sound = false;
            }
        }
        if readings.len() < 3 || measured < self.fitted_parameters {
            return Err(Status::TooFewMeasurements);
        }
        let likeness = (outermost << 16) | ((readings.len() as u32 % 256) << 8) | (layers % 256);
        sound.then_some(likeness).ok_or(Status::BadMeasurement)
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
