//! What a kernel knows of the detector and of the options.

use std::borrow::Cow;
use std::sync::Arc;

use super::{MapRows, give, narrow};
use crate::algebra::{Float, Portable, Record};
use crate::itinerary::Constants;

/// What is the same for every track, in a kernel's format.
#[derive(Clone, Debug)]
pub struct Tables<F> {
    /// The [`geometry`](crate::geometry). It ends with more empty rows than any record has.
    pub geometry: Arc<[[F; 4]]>,
    /// The [`Constants`].
    pub constants: Vec<[F; 4]>,
    /// The rows of the field map, if there is one. All formats share them.
    pub nodes: Arc<Vec<[f32; 4]>>,
    /// See [`MapRows::strides`].
    pub strides: [u32; 3],
}

impl<F: Float> Tables<F> {
    /// The empty rows at the end of a geometry. The first of them is the last address that is read.
    pub const PADDING: usize = 10;

    /// Rounds `constants`. There is no field map yet.
    pub fn new(geometry: Arc<[[F; 4]]>, constants: &Constants<Portable>) -> Self {
        let mut rows = Vec::new();
        append(&mut rows, constants);
        Self { geometry, constants: rows, nodes: Arc::default(), strides: [0; 3] }
    }

    /// The field map.
    #[inline]
    pub fn map(&self) -> MapRows<'_> {
        MapRows { rows: &self.nodes, strides: self.strides }
    }

    /// Its rows in this format, for a traced kernel.
    pub fn widened_nodes(&self) -> Cow<'_, [[F; 4]]> {
        let widened = || self.nodes.iter().map(|row| row.map(|x| F::narrow(x.into()))).collect();
        F::of_singles(&self.nodes).map_or_else(widened, Cow::Borrowed)
    }

    /// The greatest address that a kernel may read a record at.
    pub fn last_address(&self) -> u32 {
        (self.geometry.len() - Self::PADDING) as u32
    }
}

/// Rounds `record`, and adds its rows to `table`. Returns the number of the first.
#[inline(always)]
pub fn append<F: Float, R: Record<Portable>>(table: &mut Vec<[F; 4]>, record: &R) -> usize {
    let start = table.len();
    table.resize(start + R::WIDTH.div_ceil(4), [F::default(); 4]);
    round_into(&mut table[start..], record);
    start
}

/// Rounds `record` into the first of these `rows`.
#[inline(always)]
pub(super) fn round_into<F: Float, R: Record<Portable>>(rows: &mut [[F; 4]], record: &R) {
    let numbers = &mut rows.as_flattened_mut()[..R::WIDTH];
    give(record, |i, x| numbers[i] = narrow(x.value()));
}
