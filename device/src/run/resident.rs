//! A table that stays on the card for as long as a fit needs it.

use std::any::TypeId;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use bytemuck::{Pod, cast_slice};
use helixfit_core::algebra::Float;
use helixfit_core::batch::Tables;

use super::{Region, Workspace};
use crate::{Card, CudaError};

pub(super) struct Resident {
    _memory: Mutex<Workspace>,
    pub region: Region,
    /// Last, since it must outlive the workspace.
    card: Arc<Card>,
}

/// The rows of a field map and a format, with their copy on the card.
type Known = (Weak<Vec<[f32; 4]>>, TypeId, Weak<Resident>);

impl Resident {
    pub fn new<F: Pod>(card: &Arc<Card>, rows: &[[F; 4]]) -> Result<Self, CudaError> {
        card.make_current()?;
        let mut workspace = Workspace::new()?;
        let ([region], []) = workspace.fill([cast_slice(rows.as_flattened())], [])?;
        workspace.unpin()?;
        Ok(Self { _memory: workspace.into(), region, card: card.clone() })
    }

    /// The field map of `tables`. All fits in one format share one copy.
    pub fn of_map<F: Float + Pod>(
        card: &Arc<Card>,
        tables: &Tables<F>,
    ) -> Result<Arc<Self>, CudaError> {
        static COPIES: Mutex<Vec<Known>> = Mutex::new(Vec::new());
        let mut copies = COPIES.lock().unwrap_or_else(PoisonError::into_inner);
        copies.retain(|(.., copy)| copy.strong_count() > 0);
        let (nodes, format) = (Arc::downgrade(&tables.nodes), TypeId::of::<F>());
        let mut same = copies.iter().filter(|known| known.0.ptr_eq(&nodes) && known.1 == format);
        if let Some(copy) = same.find_map(|(.., copy)| copy.upgrade()) {
            return Ok(copy);
        }
        let copy = Arc::new(Self::new(card, &tables.widened_nodes())?);
        copies.push((nodes, format, Arc::downgrade(&copy)));
        Ok(copy)
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        // The workspace is freed through whichever context is this thread's.
        let _ = self.card.make_current();
    }
}
