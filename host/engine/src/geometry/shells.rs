//! Sorting surfaces into shells, and shells into ladders.

use helixfit_core::algebra::{Portable, Record};
use helixfit_core::geometry::{Grid, Ladder, Rung, SURFACE_ROWS, Shell};
use helixfit_model::detector::Surface;

use super::cells::grid;
use super::material::even_axis;
use super::region::Region;
use super::{Geometry, Table, real};

/// A surface that is thicker than this in mm, both in radius and in z, goes into the thick shell.
const THIN_SURFACE: f64 = 50.0;

/// So do all surfaces of a shell that would be thicker than this.
const THIN_SHELL: f64 = 150.0;

/// The bins of a ladder.
const RUNGS: usize = 512;

/// The kinds of shell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Barrel,
    Endcap,
    /// It is laid out as an endcap.
    Thick,
}

impl Kind {
    /// The range of a region across a shell of this kind and along it, each as a radius or a z.
    pub fn ranges(self, region: &Region) -> [[f64; 2]; 2] {
        let ranges = [region.radii, region.heights()];
        if self == Self::Barrel { ranges } else { [ranges[1], ranges[0]] }
    }
}

/// The surfaces of one shell.
pub(super) struct Layer {
    pub kind: Kind,
    pub members: Vec<Region>,
    /// As [`Kind::ranges`], for all of them.
    pub ranges: [[f64; 2]; 2],
}

impl Layer {
    fn new(kind: Kind) -> Self {
        Self { kind, members: Vec::new(), ranges: [[f64::INFINITY, f64::NEG_INFINITY]; 2] }
    }

    fn add(&mut self, region: Region) {
        for (all, own) in self.ranges.iter_mut().zip(self.kind.ranges(&region)) {
            *all = [all[0].min(own[0]), all[1].max(own[1])];
        }
        self.members.push(region);
    }

    /// Puts it into `table`, below the shell that `above` leads to.
    fn store(&self, table: &mut Table, above: Rung<Portable>) -> Rung<Portable> {
        let [mut levels, mut extent] = self.ranges;
        let radii = if self.kind == Kind::Barrel { &mut levels } else { &mut extent };
        *radii = radii.map(|radius| radius * radius);
        let (only, grid) = match self.members[..] {
            [only] => (only.address, Grid::zero(Portable::NEW)),
            _ => (0, grid(table, self)),
        };
        let (levels, extent) = (levels.map(Portable::of), extent.map(Portable::of));
        let shell = table.push(&Shell { levels, extent, above, only: real(only as usize) });
        table.push(&grid);
        Rung { shell: real(shell), level: levels[0] }
    }
}

pub(super) fn length([low, high]: [f64; 2]) -> f64 {
    high - low
}

/// The ways into the shells of a table.
pub(super) struct Shells {
    pub barrels: Ladder<Portable>,
    pub endcaps: Ladder<Portable>,
    /// The address of the thick shell, or 0.
    pub thick: usize,
    /// For each surface of the detector, a number for its shell.
    pub layers: Vec<u32>,
}

impl Shells {
    /// Puts shells for these surfaces, each with its address, into `table`.
    pub fn new<'s>(table: &mut Table, surfaces: impl Iterator<Item = (u32, &'s Surface)>) -> Self {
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

        let mut layers = Vec::new();
        for (number, layer) in (1..).zip(stacks.iter().flatten()) {
            for region in &layer.members {
                let position = (region.address - Geometry::address(0)) as usize / SURFACE_ROWS;
                layers.resize(layers.len().max(position + 1), 0);
                layers[position] = number;
            }
        }
        let [barrels, endcaps] = stacks.map(|stack| ladder(table, &stack));
        let none = Rung::zero(Portable::NEW);
        let thick = if thick.members.is_empty() { none } else { thick.store(table, none) };
        Self { barrels, endcaps, thick: thick.shell.value() as usize, layers }
    }
}

/// The thin shells that `regions` make, from the lowest up. What is left over goes into `thick`.
fn stack(kind: Kind, mut regions: Vec<Region>, thick: &mut Layer) -> Vec<Layer> {
    let bottom = |region: &Region| kind.ranges(region)[0][0];
    regions.sort_by(|a, b| bottom(a).total_cmp(&bottom(b)));
    let mut layers: Vec<Layer> = Vec::new();
    for region in regions {
        if layers.last().is_none_or(|layer| layer.ranges[0][1] < bottom(&region)) {
            layers.push(Layer::new(kind));
        }
        layers.last_mut().expect("there is one now").add(region);
    }
    let too_thick = layers.extract_if(.., |layer| length(layer.ranges[0]) > THIN_SHELL);
    too_thick.flat_map(|layer| layer.members).for_each(|region| thick.add(region));
    layers
}

fn ladder(table: &mut Table, layers: &[Layer]) -> Ladder<Portable> {
    let (Some(lowest), Some(highest)) = (layers.first(), layers.last()) else {
        return Ladder { axis: even_axis([0.0; 2], 1), rungs: real(0) };
    };
    let mut rungs = vec![Rung::zero(Portable::NEW); layers.len() + 1];
    for (n, layer) in layers.iter().enumerate().rev() {
        rungs[n] = layer.store(table, rungs[n + 1]);
    }
    // One more bin lies above them all, so that a track there meets none.
    let low = lowest.ranges[0][0];
    let width = (highest.ranges[0][1] - low) / (RUNGS - 2) as f64;
    let address = table.end();
    for bin in 0..RUNGS {
        // Half a bin is allowed for the rounding of a kernel.
        let bottom = low + (bin as f64 - 0.5) * width;
        table.push(&rungs[layers.partition_point(|layer| layer.ranges[0][1] < bottom)]);
    }
    Ladder { axis: even_axis([low, low + RUNGS as f64 * width], RUNGS), rungs: real(address) }
}
