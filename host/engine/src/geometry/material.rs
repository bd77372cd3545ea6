//! The slabs and the material maps of a geometry.

use std::collections::HashMap;

use helixfit_core::algebra::Portable;
use helixfit_core::geometry::{Axis, Map};
use helixfit_model::detector::{MapAxis, Material};
use helixfit_model::trajectory::slab_to_core;

use super::{Table, real};

/// The edges of bins count as evenly spaced within this share of a bin.
const EVEN: f64 = 1e-6;

/// The slabs of whole surfaces so far. Thousands of modules share a few, which then stay in the cache.
#[derive(Default)]
pub(super) struct Slabs(HashMap<[u64; 4], usize>);

impl Slabs {
    /// Puts `material` into `table`. Returns the address of its slab, or minus that of its map.
    pub fn add(&mut self, table: &mut Table, material: &Material) -> f64 {
        match material {
            Material::Homogeneous(slab) => {
                let key =
                    [slab.thickness, slab.radiation_length, slab.atomic_number, slab.molar_density];
                *self
                    .0
                    .entry(key.map(f64::to_bits))
                    .or_insert_with(|| table.push(&slab_to_core(slab))) as f64
            }
            Material::Map(map) => {
                let edges = map.axes.each_ref().map(|axis| real(uneven_edges(table, axis)));
                let axes = map.axes.each_ref().map(|MapAxis { edges }| {
                    even_axis([edges[0], edges[edges.len() - 1]], edges.len() - 1)
                });
                let address = table.push(&Map { axes, edges });
                for slab in &map.slabs {
                    table.push(&slab_to_core(slab));
                }
                -(address as f64)
            }
            _ => 0.0,
        }
    }
}

/// So many equal `bins` over a range.
pub(super) fn even_axis([low, high]: [f64; 2], bins: usize) -> Axis<Portable> {
    let density = if bins > 1 { bins as f64 / (high - low) } else { 0.0 };
    Axis {
        low: Portable::of(if bins > 1 { low } else { 0.0 }),
        density: Portable::of(density),
        bins: real(bins),
    }
}

/// Puts the edges of an axis into `table` and returns their address, or 0 if they are evenly spaced.
fn uneven_edges(table: &mut Table, MapAxis { edges }: &MapAxis) -> usize {
    let width = (edges[edges.len() - 1] - edges[0]) / (edges.len() - 1) as f64;
    let in_step =
        |(n, edge): (usize, &f64)| (edge - edges[0] - n as f64 * width).abs() <= EVEN * width;
    if edges.len() <= 2 || edges.iter().enumerate().all(in_step) {
        return 0;
    }
    let address = table.end();
    for &edge in edges {
        table.push(&Portable::of(edge));
    }
    address
}
