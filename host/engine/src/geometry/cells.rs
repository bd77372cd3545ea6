//! Dividing a shell into cells, each with a tree of boxes.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use helixfit_core::algebra::Portable;
use helixfit_core::geometry::{Grid, NODE_ROWS, Node, bearing};
use helixfit_core::math::Math;
use helixfit_core::profile::{Profile, Site};
use helixfit_model::trajectory::to_core;
use nalgebra::Vector3;

use super::material::even_axis;
use super::region::{Cuboid, Region, radii_of};
use super::shells::{Kind, Layer, length};
use super::{Table, real};

/// So few boxes are tried one after the other.
const FEW: usize = 6;

/// The size of a cell, and how far beyond itself it reaches, as shares of a typical surface's size.
const CELL: f64 = 0.5;
const REACH: f64 = 0.2;

/// The most cells for each surface of a shell.
const MOST_CELLS: f64 = 4.0;

/// The shortest and the longest step through the thick shell, in mm.
const THICK_STEPS: [f64; 2] = [20.0, 300.0];

/// Puts the cells of `layer` into `table`.
pub(super) fn grid(table: &mut Table, layer: &Layer) -> Grid<Portable> {
    let Layer { kind, members, ranges: [levels, extent] } = layer;
    let typical = |size: &dyn Fn(&Region) -> f64| {
        let mut sizes: Vec<f64> = members.iter().map(size).collect();
        *sizes.select_nth_unstable_by(members.len() / 2, f64::total_cmp).1
    };
    let (mut bins, mut reach) = ([1, 1], [f64::INFINITY; 2]);
    if members.len() > FEW && *kind == Kind::Thick {
        let size = typical(&|region| (region.cuboid.high - region.cuboid.low).min());
        reach = [size.clamp(THICK_STEPS[0], THICK_STEPS[1]); 2];
    } else if members.len() > FEW {
        let around = typical(&|region| bearings(&region.cuboid).map_or(1.0, length));
        let along = typical(&|region| length(kind.ranges(region)[1]));
        let wanted = [1.0 / around, length(*extent) / along].map(|count| (count / CELL).max(1.0));
        let excess = (wanted[0] * wanted[1] / (MOST_CELLS * members.len() as f64)).max(1.0).sqrt();
        bins = wanted.map(|count| (count / excess).ceil().min(4.0 * members.len() as f64) as usize);

        let width = typical(&|region| (region.cuboid.high - region.cuboid.low).xy().norm());
        let thickness = length(*levels);
        reach = match kind {
            Kind::Barrel => [(REACH * width).max(thickness), (REACH * along).max(3.0 * thickness)],
            _ => [(REACH * width.min(along)).max(thickness), f64::INFINITY],
        };
    }

    let (along, sectors) = (even_axis(*extent, bins[1]), bins[0] as i64);
    let mut cells = vec![Vec::new(); bins[0] * bins[1]];
    for (member, region) in members.iter().enumerate() {
        if let [only] = &mut cells[..] {
            only.push(member);
            continue;
        }
        let near = region.cuboid.widened(Vector3::new(reach[0], reach[0], reach[1]));
        let range = match kind {
            Kind::Barrel => [near.low.z, near.high.z],
            _ => [region.radii[0] - reach[0], region.radii[1] + reach[0]],
        };
        let [low, high] = range.map(|x| along.bin(Portable::of(x)).value() as usize);
        for sector in sectors_of(&near, sectors) {
            let sector = sector.rem_euclid(sectors) as usize;
            (low..=high).for_each(|bin| cells[bin * bins[0] + sector].push(member));
        }
    }

    let mut planted = HashMap::new();
    let plant = |cell: Vec<usize>| {
        *planted.entry(cell).or_insert_with_key(|cell| {
            tree(table, &mut cell.iter().map(|&member| members[member]).collect::<Vec<_>>())
        })
    };
    let roots: Vec<usize> = cells.into_iter().map(plant).collect();
    let cells = real(table.end());
    for root in roots {
        table.push(&real(root));
    }
    Grid {
        along,
        sectors: real(bins[0]),
        cells,
        steps_per_mm: reach.map(|reach| Portable::of(0.5 / reach)),
    }
}

/// The range of bearings of a box, which may start below 0. There is none if it is all round.
fn bearings(cuboid: &Cuboid) -> Option<[f64; 2]> {
    let (corners, math) =
        (cuboid.footprint(), Math { algebra: Portable::NEW, profile: &Profile::EXACT });
    let of =
        |x: f64, y: f64| bearing(math.at(Site::Route), Portable::of(x), Portable::of(y)).value();
    let mut bearings = corners.map(|corner| of(corner.x, corner.y));
    if cuboid.high.x < 0.0 && cuboid.low.y <= 0.0 && cuboid.high.y >= 0.0 {
        bearings = bearings.map(|bearing| if bearing > 0.5 { bearing - 1.0 } else { bearing });
    }
    let range =
        [bearings.into_iter().fold(1.0, f64::min), bearings.into_iter().fold(-1.0, f64::max)];
    (radii_of(&corners)[0] > 0.0).then_some(range)
}

/// Which of so many `sectors` a box touches, each once. They may be counted from below 0.
fn sectors_of(cuboid: &Cuboid, sectors: i64) -> RangeInclusive<i64> {
    let [low, high] =
        bearings(cuboid).unwrap_or([0.0, 1.0]).map(|end| (end * sectors as f64).floor() as i64);
    low..=high.min(low + sectors - 1)
}

/// Puts a tree over `regions` into `table`, and returns its address, or 0 if there are none.
fn tree(table: &mut Table, regions: &mut [Region]) -> usize {
    let (root, mut nodes) = (table.end(), Vec::new());
    grow(&mut nodes, regions);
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

/// Adds the nodes for `regions`: each with its box, its surface, and the first node not inside it.
fn grow(nodes: &mut Vec<(Cuboid, u32, usize)>, regions: &mut [Region]) {
    if regions.len() <= FEW {
        for region in regions {
            nodes.push((region.cuboid, region.address, nodes.len() + 1));
        }
        return;
    }
    let middle = |region: &Region| region.cuboid.low + region.cuboid.high;
    let middles = regions.iter().map(|region| Cuboid { low: middle(region), high: middle(region) });
    let spread = middles.reduce(Cuboid::union).expect("there are many");
    let (axis, half) = ((spread.high - spread.low).imax(), regions.len() / 2);
    regions.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));

    let (lower, upper) = regions.split_at_mut(half);
    for part in [lower, upper] {
        let cuboid = part.iter().map(|region| region.cuboid).reduce(Cuboid::union);
        let own = nodes.len();
        nodes.push((cuboid.expect("each half has some"), 0, 0));
        grow(nodes, part);
        nodes[own].2 = nodes.len();
    }
}
