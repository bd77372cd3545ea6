//! ACTS's `detector.json`: modules and passive surfaces, with their material.

use std::path::Path;

use nalgebra::{Matrix3, Vector3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::bounds::Bounds;
use super::draft::Draft;
use super::values;
use crate::detector::{ActsId, GeometryId, Material, Slab, Surface};
use crate::io::error::quoted;
use crate::io::{Error, json};

pub fn read(path: &Path) -> Result<Draft, Error> {
    let file: File = json::read(path, "an ACTS detector")?;
    let mut draft = Draft::default();
    for Entry { value } in file.entries {
        let id = value.geo_id.0;
        // Versions without the flag have only the id to say what is a module.
        let sensitive = value.sensitive.unwrap_or(ActsId::from(id).sensitive != 0);
        let material = value.material.map_or(Material::Vacuum, |given| given.usable(&mut draft));
        if !sensitive && material == Material::Vacuum {
            continue;
        }
        if let Some(shape) = draft.shape(id, value.bounds.0) {
            let centre = value.transform.translation.map_or_else(Vector3::zeros, Vector3::from);
            let axes = value.transform.rotation.map_or_else(Matrix3::identity, |axes| axes.0);
            draft.add(Surface { id, centre, axes, shape, sensitive, material });
        }
    }
    Ok(draft)
}

#[derive(Deserialize)]
struct File {
    entries: Vec<Entry>,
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
struct CheckedBounds(Bounds);

#[derive(Deserialize)]
struct GivenBounds {
    #[serde(rename = "type")]
    class: String,
    #[serde(default)]
    values: Vec<f64>,
}

impl TryFrom<GivenBounds> for CheckedBounds {
    type Error = String;

    fn try_from(bounds: GivenBounds) -> Result<Self, String> {
        Bounds::of_acts(&bounds.class, &bounds.values).map(Self)
    }
}

#[derive(Deserialize)]
struct GivenMaterial {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    data: Vec<Vec<CheckedSlab>>,
    #[serde(rename = "binUtility")]
    binning: Option<IgnoredAny>,
}

impl GivenMaterial {
    fn usable(self, draft: &mut Draft) -> Material {
        match self.data.concat().as_slice() {
            [CheckedSlab(slab)] => slab.map_or(Material::Vacuum, Material::Homogeneous),
            _ => {
                let binned = if self.binning.is_some() { " with bins" } else { "" };
                draft
                    .remark(format!("material of type {}{binned} is not used", quoted(&self.kind)));
                Material::Vacuum
            }
        }
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "GivenSlab")]
struct CheckedSlab(Option<Slab>);

#[derive(Deserialize)]
struct GivenSlab {
    material: Option<Vec<Option<f64>>>,
    thickness: f64,
}

impl TryFrom<GivenSlab> for CheckedSlab {
    type Error = String;

    fn try_from(slab: GivenSlab) -> Result<Self, String> {
        let Some(properties) = slab.material else { return Ok(Self(None)) };
        let properties =
            properties.first_chunk().ok_or("a material needs X0, L0, A, Z and density")?;
        values::slab(slab.thickness, *properties).map(Self)
    }
}
