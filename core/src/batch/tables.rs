//! What a kernel knows of the detector.

use super::{give, narrow, width};
use crate::algebra::{Float, Portable, Record};
use crate::fit::{Constants, Plan};
use crate::material::Slab;
use crate::surface::Surface;

/// What is the same for every track of a fit, before it is rounded.
#[derive(Clone)]
pub struct Setup {
    /// The table of surfaces. Row 0 is all zero, and stands for padding.
    pub surfaces: Vec<Surface<Portable>>,
    /// The table of slabs. Row 0 is vacuum.
    pub slabs: Vec<Slab<Portable>>,
    /// The field, the mass and the limits.
    pub constants: Constants<Portable>,
    /// How much the kernel does.
    pub plan: Plan,
}

/// A [`Setup`] in a kernel's format. Each row is padded to fours, to be read a vector at a time.
#[derive(Clone, Debug)]
pub struct Tables<F> {
    /// [`Self::SURFACE_STRIDE`] fours for each surface.
    pub surfaces: Vec<[F; 4]>,
    /// [`Self::SLAB_STRIDE`] fours for each slab.
    pub slabs: Vec<[F; 4]>,
    /// The [`Constants`].
    pub constants: Vec<[F; 4]>,
}

impl<F: Float> Tables<F> {
    /// The fours in one surface.
    pub const SURFACE_STRIDE: usize = width::<Surface<Portable>>().div_ceil(4);
    /// The fours in one slab.
    pub const SLAB_STRIDE: usize = width::<Slab<Portable>>().div_ceil(4);

    /// Rounds `setup`.
    pub fn new(setup: &Setup) -> Self {
        Self {
            surfaces: table(&setup.surfaces),
            slabs: table(&setup.slabs),
            constants: table(&[setup.constants]),
        }
    }
}

fn table<F: Float, R: Record<Portable>>(records: &[R]) -> Vec<[F; 4]> {
    let stride = R::WIDTH.div_ceil(4);
    let mut table = vec![[F::default(); 4]; records.len() * stride];
    for (record, row) in records.iter().zip(table.chunks_mut(stride)) {
        give(record, |i, x| row[i / 4][i % 4] = narrow(x.value()));
    }
    table
}
