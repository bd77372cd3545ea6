//! Dividing the modules of a shell into cells, each with a tree of boxes.

use std::collections::HashMap;

use helixfit_core::algebra::Portable;
use helixfit_core::geometry::{Grid, NODE_ROWS, Node, THIN_ENOUGH};
use helixfit_model::trajectory::to_core;
use nalgebra::Vector3;

use super::layers::{Kind, Layer, length};
use super::material::even_axis;
use super::region::{Cuboid, Region, widened};
use super::{Table, real};

/// So few boxes are tried one after the other.
const FEW: usize = 8;

/// The size of a cell, and how far beyond itself it reaches, as shares of a typical surface's size.
const CELL: f64 = 0.4;
const REACH: f64 = 0.1;

/// Along a barrel, a cell reaches far enough for a track that starts so many mm from the origin.
const LUMINOUS_REGION: f64 = 150.0;

/// Across it, far enough for a track that is slanted by this tangent.
const SLANT: f64 = 0.6;

/// The most cells for each surface of a shell.
const MOST_CELLS: f64 = 8.0;

/// The shortest and the longest step through the thick shell, in mm.
const THICK_STEPS: [f64; 2] = [20.0, 300.0];

/// Stands for every bearing.
const ALL_ROUND: [f64; 2] = [-2.0, 3.0];

/// A surface as a [`Grid`] sees it.
struct Shadow<'r> {
    region: &'r Region,
    /// Its range of z in a barrel, and of the radius in an endcap.
    along: [f64; 2],
    /// Its least distance from the z axis.
    radius: f64,
}

impl<'r> Shadow<'r> {
    fn of(region: &'r Region, kind: Kind, middle: Option<f64>) -> Self {
        let [levels, extent] = kind.ranges(region);
        let Some(middle) = middle else {
            return Self { region, along: extent, radius: region.radii[0] };
        };
        let [low, high] = extent.map(|end| levels.map(|level| end * middle / level));
        let along = [low[0].min(low[1]), high[0].max(high[1])];
        Self { region, along, radius: if kind == Kind::Barrel { middle } else { along[0] } }
    }
}

/// A member of a layer, and the whole turns between its bearings and those of a cell. There is no
/// such number if the cell may see it on both sides.
type Member = (usize, Option<i64>);

/// Puts the cells of `layer` into `table`.
pub(super) fn grid(table: &mut Table, layer: &Layer) -> Grid<Portable> {
    let Layer { kind, members, ranges: [levels, _] } = layer;
    let middle = Some(0.5 * (levels[0] + levels[1])).filter(|middle| {
        *kind != Kind::Thick && members.len() > FEW && length(*levels) < THIN_ENOUGH * middle.abs()
    });
    let shadows: Vec<_> = members.iter().map(|region| Shadow::of(region, *kind, middle)).collect();
    let extent = shadows.iter().map(|shadow| shadow.along);
    let extent = extent.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).expect("a layer has some");
    let ([sectors, bins], reach) = divide(layer, &shadows, extent, middle);

    let along = even_axis(extent, bins);
    let mut cells = vec![Vec::<Member>::new(); sectors * bins];
    for (member, shadow) in shadows.iter().enumerate() {
        let further = reach[usize::from(*kind == Kind::Barrel)];
        let [low, high] = [shadow.along[0] - further, shadow.along[1] + further]
            .map(|x| along.bin(Portable::of(x)).value() as usize);
        let count = sectors as i64;
        let around = widened(shadow.region.bearings, reach[0], shadow.radius)
            .map(|ends| ends.map(|end| (end * count as f64).floor() as i64))
            .filter(|[first, last]| last - first < count);
        let [first, last] = around.unwrap_or([0, count - 1]);
        for sector in first..=last {
            let turns = around.map(|_| sector.div_euclid(count));
            let sector = sector.rem_euclid(count) as usize;
            (low..=high).for_each(|bin| cells[bin * sectors + sector].push((member, turns)));
        }
    }

    let leaf = |&(member, turns): &Member| {
        let Shadow { region, along, .. } = shadows[member];
        let turned = |(ends, turns): ([f64; 2], i64)| ends.map(|end| end - turns as f64);
        let around = region.bearings.zip(turns).map_or(ALL_ROUND, turned);
        let [low, high] =
            [0, 1].map(|k| Vector3::new(around[k], along[k], kind.ranges(region)[0][k]));
        (if middle.is_some() { Cuboid { low, high } } else { region.cuboid }, region.address)
    };
    let mut planted = HashMap::new();
    let plant = |cell: Vec<Member>| {
        *planted
            .entry(cell)
            .or_insert_with_key(|cell| tree(table, &mut cell.iter().map(leaf).collect::<Vec<_>>()))
    };
    let roots: Vec<usize> = cells.into_iter().map(plant).collect();
    let cells = real(table.end());
    for root in roots {
        table.push(&real(root));
    }
    Grid {
        along,
        sectors: real(sectors),
        cells,
        per_reach: reach.map(|reach| Portable::of(reach.recip())),
        middle: Portable::of(middle.unwrap_or(0.0)),
    }
}

