//! From a kernel's numbers to a [`Solution`].

use helixfit_core::algebra::Portable;
use helixfit_core::batch::{Itinerary, Stop};
use helixfit_core::fit::{Outcome, Role, Status, SurfaceState};
use helixfit_core::linear::Vector5;
use helixfit_model::fits::{FitsMut, triangle_position};
use helixfit_model::tracks::TrackRef;
use helixfit_model::trajectory::parameters_from_core;

use super::{Crossing, Residual, State};
use crate::navigate::Navigator;

/// Fills `row`, all but its states.
#[inline]
pub(super) fn solution(
    navigator: &Navigator,
    itinerary: &Itinerary,
    outcome: &Outcome<Portable>,
    fits: &mut FitsMut,
    row: usize,
) {
    fits.status[row] = Status::ALL[outcome.status.value() as usize];
    if fits.status[row] != Status::Ok {
        return;
    }
    fits.perigee[row] = parameters_from_core(&outcome.perigee);
    for (i, j) in (0..5).flat_map(|i| (i..5).map(move |j| (i, j))) {
        fits.covariance[row][triangle_position(i, j)] = outcome.covariance[(i, j)].value();
    }
    fits.first_surface[row] = navigator.id(&itinerary.stops[itinerary.first]);
    fits.first[row] = state(&outcome.first);
    fits.chi2[row] = outcome.chi2.value();
    fits.ndf[row] =
        outcome.coordinates.value() as u32 - navigator.options().fitted_parameters() as u32;
    fits.outliers[row] = outcome.outliers.value() as u32;
    fits.repairs[row] = outcome.repairs.value() as u32;
}

pub(super) fn states(
    navigator: &Navigator,
    track: TrackRef,
    itinerary: &Itinerary,
    states: &[SurfaceState<Portable>],
) -> Box<[Crossing]> {
    let crossings = itinerary.way_out().iter().zip(states);
    crossings.filter_map(|(stop, on)| crossing(navigator, track, itinerary, stop, on)).collect()
}

fn state([parameters, variances]: &[Vector5<Portable>; 2]) -> State {
    State {
        parameters: parameters_from_core(parameters),
        variances: parameters_from_core(variances),
    }
}

fn crossing(
    navigator: &Navigator,
    track: TrackRef,
    itinerary: &Itinerary,
    stop: &Stop,
    on: &SurfaceState<Portable>,
) -> Option<Crossing> {
    let role = Role::ALL[on.role.value() as usize];
    let [values, variances] = on.unbiased;
    let residual = |k: usize| Residual { value: values[k].value(), variance: variances[k].value() };
    let measured = |k: usize| itinerary.reading(stop).is_some_and(|r| r.variances[k] > 0.0);
    let states = [&on.predicted, &on.filtered, &on.smoothed].map(state);
    let mut crossing = Crossing::new(navigator.id(stop), role, states);
    crossing.measurement =
        stop.reading.map(|position| track.measurement_ids()[usize::from(position)]);
    crossing.chi2 = on.chi2.value();
    crossing.residuals = [0, 1].map(|k| measured(k).then(|| residual(k)));
    (role != Role::Missed).then_some(crossing)
}
