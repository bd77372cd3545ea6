//! From columns to a kernel's format. Tracks that no kernel could fit are refused here.

use helixfit_core::algebra::{Float, Portable, Record};
use helixfit_core::batch::{Batch, Entry};
use helixfit_core::geometry::PERIGEE;
use helixfit_core::itinerary::{self, MAX_STEPS, Status};
use helixfit_model::event::{Seed, SeedSurface};
use helixfit_model::tracks::{Reading, TrackRef, Tracks};
use helixfit_model::trajectory::{parameters_to_core, to_core};
use nalgebra::Vector3;
use prefetch_index::prefetch_index;

use super::Setup;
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

/// Starts to bring the readings of the track in `row` into the cache, if there is one.
#[inline]
pub(super) fn send_for(tracks: &Tracks, row: usize) {
    if let Some(&[start, end]) = tracks.offsets().get(row..row + 2) {
        (start..end).for_each(|reading| prefetch_index(tracks.readings(), reading));
    }
}

impl Setup {
    /// Adds `track` to `batch`, or says why it cannot be fitted.
    #[inline]
    pub(super) fn pack<F: Float>(
        &self,
        track: TrackRef,
        batch: &mut Batch<F>,
    ) -> Result<Entry, Status> {
        self.check(track.readings())?;
        let seed = track.seed().map(|seed| self.prior(&seed)).transpose()?;
        let measurements = track.readings().iter().map(|reading| {
            let ([loc0, loc1], [variance0, variance1]) = (reading.values, reading.variances);
            (Geometry::address(reading.surface as usize), [loc0, loc1, variance0, variance1])
        });
        let mut entry = batch.push(measurements, seed.as_ref(), track.is_ordered());
        if !track.is_plain() {
            self.describe(track, &mut entry, batch)?;
        }
        Ok(entry)
    }

    /// A number that is close for tracks which are likely to cross the same layers. Lanes
    /// that hold such tracks mostly agree on what to do.
    #[inline]
    pub(super) fn likeness(&self, readings: &[Reading]) -> u32 {
        let layers = readings.iter().map(|reading| self.geometry.layer(reading.surface as usize));
        let (outermost, sum) = layers
            .fold((0, 0_u32), |(most, sum), layer| (layer.max(most), sum.wrapping_add(layer)));
        (outermost << 22) | ((readings.len() as u32 % (1 << 8)) << 14) | (sum % (1 << 14))
    }

    #[inline]
    fn check(&self, readings: &[Reading]) -> Result<(), Status> {
        let surfaces = self.geometry.detector().surfaces().len();
        let (mut coordinates, mut sound) = (0, true);
        for Reading { surface, measured, values, variances, .. } in readings {
            let usable = |k: usize| {
                !measured[k] | (is_usable_value(values[k]) & is_usable_variance(variances[k]))
            };
            sound &= usable(0)
                & usable(1)
                & (measured[0] | measured[1])
                & ((*surface as usize) < surfaces);
            coordinates += usize::from(measured[0]) + usize::from(measured[1]);
        }
        match readings.len() {
            count if count > MAX_STEPS => Err(Status::TooManySteps),
            count if count < 3 || coordinates < self.fitted_parameters => {
                Err(Status::TooFewMeasurements)
            }
            _ => sound.then_some(()).ok_or(Status::BadMeasurement),
        }
    }

    #[inline]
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
