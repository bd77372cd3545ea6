//! The backends that run on this processor.

use helixfit_core::algebra::{Emulator, Lanes, Rounded, Widths};
use helixfit_core::batch::{self, Attempt, GROUP, Lists, Stage, Work};
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;
use helixfit_cpu::{Precision, Unit};

use super::processor::{Processor, Session, Traits};
use crate::Error;

/// The stops of one attempt, so that the fit finds them and their surfaces still in the cache.
const MOST_STOPS: usize = 1 << 14;

/// `run` runs one stage.
struct Cpu<R> {
    traits: Traits,
    run: R,
}

fn cpu<F, R>(hardware: String, routes: bool, run: R) -> Box<dyn Processor<F>>
where
    R: Fn(Stage, Work<F>, &mut Lists<F>) + Send + Sync + 'static,
{
    Box::new(Cpu { traits: Traits { hardware, notice: None, routes, is_card: false }, run })
}

/// Scalar `f64` with the standard library's functions.
pub(super) fn reference(profile: Profile) -> Box<dyn Processor<f64>> {
    cpu("scalar".into(), true, move |stage, work, lists| {
        helixfit_cpu::run_reference(&profile, stage, work, lists);
    })
}

pub(crate) fn vectorised<F: Precision>(unit: Unit, profile: Profile) -> Box<dyn Processor<F>> {
    cpu(unit.simd().to_string(), true, move |stage, work, lists| {
        F::run(unit, &profile, stage, work, lists);
    })
}

/// Significands of other lengths.
pub(super) fn rounded(widths: Widths, profile: Profile) -> Box<dyn Processor<f64>> {
    let routes = Rounded(&Emulator::new(widths, None)).can_route();
    cpu("scalar".into(), routes, move |stage, work, lists| {
        emulate(&Emulator::new(widths, None), &profile, stage, work, lists);
    })
}

/// Runs one stage on `emulator`.
#[inline(never)]
pub fn emulate(
    emulator: &Emulator,
    profile: &Profile,
    stage: Stage,
    work: Work<f64>,
    lists: &mut Lists<f64>,
) {
    batch::run(Math { algebra: Rounded(emulator), profile }, stage, work, lists);
}

/// Any algebra whose lanes lie in the host's memory.
pub(crate) fn on<A: Lanes + Send + Sync + 'static>(
    algebra: A,
    profile: Profile,
) -> Box<dyn Processor<A::Stored>> {
    cpu("scalar".into(), algebra.can_route(), move |stage, work, lists| {
        batch::run(Math { algebra, profile: &profile }, stage, work, lists);
    })
}

impl<F, R: Fn(Stage, Work<F>, &mut Lists<F>) + Send + Sync> Processor<F> for Cpu<R> {
    fn session(&self) -> Result<Box<dyn Session<F> + '_>, Error> {
        Ok(Box::new(self))
    }

    fn room(&self, attempt: &Attempt) -> Result<usize, Error> {
        Ok((MOST_STOPS / attempt.capacity).next_multiple_of(GROUP))
    }

    fn traits(&self) -> &Traits {
        &self.traits
    }
}

impl<F, R: Fn(Stage, Work<F>, &mut Lists<F>) + Sync> Session<F> for &Cpu<R> {
    fn run(&mut self, stage: Stage, work: Work<F>, lists: &mut Lists<F>) -> Result<(), Error> {
        (self.run)(stage, work, lists);
        Ok(())
    }
}
