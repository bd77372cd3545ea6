//! A table with one row for each node. It is read twice, first for its lattice, and so never held.

use std::path::Path;

use foldhash::HashSet;
use helixfit_model::error::printable;
use helixfit_model::field::{FieldAxis, FieldMap};

use super::units::{LENGTHS, STRENGTHS};
use super::{FieldSource, Nodes, invalid};
use crate::table::{Column, Row, Table};
use crate::{Error, limits};

const CYLINDRICAL: &[&str] = &["r", "z", "Br", "Bz"];
const CARTESIAN: &[&str] = &["x", "y", "z", "Bx", "By", "Bz"];

/// A node may lie this share of the spacing from its place, as few printed digits make it do.
const SLACK: f64 = 0.005;

/// The coordinates and then the components, each with what takes it to mm or tesla.
struct Columns(Vec<(Column, f64)>);

impl Columns {
    fn open(
        path: &Path,
        source: &FieldSource,
        notes: &mut Vec<String>,
    ) -> Result<(Table, Self), Error> {
        let layouts = "its rows are r z Br Bz, or x y z Bx By Bz";
        let table = Table::of_numbers(path, CYLINDRICAL.len())?.ok_or_else(|| {
            Error::new(path, "this is no field map: it has no row of four numbers or more")
                .advise(format!("a map is a file of covfie's, or a table, and {layouts}"))
        })?;
        let (shown, width) = (printable(path.display()), table.names().len());
        let named = |names: &'static [&'static str]| Some((names, by_name(table.names(), names)?));
        let (names, places) = match named(CARTESIAN).or_else(|| named(CYLINDRICAL)) {
            Some(found) => found,
            None if table
                .names()
                .iter()
                .any(|name| name.starts_with("bz") || name.contains("phi")) =>
            {
                let cause = format!("its columns are {}", table.names().join(", "));
                return Err(
                    Error::new(path, cause).advise(format!("convert it, so that {layouts}"))
                );
            }
            None => {
                let names = if width < CARTESIAN.len() { CYLINDRICAL } else { CARTESIAN };
                if width > names.len() {
                    let used = names.join(" ");
                    notes.push(format!(
                        "{shown} has {width} columns, and the first are taken as {used}"
                    ));
                }
                (names, (0..names.len()).map(|index| (index, 1.0)).collect())
            }
        };
        if table.names().iter().any(|name| name.starts_with("bphi")) && names == CYLINDRICAL {
            notes.push(format!("{shown} has a column of Bφ, which is not used"));
        }
        let column = |(&name, (index, unit)): (&&'static str, _)| {
            let factor = source.factors([unit; 2])[usize::from(name.starts_with('B'))];
            (table.column_at(index, name), factor)
        };
        let columns = Self(names.iter().zip(places).map(column).collect());
        Ok((table, columns))
    }

    fn axes(&self) -> usize {
        self.0.len() / 2
    }

    fn read(&self, row: &Row, index: usize) -> Result<f64, Error> {
        let (column, factor) = self.0[index];
        Ok(row.finite(column)? * factor)
    }
}

/// Where each of `wanted` stands among the `names` of a header, with the unit that follows it there.
fn by_name(names: &[String], wanted: &[&str]) -> Option<Vec<(usize, f64)>> {
    let find = |wanted: &&str| {
        let units = if wanted.starts_with('B') { &STRENGTHS[..] } else { &LENGTHS[..] };
        names.iter().enumerate().find_map(|(index, name)| {
            let rest = name.strip_prefix(&wanted.to_lowercase())?;
            units.iter().chain(&[("", 1.0)]).find(|unit| unit.0 == rest).map(|unit| (index, unit.1))
        })
    };
    wanted.iter().map(find).collect()
}

