//! A CRC-32 of all that a fit is given, bit for bit and in little-endian order.
//!
//! The order of the fields belongs to the published checksums, and must not change.

use flate2::Crc;

use helixfit_engine::fit::Options;
use helixfit_model::detector::{Detector, Material, Outline, Shape, Surface};
use helixfit_model::event::{SeedSurface, Track};
use helixfit_model::field::FieldMap;

pub(super) fn checksum(detector: &Detector, options: &Options, tracks: &[Track]) -> String {
    let mut sum = Sum(Crc::new());
    detector.surfaces().iter().for_each(|surface| sum.surface(surface));
    sum.reals(&options.field);
    let cut = options.chi2_cut.unwrap_or(0.0);
    sum.reals(&[options.assumed().mass, options.momentum, options.inflate, cut]);
    sum.integers(&[options.material.into(), options.passes.into(), options.states.into()]);
    // The published checksums are of the z axis, and do not hold it.
    if options.beam_line != [0.0; 2] {
        sum.reals(&options.beam_line);
    }
    // Nor do they hold any of these.
    options.field_map.iter().for_each(|map| sum.integers(&[map_checksum(map).into()]));
    if options.time || options.bremsstrahlung || options.assumed().charge != 1.0 {
        sum.reals(&[options.time.into(), options.bremsstrahlung.into(), options.assumed().charge]);
    }
    tracks.iter().for_each(|track| sum.track(track));
    format!("{:08x}", sum.0.sum())
}

pub(crate) fn map_checksum(map: &FieldMap) -> u32 {
    let mut sum = Sum(Crc::new());
    map.axes().iter().for_each(|axis| sum.reals(&[axis.ends[0], axis.ends[1], axis.nodes as f64]));
    map.nodes().for_each(|(_, field)| sum.reals(&field.map(f64::from)));
    sum.0.sum()
}

struct Sum(Crc);

impl Sum {
    fn integers(&mut self, integers: &[u64]) {
        integers.iter().for_each(|integer| self.0.update(&integer.to_le_bytes()));
    }

    /// Adding 0 takes the sign off a zero.
    fn reals(&mut self, reals: &[f64]) {
        reals.iter().for_each(|real| self.0.update(&(real + 0.0).to_le_bytes()));
    }

    fn surface(&mut self, surface: &Surface) {
        let (kind, bounds) = match surface.shape {
            Shape::Plane(Outline::Rectangle { min, max }) => (0, [min, max]),
            Shape::Plane(Outline::Trapezoid { half_widths, half_length }) => {
                (1, [half_widths, [half_length, 0.0]])
            }
            Shape::Cylinder { radius, ends } => (2, [ends, [radius, 0.0]]),
            Shape::Disc { radii } => (3, [radii, [0.0; 2]]),
            Shape::Wire { reach, half_length } => (4, [[reach, half_length], [0.0; 2]]),
            _ => (5, [[0.0; 2]; 2]),
        };
        self.integers(&[surface.id.0, surface.sensitive.into(), kind]);
        self.reals(surface.centre.as_slice());
        self.reals(surface.axes.as_slice());
        self.reals(bounds.as_flattened());
        if let Material::Map(map) = &surface.material {
            map.axes.iter().for_each(|axis| self.reals(&axis.edges));
        }
        for slab in surface.material.slabs() {
            self.reals(&[slab.thickness, slab.radiation_length]);
            self.reals(&[slab.atomic_number, slab.molar_density]);
        }
    }

    fn track(&mut self, track: &Track) {
        self.integers(&[track.measurements.len() as u64]);
        for measurement in &track.measurements {
            self.integers(&[measurement.surface.0]);
            for coordinate in measurement.coordinates {
                self.reals(&coordinate.map_or([0.0; 2], |at| [at.value, at.variance]));
            }
            measurement.time.iter().for_each(|time| self.reals(&[time.value, time.variance]));
            if measurement.covariance != 0.0 {
                self.reals(&[measurement.covariance]);
            }
        }
        track.hypothesis.iter().for_each(|particle| self.reals(&[particle.mass, particle.charge]));
        if let Some(seed) = &track.seed {
            match seed.surface {
                SeedSurface::Perigee(point) => self.reals(point.as_slice()),
                SeedSurface::Detector(id) => self.integers(&[id.0]),
                _ => unreachable!("every kind of seed of the model is listed here"),
            }
            self.reals(seed.parameters.as_slice());
            self.reals(seed.variances.as_slice());
        }
    }
}
