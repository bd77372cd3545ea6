//! The backends that run on this processor.

use std::time::{Duration, Instant};

use helixfit_core::algebra::Float;
use helixfit_core::batch::{Batch, Itinerary, Output, Results, Setup, Tables};
use helixfit_core::fit::Plan;
use helixfit_cpu::Precision;

use super::{Kernel, Spec};
use crate::Error;
use crate::pool::Pool;

/// Enough tracks to find like ones among, and few enough for a core's cache.
const BATCH_SIZE: usize = 1024;

/// A timed run goes over its tracks again until it has lasted this long.
const SHORTEST_RUN: Duration = Duration::from_millis(20);

/// `run` fits a batch into an output.
struct Cpu<F, R> {
    tables: Tables<F>,
    plan: Plan,
    hardware: String,
    run: R,
    memory: Pool<(Batch<F>, Output<F>)>,
}

pub(super) fn reference(spec: &Spec, setup: &Setup) -> impl Kernel + use<> {
    let (profile, plan) = (*spec.profile(), setup.plan);
    scalar(setup, move |tables, batch, output| {
        helixfit_cpu::fit_reference(&profile, plan, tables, batch, output);
    })
}

pub(super) fn scalar<F: Float, R>(setup: &Setup, run: R) -> impl Kernel + use<F, R>
where
    R: Fn(&Tables<F>, &Batch<F>, &mut Output<F>) + Send + Sync,
{
    Cpu::new(setup, "scalar".into(), run)
}

pub(super) fn vectorised<F: Precision>(
    spec: &Spec,
    setup: &Setup,
) -> Result<impl Kernel + use<F>, Error> {
    let (unit, profile, plan) = (spec.simd().unit()?, *spec.profile(), setup.plan);
    let run = move |tables: &Tables<F>, batch: &Batch<F>, output: &mut Output<F>| {
        F::fit(unit, &profile, plan, tables, batch, output);
    };
    Ok(Cpu::new(setup, unit.simd().to_string(), run))
}

impl<F: Float, R> Cpu<F, R> {
    fn new(setup: &Setup, hardware: String, run: R) -> Self {
        Self {
            tables: Tables::new(setup),
            plan: setup.plan,
            hardware,
            run,
            memory: Pool::default(),
        }
    }
}

impl<F: Float, R> Kernel for Cpu<F, R>
where
    R: Fn(&Tables<F>, &Batch<F>, &mut Output<F>) + Send + Sync,
{
    fn batch_size(&self) -> usize {
        BATCH_SIZE
    }

    fn fit(&self, tracks: &[Itinerary], read: &mut dyn FnMut(&dyn Results)) -> Result<(), Error> {
        self.memory.with(|memory| {
            let (batch, output) = memory;
            batch.repack(tracks);
            output.make_room(batch, self.plan);
            (self.run)(&self.tables, batch, output);
            read(memory);
        });
        Ok(())
    }

    fn time(&self, tracks: &[Itinerary], repeats: usize) -> Result<Vec<Duration>, Error> {
        let batch = Batch::pack(tracks);
        let mut output = Output::new(&batch, self.plan);
        let mut run = || {
            let (start, mut rounds) = (Instant::now(), 0);
            while rounds == 0 || start.elapsed() < SHORTEST_RUN {
                (self.run)(&self.tables, &batch, &mut output);
                rounds += 1;
            }
            start.elapsed() / rounds
        };
        run();
        Ok((0..repeats).map(|_| run()).collect())
    }

    fn hardware(&self) -> String {
        self.hardware.clone()
    }
}