pub(super) fn read(
    path: &Path,
    source: &FieldSource,
    notes: &mut Vec<String>,
) -> Result<Nodes, Error> {
    let (table, columns) = Columns::open(path, source, &mut Vec::new())?;
    let axes = lattice(path, table, &columns)?;
    let count = FieldMap::count(&axes).map_err(|cause| invalid(path, &cause))?;

    // No map uses the last number of a row yet, so it holds the line that gave the row.
    let mut rows = vec![[0.0_f32; 4]; count];
    let (mut table, _) = Columns::open(path, source, notes)?;
    while let Some(row) = table.next_row()? {
        let mut index = 0;
        for (k, axis) in axes.iter().enumerate().rev() {
            let number =
                ((columns.read(&row, k)? - axis.ends[0]) / axis.spacing()).round() as usize;
            index = index * axis.nodes + number.min(axis.nodes - 1);
        }
        if let first @ 1.. = rows[index][3].to_bits() {
            let cause = format!("the node at {} is doubled", FieldMap::place(&axes, index));
            return Err(row.error(cause).advise(format!("keep either this row or line {first}")));
        }
        for (k, component) in rows[index][..axes.len()].iter_mut().enumerate() {
            *component = columns.read(&row, axes.len() + k)? as f32;
        }
        rows[index][3] = f32::from_bits(row.line().try_into().unwrap_or(u32::MAX));
    }
    notes.extend(table.doubt());

    let mut missing = (0..count).filter(|&index| rows[index][3].to_bits() == 0);
    if let Some(index) = missing.next() {
        let (place, absent) = (FieldMap::place(&axes, index), 1 + missing.count());
        let cause = format!("the node at {place} is missing, as are {absent} of {count} in all");
        return Err(Error::new(path, cause).advise("each node needs a row; is the file cut off?"));
    }
    Ok(Nodes { axes, rows })
}

/// The axes that the rows of `table` lie on.
fn lattice(path: &Path, mut table: Table, columns: &Columns) -> Result<Vec<FieldAxis>, Error> {
    let names = FieldMap::names(columns.axes()).unwrap_or_default();
    let mut seen = vec![HashSet::<u64>::default(); names.len()];
    while let Some(row) = table.next_row()? {
        for (k, seen) in seen.iter_mut().enumerate() {
            seen.insert(columns.read(&row, k)?.to_bits());
            if seen.len() > limits::FIELD_AXIS {
                let cause = format!(
                    "{} has more values than the limit of {}",
                    names[k],
                    limits::FIELD_AXIS
                );
                return Err(row.error(cause).advise("the nodes must lie on a lattice"));
            }
        }
    }
    let axis = |(name, seen): (&&str, HashSet<u64>)| {
        evenly_spaced(seen.into_iter().map(f64::from_bits).collect()).map_err(|[a, b]| {
            let cause = format!("the spacing of {name} is uneven: it varies from {a} to {b} mm");
            Error::new(path, cause)
                .advise("if no plane of nodes is missing, resample the map evenly")
        })
    };
    names.iter().zip(seen).map(axis).collect()
}

/// The axis with these `values`, or else the least and the greatest distance between two of them.
fn evenly_spaced(mut values: Vec<f64>) -> Result<FieldAxis, [f32; 2]> {
    values.sort_by(f64::total_cmp);
    let gaps = || values.windows(2).map(|pair| pair[1] - pair[0]);
    let widest = gaps().fold(0.0, f64::max);
    // The coordinate of one plane may have been rounded in several ways.
    let steps = || gaps().filter(|&gap| gap > 0.2 * SLACK * widest);
    let ends = [values.first(), values.last()].map(|end| end.map_or(0.0, |end| end + 0.0));
    let axis = FieldAxis::new(ends, 1 + steps().count());
    let number = |value: &f64| (value - ends[0]) / axis.spacing();
    let is_even = values.iter().map(number).all(|number| (number - number.round()).abs() <= SLACK);
    if is_even || axis.nodes == 1 {
        Ok(axis)
    } else {
        Err([steps().fold(widest, f64::min) as f32, widest as f32])
    }
}
