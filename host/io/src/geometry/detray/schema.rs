//! The layout of detray's geometry file, in its old and its new spelling.

use std::mem::replace;

use nalgebra::Matrix3;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::geometry::bounds::Bounds;
use crate::geometry::count::{Counted, Surfaces};
use crate::geometry::values::{self, leading};
use helixfit_model::detector::{Outline, Shape};

/// As much of a [`GeometryFile`] as it takes to count its surfaces.
#[derive(Deserialize)]
pub struct GeometryOutline {
    #[serde(rename = "data")]
    _data: VolumeOutlines,
}

#[derive(Deserialize)]
struct VolumeOutlines {
    #[serde(rename = "volumes")]
    _volumes: Counted<VolumeOutline>,
}

#[derive(Deserialize)]
struct VolumeOutline {
    surfaces: Option<Counted<IgnoredAny>>,
}

impl Surfaces for VolumeOutline {
    fn surfaces(&self) -> usize {
        self.surfaces.as_ref().map_or(0, Surfaces::surfaces)
    }
}

#[derive(Deserialize)]
pub struct GeometryFile {
    pub data: Volumes,
}

#[derive(Deserialize)]
pub struct Volumes {
    pub volumes: Vec<Volume>,
}

#[derive(Deserialize)]
pub struct Volume {
    pub index: u64,
    #[serde(default)]
    pub surfaces: Vec<GivenSurface>,
}

#[derive(Deserialize)]
pub struct GivenSurface {
    /// ACTS's export leaves it out, or gives 0 to all.
    #[serde(alias = "barcode")]
    pub identifier: Option<u64>,
    source: Option<u64>,
    #[serde(rename = "type")]
    pub role: Role,
    pub transform: Transform,
    #[serde(default)]
    masks: Vec<Mask>,
    mask: Option<Mask>,
    material: Option<MaterialLink>,
}

#[derive(Deserialize)]
struct MaterialLink {
    #[serde(rename = "type")]
    kind: u64,
}

impl GivenSurface {
    /// The id that the surface had in ACTS. detray writes 2^64 − 1 where there is none.
    pub fn source(&self) -> Option<u64> {
        self.source.filter(|&source| source != u64::MAX)
    }

    /// Puts a cylinder about the z axis, with its shift in z added to its ends, as detray's reader
    /// does. So its measurements and its map have the global z. Says whether any more was dropped.
    pub fn centre_cylinder(&mut self) -> bool {
        if !matches!(self.shapes().next(), Some(Shape::Cylinder { .. })) {
            return false;
        }
        let centred = Transform { translation: [0.0; 3], rotation: Rotation(Matrix3::identity()) };
        let Transform { translation: [x, y, z], rotation } = replace(&mut self.transform, centred);
        for mask in self.masks.iter_mut().chain(&mut self.mask) {
            if let Bounds::Exact(Shape::Cylinder { ends, .. }) = &mut mask.bounds {
                *ends = ends.map(|end| end + z);
            }
        }
        x.hypot(y) > 1e-6 || !rotation.0.is_identity(1e-6)
    }

    /// Whether a material file should have something for it. Old files link every surface.
    pub fn expects_material(&self) -> bool {
        const NONE: u64 = 9;
        self.material.as_ref().is_some_and(|link| link.kind < NONE)
    }

    fn masks(&self) -> impl Iterator<Item = &Mask> {
        self.masks.iter().chain(&self.mask)
    }

    /// The shapes of all its masks. A portal has one for each volume that lies behind it.
    pub fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.masks().filter_map(|mask| mask.bounds.shape())
    }

    /// The bounds of its first mask.
    pub fn bounds(&self) -> Bounds {
        match (self.masks().next(), self.masks().count()) {
            (None, _) => Bounds::Unsupported("a surface without a mask".into()),
            (Some(Mask { bounds: Bounds::Exact(shape), .. }), 2..) if self.role != Role::Portal => {
                Bounds::Approximate(*shape, "of several masks, only the first is used".into())
            }
            (Some(mask), _) => mask.bounds.clone(),
        }
    }

    /// What takes detray's loc0 to ours.
    pub fn loc0_scale(&self) -> f64 {
        self.masks().next().map_or(1.0, |mask| mask.loc0_scale)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u64")]
pub enum Role {
    Portal,
    Sensitive,
    Passive,
}

impl TryFrom<u64> for Role {
    type Error = String;

    fn try_from(number: u64) -> Result<Self, String> {
        match number {
            0 => Ok(Self::Portal),
            1 => Ok(Self::Sensitive),
            2 => Ok(Self::Passive),
            _ => Err(format!("surface type {number} is not portal, sensitive or passive")),
        }
    }
}

#[derive(Deserialize)]
pub struct Transform {
    pub translation: [f64; 3],
    pub rotation: Rotation,
}

#[derive(Deserialize)]
#[serde(try_from = "[f64; 9]")]
pub struct Rotation(pub Matrix3<f64>);

impl TryFrom<[f64; 9]> for Rotation {
    type Error = String;

    fn try_from(columns: [f64; 9]) -> Result<Self, String> {
        values::rotation(Matrix3::from_column_slice(&columns)).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "GivenMask")]
struct Mask {
    bounds: Bounds,
    loc0_scale: f64,
}

#[derive(Deserialize)]
struct GivenMask {
    shape: u64,
    boundaries: Vec<f64>,
}

impl TryFrom<GivenMask> for Mask {
    type Error = String;

    fn try_from(GivenMask { shape, boundaries }: GivenMask) -> Result<Self, String> {
        let bounds = match shape {
            0 => Bounds::annulus(&boundaries)?,
            // detray's reader makes a concentric cylinder of both, whose loc0 is φ.
            2 | 4 => {
                let [radius, low, high] = leading(&boundaries)?;
                Bounds::Exact(Shape::Cylinder { radius, ends: [low, high] })
            }
            5 => {
                let [u, v] = leading(&boundaries)?;
                Bounds::Exact(Shape::Plane(Outline::Rectangle { min: [-u, -v], max: [u, v] }))
            }
            6 => Bounds::Exact(Shape::Disc { radii: leading(&boundaries)? }),
            7 => {
                let [low, high, half_length] = leading(&boundaries)?;
                Bounds::Exact(Shape::Plane(Outline::Trapezoid {
                    half_widths: [low, high],
                    half_length,
                }))
            }
            // A wire in a square cell, and a straw tube.
            8 | 9 => {
                let [reach, half_length] = leading(&boundaries)?;
                Bounds::Exact(Shape::Wire { reach, half_length })
            }
            1 => Bounds::Unsupported("a cuboid (detray's shape 1)".into()),
            3 => Bounds::Unsupported("a solid cylinder (detray's shape 3)".into()),
            other => Bounds::Unsupported(format!("a surface of detray's shape {other}")),
        };
        let loc0_scale = match bounds {
            Bounds::Exact(Shape::Cylinder { radius, .. }) => radius,
            _ => 1.0,
        };
        Ok(Self { bounds: bounds.checked()?, loc0_scale })
    }
}
