//! ACTS's `detectors.csv`: the modules, without material.

use std::path::Path;

use foldhash::HashSet;
use nalgebra::Matrix3;

use super::bounds::Bounds;
use super::draft::Draft;
use super::{count, values};
use crate::table::{Column, Row, Table};
use crate::{Error, limits};
use helixfit_model::detector::{GeometryId, Material, Surface};

const ROTATION: [&str; 9] =
    ["rot_xu", "rot_xv", "rot_xw", "rot_yu", "rot_yv", "rot_yw", "rot_zu", "rot_zv", "rot_zw"];
const BOUND_PARAMETERS: [&str; 4] =
    ["bound_param0", "bound_param1", "bound_param2", "bound_param3"];
const FURTHER_PARAMETERS: [&str; 3] = ["bound_param4", "bound_param5", "bound_param6"];

pub fn read(path: &Path, notes: &mut Vec<String>) -> Result<Draft, Error> {
    let open = || Table::open(path, &["geometry_id", "module_id"]);
    let mut table = open()?;
    if !table.has("geometry_id") && table.has("module_hv") {
        let error = Error::new(path, "this is TrackML's detector, which has no geometry_id");
        return Err(error.advise("TrackML files are not read; use those of ACTS or traccc"));
    }
    let [id, module] = table.columns(["geometry_id", "module_id"])?;
    let centre = table.columns(["cx", "cy", "cz"])?;
    let rotation = table.columns(ROTATION)?;
    let bounds = BoundsColumns::of(&table)?;

    count_modules(open()?, module)?;

    let (mut draft, mut seen) = (Draft::default(), HashSet::default());
    while let Some(row) = table.next_row()? {
        let id = GeometryId(row.id(id)?);
        if row.id(module)? == 0 {
            continue;
        }
        if !seen.insert(id) {
            let error = row.error(format!("two surfaces have the id {id}"));
            return Err(error.advise("each id may appear once in a detector"));
        }
        let centre = row.point(centre)?;
        let axes = values::rotation(Matrix3::from_row_slice(row.vector(&rotation)?.as_slice()))
            .map_err(|cause| {
                row.error(cause).advise("rot_xu is the x component of the axis u, and so on")
            })?;
        if let Some(shape) = draft.shape(id, bounds.read(&row)?) {
            draft.add(Surface {
                id,
                centre,
                axes,
                shape,
                sensitive: true,
                material: Material::Vacuum,
            });
        }
    }
    notes.extend(table.doubt());
    Ok(draft)
}

/// Refuses too many modules before any is kept.
fn count_modules(mut table: Table, module: Column) -> Result<(), Error> {
    let mut modules = 0;
    while let Some(row) = table.next_row()? {
        modules += usize::from(row.id(module)? != 0);
        if modules > limits::SURFACES {
            return Err(row.error(count::too_many()));
        }
    }
    Ok(())
}

enum BoundsColumns {
    /// The number of ACTS's class of bounds, and its values.
    Typed(Column, [Column; 4], Option<[Column; 3]>),
    /// The oldest layout, in which every module is a trapezoid.
    HalfLengths([Column; 3]),
}

impl BoundsColumns {
    fn of(table: &Table) -> Result<Self, Error> {
        if table.has("module_hv") {
            table.columns(["module_minhu", "module_maxhu", "module_hv"]).map(Self::HalfLengths)
        } else {
            let has_further = FURTHER_PARAMETERS.iter().all(|name| table.has(name));
            let further = has_further.then(|| table.columns(FURTHER_PARAMETERS)).transpose()?;
            Ok(Self::Typed(table.column("bounds_type")?, table.columns(BOUND_PARAMETERS)?, further))
        }
    }

    fn read(&self, row: &Row) -> Result<Bounds, Error> {
        let bounds = match self {
            Self::HalfLengths(columns) => {
                Bounds::of_acts("TrapezoidBounds", row.vector(columns)?.as_slice())
            }
            Self::Typed(kind, columns, further) => {
                let values = row.vector(columns)?;
                let values = values.as_slice();
                let all = || match further {
                    Some(columns) => Ok([values, row.vector(columns)?.as_slice()].concat()),
                    None => Ok::<_, Error>(values.to_vec()),
                };
                match row.id(*kind)? {
                    1 => Bounds::of_acts("CylinderBounds", values),
                    2 if further.is_some() => Bounds::of_acts("DiamondBounds", &all()?),
                    3 => Bounds::of_acts("RadialBounds", values),
                    4 if further.is_some() => Bounds::of_acts("EllipseBounds", &all()?),
                    5 => Bounds::of_acts("LineBounds", values),
                    6 => Bounds::of_acts("RectangleBounds", values),
                    // Older files have no angle, and fill its column with −1.
                    7 if values[3] == -1.0 => Bounds::of_acts("TrapezoidBounds", &values[..3]),
                    7 => Bounds::of_acts("TrapezoidBounds", values),
                    9 if further.is_some() => Bounds::of_acts("DiscTrapezoidBounds", &all()?),
                    11 => Bounds::of_acts("AnnulusBounds", &all()?),
                    other => Ok(Bounds::Unsupported(format!("a surface of bounds_type {other}"))),
                }
            }
        };
        bounds.map_err(|cause| row.error(cause))
    }
}
