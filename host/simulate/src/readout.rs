//! From a crossing to a measurement.

use std::f64::consts::TAU;

use super::Settings;
use super::finder::Intersection;
use super::random::RandomStream;
use helixfit_model::detector::{Detector, GeometryId, Shape, builtin};
use helixfit_model::event::{Coordinate, Hit};
use helixfit_model::tracks::Reading;

/// The resolution of each module.
pub enum Readout {
    Uniform([f64; 2]),
    ByModule(fn(GeometryId) -> [f64; 2]),
}

impl Readout {
    pub fn new(detector: &Detector, resolution: Option<[f64; 2]>) -> Self {
        let chosen = resolution.map(Self::Uniform);
        let own = || builtin::resolution(detector).map(Self::ByModule);
        chosen.or_else(own).unwrap_or(Self::Uniform(Settings::DEFAULT_RESOLUTION))
    }

    pub fn measure(
        &self,
        crossing: &Intersection,
        charge: f64,
        random: &mut RandomStream,
    ) -> (Reading, Hit) {
        let Intersection { surface, local, helix, .. } = *crossing;
        let mut sigma = match *self {
            Self::Uniform(sigma) => sigma,
            Self::ByModule(resolution) => resolution(surface.id),
        };
        if surface.shape.is_disc() {
            sigma[1] /= local[0].max(sigma[1]);
        }
        let [loc0, loc1] = [0, 1].map(|axis| local[axis] + sigma[axis] * random.normal());
        let values = match surface.shape {
            Shape::Plane(_) => [Some(loc0), Some(loc1)],
            Shape::Cylinder { radius, .. } | Shape::CylinderSector { radius, .. } => {
                [Some(libm::remainder(loc0, TAU * radius)), Some(loc1)]
            }
            Shape::Disc { .. } | Shape::DiscPart(_) => {
                [Some(loc0), Some(libm::remainder(loc1, TAU))]
            }
            Shape::Wire { .. } | Shape::Straw { .. } => [Some(loc0.abs()), None],
            _ => unreachable!("every shape of the model is listed here"),
        };
        let coordinates = [0, 1].map(|axis| {
            let variance = recorded(sigma[axis] * sigma[axis]);
            values[axis].map(|value| Coordinate { value: recorded(value), variance })
        });
        let momentum = helix.direction * charge / helix.qop.abs();
        let truth =
            Hit { position: helix.position.map(recorded), momentum: momentum.map(recorded) };
        (Reading::new(crossing.index as u32, coordinates), truth)
    }
}

/// A number rounded to ten significant digits. That halves the files, and since it is done in
/// memory, tracks that are read back from them are the same to the bit.
pub fn recorded(value: f64) -> f64 {
    /// The greatest power of ten that an `f64` holds exactly.
    const FINEST: f64 = 1e22;
    let mut scale = 1.0;
    while value.abs() * scale < 1e9 && scale < FINEST {
        scale *= 10.0;
    }
    libm::rint(value * scale) / scale
}
