//! The detector as the tables that a kernel reads.

use helixfit_core::algebra::{Portable, Record};
use helixfit_core::batch::Setup;
use helixfit_core::fit::{Constants, Plan};
use nalgebra::Vector3;
use rustc_hash::FxHashMap;

use crate::detector::{Detector, GeometryId, Material, Shape, Surface};
use crate::fit::Options;
use crate::trajectory::{Frame, Helix, Magnet, slab_to_core};

/// Which rows of the tables each surface has.
pub(super) struct Catalogue<'a> {
    detector: &'a Detector,
    /// By row.
    frames: Vec<Frame>,
    /// By row.
    slabs: Vec<Slabs>,
}

/// The rows of one surface's slabs.
enum Slabs {
    Everywhere(u32),
    ByBin(Box<[u32]>),
}

impl<'a> Catalogue<'a> {
    /// The row of the line along z. Row 0 is padding, and the detector's surfaces follow.
    pub const PERIGEE: u32 = 1;

    pub fn new(detector: &'a Detector, options: &Options, magnet: Magnet) -> (Self, Setup) {
        let surfaces = detector.surfaces();
        let special = [Frame(Record::zero(Portable::NEW)), Frame::perigee(&Vector3::zeros())];
        let frames: Vec<Frame> =
            special.into_iter().chain(surfaces.iter().map(Frame::from)).collect();

        // Thousands of modules share a few slabs, which then stay in the cache.
        let mut table = vec![Record::zero(Portable::NEW)];
        let mut known = FxHashMap::default();
        let mut row_of = |slab: &crate::detector::Slab| {
            let key =
                [slab.thickness, slab.radiation_length, slab.atomic_number, slab.molar_density];
            *known.entry(key.map(f64::to_bits)).or_insert_with(|| {
                table.push(slab_to_core(slab));
                table.len() as u32 - 1
            })
        };
        let mut slabs = vec![Slabs::Everywhere(0), Slabs::Everywhere(0)];
        slabs.extend(surfaces.iter().map(|surface| match &surface.material {
            Material::Homogeneous(slab) if options.material => Slabs::Everywhere(row_of(slab)),
            Material::Map(map) if options.material => {
                Slabs::ByBin(map.slabs.iter().map(&mut row_of).collect())
            }
            _ => Slabs::Everywhere(0),
        }));

        let wires = surfaces.iter().any(|surface| matches!(surface.shape, Shape::Wire { .. }));
        let plan = match options {
            Options { states: true, .. } => Plan::WithStates,
            Options { passes: 1, chi2_cut: None, .. } if !wires => Plan::Quick,
            _ => Plan::Thorough,
        };
        let constants = Constants {
            field: magnet.0,
            mass: Portable::of(options.particle.mass()),
            passes: Portable::of(options.passes.into()),
            chi2_cut: Portable::of(options.chi2_cut.unwrap_or(f64::INFINITY)),
        };
        let surfaces = frames.iter().map(|frame| frame.0).collect();
        (Self { detector, frames, slabs }, Setup { surfaces, slabs: table, constants, plan })
    }

    /// The row of the surface at this position in the detector.
    pub fn row_at(position: usize) -> u32 {
        Self::PERIGEE + 1 + position as u32
    }

    pub fn row(&self, id: GeometryId) -> Option<u32> {
        self.detector.position(id).map(Self::row_at)
    }

    pub fn surface(&self, row: u32) -> &'a Surface {
        &self.detector.surfaces()[(row - Self::row_at(0)) as usize]
    }

    pub fn frame(&self, row: u32) -> &Frame {
        &self.frames[row as usize]
    }

    /// The row of the slab that `guide` meets on a surface, which it crosses after `path`.
    pub fn slab_on(&self, row: u32, guide: &Helix, path: f64) -> u32 {
        match &self.slabs[row as usize] {
            Slabs::Everywhere(slab) => *slab,
            Slabs::ByBin(slabs) => {
                let there = guide.at(path);
                let local = self.frame(row).local(&there.position, &there.direction);
                self.surface(row).material.slab_at(local).map_or(0, |bin| slabs[bin])
            }
        }
    }
}
