//! Putting a detector's layers into shells, and shells into ladders.

use helixfit_core::algebra::{Portable, Record};
use helixfit_core::geometry::{Ladder, Rung, SURFACE_ROWS, Shell, Tube};
use helixfit_model::detector::Surface;

use super::cells::grid;
use super::layers::{Contents, Kind, Layer, length, levels, stack};
use super::material::even_axis;
use super::region::Region;
use super::{Geometry, Table, real};

/// A surface that is thicker than this in mm, both in radius and in z, goes into the thick shell.
const THIN_SURFACE: f64 = 50.0;

/// The bins of a ladder.
const RUNGS: usize = 512;

/// The ways into the shells of a table.
pub(super) struct Shells {
    pub barrels: Ladder<Portable>,
    pub endcaps: Ladder<Portable>,
    /// The address of the thick shell, or 0.
    pub thick: usize,
    /// For each surface of the detector, a number for its shell.
    pub layers: Vec<u16>,
}

impl Shells {
    /// Puts shells for these surfaces, each with its address, into `table`. The detector has `count` in all.
    pub fn new<'s>(
        table: &mut Table,
        count: usize,
        surfaces: impl Iterator<Item = (u32, &'s Surface)>,
    ) -> Self {
        let (mut thin, mut thick) = ([Vec::new(), Vec::new()], Layer::new(Kind::Thick));
        for region in surfaces.map(|(address, surface)| Region::new(address, surface)) {
            let [radial, axial] = Kind::Barrel.ranges(&region).map(length);
            match radial.min(axial) <= THIN_SURFACE {
                true => thin[usize::from(axial < radial)].push(region),
                false => thick.add(region),
            }
        }
        let [barrels, endcaps] = thin;
        let stacks =
            [stack(Kind::Barrel, barrels, &mut thick), stack(Kind::Endcap, endcaps, &mut thick)];

        let mut layers = vec![0; count];
        for (number, shell) in (1..=u16::MAX).cycle().zip(stacks.iter().flatten()) {
            for region in shell.iter().flatten().flat_map(|layer| &layer.members) {
                let position = (region.address - Geometry::address(0)) as usize / SURFACE_ROWS;
                layers[position] = number;
            }
        }
        let [barrels, endcaps] = stacks.map(|stack| ladder(table, &stack));
        let none = Rung::zero(Portable::NEW);
        let thick = match thick.members.len() {
            0 => none,
            1 => store(table, &[Some(thick), None], none),
            _ => store(table, &[None, Some(thick)], none),
        };
        Self { barrels, endcaps, thick: thick.shell.value() as usize, layers }
    }
}

fn tube(layer: &Layer) -> Tube<Portable> {
    let [mut levels, mut extent] = layer.ranges;
    let radii = if layer.kind == Kind::Barrel { &mut levels } else { &mut extent };
    *radii = radii.map(|radius| radius * radius);
    Tube { levels: levels.map(Portable::of), extent: extent.map(Portable::of) }
}

/// Puts a shell into `table`, below the one that `above` leads to.
fn store(table: &mut Table, contents: &Contents, above: Rung<Portable>) -> Rung<Portable> {
    let [single, crowd] = contents;
    let (tubes, cells) = (
        contents.each_ref().map(|it| it.as_ref().map(tube)),
        crowd.as_ref().map(|it| grid(table, it)),
    );
    let level = tubes.iter().flatten().map(|tube| tube.levels[0]).reduce(|a, b| a.min(b));
    let shell = Shell {
        above,
        single: real(single.as_ref().map_or(0, |layer| layer.members[0].address as usize)),
        grid: real(cells.map_or(0, |cells| table.push(&cells))),
        tubes: tubes.map(|tube| tube.unwrap_or(Tube::zero(Portable::NEW))),
    };
    Rung { shell: real(table.push(&shell)), level: level.expect("no shell is empty") }
}

fn ladder(table: &mut Table, shells: &[Contents]) -> Ladder<Portable> {
    let highest_so_far = |top: &mut f64, shell| {
        *top = top.max(levels(shell)[1]);
        Some(*top)
    };
    let tops: Vec<f64> = shells.iter().scan(f64::NEG_INFINITY, highest_so_far).collect();
    let (Some(lowest), Some(top)) = (shells.first(), tops.last()) else {
        return Ladder { axis: even_axis([0.0; 2], 1), rungs: real(0) };
    };
    let mut rungs = vec![Rung::zero(Portable::NEW); shells.len() + 1];
    for (n, shell) in shells.iter().enumerate().rev() {
        rungs[n] = store(table, shell, rungs[n + 1]);
    }
    // One more bin lies above them all, so that a track there meets none.
    let low = levels(lowest)[0];
    let width = (top - low) / (RUNGS - 2) as f64;
    let address = table.end();
    for bin in 0..RUNGS {
        // Half a bin is allowed for the rounding of a kernel.
        let bottom = low + (bin as f64 - 0.5) * width;
        table.push(&rungs[tops.partition_point(|&top| top < bottom)]);
    }
    Ladder { axis: even_axis([low, low + RUNGS as f64 * width], RUNGS), rungs: real(address) }
}
