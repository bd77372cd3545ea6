//! One track, surface by surface, beside `f64`.

use nalgebra::Vector5;

use helixfit_engine::fit::{Crossing, Role, State};
use helixfit_engine::{Error, Fitter, Options, Spec, Status};
use helixfit_model::detector::{Detector, GeometryId};
use helixfit_model::event::{Track, TrackId};
use helixfit_model::tracks::Tracks;
use helixfit_model::trajectory::Frame;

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
    let (options, tracks) = (options.with_states(), Tracks::of(detector, [track]));
    let fit = |spec: &Spec| Fitter::new(detector, &options, spec)?.fit_unabridged(&tracks);
    let [own, other] = [fit(&spec.on_cpu())?, fit(&spec.reference())?];

    let stations = side_by_side(&own.states[0], &other.states[0]).into_iter().map(|on| {
        let surface = on.iter().flatten().next().expect("one of them lists it").surface;
        let frame = Frame::from(detector.surface(surface).expect("routing found it there"));
        let role = on.map(|crossing| crossing.map_or(Role::Missed, |crossing| crossing.role));
        let stages =
            |crossing: &Crossing| [crossing.predicted, crossing.filtered, crossing.smoothed];
        let both =
            on[0].map(stages).zip(on[1].map(stages)).filter(|_| !role.contains(&Role::Missed));
        let shifts = both.map(|(own, other)| {
            [0, 1, 2].map(|k| in_sigmas(&frame, &own[k].parameters, &other[k]))
        });
        Station { surface, role, chi2: on.map(|crossing| crossing.map_or(0.0, |c| c.chi2)), shifts }
    });
    let perigee = (own.has_perigee(0) && other.has_perigee(0)).then(|| {
        let reference = State {
            parameters: other.perigee[0],
            variances: other.sigmas(0).map(|sigma| sigma * sigma),
        };
        in_sigmas(&Frame::perigee(&options.beam_spot()), &own.perigee[0], &reference)
    });
    let (spec, status) = (spec.clone(), [own.status[0], other.status[0]]);
    Ok(Course {
        spec,
        event: track.event,
        id: track.id,
        tolerance,
        status,
        stations: stations.collect(),
        perigee,
    })
}

/// The crossings of two fits of one track, paired by their surfaces. Each has its own route.
fn side_by_side<'c>(
    mut own: &'c [Crossing],
    mut other: &'c [Crossing],
) -> Vec<[Option<&'c Crossing>; 2]> {
    let mut pairs = Vec::new();
    while let Some(next) = own.first() {
        let skipped = other.iter().position(|crossing| crossing.surface == next.surface);
        let before = other.split_off(..skipped.unwrap_or(0)).unwrap_or_default();
        pairs.extend(before.iter().map(|crossing| [None, Some(crossing)]));
        pairs.push([own.split_off_first(), skipped.and_then(|_| other.split_off_first())]);
    }
    pairs.extend(other.iter().map(|crossing| [None, Some(crossing)]));
    pairs
}

fn in_sigmas(frame: &Frame, own: &Vector5<f64>, reference: &State) -> Vector5<f64> {
    frame.difference(own, &reference.parameters).component_div(&reference.variances.map(f64::sqrt))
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
