//! A track's measurements as points in space, checked and put in a first order.

use helixfit_core::batch::{MAX_STEPS, Stop};
use helixfit_core::fit::Status;
use nalgebra::Vector3;

use super::Catalogue;
use crate::detector::{Outline, Shape};
use crate::event::{Measurement, Track};

/// Values and variances stay within this factor of 1, so that single precision holds their squares.
const RANGE: f64 = 1e18;

/// A measurement on its surface.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// Its path is counted from the guide's start until the itinerary is listed.
    pub stop: Stop,
    /// Where it is, with the middle of the surface for what is not measured. A ring or a cylinder
    /// has no middle in azimuth.
    pub point: Option<Vector3<f64>>,
    /// How well that is known.
    pub quality: Quality,
    /// Its distance from the start of the track.
    distance: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quality {
    /// Both coordinates are measured.
    Pixel,
    /// One is.
    Strip,
    /// Only a distance is, without its side.
    Wire,
}

pub(super) fn is_usable_value(value: f64) -> bool {
    value.abs() < RANGE
}

pub(super) fn is_usable_variance(variance: f64) -> bool {
    (1.0 / RANGE..RANGE).contains(&variance)
}

/// The hits of `track`, if they can determine this many parameters.
pub(super) fn resolve(
    catalogue: &Catalogue,
    track: &Track,
    parameters: usize,
) -> Result<Vec<Hit>, Status> {
    let coordinates =
        track.measurements.iter().flat_map(|m| m.coordinates.iter().flatten()).count();
    if track.measurements.len() < 3 || coordinates < parameters {
        return Err(Status::TooFewMeasurements);
    }
    if track.measurements.len() > MAX_STEPS {
        return Err(Status::TooManySteps);
    }
    // The look-ups miss the cache. In a loop of their own, they wait for memory together.
    let look_up = |measurement: &Measurement| {
        let row = catalogue.row(measurement.surface)?;
        Some((row, catalogue.frame(row).is_line()))
    };
    let rows: Vec<_> = track.measurements.iter().map(look_up).collect();
    let mut hits = Vec::with_capacity(rows.len());
    for ((label, measurement), row) in (0..).zip(&track.measurements).zip(rows) {
        let hit = row.and_then(|(row, on_wire)| hit(catalogue, row, on_wire, label, measurement));
        hits.push(hit.ok_or(Status::BadMeasurement)?);
    }
    Ok(hits)
}

fn hit(
    catalogue: &Catalogue,
    surface: u32,
    on_wire: bool,
    label: u32,
    measurement: &Measurement,
) -> Option<Hit> {
    let mut stop = Stop { surface, label, ..Stop::default() };
    for (k, coordinate) in measurement.coordinates.iter().enumerate() {
        if let Some(coordinate) = coordinate {
            (is_usable_value(coordinate.value) && is_usable_variance(coordinate.variance))
                .then_some(())?;
            (stop.measurement[k], stop.variance[k]) = (coordinate.value, coordinate.variance);
        }
    }

    let frame = catalogue.frame(surface);
    let (quality, point) = match measurement.coordinates {
        [None, None] => return None,
        _ if on_wire => {
            stop.measurement[0] = stop.measurement[0].abs();
            let wire = catalogue.surface(surface);
            (Quality::Wire, Some(wire.centre + wire.axes.column(2) * stop.measurement[1]))
        }
        [Some(_), Some(_)] => (Quality::Pixel, Some(frame.global(stop.measurement, &Vector3::x()))),
        [loc0, loc1] => {
            let [span0, span1] = spans(&catalogue.surface(surface).shape);
            let local = |measured: Option<crate::event::Coordinate>, span: Option<[f64; 2]>| {
                measured.map(|c| c.value).or(span.map(|[low, high]| 0.5 * (low + high)))
            };
            let local = local(loc0, span0).zip(local(loc1, span1));
            (Quality::Strip, local.map(|local| frame.global(local.into(), &Vector3::x())))
        }
    };
    Some(Hit { stop, point, quality, distance: 0.0 })
}

/// The range of loc0 and of loc1 on a surface, unless it is a full turn.
pub(super) fn spans(shape: &Shape) -> [Option<[f64; 2]>; 2] {
    let around = |half: f64| Some([-half, half]);
    match *shape {
        Shape::Plane(Outline::Rectangle { min, max }) => [0, 1].map(|k| Some([min[k], max[k]])),
        Shape::Plane(Outline::Trapezoid { half_widths: [a, b], half_length }) => {
            [around(a.max(b)), around(half_length)]
        }
        Shape::Cylinder { ends, .. } => [None, Some(ends)],
        Shape::Disc { radii } => [Some(radii), None],
        Shape::Wire { reach, half_length } => [around(reach), around(half_length)],
    }
}

/// Sorts hits by their distance from the end of the track that is nearer to `source`. That is their
/// order of flight for up to half a turn.
pub(super) fn order(hits: &mut [Hit], source: &Vector3<f64>) {
    let farthest_from = |from: Vector3<f64>| {
        let distances =
            hits.iter().filter_map(|hit| hit.point).map(|p| ((p - from).norm_squared(), p));
        distances.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(from, |(_, point)| point)
    };
    let start = farthest_from(farthest_from(*source));
    for hit in hits.iter_mut() {
        hit.distance = hit.point.map_or(f64::INFINITY, |point| (point - start).norm_squared());
    }
    let key = |hit: &Hit| (hit.distance, hit.stop.surface, hit.stop.measurement);
    hits.sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
}
