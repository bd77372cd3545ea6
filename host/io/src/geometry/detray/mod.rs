//! detray's geometry, with its material from other files.

mod ids;
mod material;
mod portals;
mod schema;

use foldhash::HashMap;
use std::path::{Path, PathBuf};

use super::draft::Draft;
use crate::{Error, json, text};
use helixfit_model::detector::{Shape, Surface};
use ids::Ids;
use portals::Portal;
use schema::{GeometryFile, GeometryOutline, Role};

pub fn read(path: &Path, material_files: &[PathBuf]) -> Result<Draft, Error> {
    let file: GeometryFile = json::read_outlined::<GeometryOutline, _>(path, "a detray geometry")?;
    let (mut volumes, mut draft) = (file.data.volumes, Draft::default());
    for surface in volumes.iter_mut().flat_map(|volume| &mut volume.surfaces) {
        if surface.centre_cylinder() {
            draft.remark("a cylinder is taken to lie about the z axis, as detray takes it".into());
        }
    }
    let mut materials = HashMap::default();
    for material in material_files {
        text::rereading(material, |path| {
            material::read(path, &volumes, &mut materials, &mut draft)
        })?;
    }

    let (mut portals, mut ids) = (Vec::new(), Ids::new(&volumes));
    for volume in &volumes {
        for (position, given) in volume.surfaces.iter().enumerate() {
            let material = materials.remove(&(volume.index, position));
            if material.is_none() && given.expects_material() && !material_files.is_empty() {
                draft.remark("the geometry links to material that was not read".into());
            }
            let material = material.unwrap_or_default();
            let sensitive = given.role == Role::Sensitive;
            if !sensitive && material.slabs().is_empty() {
                continue;
            }
            let id = ids.assign(given).ok_or_else(|| {
                let cause = format!("surface {position} of volume {} has no id", volume.index);
                Error::new(path, cause).advise("a module needs an `identifier` or a `source`")
            })?;
            if let Some(source) = given.source() {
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
