//! The backend that runs on any GPU, through wgpu.

use helixfit_core::batch::{Array, Attempt, GROUP, Lists, Stage, Tables, Work};
use helixfit_core::fit::Status;
use helixfit_core::profile::FilterKind;
use helixfit_wgpu::{WgpuFit, Workspace};

use super::Spec;
use super::processor::{Processor, Session, Traits, sessions};
use crate::Error;
use crate::fit::Setup;
use crate::pool::{Loan, Pool};

/// All fitters share these, so that the GPU's memory does not grow with their number.
static WORKSPACES: Pool<Workspace> = Pool::new();

struct Wgpu {
    fit: WgpuFit,
    filter: FilterKind,
    traits: Traits,
}

/// Compiles the kernels of the first attempt. The others are compiled when they are first needed.
pub(super) fn open(
    spec: &Spec,
    setup: &Setup,
    tables: &Tables<f32>,
) -> Result<Box<dyn Processor<f32>>, Error> {
    super::memory::claim_for_wgpu();
    let fit = WgpuFit::new(spec.adapter(), spec.profile(), tables)?;
    fit.compile(setup.plan(), setup.scope)?;
    let (hardware, notice) = (fit.gpu().adapter().to_string(), fit.gpu().notice());
    let traits = Traits { hardware, notice, routes: true, is_card: true };
    Ok(Box::new(Wgpu { fit, filter: spec.profile().filter, traits }))
}

impl Processor<f32> for Wgpu {
    fn session(&self) -> Result<Box<dyn Session<f32> + '_>, Error> {
        let gpu = self.fit.gpu();
        Ok(Box::new((self, WORKSPACES.lend(|idle| idle.is_on(gpu), || Workspace::new(gpu))?)))
    }

    fn room(&self, attempt: &Attempt) -> Result<usize, Error> {
        Ok(self.fit.room(attempt, sessions()))
    }

    fn traits(&self) -> &Traits {
        &self.traits
    }
}

impl Session<f32> for (&Wgpu, Loan<'_, Workspace>) {
    fn load(&mut self, work: Work<f32>) -> Result<(), Error> {
        Ok(self.1.load(work)?)
    }

    fn prepare(&mut self, attempt: &Attempt, routed: Option<&Lists<f32>>) -> Result<(), Error> {
        Ok(self.0.fit.prepare(&mut self.1, attempt, routed)?)
    }

    fn run(&mut self, stage: Stage, work: Work<f32>, _: &mut Lists<f32>) -> Result<(), Error> {
        Ok(self.0.fit.start(&mut self.1, stage, work)?)
    }

    fn fetch(
        &mut self,
        arrays: &[Array],
        attempt: &Attempt,
        lists: &mut Lists<f32>,
    ) -> Result<(), Error> {
        lists.make_room(arrays, attempt, self.0.filter);
        for lane in self.1.fetch(arrays, lists)? {
            arrays.iter().for_each(|&array| give_up(array, attempt, lane, &mut lists[array]));
        }
        Ok(())
    }
}

/// Leaves a `lane` nothing in the `rows` of `array` but the status that it has too many steps.
fn give_up(array: Array, attempt: &Attempt, lane: usize, rows: &mut [[f32; 4]]) {
    let depth = rows.len() / attempt.entries.len();
    let code = if array == Array::Summaries { Status::TooManySteps.code() as f32 } else { 0.0 };
    let own = rows.iter_mut().skip(lane / GROUP * depth * GROUP + lane % GROUP).step_by(GROUP);
    own.take(depth).for_each(|row| *row = [code, 0.0, 0.0, 0.0]);
}
