//! The detector as the table that the kernels read: see [`helixfit_core::geometry`].

mod bounds;
mod cells;
mod layers;
mod material;
mod region;
mod shells;

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use helixfit_core::algebra::{Float, Portable, Record};
use helixfit_core::batch::{Tables, append, give, narrow};
use helixfit_core::geometry::{Element, MAX_ROWS, PERIGEE, SURFACE_ROWS};
use helixfit_core::itinerary::Constants;
use helixfit_model::detector::{Detector, GeometryId, Surface};
use helixfit_model::options::{FieldMap, Options};
use helixfit_model::trajectory::{Frame, Magnet};
use nalgebra::Vector3;

use crate::Error;
use bounds::bounds;
use material::Slabs;
use shells::Shells;

/// The rows of a geometry, while it is built.
#[derive(Default)]
struct Table(Vec<[f64; 4]>);

impl Table {
    /// The address that the next record will have.
    fn end(&self) -> usize {
        self.0.len()
    }

    fn push<R: Record<Portable>>(&mut self, record: &R) -> usize {
        append(&mut self.0, record)
    }

    fn set<R: Record<Portable>>(&mut self, address: usize, record: &R) {
        give(record, |i, x| self.0[address + i / 4][i % 4] = x.value());
    }
}

fn real(x: usize) -> helixfit_core::algebra::Real<Portable> {
    Portable::of(x as f64)
}

/// One detector's table, with or without its material. All fitters of that detector share it.
pub struct Geometry {
    detector: Detector,
    material: bool,
    shells: Shells,
    /// Whether any surface's bounds are more than a range of each coordinate.
    pub has_edges: bool,
    /// Those of the surfaces, which take far less of the cache by themselves.
    ids: Vec<GeometryId>,
    /// The table in each format that has been asked for, as an `Arc<[[F; 4]]>`. The first is `f64`.
    formats: Mutex<Vec<Box<dyn Any + Send>>>,
}

impl Geometry {
    /// That of `detector`. It is built unless some fitter still has it.
    pub fn of(detector: &Detector, material: bool) -> Result<Arc<Self>, Error> {
        static IN_USE: Mutex<Vec<Weak<Geometry>>> = Mutex::new(Vec::new());
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.retain(|geometry| geometry.strong_count() > 0);
        let same =
            |known: &Arc<Self>| known.material == material && known.detector.is_same_as(detector);
        if let Some(known) = in_use.iter().filter_map(Weak::upgrade).find(same) {
            return Ok(known);
        }
        let geometry = Arc::new(Self::build(detector, material)?);
        in_use.push(Arc::downgrade(&geometry));
        Ok(geometry)
    }

    fn build(detector: &Detector, material: bool) -> Result<Self, Error> {
        let (surfaces, mut slabs) = (detector.surfaces(), Slabs::default());
        let mut table = Table(vec![[0.0; 4]; Self::address(surfaces.len()) as usize]);
        let mut has_edges = false;
        table.set(PERIGEE, &Frame::perigee(&Vector3::zeros()).0);
        for (position, surface) in surfaces.iter().enumerate() {
            let element = Element {
                surface: Frame::from(surface).0,
                material: Portable::of(if material {
                    slabs.add(&mut table, &surface.material)
                } else {
                    0.0
                }),
                sensitive: real(surface.sensitive.into()),
            };
            let bounds = bounds(&mut table, &surface.shape);
            has_edges |= bounds.edges.value() > 0.0;
            table.set(Self::address(position) as usize, &(element, bounds));
        }
        let matters = |surface: &Surface| {
            surface.sensitive || (material && !surface.material.slabs().is_empty())
        };
        let listed = surfaces.iter().enumerate().filter(|(_, surface)| matters(surface));
        let shells = Shells::new(
            &mut table,
            surfaces.len(),
            listed.map(|(position, surface)| (Self::address(position), surface)),
        );

        table.0.extend([[0.0; 4]; Tables::<f64>::PADDING]);
        if table.end() > MAX_ROWS {
            return Err(Error::DetectorTooLarge { rows: table.end(), limit: MAX_ROWS });
        }
        let formats =
            vec![Box::new(Arc::<[[f64; 4]]>::from(table.0)) as Box<dyn Any + Send>].into();
        let ids = surfaces.iter().map(|surface| surface.id).collect();
        Ok(Self { detector: detector.clone(), material, shells, has_edges, ids, formats })
    }

    /// The address of the surface at this position in the detector.
    #[inline]
    pub fn address(position: usize) -> u32 {
        (PERIGEE + (1 + position) * SURFACE_ROWS) as u32
    }

    /// The detector's surface at `address`, unless that is the perigee.
    #[inline]
    pub fn surface(&self, address: f64) -> Option<&Surface> {
        let position = (address as usize).checked_sub(Self::address(0) as usize)? / SURFACE_ROWS;
        self.detector.surfaces().get(position)
    }

    /// The id of the detector's surface at `address`.
    #[inline]
    pub fn id(&self, address: f64) -> GeometryId {
        self.ids[(address as u32 - Self::address(0)) as usize / SURFACE_ROWS]
    }

    /// The detector that it is of.
    pub fn detector(&self) -> &Detector {
        &self.detector
    }

    /// A number that the surface at this position shares with the others of its shell, if the
    /// detector has one there.
    #[inline]
    pub fn layer(&self, position: usize) -> Option<u32> {
        self.shells.layers.get(position).copied().map(u32::from)
    }

    /// What a kernel of the format `F` is given with these `options`.
    pub fn tables<F: Float>(&self, options: &Options) -> Tables<F> {
        let (magnet, particle) = (Magnet::of(options).to_core(), options.assumed());
        let constants = Constants {
            field: magnet.main,
            particle: particle.to_core(options.bremsstrahlung),
            passes: Portable::of(options.passes.into()),
            chi2_cut: Portable::of(options.chi2_cut.unwrap_or(f64::INFINITY)),
            assumed_qop: Portable::of(particle.charge / options.momentum),
            beam_line: options.beam_line.map(Portable::of),
            barrels: self.shells.barrels,
            endcaps: self.shells.endcaps,
            thick_shell: real(self.shells.thick),
            lattice: magnet.lattice,
        };
        let nodes = options.field_map.as_ref().map(FieldMap::shared_rows).unwrap_or_default();
        Tables { nodes, strides: magnet.nodes.strides, ..Tables::new(self.rounded(), &constants) }
    }

    fn rounded<F: Float>(&self) -> Arc<[[F; 4]]> {
        let mut formats = self.formats.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = formats.iter().find_map(|table| table.downcast_ref::<Arc<[[F; 4]]>>())
        {
            return known.clone();
        }
        let exact: &Arc<[[f64; 4]]> = formats[0].downcast_ref().expect("the first is `f64`");
        let rounded: Arc<[[F; 4]]> = exact.iter().map(|row| row.map(narrow)).collect();
        formats.push(Box::new(rounded.clone()));
        rounded
    }
}
