//! A track's measurements as points in space, checked and put in a first order.

use std::cmp::Ordering;

use helixfit_core::batch::{MAX_STEPS, Reading};
use helixfit_core::fit::Status;
use nalgebra::Vector3;

use super::Catalogue;
use helixfit_model::detector::{Outline, Shape};
use helixfit_model::event::{Coordinate, Measurement};

/// Values and variances stay within this factor of 1, so that single precision holds their squares.
const RANGE: f64 = 1e18;

/// A measurement on its surface.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// Where it is, as far as its `quality` says.
    pub point: Vector3<f64>,
    pub quality: Quality,
    /// How far along the track it is. Until it is placed, this is minus its squared distance from the end.
    pub path: f64,
    /// The row of its surface.
    pub surface: u32,
    /// Its position among the track's measurements.
    pub reading: u16,
}

/// What is known of a hit's point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quality {
    /// Both coordinates are measured.
    Pixel,
    /// One is, and the other is the middle of the surface.
    Strip,
    /// Nothing: it is a strip all round a ring or a cylinder, which has no middle.
    Ring,
    /// It is on the wire, from which only a distance is measured, without its side.
    Wire,
}

impl Hit {
    pub fn has_point(&self) -> bool {
        self.quality != Quality::Ring
    }
}

pub(super) fn is_usable_value(value: f64) -> bool {
    value.abs() < RANGE
}

pub(super) fn is_usable_variance(variance: f64) -> bool {
    (1.0 / RANGE..RANGE).contains(&variance)
}

/// Makes a reading of each measurement and a hit that has no point yet, if together they determine
/// this many parameters.
pub(super) fn read(
    catalogue: &Catalogue,
    measurements: &[Measurement],
    parameters: usize,
    hits: &mut Vec<Hit>,
    readings: &mut Vec<Reading>,
) -> Result<(), Status> {
    if measurements.len() > MAX_STEPS {
        return Err(Status::TooManySteps);
    }
    let (mut coordinates, mut sound) = (0, true);
    hits.clear();
    readings.clear();
    for (position, measurement) in (0..).zip(measurements) {
        let (mut reading, mut count) = (Reading::default(), 0);
        for (k, coordinate) in measurement.coordinates.iter().enumerate() {
            if let Some(Coordinate { value, variance }) = *coordinate {
                sound &= is_usable_value(value) & is_usable_variance(variance);
                (reading.values[k], reading.variances[k], count) = (value, variance, count + 1);
            }
        }
        let row = catalogue.row(measurement.surface);
        sound &= count > 0 && row.is_some();
        coordinates += count;

        let surface = row.unwrap_or(0);
        let quality = match count {
            _ if catalogue.frame(surface).is_line() => Quality::Wire,
            2 => Quality::Pixel,
            _ => Quality::Strip,
        };
        hits.push(Hit { point: Vector3::zeros(), quality, path: 0.0, surface, reading: position });
        readings.push(reading);
    }
    if measurements.len() < 3 || coordinates < parameters {
        return Err(Status::TooFewMeasurements);
    }
    sound.then_some(()).ok_or(Status::BadMeasurement)
}

/// Finds the hits' points, and sorts them towards the one that is farthest from `source`. That is
/// their order of flight for up to half a turn. Returns whether all are pixels.
pub(super) fn locate(
    catalogue: &Catalogue,
    hits: &mut [Hit],
    readings: &mut [Reading],
    source: &Vector3<f64>,
) -> bool {
    let (mut all_pixels, mut farthest) = (true, (0.0, 0));
    for (position, (hit, reading)) in hits.iter_mut().zip(&mut *readings).enumerate() {
        if hit.quality == Quality::Pixel {
            hit.point = catalogue.frame(hit.surface).global(reading.values, &Vector3::x());
        } else {
            locate_roughly(catalogue, hit, reading);
            all_pixels = false;
        }
        let distance = (hit.point - source).norm_squared();
        let farther = hit.has_point() & (distance > farthest.0);
        farthest = std::hint::select_unpredictable(farther, (distance, position), farthest);
    }

    let end = hits[farthest.1].point;
    for hit in hits.iter_mut() {
        hit.path = if hit.has_point() { -(hit.point - end).norm_squared() } else { f64::INFINITY };
    }
    let tie = |hit: &Hit| (hit.surface, readings[usize::from(hit.reading)]);
    hits.sort_unstable_by(|a, b| match a.path.partial_cmp(&b.path) {
        Some(Ordering::Less) => Ordering::Less,
        Some(Ordering::Greater) => Ordering::Greater,
        _ => tie(a).partial_cmp(&tie(b)).unwrap_or(Ordering::Equal),
    });
    all_pixels
}

/// Finds the point of a strip or a wire.
#[inline(never)]
fn locate_roughly(catalogue: &Catalogue, hit: &mut Hit, reading: &mut Reading) {
    let surface = catalogue.surface(hit.surface);
    if hit.quality == Quality::Wire {
        reading.values[0] = reading.values[0].abs();
        hit.point = surface.centre + surface.axes.column(2) * reading.values[1];
        return;
    }
    let spans = spans(&surface.shape);
    let local = |k: usize| {
        let measured = (reading.variances[k] > 0.0).then_some(reading.values[k]);
        measured.or(spans[k].map(|[low, high]| 0.5 * (low + high)))
    };
    hit.quality = Quality::Ring;
    if let Some(local) = local(0).zip(local(1)) {
        hit.point = catalogue.frame(hit.surface).global(local.into(), &Vector3::x());
        hit.quality = Quality::Strip;
    }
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
        Shape::Wire { reach, half_length } | Shape::Straw { reach, half_length } => {
            [around(reach), around(half_length)]
        }
        _ => unreachable!("every shape of the model is listed here"),
    }
}
