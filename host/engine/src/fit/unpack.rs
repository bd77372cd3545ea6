//! From a kernel's numbers to the columns of the fits.

use helixfit_core::algebra::{Float, Portable};
use helixfit_core::batch::{Array, Lists};
use helixfit_core::fit::{Outcome, PASSIVE, Role, Status, SurfaceState};
use helixfit_core::itinerary::{DEFERRED, Itinerary, Stop, Summary};
use helixfit_core::linear::Vector5;
use helixfit_model::fits::FitsMut;
use helixfit_model::tracks::TrackRef;
use helixfit_model::trajectory::parameters_from_core;
use prefetch_index::prefetch_index;

use super::pack::AHEAD;
use super::{Crossing, Residual, Setup, State, details};

/// How the track in `lane` ended, unless it was deferred.
#[inline]
pub(super) fn status<F: Float>(lists: &Lists<F>, lane: usize) -> Option<Status> {
    let code = lists.record::<Summary<_>>(Array::Summaries, lane, 0).verdict.code().value();
    (code != DEFERRED).then(|| Status::ALL[code as usize])
}

/// Starts to bring a `row` of the wider columns into the cache.
#[inline(always)]
fn send_for(fits: &FitsMut, row: usize) {
    prefetch_index(&fits.perigee, row);
    prefetch_index(&fits.states, row);
    prefetch_index(&fits.times, row);
    if let (Some(covariance), Some(first)) = (fits.covariance.get(row), fits.first.get(row)) {
        prefetch_index(covariance, 0);
        prefetch_index(covariance, 8);
        prefetch_index(first.parameters.as_slice(), 0);
        prefetch_index(first.variances.as_slice(), 0);
    }
}

#[inline(always)]
fn state([parameters, variances]: &[Vector5<Portable>; 2]) -> State {
    State {
        parameters: parameters_from_core(parameters),
        variances: parameters_from_core(variances),
    }
}

impl Setup {
    /// Fills `row` from the `lane` of a `track` that has a result, all but its states.
    #[inline]
    pub(super) fn unpack<F: Float>(
        &self,
        lists: &Lists<F>,
        lane: usize,
        track: TrackRef,
        fits: &mut FitsMut,
        row: usize,
    ) {
        send_for(fits, row + AHEAD);
        let summary: Summary<_> = lists.record(Array::Summaries, lane, 0);
        let outcome: Outcome<_> = lists.record(Array::Outcomes, lane, 0);
        let unless_missing = if outcome.has_perigee.value() > 0.0 { 1.0 } else { f64::NAN };
        fits.status[row] = Status::Ok;
        fits.perigee[row] = parameters_from_core(&outcome.perigee) * unless_missing;
        fits.covariance[row] = outcome.covariance.upper.map(|x| x.value() * unless_missing);
        fits.first_surface[row] = self.geometry.id(summary.first_surface.value());
        fits.first[row] = state(&outcome.first);
        let times = self.options.time.then(|| lists.record(Array::Times, lane, 0));
        fits.times[row] =
            times.and_then(|it| details::times(track, &it, unless_missing)).map(Box::new);
        fits.charge[row] =
            track.hypothesis().or(self.options.hypothesis).map_or(1.0, |it| it.charge as f32);
        fits.chi2[row] = outcome.chi2.value();
        fits.ndf[row] =
            (outcome.coordinates.value() as u32).saturating_sub(self.fitted_parameters as u32);
        fits.outliers[row] = outcome.outliers.value() as u32;
        fits.repairs[row] = outcome.repairs.value() as u32;
        let passed_by = outcome.passed_by.value() as u32;
        fits.holes[row] = (summary.holes.value() as u32).saturating_sub(passed_by % PASSIVE as u32);
        fits.route[row] = summary.digest.value() as u32 + passed_by / PASSIVE as u32;
    }

    /// The `track` in `lane` on each surface from its seed to its last measurement, missed ones too.
    pub(super) fn crossings<F: Float>(
        &self,
        lists: &Lists<F>,
        lane: usize,
        track: TrackRef,
    ) -> Vec<Crossing> {
        let Itinerary { marks, .. } = lists.record(Array::Itineraries, lane, 0);
        let end = marks.end.value().min(marks.last.value() + 1.0);
        let crossing = |row: usize| {
            let stop: Stop<_> = lists.record(Array::Stops, lane, row);
            let on: SurfaceState<_> = lists.record(Array::States, lane, row);
            let surface = self.geometry.surface(stop.surface.value())?;
            let role = match Role::ALL[on.role.value() as usize] {
                Role::Passive if surface.sensitive => Role::Hole,
                role => role,
            };
            let mut crossing = Crossing::new(
                surface.id,
                role,
                [&on.predicted, &on.filtered, &on.smoothed].map(state),
            );
            crossing.chi2 = on.chi2.value();
            if let Some(number) = (stop.reading.value() as usize).checked_sub(1) {
                let ([values, variances], measured) =
                    (on.unbiased, track.readings()[number].measured);
                let residual = |k: usize| Residual {
                    value: values[k].value(),
                    variance: variances[k].value(),
                };
                crossing.measurement = Some(track.measurement_ids()[number]);
                crossing.residuals = [0, 1].map(|k| measured[k].then(|| residual(k)));
            }
            Some(crossing)
        };
        (marks.start.value() as usize..end as usize).filter_map(crossing).collect()
    }
}
