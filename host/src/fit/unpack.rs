//! From a kernel's numbers to a [`Solution`].

use helixfit_core::algebra::Portable;
use helixfit_core::batch::{Itinerary, Stop, TrackResult};
use helixfit_core::fit::{Role, Status, SurfaceState};
use helixfit_core::linear::Vector5;
use nalgebra::Matrix5;

use super::{Crossing, Residual, Solution, State};
use crate::event::Track;
use crate::navigate::Navigator;
use crate::trajectory::parameters_from_core;

pub(super) fn solution(
    navigator: &Navigator,
    track: &Track,
    itinerary: &Itinerary,
    TrackResult { outcome, states }: TrackResult,
) -> Result<Solution, Status> {
    match Status::ALL[outcome.status.value() as usize] {
        Status::Ok => {}
        failure => return Err(failure),
    }
    let crossings = itinerary.way_out().iter().zip(&states);
    Ok(Solution {
        perigee: parameters_from_core(&outcome.perigee),
        covariance: Matrix5::from_fn(|i, j| outcome.covariance[(i, j)].value()),
        first_surface: navigator.id(&itinerary.stops[itinerary.first]),
        first: state(&outcome.first),
        chi2: outcome.chi2.value(),
        ndf: outcome.coordinates.value() as u32 - navigator.options().fitted_parameters() as u32,
        outliers: outcome.outliers.value() as u32,
        repairs: outcome.repairs.value() as u32,
        states: crossings.filter_map(|(stop, on)| crossing(navigator, track, stop, on)).collect(),
    })
}

fn state([parameters, variances]: &[Vector5<Portable>; 2]) -> State {
    State {
        parameters: parameters_from_core(parameters),
        variances: parameters_from_core(variances),
    }
}

fn crossing(
    navigator: &Navigator,
    track: &Track,
    stop: &Stop,
    on: &SurfaceState<Portable>,
) -> Option<Crossing> {
    let role = Role::ALL[on.role.value() as usize];
    let [values, variances] = on.unbiased;
    let residual = |k: usize| Residual { value: values[k].value(), variance: variances[k].value() };
    (role != Role::Missed).then(|| Crossing {
        surface: navigator.id(stop),
        role,
        measurement: stop.is_measured().then(|| track.measurements[stop.label as usize].id),
        chi2: on.chi2.value(),
        predicted: state(&on.predicted),
        filtered: state(&on.filtered),
        smoothed: state(&on.smoothed),
        residuals: [0, 1].map(|k| (stop.variance[k] > 0.0).then(|| residual(k))),
    })
}
