//! detray's geometry, with its material from other files.

mod material;
mod portals;
mod schema;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::draft::Draft;
use crate::{Error, json};
use helixfit_model::detector::{GeometryId, Shape, Surface};
use portals::Portal;
use schema::{GeometryFile, GeometryOutline, Role};

pub fn read(path: &Path, material_files: &[PathBuf]) -> Result<Draft, Error> {
    let file: GeometryFile = json::read_outlined::<GeometryOutline, _>(path, "a detray geometry")?;
    let volumes = file.data.volumes;
    let mut draft = Draft::default();
    let mut materials = HashMap::new();
    for material in material_files {
        material::read(material, &volumes, &mut materials, &mut draft)?;
    }

    let mut portals = Vec::new();
    for volume in &volumes {
        for (position, given) in volume.surfaces.iter().enumerate() {
            let material = materials.remove(&(volume.index, position));
            if material.is_none() && given.expects_material() && !material_files.is_empty() {
                draft.remark("the geometry links to material that was not read".into());
            }
            let material = material.unwrap_or_default();
            let (id, sensitive) = (GeometryId(given.identifier), given.role == Role::Sensitive);
            if !sensitive && material.slabs().is_empty() {
                continue;
            }
            if let Some(source) = given.source.filter(|&source| source != u64::MAX) {
                draft.alias(source, id);
            }
            let Some(shape) = draft.shape(id, given.bounds()) else { continue };
            let (centre, axes) = (given.transform.translation.into(), given.transform.rotation.0);
            let surface = Surface { id, centre, axes, shape, sensitive, material };
            match shape {
                Shape::Cylinder { .. } | Shape::Disc { .. } if given.role == Role::Portal => {
                    portals.push(Portal::new(surface, given, volume));
                }
                Shape::Plane(_) if given.role == Role::Portal => {
                    portals.push(Portal::plane(surface))
                }
                _ => draft.add_scaled(surface, given.loc0_scale()),
            }
        }
    }
    portals::without_overlaps(portals).into_iter().for_each(|surface| draft.add(surface));
    Ok(draft)
}
