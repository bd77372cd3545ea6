//! The detector as the tables that a kernel reads.

use helixfit_core::algebra::{Portable, Record};
use helixfit_core::batch::Setup;
use helixfit_core::fit::{Constants, Plan};
use nalgebra::Vector3;
use rustc_hash::FxHashMap;

use helixfit_model::detector::{Detector, GeometryId, Material, Surface};
use helixfit_model::options::Options;
use helixfit_model::trajectory::{Frame, Magnet, slab_to_core};

/// Which rows of the tables each surface has.
pub(super) struct Catalogue<'a> {
    pub detector: &'a Detector,
    /// By row.
    entries: Vec<Entry>,
    /// The rows of the slabs of all material maps, bin by bin.
    bins: Vec<u32>,
}

/// What navigation mostly needs of a surface, in two lines of the cache.
#[repr(C, align(128))]
struct Entry {
    frame: Frame,
    slabs: Slabs,
    sensitive: bool,
}

/// The rows of one surface's slabs.
#[derive(Clone, Copy)]
enum Slabs {
    Everywhere(u32),
    /// From this position in `bins` on.
    ByBin(u32),
}

impl<'a> Catalogue<'a> {
    /// The row of the line along z. Row 0 is padding, and the detector's surfaces follow.
    pub const PERIGEE: u32 = 1;

    pub fn new(detector: &'a Detector, options: &Options, magnet: Magnet) -> (Self, Setup) {
        // Thousands of modules share a few slabs, which then stay in the cache.
        let mut table = vec![Record::zero(Portable::NEW)];
        let mut known = FxHashMap::default();
        let mut row_of = |slab: &helixfit_model::detector::Slab| {
            let key =
                [slab.thickness, slab.radiation_length, slab.atomic_number, slab.molar_density];
            *known.entry(key.map(f64::to_bits)).or_insert_with(|| {
                table.push(slab_to_core(slab));
                table.len() as u32 - 1
            })
        };
        let special = [Frame(Record::zero(Portable::NEW)), Frame::perigee(&Vector3::zeros())];
        let special =
            special.map(|frame| Entry { frame, slabs: Slabs::Everywhere(0), sensitive: false });
        let (surfaces, mut bins) = (detector.surfaces(), Vec::new());
        let entry = |surface: &Surface| {
            let slabs = match &surface.material {
                Material::Homogeneous(slab) if options.material => Slabs::Everywhere(row_of(slab)),
                Material::Map(map) if options.material => {
                    bins.extend(map.slabs.iter().map(&mut row_of));
                    Slabs::ByBin((bins.len() - map.slabs.len()) as u32)
                }
                _ => Slabs::Everywhere(0),
            };
            Entry { frame: surface.into(), slabs, sensitive: surface.sensitive }
        };
        let entries: Vec<Entry> = special.into_iter().chain(surfaces.iter().map(entry)).collect();

        let wires = surfaces.iter().any(|surface| surface.shape.is_line());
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
        let surfaces = entries.iter().map(|entry| entry.frame.0).collect();
        (Self { detector, entries, bins }, Setup { surfaces, slabs: table, constants, plan })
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
        &self.entries[row as usize].frame
    }

    pub fn is_sensitive(&self, row: u32) -> bool {
        self.entries[row as usize].sensitive
    }

    /// The row of a surface's slab. Only a map asks for the `local` coordinates.
    #[inline(always)]
    pub fn slab(&self, row: u32, local: impl FnOnce() -> [f64; 2]) -> u32 {
        match self.entries[row as usize].slabs {
            Slabs::Everywhere(slab) => slab,
            Slabs::ByBin(start) => self.slab_in_map(row, start, local()),
        }
    }

    #[inline(never)]
    fn slab_in_map(&self, row: u32, start: u32, local: [f64; 2]) -> u32 {
        self.surface(row).material.slab_at(local).map_or(0, |bin| self.bins[start as usize + bin])
    }
}
