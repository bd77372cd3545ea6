//! Field maps: ACTS's tables of nodes, and covfie's binary files.

mod covfie;
mod doubts;
mod mirror;
mod table;
mod units;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use doubts::doubts_about_field;
use helixfit_model::field::{FieldAxis, FieldMap, InvalidFieldMap};
pub use units::FieldUnits;

use crate::{Error, text};

/// Where a field map is, and what its file does not say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FieldSource {
    /// The file, whose content tells its format, or the name [`Self::BUILT_IN`].
    pub path: PathBuf,
    /// Its units. By default they are those of its header, or else of its format.
    pub units: FieldUnits,
    /// What every value is multiplied by.
    pub scale: f64,
    /// Whether each axis that starts at 0 is continued to negative values by the field's symmetry.
    pub mirror: bool,
}

/// A map in mm and tesla, before its values are checked.
struct Nodes {
    axes: Vec<FieldAxis>,
    /// The first axis counts fastest.
    rows: Vec<[f32; 4]>,
}

impl FieldSource {
    /// The name of [`FieldMap::solenoid`].
    pub const BUILT_IN: &str = "solenoid";

    /// This file as it stands.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), units: FieldUnits::default(), scale: 1.0, mirror: false }
    }

    /// The map, with warnings about what could not be used.
    pub fn read(&self) -> Result<(FieldMap, Vec<String>), Error> {
        let mut notes = Vec::new();
        let read = |path: &Path| match covfie::is_one(path)? {
            true => covfie::read(path, self),
            false => table::read(path, self, &mut notes),
        };
        let mut nodes = match self.path == Path::new(Self::BUILT_IN) {
            true => self.scaled(&FieldMap::solenoid()),
            false => text::rereading(&self.path, read)?,
        };
        if self.mirror {
            nodes = mirror::completed(&nodes, &self.path)?;
        }
        let map = FieldMap::of_rows(&nodes.axes, nodes.rows);
        Ok((map.map_err(|cause| invalid(&self.path, &cause))?, notes))
    }

    fn scaled(&self, map: &FieldMap) -> Nodes {
        let [mm, tesla] = self.factors([1.0; 2]);
        let stretched =
            |axis: &FieldAxis| FieldAxis::new(axis.ends.map(|end| end * mm), axis.nodes);
        let rows = map.nodes().map(|(_, [a, b, c])| [a, b, c, 0.0].map(|it| it * tesla as f32));
        Nodes { axes: map.axes().iter().map(stretched).collect(), rows: rows.collect() }
    }

    /// What takes lengths to mm and values to tesla, if the file's `own` units are so many of each.
    fn factors(&self, own: [f64; 2]) -> [f64; 2] {
        [self.units.mm.unwrap_or(own[0]), self.units.tesla.unwrap_or(own[1]) * self.scale]
    }
}

fn invalid(path: &Path, cause: &InvalidFieldMap) -> Error {
    let error = Error::new(path, cause.to_string());
    match cause {
        InvalidFieldMap::TooLarge(_) => error.advise("use a coarser or a smaller map"),
        _ => error,
    }
}

/// Writes `map` as ACTS reads it, with the digits that restore every bit.
pub(crate) fn write(map: &FieldMap, mut out: impl Write) -> io::Result<()> {
    let is_flat = map.axes().len() == 2;
    writeln!(out, "# {}, in mm and tesla", if is_flat { "r z Br Bz" } else { "x y z Bx By Bz" })?;
    map.nodes().try_for_each(|([x, y, z], [a, b, c])| match is_flat {
        true => writeln!(out, "{x} {y} {a} {b}"),
        false => writeln!(out, "{x} {y} {z} {a} {b} {c}"),
    })
}
