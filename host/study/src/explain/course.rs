//! One track, surface by surface, beside `f64`.

use helixfit_core::algebra::Portable;
use helixfit_core::batch::TrackResult;
use helixfit_core::linear;
use nalgebra::{Vector3, Vector5};

use helixfit_engine::fit::Role;
use helixfit_engine::navigate::Navigator;
use helixfit_engine::{Error, Options, Spec, Status, backend};
use helixfit_model::detector::{Detector, GeometryId};
use helixfit_model::event::{Track, TrackId};
use helixfit_model::trajectory::{Frame, parameters_from_core};

/// One track's fit with a spec, against its reference's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Course {
    /// The spec, as typed.
    pub spec: Spec,
    /// The track's event.
    pub event: u64,
    /// Its name there.
    pub id: TrackId,
    /// The shift in σ beyond which the two have parted.
    pub tolerance: f64,
    /// How the fit ended with the spec, and with the reference.
    pub status: [Status; 2],
    /// Its surfaces, from the seed to the last measurement.
    pub stations: Vec<Station>,
    /// The shift at the perigee in σ, if both fits have a result.
    pub perigee: Option<Vector5<f64>>,
}

/// The two fits on one surface.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Station {
    /// The surface.
    pub surface: GeometryId,
    /// What it was to the spec, and to the reference.
    pub role: [Role; 2],
    /// The increments of χ² of the two.
    pub chi2: [f64; 2],
    /// If both crossed it, the shifts of the predicted, the filtered and the smoothed state, each in
    /// the reference's σ at that stage.
    pub shifts: Option<[Vector5<f64>; 3]>,
}

/// A point in the work on one surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Stage {
    Predicted,
    Filtered,
    Smoothed,
}

impl Stage {
    /// Every stage with its name, in the order of [`Station::shifts`].
    pub const NAMES: [(&str, Self); 3] = [
        ("predicted", Self::Predicted),
        ("filtered", Self::Filtered),
        ("smoothed", Self::Smoothed),
    ];

    /// Its name in a report.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// Fits `track` with `spec` and with its reference. A fit that fails is followed as far as it gets.
pub fn follow(
    detector: &Detector,
    options: &Options,
    spec: &Spec,
    track: &Track,
    tolerance: f64,
) -> Result<Course, Error> {
    let options = options.with_states();
    let (navigator, setup) = Navigator::new(detector, &options)?;
    let course = |status, stations, perigee| {
        let (spec, event, id) = (spec.clone(), track.event, track.id);
        Course { spec, event, id, tolerance, status, stations, perigee }
    };
    let itinerary = match navigator.route(track) {
        Ok(itinerary) => itinerary,
        Err(status) => return Ok(course([status; 2], Vec::new(), None)),
    };
    let fit = |spec: &Spec| -> Result<TrackResult, Error> {
        let (kernel, mut result) = (backend::open(spec, &setup)?, None);
        kernel.fit(std::slice::from_ref(&itinerary), &mut |all| result = Some(all.track(0)))?;
        Ok(result.expect("a kernel that succeeds shows its results"))
    };
    let both = [fit(&spec.on_cpu())?, fit(&spec.reference())?];

    let stations = itinerary.way_out().iter().enumerate().map(|(i, stop)| {
        let (surface, on) = (navigator.id(stop), both.each_ref().map(|fit| &fit.states[i]));
        let frame = Frame::from(detector.surface(surface).expect("navigation listed it"));
        let role = on.map(|state| Role::ALL[state.role.value() as usize]);
        let [own, other] = on.map(|state| [state.predicted, state.filtered, state.smoothed]);
        let shifts = [0, 1, 2].map(|k| in_sigmas(&frame, &own[k][0], &other[k]));
        let shifts = (!role.contains(&Role::Missed)).then_some(shifts);
        Station { surface, role, chi2: on.map(|state| state.chi2.value()), shifts }
    });
    let [own, other] = both.each_ref().map(|fit| &fit.outcome);
    let status = [own, other].map(|outcome| Status::ALL[outcome.status.value() as usize]);
    let perigee = (status == [Status::Ok; 2]).then(|| {
        let reference = [other.perigee, other.covariance.diagonal()];
        in_sigmas(&Frame::perigee(&Vector3::zeros()), &own.perigee, &reference)
    });
    Ok(course(status, stations.collect(), perigee))
}

fn in_sigmas(
    frame: &Frame,
    own: &linear::Vector5<Portable>,
    [reference, variances]: &[linear::Vector5<Portable>; 2],
) -> Vector5<f64> {
    let [own, reference, variances] = [own, reference, variances].map(parameters_from_core);
    frame.difference(&own, &reference).component_div(&variances.map(f64::sqrt))
}

impl Course {
    /// The first station and stage at which the two differ by more than the tolerance, in the order
    /// of the work: out with the filter, then back with the smoother.
    pub fn parting(&self) -> Option<(usize, Stage)> {
        let stations = 0..self.stations.len();
        let out = stations.clone().flat_map(|i| [(i, Stage::Predicted), (i, Stage::Filtered)]);
        let back = stations.rev().map(|i| (i, Stage::Smoothed));
        out.chain(back).find(|&(i, stage)| {
            let Station { role, shifts, .. } = &self.stations[i];
            let within = |shifts: &[Vector5<f64>; 3]| {
                shifts[stage as usize].iter().all(|shift| shift.abs() <= self.tolerance)
            };
            role[0] != role[1] || !shifts.as_ref().is_none_or(within)
        })
    }
}
