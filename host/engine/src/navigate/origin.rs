//! Where a fit starts: at the track's own seed, or on the guide.

use helixfit_core::algebra::Portable;
use helixfit_core::batch::Origin;
use helixfit_core::fit::{self, Status};
use nalgebra::{Vector3, Vector5};

use super::hits::{self, Hit};
use super::{Catalogue, Navigator};
use helixfit_model::detector::Shape;
use helixfit_model::event::{Seed, SeedSurface};
use helixfit_model::trajectory::{
    Frame, Helix, Magnet, parameters_from_core, parameters_to_core, to_core,
};

/// A track's own seed, checked.
pub(super) struct Prior {
    pub origin: Origin,
    pub position: Vector3<f64>,
    frame: Frame,
}

impl Prior {
    pub fn helix(&self, magnet: Magnet) -> Helix {
        Helix::from_bound(&self.frame, &parameters_from_core(&self.origin.seed.parameters), magnet)
    }
}

impl Navigator<'_> {
    #[inline]
    pub(super) fn prior(&self, seed: &Seed) -> Result<Prior, Status> {
        let (surface, origin, frame) = match seed.surface {
            SeedSurface::Perigee(centre) => (Catalogue::PERIGEE, centre, Frame::perigee(&centre)),
            SeedSurface::Detector(id) => {
                let row = self.catalogue.row(id).ok_or(Status::BadSeed)?;
                (row, Vector3::zeros(), *self.catalogue.frame(row))
            }
            _ => return Err(Status::BadSeed),
        };
        let (mut parameters, variances) = (seed.parameters, seed.variances * self.options.inflate);
        if parameters[4] == 0.0 && !self.options.has_field() {
            parameters[4] = 1.0 / self.options.momentum;
        }
        let sound = parameters.iter().chain(&origin).all(|&x| hits::is_usable_value(x))
            && variances.iter().all(|&variance| hits::is_usable_variance(variance))
            && (0.0..=f64::from(std::f32::consts::PI)).contains(&parameters[3]);
        let origin = start(surface, &origin, true, &parameters, &variances);
        let local = [parameters[0], parameters[1]];
        let position = match seed.surface {
            // Beside a line along z, only the azimuth of the direction matters.
            SeedSurface::Perigee(_) => {
                let (sin, cos) = libm::sincos(parameters[2]);
                frame.global(local, &Vector3::new(cos, sin, 0.0))
            }
            _ if frame.is_line() => Helix::from_bound(&frame, &parameters, self.magnet).position,
            _ => frame.global(local, &Vector3::x()),
        };
        sound.then_some(Prior { origin, position, frame }).ok_or(Status::BadSeed)
    }

    /// The guide as a seed on the first hit's surface. Its prior is too wide to count as data.
    pub(super) fn seed_on(&self, guide: &Helix, first: &Hit) -> Origin {
        const POSITION: f64 = 100.0;
        const ANGLE: f64 = 0.1;
        const QOP: f64 = 3.0;
        let row = first.surface;
        let parameters = guide.at(first.path).bound(self.catalogue.frame(row));
        let is_disc = matches!(self.catalogue.surface(row).shape, Shape::Disc { .. });
        let sigmas = Vector5::new(
            POSITION,
            if is_disc { 1.0 } else { POSITION },
            ANGLE / libm::sin(parameters[3]).max(1e-9),
            ANGLE,
            QOP * parameters[4].abs().max(1.0),
        );
        start(row, &Vector3::zeros(), false, &parameters, &sigmas.component_mul(&sigmas))
    }
}

fn start(
    surface: u32,
    origin: &Vector3<f64>,
    running: bool,
    parameters: &Vector5<f64>,
    variances: &Vector5<f64>,
) -> Origin {
    let seed = fit::Seed {
        origin: to_core(origin),
        running: Portable::of(u8::from(running).into()),
        parameters: parameters_to_core(parameters),
        variances: parameters_to_core(variances),
    };
    Origin { surface, seed }
}
