//! A detector while it is being read, with a tally of what could not be used.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::bounds::Bounds;
use super::{Geometry, ResolvedId};
use crate::{Error, text};
use helixfit_model::detector::{Detector, GeometryId, Shape, Surface};
use helixfit_model::error::printable;

#[derive(Default)]
pub struct Draft {
    surfaces: Vec<Surface>,
    frames: HashMap<u64, ResolvedId>,
    aliases: Vec<(u64, GeometryId)>,
    unsupported: HashMap<u64, String>,
    remarks: BTreeMap<String, usize>,
    /// Whether the file lists modules and nothing else, where it could have listed passive surfaces.
    pub omits_passives: bool,
    /// Files of material beside it that were not read.
    unused_maps: Vec<PathBuf>,
    /// Warnings about material that was read and is not used.
    pub material_notes: Vec<String>,
}

impl Draft {
    /// Adds a surface on which the file's local frame is ours.
    pub fn add(&mut self, surface: Surface) {
        self.add_scaled(surface, 1.0);
    }

    /// Adds a surface on which our loc0 is the file's times a factor.
    pub fn add_scaled(&mut self, surface: Surface, loc0_scale: f64) {
        let row = self.surfaces.len() as u32;
        self.frames.insert(surface.id.0, ResolvedId { surface: surface.id, row, loc0_scale });
        self.surfaces.push(surface);
    }

    /// Lets event files call a surface by a second id.
    pub fn alias(&mut self, alias: u64, surface: GeometryId) {
        self.aliases.push((alias, surface));
    }

    /// The shape to give a surface, or none if it must be left out. Notes what is lost.
    pub fn shape(&mut self, id: GeometryId, bounds: Bounds) -> Option<Shape> {
        match bounds {
            Bounds::Exact(shape) => Some(shape),
            Bounds::Approximate(shape, remark) => {
                self.remark(remark);
                Some(shape)
            }
            Bounds::Unsupported(kind) => {
                self.remark(format!("{kind} is not supported, and is left out with its material"));
                self.unsupported.insert(id.0, kind);
                None
            }
        }
    }

    /// Counts one more surface that a warning applies to.
    pub fn remark(&mut self, remark: String) {
        *self.remarks.entry(remark).or_default() += 1;
    }

    /// Notes which of the files of maps `beside` the detector are not among those that were `read`.
    pub fn leave_unused(&mut self, mut beside: Vec<PathBuf>, read: &[PathBuf]) {
        // A file may be there both packed and unpacked.
        let key = |path: &PathBuf| {
            let path = path.canonicalize().ok()?;
            Some(path.with_file_name(text::plain_name(&path)))
        };
        beside.retain(|path| read.iter().all(|read| key(read) != key(path)));
        self.unused_maps = beside;
    }

    pub fn len(&self) -> usize {
        self.surfaces.len()
    }

    pub fn finish(self, path: &Path, notes: &mut Vec<String>) -> Result<Geometry, Error> {
        let Self {
            surfaces,
            mut frames,
            aliases,
            mut unsupported,
            remarks,
            omits_passives,
            unused_maps,
            material_notes,
        } = self;
        if surfaces.is_empty() && unsupported.is_empty() {
            return Err(Error::new(path, "the detector has neither modules nor material")
                .advise("write it again with its sensitive surfaces"));
        }
        let detector = Detector::new(surfaces).map_err(|twice| {
            Error::new(path, twice.to_string()).advise("each id may appear once in a detector")
        })?;
        for (alias, surface) in aliases {
            if let Some(&frame) = frames.get(&surface.0) {
                frames.entry(alias).or_insert(frame);
            } else if let Some(kind) = unsupported.get(&surface.0).cloned() {
                unsupported.insert(alias, kind);
            }
        }
        notes.extend(remarks.into_iter().map(|(remark, count)| {
            let plural = if count == 1 { "" } else { "s" };
            format!("{}: {remark} ({count} surface{plural})", printable(path.display()))
        }));
        let name = printable(path.display());
        let only_modules = (omits_passives && detector.has_material()).then(|| {
            format!(
                "{name} lists only modules, so there is no passive material and the errors may be too \
                 small; put ACTS's geometry-map.json beside it, or export it with writeLayer=True and \
                 writeApproach=True in ACTS's JsonSurfacesWriter"
            )
        });
        let unused = unused_maps.iter().map(|map| {
            format!("{} is not used, so its material is not on {name}", printable(map.display()))
        });
        let material_notes = only_modules.into_iter().chain(unused).chain(material_notes).collect();
        Ok(Geometry { path: path.to_owned(), detector, frames, unsupported, material_notes })
    }
}
