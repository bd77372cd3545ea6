//! What few tracks have: a particle of their own, times, and correlated coordinates.

use helixfit_core::algebra::{Float, Portable};
use helixfit_core::batch::{Batch, Entry};
use helixfit_core::fit;
use helixfit_core::itinerary::{self, Status, Time, Traits};
use helixfit_model::event::Coordinate;
use helixfit_model::fit::Times;
use helixfit_model::tracks::{Detail, Reading, TrackRef};
use nalgebra::Vector6;

use super::Setup;
use super::pack::{is_usable_value, is_usable_variance};

/// The time that a track's are counted from in a kernel, so that they keep their digits there.
fn epoch(track: TrackRef) -> f64 {
    let measured = track.details().filter_map(|detail| Some(detail.time?.value)).reduce(f64::min);
    measured.or(track.seed_time().map(|time| time.value)).unwrap_or(0.0)
}

/// `time` as a kernel takes it, unless it is unusable.
fn since(epoch: f64, time: Option<Coordinate>) -> Option<Time<Portable>> {
    let [value, variance] = time.map_or([0.0; 2], |time| [time.value - epoch, time.variance]);
    let is_usable = time.is_none() || (is_usable_value(value) && is_usable_variance(variance));
    is_usable.then(|| Time { value: Portable::of(value), variance: Portable::of(variance) })
}

/// The shear and the variance of a [`itinerary::Detail`], unless the correlation is 1 or more.
fn decorrelated(reading: &Reading, covariance: f64) -> Option<[f64; 2]> {
    if covariance == 0.0 || reading.measured != [true; 2] {
        return Some([0.0; 2]);
    }
    let shear = covariance / reading.variances[1];
    let variance = reading.variances[0] - shear * covariance;
    is_usable_variance(variance).then_some([shear, variance])
}

impl Setup {
    /// `entry` with the details of `track`, if it has any that count.
    #[inline(never)]
    pub(super) fn describe<F: Float>(
        &self,
        track: TrackRef,
        mut entry: Entry,
        batch: &mut Batch<F>,
    ) -> Result<Entry, Status> {
        let (options, epoch) = (&self.options, epoch(track));
        let counted = |time: Option<Coordinate>| time.filter(|_| options.time);
        let is_timed = track.details().any(|detail| counted(detail.time).is_some());
        let seed_time = counted(track.seed_time()).filter(|_| !is_timed && track.seed().is_some());
        let particle = track.hypothesis().unwrap_or(options.assumed());
        let is_correlated = track.details().any(|detail| detail.covariance != 0.0);
        if particle == options.assumed() && !is_timed && seed_time.is_none() && !is_correlated {
            return Ok(entry);
        }

        let detail = |(reading, Detail { covariance, time, .. }): (&Reading, Detail)| {
            let [shear, variance] = decorrelated(reading, covariance)?.map(Portable::of);
            Some(itinerary::Detail { time: since(epoch, counted(time))?, shear, variance })
        };
        let details = track.readings().iter().zip(track.details()).map(detail);
        details
            .clone()
            .all(|detail| detail.is_some())
            .then_some(())
            .ok_or(Status::BadMeasurement)?;
        let traits = Traits {
            ordered: Portable::of(u8::from(track.is_ordered()).into()),
            detailed: Portable::of(1.0),
            time: since(epoch, seed_time).ok_or(Status::BadSeed)?,
            particle: (particle.is_sound().then(|| particle.to_core(options.bremsstrahlung)))
                .ok_or(Status::BadParticle)?,
        };
        batch.describe(&mut entry, &traits, details.flatten());
        Ok(entry)
    }
}

/// The times of `track`, if a kernel has `found` any. Those at the perigee are multiplied by 1 or NaN.
pub(super) fn times(
    track: TrackRef,
    found: &fit::Times<Portable>,
    unless_missing: f64,
) -> Option<Times> {
    let (fit::Times { first, perigee }, epoch) = (found, epoch(track));
    let covariance = perigee.covariance.entries.into_iter().chain([perigee.time.variance]);
    let covariance = Vector6::from_iterator(covariance.map(|x| x.value() * unless_missing));
    let first = [epoch + first.value.value(), first.variance.value()];
    (first[1] > 0.0)
        .then(|| Times::new(epoch + perigee.time.value.value() * unless_missing, covariance, first))
}
