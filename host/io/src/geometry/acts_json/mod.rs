//! ACTS's `detector.json`: modules and passive surfaces, with their material.

mod maps;
mod material;
mod write;

use std::path::{Path, PathBuf};

use nalgebra::{Matrix3, Vector3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::bounds::Bounds;
use super::count::Counted;
use super::draft::Draft;
use super::{recognise, values};
use crate::{Conditions, Error, json, text};
use helixfit_model::detector::{ActsId, GeometryId, Material, Shape, Surface};
use maps::Maps;
use material::GivenMaterial;
pub use write::write;

/// The version of ACTS's layout that we read and write.
const FORMAT_VERSION: u64 = 0;

/// Reads the detector that was `named` from `path`, which is that file or a copy of it, with the
/// maps in the files of `material` or beside it.
pub fn read(path: &Path, named: &Path, material: &[PathBuf]) -> Result<Draft, Error> {
    // Our simulator's own file is known by its first line, or else by the events around it.
    let is_simulated = Conditions::lie_beside(named)
        || text::opening(path)?.lines().next() == Some(&write::first_line());
    let file: File = json::read_outlined::<Outline, _>(path, "an ACTS detector")?;
    let beside = if is_simulated { Vec::new() } else { recognise::stock_maps_beside(named) };
    let mut maps = Maps::read(material, &beside)?;
    let mut draft = Draft::default();
    draft.omits_passives = !is_simulated;
    draft.leave_unused(recognise::acts_maps_beside(named), &maps.files);
    for Entry { mut value } in file.entries {
        maps.dress(&mut value);
        value.add_to(&mut draft, is_simulated);
    }
    maps.complete(&mut draft);
    Ok(draft)
}

impl GivenSurface {
    /// Versions without the flag have only the id to say what is a module.
    fn is_sensitive(&self) -> bool {
        self.sensitive.unwrap_or(ActsId::from(self.geo_id.0).sensitive != 0)
    }

    /// Adds it to `draft`, if it measures or has material.
    fn add_to(self, draft: &mut Draft, is_simulated: bool) {
        let (id, sensitive) = (self.geo_id.0, self.is_sensitive());
        draft.omits_passives &= sensitive;
        if !sensitive && self.material.is_none() {
            return;
        }
        let Some(shape) = draft.shape(id, self.bounds.bounds) else { return };
        // Our simulator's first release wrote rods as straws, with nothing in the file to say so.
        let has_wall = self.bounds.rod.map_or(self.material.is_some() && !is_simulated, |rod| !rod);
        let shape = match shape {
            Shape::Wire { reach, half_length } if has_wall => Shape::Straw { reach, half_length },
            shape => shape,
        };
        let centre = self.transform.translation.map_or_else(Vector3::zeros, Vector3::from);
        let axes = self.transform.rotation.map_or_else(Matrix3::identity, |axes| axes.0);
        let mut surface =
            Surface { id, centre, axes, shape, sensitive, material: Material::Vacuum };
        match self.material.map(|given| given.on(shape)) {
            Some(Ok(material)) => surface.material = material,
            Some(Err(remark)) => draft.remark(remark),
            None => {}
        }
        if sensitive || surface.material != Material::Vacuum {
            draft.add(surface);
        }
    }
}

#[derive(Deserialize)]
struct Outline {
    #[serde(rename = "entries")]
    _entries: Counted<IgnoredAny>,
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "acts-geometry-hierarchy-map")]
    _header: Option<Header>,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "format-version")]
    _version: Option<Version>,
}

#[derive(Deserialize)]
#[serde(try_from = "u64")]
struct Version;

impl TryFrom<u64> for Version {
    type Error = String;

    fn try_from(version: u64) -> Result<Self, String> {
        match version {
            FORMAT_VERSION => Ok(Self),
            _ => Err(format!("it has format-version {version}, and we read {FORMAT_VERSION}")),
        }
    }
}

#[derive(Deserialize)]
struct Entry {
    value: GivenSurface,
}

#[derive(Deserialize)]
struct GivenSurface {
    geo_id: Id,
    bounds: CheckedBounds,
    transform: Transform,
    sensitive: Option<bool>,
    material: Option<GivenMaterial>,
}

#[derive(Deserialize)]
#[serde(try_from = "GivenId")]
struct Id(GeometryId);

#[derive(Deserialize)]
#[serde(untagged, expecting = "geo_id is neither a whole number nor a set of named fields")]
enum GivenId {
    Packed(u64),
    Fields(ActsId),
}

impl TryFrom<GivenId> for Id {
    type Error = &'static str;

    fn try_from(id: GivenId) -> Result<Self, Self::Error> {
        match id {
            GivenId::Packed(id) => Ok(Self(GeometryId(id))),
            GivenId::Fields(id) => id.packed().map(Self).ok_or("a field of geo_id is too large"),
        }
    }
}

#[derive(Deserialize)]
struct Transform {
    translation: Option<[f64; 3]>,
    rotation: Option<Rotation>,
}

#[derive(Deserialize)]
#[serde(try_from = "[f64; 9]")]
struct Rotation(Matrix3<f64>);

impl TryFrom<[f64; 9]> for Rotation {
    type Error = String;

    fn try_from(rows: [f64; 9]) -> Result<Self, String> {
        values::rotation(Matrix3::from_row_slice(&rows)).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "GivenBounds")]
struct CheckedBounds {
    bounds: Bounds,
    rod: Option<bool>,
}

#[derive(Deserialize)]
struct GivenBounds {
    #[serde(rename = "type")]
    class: String,
    #[serde(default)]
    values: Vec<f64>,
    /// Our addition, for a cylinder that is not symmetric about its origin, as ACTS's all are.
    ends: Option<[f64; 2]>,
    /// Our addition, for a line: whether its material is a rod, where ACTS has only walls.
    rod: Option<bool>,
}

impl TryFrom<GivenBounds> for CheckedBounds {
    type Error = String;

    fn try_from(given: GivenBounds) -> Result<Self, String> {
        let bounds = match (Bounds::of_acts(&given.class, &given.values)?, given.ends) {
            (Bounds::Exact(Shape::Cylinder { radius, .. }), Some(ends)) => {
                Bounds::Exact(Shape::Cylinder { radius, ends }).checked()?
            }
            (Bounds::Exact(Shape::CylinderSector { radius, sector, .. }), Some(ends)) => {
                Bounds::Exact(Shape::CylinderSector { radius, ends, sector }).checked()?
            }
            (bounds, _) => bounds,
        };
        Ok(Self { bounds, rod: given.rod })
    }
}
