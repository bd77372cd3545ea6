//! The backends that run on a card.

use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use helixfit_core::algebra::Float;
use helixfit_core::batch::{Array, Attempt, HostMemory, Lists, Stage, Tables, Work};
use helixfit_core::fit::Plan;
use helixfit_core::profile::Profile;
use helixfit_device::ptx::Architecture;
use helixfit_device::run::{CudaFit, CudaSession, Pinned};
use helixfit_device::{Card, CudaError};
use rayon::prelude::*;

use super::processor::{Processor, Session, Traits, sessions};
use crate::Error;
use crate::fit::Setup;
use crate::pool::{Loan, Pool};

/// All fitters share these, so that the card's memory does not grow with their number.
static SESSIONS: Pool<CudaSession> = Pool::new();

/// The card of this process. It is opened once.
pub fn card() -> Result<Arc<Card>, CudaError> {
    static CARD: OnceLock<Result<Arc<Card>, CudaError>> = OnceLock::new();
    CARD.get_or_init(|| Card::open().map(Arc::new)).clone()
}

pub(crate) struct Cuda<F> {
    fit: CudaFit<F>,
    profile: Profile,
    traits: Traits,
}

impl<F: Float + Pod> Cuda<F> {
    /// Compiles the fit of the first attempt. The other kernels are compiled when they are first needed.
    pub(super) fn open(
        profile: &Profile,
        setup: &Setup,
        tables: &Tables<F>,
    ) -> Result<Box<dyn Processor<F>>, Error> {
        let card = card()?;
        let (profile, notice) = Architecture::for_card(card.compute_capability()).adapt(profile);
        Self::of(CudaFit::new(&card, &profile, setup.scope, tables)?, profile, setup.plan(), notice)
    }

    pub(crate) fn of(
        fit: CudaFit<F>,
        profile: Profile,
        plan: Plan,
        notice: Option<String>,
    ) -> Result<Box<dyn Processor<F>>, Error> {
        let kernel = fit.kernel(Stage::Fit, plan, false)?;
        super::memory::claim_for_cuda(kernel.card().free_memory()?);
        let (name, registers, local) = (kernel.card().name(), kernel.registers, kernel.local_bytes);
        let hardware = format!("{name}, {registers} registers, {local} bytes of local memory");
        Ok(Box::new(Self {
            fit,
            profile,
            traits: Traits { hardware, notice, routes: true, is_card: true },
        }))
    }
}

impl<F: Float + Pod> Processor<F> for Cuda<F> {
    fn compile(&self, plan: Plan) -> Result<(), Error> {
        let kernels =
            [plan.max(Plan::Thorough), plan].map(|plan| Stage::ALL.map(|stage| (stage, plan)));
        let kernels = kernels.as_flattened().par_iter().with_max_len(1);
        Ok(kernels.try_for_each(|&(stage, plan)| self.fit.kernel(stage, plan, false).map(drop))?)
    }

    fn pinned(&self) -> Option<HostMemory> {
        static PINNED: OnceLock<Pinned> = OnceLock::new();
        let card = card().ok()?;
        Some(PINNED.get_or_init(|| Pinned(card)))
    }

    fn session(&self) -> Result<Box<dyn Session<F> + '_>, Error> {
        Ok(Box::new((self, SESSIONS.lend(|_| true, || CudaSession::new(&card()?))?)))
    }

    fn room(&self, attempt: &Attempt) -> Result<usize, Error> {
        Ok(self.fit.room(attempt, sessions())?)
    }

    fn traits(&self) -> &Traits {
        &self.traits
    }
}

impl<F: Float + Pod> Session<F> for (&Cuda<F>, Loan<'_, CudaSession>) {
    #[allow(unsafe_code)]
    fn load(&mut self, work: Work<F>) -> Result<(), Error> {
        // SAFETY: the pipeline prepares an attempt before it packs another batch.
        Ok(unsafe { self.1.load(work) }?)
    }

    fn prepare(&mut self, attempt: &Attempt, routed: Option<&Lists<F>>) -> Result<(), Error> {
        Ok(self.0.fit.prepare(&mut self.1, attempt, routed, sessions())?)
    }

    #[allow(unsafe_code)]
    fn run(&mut self, stage: Stage, work: Work<F>, _: &mut Lists<F>) -> Result<(), Error> {
        // SAFETY: only this crate's pipeline has a session. It packs the batch for these tables, and
        // loads, prepares, routes and fits in that order.
        Ok(unsafe { self.0.fit.start(&mut self.1, stage, work) }?)
    }

    fn fetch(
        &mut self,
        arrays: &[Array],
        attempt: &Attempt,
        lists: &mut Lists<F>,
    ) -> Result<(), Error> {
        lists.make_room(arrays, attempt, self.0.profile.filter);
        Ok(self.1.fetch(arrays, lists)?)
    }
}
