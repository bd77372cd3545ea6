//! A traced program, compiled for a card.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use cust::event::{Event, EventFlags};
use cust::function::{Function, FunctionAttribute};
use cust::module::Module;
use helixfit_core::algebra::Float;
use helixfit_core::batch::GROUP;

use super::{Region, Workspace};
use crate::graph::Program;
use crate::ptx::{self, Architecture, BLOCK, Pace};
use crate::{Card, CudaError};

/// The registers of a multiprocessor, on every card since compute capability 5.
const REGISTERS: u32 = 1 << 16;

/// Every multiprocessor has room for the threads of this many blocks.
const ENOUGH_BLOCKS: u32 = 8;

/// So many bytes of a thread's local memory cost less than one more block gains.
const SMALL_SPILL: u32 = 192;

/// A kernel that is ready to be launched.
pub struct Kernel {
    /// To look it up for each launch would make all threads queue for the driver.
    function: Function<'static>,
    _module: Module,
    /// How many buffers, sizes and constants it takes.
    shape: [usize; 3],
    /// The threads of a block.
    threads: u32,
    resident_blocks: u32,
    /// The registers of a thread.
    pub registers: u32,
    /// The bytes of a thread's local memory, where registers spill to.
    pub local_bytes: u32,
    /// Last, since it must outlive the module.
    card: Arc<Card>,
}

/// The parameters of one launch.
#[derive(Clone, Debug)]
pub struct Launch<F> {
    /// The number of items.
    pub items: u32,
    /// The most warps that may run at once: one for each slot of scratch memory.
    pub slots: u32,
    /// The program's buffers.
    pub buffers: Vec<Region>,
    /// Its sizes.
    pub sizes: Vec<u32>,
    /// Its constants.
    pub constants: Vec<F>,
}

impl Kernel {
    /// Has the driver compile `program`. If a few registers less would let one more block run, it is
    /// compiled so too, and that is kept unless it spills more than a little. A program that
    /// diverges waits for memory already, and would only lose by spills.
    pub fn new(card: &Arc<Card>, program: &Program) -> Result<Self, CudaError> {
        let free = Self::compile(card, program, None)?;
        let blocks = free.resident_blocks / card.multiprocessors() + 1;
        let allowed = REGISTERS / (blocks * free.threads);
        if !program.diverges
            && blocks <= ENOUGH_BLOCKS
            && (allowed + 1..=allowed + allowed / 3).contains(&free.registers)
        {
            let held = Self::compile(card, program, Some(blocks))?;
            if held.local_bytes <= free.local_bytes + SMALL_SPILL {
                return Ok(held);
            }
        }
        Ok(free)
    }

    fn compile(
        card: &Arc<Card>,
        program: &Program,
        blocks: Option<u32>,
    ) -> Result<Self, CudaError> {
        let architecture = Architecture::for_card(card.compute_capability());
        let threads = Pace::of(program, architecture).threads();
        Self::load(card, program, &ptx::emit_for(program, architecture, blocks), threads)
    }

    /// A kernel from another compiler's `ptx`, which must have the entry of `program`.
    pub fn from_ptx(card: &Arc<Card>, program: &Program, ptx: &str) -> Result<Self, CudaError> {
        Self::load(card, program, ptx, BLOCK)
    }

    #[allow(unsafe_code)]
    fn load(
        card: &Arc<Card>,
        program: &Program,
        ptx: &str,
        threads: u32,
    ) -> Result<Self, CudaError> {
        let module = card.load(ptx)?;
        let function = module.get_function(program.name)?;
        // SAFETY: it is a handle that does not point into `module`, which is dropped after it.
        let function = unsafe { std::mem::transmute::<Function<'_>, Function<'static>>(function) };
        let blocks = function.max_active_blocks_per_multiprocessor(threads.into(), 0)?;
        Ok(Self {
            shape: [program.buffers.len(), program.sizes, program.constants],
            threads,
            resident_blocks: blocks.max(1) * card.multiprocessors(),
            registers: function.get_attribute(FunctionAttribute::NumRegisters)? as u32,
            local_bytes: function.get_attribute(FunctionAttribute::LocalSizeBytes)? as u32,
            function,
            _module: module,
            card: card.clone(),
        })
    }

    /// The card that it was compiled for.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// The warps that are worth starting for this many items, if at most `limit` may run.
    pub fn slots(&self, items: u32, limit: u32) -> u32 {
        let warps = self.threads / GROUP as u32;
        self.resident_blocks.min(items.div_ceil(warps)).min(limit / warps).max(1) * warps
    }

    /// Puts the kernel into the workspace's stream.
    ///
    /// # Safety
    ///
    /// The buffers must outlive the launch, and be laid out as the program expects for these items,
    /// sizes and slots.
    #[allow(unsafe_code)]
    pub unsafe fn start<F: Float>(
        &self,
        workspace: &mut Workspace,
        launch: &Launch<F>,
    ) -> Result<(), CudaError> {
        fn pointer<T>(value: &T) -> *mut c_void {
            std::ptr::from_ref(value).cast_mut().cast()
        }
        let [buffers, sizes, constants] = self.shape;
        let counter = workspace.fresh_counter()?;
        let mut parameters = vec![pointer(&counter), pointer(&launch.items)];
        parameters.extend(launch.buffers[..buffers].iter().map(|region| pointer(&region.address)));
        parameters.extend(launch.sizes[..sizes].iter().map(pointer));
        parameters.extend(F::words(&launch.constants)[..constants].iter().map(pointer));

        let blocks = launch.slots * GROUP as u32 / self.threads;
        // SAFETY: these are the parameters that the emitter declares, and the driver copies them.
        Ok(unsafe {
            workspace.stream.launch(&self.function, blocks, self.threads, 0, &parameters)
        }?)
    }

    /// Runs the kernel once to warm up and then `repeats` times, each timed by the card.
    ///
    /// # Safety
    ///
    /// As for [`Self::start`].
    #[allow(unsafe_code)]
    pub unsafe fn time<F: Float>(
        &self,
        workspace: &mut Workspace,
        launch: &Launch<F>,
        repeats: usize,
    ) -> Result<Vec<Duration>, CudaError> {
        let (before, after) = (Event::new(EventFlags::DEFAULT)?, Event::new(EventFlags::DEFAULT)?);
        let mut once = || -> Result<Duration, CudaError> {
            before.record(&workspace.stream)?;
            // SAFETY: the caller's promise.
            unsafe { self.start(workspace, launch) }?;
            after.record(&workspace.stream)?;
            after.synchronize()?;
            Ok(Duration::from_secs_f64(f64::from(after.elapsed_time_f32(&before)?) * 1e-3))
        };
        once()?;
        (0..repeats).map(|_| once()).collect()
    }
}
