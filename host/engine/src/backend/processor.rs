//! What the fitter asks of the hardware.

use helixfit_core::batch::{Array, Attempt, HostMemory, Lists, Stage, Work};
use helixfit_core::fit::Plan;

use crate::Error;
use crate::fit::batches::ON_A_CARD;

/// How many sessions may share a card's memory.
pub(super) fn sessions() -> usize {
    rayon::current_num_threads() * ON_A_CARD
}

/// Hardware that runs the kernels of one profile in the format `F`.
pub trait Processor<F>: Send + Sync {
    /// Compiles now, side by side, the kernels that it would else compile when it first needs them
    /// for a fit that starts with `plan`.
    fn compile(&self, _plan: Plan) -> Result<(), Error> {
        Ok(())
    }

    /// Where batches that it is to take one after the other are best packed, if not in ordinary memory.
    fn pinned(&self) -> Option<HostMemory> {
        None
    }

    /// One thread's hold on it.
    fn session(&self) -> Result<Box<dyn Session<F> + '_>, Error>;
    /// The most lanes that `attempt` may have.
    fn room(&self, attempt: &Attempt) -> Result<usize, Error>;
    /// What it is like.
    fn traits(&self) -> &Traits;
}

/// What a fitter must know of a [`Processor`].
pub struct Traits {
    /// What it is.
    pub hardware: String,
    /// Where it departs from its spec.
    pub notice: Option<String>,
    /// Whether its arithmetic can route.
    pub routes: bool,
    /// Whether it is a card, which has a memory of its own and needs many tracks at a time.
    pub is_card: bool,
}

/// One thread's hold on a [`Processor`]. One without a memory of its own works in the `lists`, and
/// has nothing to copy.
pub trait Session<F>: Send {
    /// Takes the batch of `work` into its memory. It may go on reading it until it has been prepared.
    fn load(&mut self, _work: Work<F>) -> Result<(), Error> {
        Ok(())
    }

    /// Makes ready for `attempt`, which may have been `routed` elsewhere.
    fn prepare(&mut self, _attempt: &Attempt, _routed: Option<&Lists<F>>) -> Result<(), Error> {
        Ok(())
    }

    /// Runs or starts one stage of the work that has been loaded and prepared.
    fn run(&mut self, stage: Stage, work: Work<F>, lists: &mut Lists<F>) -> Result<(), Error>;

    /// Waits for the stages, and brings these `arrays` into `lists`.
    fn fetch(
        &mut self,
        _arrays: &[Array],
        _attempt: &Attempt,
        _lists: &mut Lists<F>,
    ) -> Result<(), Error> {
        Ok(())
    }
}