/// The numbers of sectors and of bins along a layer, and how far a cell reaches across z and along it.
fn divide(
    Layer { kind, ranges: [levels, _], .. }: &Layer,
    shadows: &[Shadow],
    extent: [f64; 2],
    middle: Option<f64>,
) -> ([usize; 2], [f64; 2]) {
    let typical = |size: &dyn Fn(&Shadow) -> f64| {
        let mut sizes: Vec<f64> = shadows.iter().map(size).collect();
        *sizes.select_nth_unstable_by(shadows.len() / 2, f64::total_cmp).1
    };
    let sides = |shadow: &Shadow| shadow.region.cuboid.high - shadow.region.cuboid.low;
    if shadows.len() <= FEW {
        return ([1, 1], [f64::INFINITY; 2]);
    } else if *kind == Kind::Thick {
        // Among few surfaces a step may be far longer than they are thick, as in a telescope.
        let all = shadows.iter().map(|shadow| shadow.region.cuboid).reduce(Cuboid::union);
        let diagonal = all.map_or(0.0, |all| (all.high - all.low).norm());
        let spacing = diagonal / (shadows.len() as f64).sqrt();
        let size = typical(&|shadow| sides(shadow).min()).max(spacing);
        return ([1, 1], [size.clamp(THICK_STEPS[0], THICK_STEPS[1]); 2]);
    }
    let around = typical(&|shadow| shadow.region.bearings.map_or(1.0, length));
    let (along, count) = (typical(&|shadow| length(shadow.along)), shadows.len() as f64);
    let wanted = [1.0 / around, length(extent) / along].map(|cells| (cells / CELL).max(1.0));
    let excess = (wanted[0] * wanted[1] / (MOST_CELLS * count)).max(1.0).sqrt();
    let bins = wanted.map(|cells| (cells / excess).ceil().min(MOST_CELLS * count) as usize);

    let (width, half) = (typical(&|shadow| sides(shadow).xy().norm()), 0.5 * length(*levels));
    let [across, lengthwise] = match (kind, middle) {
        (Kind::Barrel, Some(radius)) => [SLANT * half, LUMINOUS_REGION / radius * half],
        (_, Some(_)) => [0.5 * SLANT * half, f64::INFINITY],
        (Kind::Barrel, None) => [2.0 * half, 6.0 * half],
        (_, None) => [2.0 * half, f64::INFINITY],
    };
    (bins, [(REACH * width.min(along)).max(across), (REACH * along).max(lengthwise)])
}

/// The box of a surface, and its address.
type Leaf = (Cuboid, u32);

/// Puts a tree over `leaves` into `table`, and returns its address, or 0 if there are none.
fn tree(table: &mut Table, leaves: &mut [Leaf]) -> usize {
    // A card then finds each node in one sector of its memory.
    table.0.resize(table.end().next_multiple_of(NODE_ROWS), [0.0; 4]);
    let (root, mut nodes) = (table.end(), Vec::new());
    grow(&mut nodes, leaves);
    for &(cuboid, surface, next) in &nodes {
        table.push(&Node {
            low: to_core(&cuboid.low),
            surface: real(surface as usize),
            high: to_core(&cuboid.high),
            next: real(if next < nodes.len() { root + next * NODE_ROWS } else { 0 }),
        });
    }
    if nodes.is_empty() { 0 } else { root }
}

/// Adds the nodes for `leaves`: each with its box, its surface, and the first node not inside it.
fn grow(nodes: &mut Vec<(Cuboid, u32, usize)>, leaves: &mut [Leaf]) {
    if leaves.len() <= FEW {
        for &mut (cuboid, address) in leaves {
            nodes.push((cuboid, address, nodes.len() + 1));
        }
        return;
    }
    let middle = |(cuboid, _): &Leaf| cuboid.low + cuboid.high;
    let middles = leaves.iter().map(|leaf| Cuboid { low: middle(leaf), high: middle(leaf) });
    let spread = middles.reduce(Cuboid::union).expect("there are many");
    // The axes may have different units, so each spread counts in sizes of the boxes.
    let sizes = leaves.iter().map(|(cuboid, _)| cuboid.high - cuboid.low).sum::<Vector3<f64>>();
    let (axis, half) = ((spread.high - spread.low).component_div(&sizes).imax(), leaves.len() / 2);
    leaves.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));

    let (lower, upper) = leaves.split_at_mut(half);
    for part in [lower, upper] {
        let cuboid = part.iter().map(|leaf| leaf.0).reduce(Cuboid::union);
        let own = nodes.len();
        nodes.push((cuboid.expect("each half has some"), 0, 0));
        grow(nodes, part);
        nodes[own].2 = nodes.len();
    }
}
