//! ACTS's `geometry-map.json`, which has the passive surfaces, and its `material-maps.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::material::GivenMaterial;
use super::{CheckedBounds, GivenSurface, Header, Id, Outline, Transform};
use crate::geometry::draft::Draft;
use crate::geometry::recognise::{self, Format};
use crate::{Error, Remedy, json, text};
use helixfit_model::detector::{ActsId, GeometryId};
use helixfit_model::error::printable;

const WHAT: &str = "ACTS's geometry map or material maps";

/// What those files add to a detector.
#[derive(Default)]
pub struct Maps {
    /// The files that were read.
    pub files: Vec<PathBuf>,
    surfaces: BTreeMap<GeometryId, GivenSurface>,
    /// A map that holds no material removes that of its surface.
    maps: BTreeMap<GeometryId, GivenMaterial>,
    notes: Vec<String>,
}

impl Maps {
    /// Reads the files that were `named`, or else those `beside` the detector. If the named ones
    /// have only material, the surfaces still come from the geometry map beside it.
    pub fn read(named: &[PathBuf], beside: &[PathBuf]) -> Result<Self, Error> {
        let mut maps = Self::default();
        let files = if named.is_empty() { beside } else { named };
        files.iter().try_for_each(|path| maps.add(path))?;
        if maps.surfaces.is_empty() && !named.is_empty() {
            let mut geometry = beside.iter().filter(|path| recognise::is_geometry_map(path));
            geometry.try_for_each(|path| maps.add(path))?;
        }
        maps.drop_what_is_never_met();
        Ok(maps)
    }

    fn add(&mut self, path: &Path) -> Result<(), Error> {
        let file = text::rereading(path, |path| match Format::of(path)? {
            Format::ActsMaterialMaps | Format::OtherJson => {
                json::read_outlined::<FileOutline, File>(path, WHAT)
            }
            other => Err(Error::new(path, format!("this is {}, not {WHAT}", other.name()))
                .ask_for(Remedy::Material, "name the maps that ACTS wrote as JSON")),
        })?;
        for Entry { id, value } in file.surfaces.entries {
            let fault = |cause: &str| Error::new(path, format!("{}: {cause}", name(id)));
            let id = id.packed().ok_or_else(|| fault("a field of its id is too large"))?;
            if let Some(cause) = value.material.as_ref().and_then(GivenMaterial::fault) {
                return Err(fault(&cause).advise("let ACTS write the file again"));
            }
            let twice = match (value.bounds, value.transform) {
                (Some(bounds), Some(transform)) => {
                    let material = value.material.filter(|material| !material.is_proto());
                    let (geo_id, sensitive) = (Id(id), value.sensitive);
                    let surface = GivenSurface { geo_id, bounds, transform, sensitive, material };
                    self.surfaces.insert(id, surface).is_some()
                }
                (None, None) => {
                    let map = value.material.filter(GivenMaterial::is_applied);
                    map.and_then(|map| self.maps.insert(id, map)).is_some()
                }
                _ => return Err(fault("it needs both `bounds` and `transform`, or neither")),
            };
            if twice {
                return Err(fault("it is given twice, in this file or with an earlier one")
                    .ask_for(
                        Remedy::Material,
                        "name one geometry map, and one map for a surface",
                    ));
            }
        }
        let volumes = file.volumes.iter().flat_map(|volumes| &volumes.entries);
        let mut material = volumes.filter_map(|volume| volume.value.material.as_ref());
        if material.any(|it| it.kind != "proto" && it.applied != Some(false)) {
            let name = printable(path.display());
            self.notes.push(format!("{name}: the material of volumes is not used"));
        }
        self.files.push(path.to_owned());
        Ok(())
    }

    /// ACTS's tracks pass by its navigation layers, which have the odd numbers, and by the
    /// boundaries of a volume without layers, which only holds other volumes.
    fn drop_what_is_never_met(&mut self) {
        let ids = self.surfaces.keys().map(|&id| ActsId::from(id));
        let layered: BTreeSet<_> = ids.filter(|id| id.layer != 0).map(|id| id.volume).collect();
        let is_met = |&id: &GeometryId| match ActsId::from(id) {
            ActsId { boundary: 1.., volume, .. } => layered.is_empty() || layered.contains(&volume),
            ActsId { layer, approach: 0, sensitive: 0, .. } => layer % 2 == 0,
            _ => true,
        };
        self.surfaces.retain(|id, _| is_met(id));
        self.maps.retain(|id, _| is_met(id));
    }

    /// Gives a surface of the detector's own file its map, if it has one.
    pub(super) fn dress(&mut self, surface: &mut GivenSurface) {
        let id = surface.geo_id.0;
        let unmapped = self.surfaces.remove(&id).and_then(|known| known.material);
        surface.material = match self.maps.remove(&id) {
            Some(map) => (!map.is_proto()).then_some(map),
            None => surface.material.take().or(unmapped),
        };
    }

    /// Adds the passive surfaces that the detector's own file lacks, and says what is left over.
    pub(super) fn complete(mut self, draft: &mut Draft) {
        for (_, mut surface) in std::mem::take(&mut self.surfaces) {
            self.dress(&mut surface);
            if surface.is_sensitive() {
                draft.remark("a module of the geometry map is not in it, and is left out".into());
            } else {
                surface.add_to(draft, false);
            }
        }
        if let Some(&first) = self.maps.keys().next() {
            draft.material_notes.push(format!(
                "the material maps of surfaces that the detector lacks are not used ({} in all, the \
                 first for {}); they need the geometry-map.json of the same detector",
                self.maps.len(),
                name(first.into()),
            ));
        }
        draft.material_notes.append(&mut self.notes);
    }
}

/// A surface as these files name it.
fn name(id: ActsId) -> String {
    format!("the surface {}", serde_json::json!(id))
}

#[derive(Deserialize)]
struct FileOutline {
    #[serde(rename = "Surfaces")]
    _surfaces: Outline,
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "Surfaces")]
    surfaces: Hierarchy<Entry>,
    #[serde(rename = "Volumes")]
    volumes: Option<Hierarchy<Volume>>,
}

#[derive(Deserialize)]
struct Hierarchy<T> {
    #[serde(rename = "acts-geometry-hierarchy-map")]
    _header: Option<Header>,
    entries: Vec<T>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(flatten)]
    id: ActsId,
    value: Value,
}

/// A surface of the geometry map, or only the material of one.
#[derive(Deserialize)]
struct Value {
    bounds: Option<CheckedBounds>,
    transform: Option<Transform>,
    sensitive: Option<bool>,
    material: Option<GivenMaterial>,
}

#[derive(Deserialize)]
struct Volume {
    value: VolumeValue,
}

#[derive(Deserialize)]
struct VolumeValue {
    material: Option<VolumeMaterial>,
}

#[derive(Deserialize)]
struct VolumeMaterial {
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "mapMaterial")]
    applied: Option<bool>,
}
