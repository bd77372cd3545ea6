//! The backends that run on a card.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytemuck::Pod;
use helixfit_core::algebra::Float;
use helixfit_core::batch::{Batch, Itinerary, Output, Results, Setup, Tables};
use helixfit_device::ptx::Architecture;
use helixfit_device::run::CudaFit;
use helixfit_device::{Card, CudaError};

use super::{Kernel, Spec};
use crate::Error;
use crate::pool::Pool;

/// Each thread navigates this many tracks while the card fits those of the others.
const BATCH_SIZE: usize = 2048;

/// A smaller sample is copied until it has this many steps, or its time would be that of one warp
/// on a nearly idle card.
const FULL_CARD: usize = 20_000_000;

/// The card of this process. It is opened once.
pub fn card() -> Result<Arc<Card>, CudaError> {
    static CARD: OnceLock<Result<Arc<Card>, CudaError>> = OnceLock::new();
    CARD.get_or_init(|| Card::open().map(Arc::new)).clone()
}

pub(crate) struct Cuda<F> {
    fit: CudaFit<F>,
    notice: Option<String>,
    memory: Pool<(Batch<F>, Output<F>)>,
}

impl<F: Float + Pod> Cuda<F> {
    pub(super) fn new(spec: &Spec, setup: &Setup) -> Result<Self, CudaError> {
        let card = card()?;
        let (profile, notice) =
            Architecture::for_card(card.compute_capability()).adapt(spec.profile());
        Ok(Self { notice, ..CudaFit::new(&card, &profile, setup.plan, Tables::new(setup))?.into() })
    }
}

impl<F: Float> From<CudaFit<F>> for Cuda<F> {
    fn from(fit: CudaFit<F>) -> Self {
        Self { fit, notice: None, memory: Pool::default() }
    }
}

impl<F: Float + Pod> Kernel for Cuda<F> {
    fn batch_size(&self) -> usize {
        BATCH_SIZE
    }

    fn fit(&self, tracks: &[Itinerary], read: &mut dyn FnMut(&dyn Results)) -> Result<(), Error> {
        self.memory.with(|memory| {
            let (batch, output) = memory;
            batch.repack(tracks);
            self.fit.fit(batch, output)?;
            read(memory);
            Ok(())
        })
    }

    fn time(&self, tracks: &[Itinerary], repeats: usize) -> Result<Vec<Duration>, Error> {
        let batch = Batch::<F>::pack(tracks);
        let copies = FULL_CARD.div_ceil(batch.rows().max(1) * helixfit_core::batch::GROUP);
        let times = self.fit.time(&batch.repeated(copies), repeats)?;
        Ok(times.into_iter().map(|time| time / copies as u32).collect())
    }

    fn hardware(&self) -> String {
        let kernel = self.fit.kernel();
        let (name, registers, local) = (kernel.card().name(), kernel.registers, kernel.local_bytes);
        format!("{name}, {registers} registers, {local} bytes of local memory")
    }

    fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }
}
