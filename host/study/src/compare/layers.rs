//! Hit residuals by layer. Layers are found from where the modules lie, since the meaning of an id
//! depends on who wrote the geometry.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::shifts::paired_residuals;
use crate::statistics::{Pulls, RoughQuantiles};
use helixfit_model::detector::{Detector, GeometryId, IdMap, Shape, Surface};
use helixfit_model::fits::Fits;

/// A layer of modules, named by its place in mm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Layer {
    /// Modules along z, at this mean radius.
    Barrel(i32),
    /// Modules across z, at this mean z.
    Disc(i32),
}

/// The unbiased residuals of one coordinate in one layer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HitResiduals {
    /// Their sizes in mm.
    pub size: RoughQuantiles,
    /// Each over its σ.
    pub pulls: Pulls,
    /// Each less the reference's, in σ.
    pub shift: RoughQuantiles,
}

impl AddAssign<&Self> for HitResiduals {
    fn add_assign(&mut self, other: &Self) {
        self.size += &other.size;
        self.pulls += &other.pulls;
        self.shift += &other.shift;
    }
}

/// Whether a surface stands across the z axis.
pub(super) fn faces_z(surface: &Surface) -> bool {
    let is_flat = matches!(surface.shape, Shape::Plane(_)) || surface.shape.is_disc();
    is_flat && surface.axes[(2, 2)].abs() > 0.7
}

/// The layer of each module.
pub(super) struct Layers<'a> {
    detector: &'a Detector,
    layers: IdMap<GeometryId, Layer>,
}

impl<'a> Layers<'a> {
    pub fn of(detector: &'a Detector) -> Self {
        let place = |surface: &Surface| match surface.shape {
            Shape::Cylinder { radius, .. } | Shape::CylinderSector { radius, .. } => radius,
            _ if faces_z(surface) => surface.centre.z,
            _ => surface.centre.xy().norm(),
        };
        // The modules of one layer are staggered by a few mm, and by more far out.
        let adjoin = |a: &&Surface, b: &&Surface| place(b) - place(a) < 6.0 + 0.02 * place(a).abs();

        let modules = detector.surfaces().iter().filter(|surface| surface.sensitive);
        let (discs, barrel): (Vec<_>, Vec<_>) = modules.partition(|module| faces_z(module));
        let mut layers = IdMap::default();
        for (mut modules, kind) in [(barrel, Layer::Barrel as fn(_) -> _), (discs, Layer::Disc)] {
            modules.sort_by(|a, b| place(a).total_cmp(&place(b)));
            for layer in modules.chunk_by(adjoin) {
                let mean = layer.iter().copied().map(place).sum::<f64>() / layer.len() as f64;
                layers.extend(layer.iter().map(|module| (module.id, kind(mean.round() as i32))));
            }
        }
        Self { detector, layers }
    }

    /// Sorts the residuals of two fits of the same tracks into `by_layer`.
    pub fn add(
        &self,
        by_layer: &mut BTreeMap<Layer, [HitResiduals; 2]>,
        fits: &Fits,
        reference: &Fits,
    ) {
        for (crossing, k, own, other) in paired_residuals(fits, reference) {
            let Some(&layer) = self.layers.get(&crossing.surface) else { continue };
            let shape = self.detector.surface(crossing.surface).map(|surface| surface.shape);
            let is_azimuth = k == 1 && shape.is_some_and(|shape| shape.is_disc());
            let to_mm = if is_azimuth { crossing.smoothed.parameters[0] } else { 1.0 };

            let residuals = &mut by_layer.entry(layer).or_default()[k];
            residuals.size.add(own.value * to_mm);
            residuals.pulls.add(own.pull());
            residuals.shift.add((own.value - other.value) / other.variance.sqrt());
        }
    }
}
