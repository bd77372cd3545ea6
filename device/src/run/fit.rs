//! Routing and fitting batches on a card.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use helixfit_core::algebra::Float;
use helixfit_core::batch::{Array, Attempt, Extent, GROUP, Lists, Stage, Tables, Work};
use helixfit_core::fit::{Plan, Scope};
use helixfit_core::profile::Profile;

use super::allowance::share;
use super::resident::Resident;
use super::{Kernel, Launch, Region, Workspace};
use crate::{Card, CudaError, kernels};

/// The arrays of a batch. All but the first are in its [`HostMemory`](helixfit_core::batch::HostMemory).
const BATCH: [Array; 4] = [Array::Details, Array::Readings, Array::Sensors, Array::Seeds];

/// A session's share of the card's memory goes in so many parts to the results, to scratch, and to
/// the batch and the slack with which buffers grow.
const PARTS: usize = 3;

/// The kernels for one profile and one detector. Any number of threads may use them at once, each
/// through a [`CudaSession`].
pub struct CudaFit<F> {
    geometry: Resident,
    map: Arc<Resident>,
    profile: Profile,
    /// That of its attempts, though some may have details where this has none.
    scope: Scope,
    format: PhantomData<F>,
    /// Without and with details, by plan and by stage. Each is compiled when it is first needed.
    kernels: [[[Compiled; 2]; 3]; 2],
    card: Arc<Card>,
}

type Compiled = OnceLock<Result<Kernel, CudaError>>;

/// The memory of one batch on the card. It can serve one [`CudaFit`] after another.
pub struct CudaSession {
    batch: Workspace,
    attempt: Workspace,
    /// Where each array is.
    regions: [Option<Region>; Array::ALL.len()],
    /// The most warps that the scratch memory has room for.
    slots: u32,
    /// Last, since it must outlive the workspaces.
    card: Arc<Card>,
}

impl CudaSession {
    /// One without memory yet.
    pub fn new(card: &Arc<Card>) -> Result<Self, CudaError> {
        card.make_current()?;
        let (batch, attempt) = (Workspace::new()?, Workspace::new()?);
        Ok(Self { batch, attempt, regions: [None; _], slots: 0, card: card.clone() })
    }

    fn note(&mut self, arrays: impl IntoIterator<Item = Array>, regions: Vec<Region>) {
        for (array, region) in arrays.into_iter().zip(regions) {
            self.regions[array as usize] = Some(region);
        }
    }

    /// Starts to copy the batch of `work` to the card.
    ///
    /// # Safety
    ///
    /// The batch must stay as it is until this session has been [prepared](CudaFit::prepare).
    #[allow(unsafe_code)]
    pub unsafe fn load<F: Pod>(&mut self, work: Work<F>) -> Result<(), CudaError> {
        self.card.make_current()?;
        self.attempt.wait()?;
        let [details, columns @ ..] =
            BATCH.map(|array| cast_slice(work.given(array).expect("the batch has it")));
        let regions = self.batch.lay_out(&[details], &columns.map(<[u8]>::len))?;
        for (&region, bytes) in regions[1..].iter().zip(columns) {
            // SAFETY: the caller's promise, and `prepare` waits for this workspace.
            unsafe { self.batch.upload(region, bytes) }?;
        }
        self.note(BATCH, regions);
        Ok(())
    }

    /// Waits for the kernels, and copies these `arrays` into `lists`, which has room for them.
    pub fn fetch<F: Pod>(
        &mut self,
        arrays: &[Array],
        lists: &mut Lists<F>,
    ) -> Result<(), CudaError> {
        self.card.make_current()?;
        let region = |array: Array| self.regions[array as usize].expect("it has been prepared");
        let regions: Vec<_> = arrays.iter().map(|&array| region(array)).collect();
        for (&array, bytes) in arrays.iter().zip(self.attempt.download(&regions)?) {
            cast_slice_mut(lists[array].as_flattened_mut()).copy_from_slice(bytes);
        }
        Ok(())
    }
}

impl<F: Float + Pod> CudaFit<F> {
    /// Copies the geometry and the field map to the card.
    pub fn new(
        card: &Arc<Card>,
        profile: &Profile,
        scope: Scope,
        tables: &Tables<F>,
    ) -> Result<Self, CudaError> {
        Ok(Self {
            geometry: Resident::new(card, &tables.geometry)?,
            map: Resident::of_map(card, tables)?,
            scope,
            profile: *profile,
            format: PhantomData,
            kernels: Default::default(),
            card: card.clone(),
        })
    }

    /// Takes the fit of this `plan` as another compiler made it.
    ///
    /// # Safety
    ///
    /// `ptx` must be built from [`kernels::fit_with_library`] for this format, profile and plan.
    /// That is for a uniform field along z, without time.
    #[allow(unsafe_code)]
    pub unsafe fn adopt(&mut self, plan: Plan, ptx: &str) -> Result<(), CudaError> {
        let program = kernels::fit_with_library::<F>(&self.profile, plan);
        let kernel = Kernel::from_ptx(&self.card, &program, ptx)?;
        self.kernels[0][plan as usize][Stage::Fit as usize] = Ok(kernel).into();
        Ok(())
    }

    /// The compiled kernel of one stage.
    pub fn kernel(&self, stage: Stage, plan: Plan, details: bool) -> Result<&Kernel, CudaError> {
        // Routing is the same with states as without.
        let plan = if stage == Stage::Route { plan.min(Plan::Thorough) } else { plan };
        let details = details || self.scope.details;
        let scope = Scope { details, ..self.scope };
        let compile =
            || Kernel::new(&self.card, &kernels::stage::<F>(stage, &self.profile, plan, scope));
        self.kernels[usize::from(details)][plan as usize][stage as usize]
            .get_or_init(compile)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The bytes that one lane needs in `attempt`, for its results and for scratch.
    fn bytes(&self, attempt: &Attempt) -> [usize; 2] {
        let mut rows = [1, 1];
        for array in Array::ALL {
            match array.extent(attempt, self.profile.filter) {
                Extent::Given => {}
                Extent::Kept(kept) => rows[0] += kept,
                Extent::Scratch(scratch) => rows[1] += scratch,
            }
        }
        rows.map(|rows| rows * size_of::<[F; 4]>())
    }

    /// The most lanes that an `attempt` may have, if so many `sessions` share the card.
    pub fn room(&self, attempt: &Attempt, sessions: usize) -> Result<usize, CudaError> {
        let lanes = share(&self.card, sessions)? / PARTS / self.bytes(attempt)[0];
        Ok((lanes / GROUP).max(1) * GROUP)
    }

    /// Lays out the arrays of `attempt`, and starts to copy its entries. If it has been `routed`
    /// elsewhere, routing's results are copied too.
    pub fn prepare(
        &self,
        session: &mut CudaSession,
        attempt: &Attempt,
        routed: Option<&Lists<F>>,
        sessions: usize,
    ) -> Result<(), CudaError> {
        self.card.make_current()?;
        let limit = share(&self.card, sessions)? / PARTS / (self.bytes(attempt)[1] * GROUP);
        let stages = &Stage::ALL[usize::from(routed.is_some())..];
        session.slots = 0;
        for &stage in stages {
            let slots = self
                .kernel(stage, attempt.plan, attempt.scope.details)?
                .slots(attempt.groups() as u32, limit as u32);
            session.slots = session.slots.max(slots);
        }

        let (mut copied, mut inputs) = (vec![Array::Entries], vec![cast_slice(&attempt.entries)]);
        if let Some(lists) = routed {
            copied.extend(Stage::Route.results());
            inputs.extend(
                copied[1..].iter().map(|&array| cast_slice::<_, u8>(lists[array].as_flattened())),
            );
        }
        let others = Array::ALL.into_iter().filter(|array| !copied.contains(array));
        let sized = others.filter_map(|array| match array.extent(attempt, self.profile.filter) {
            Extent::Given => None,
            Extent::Scratch(rows) => Some((array, rows * session.slots as usize * GROUP)),
            Extent::Kept(rows) => Some((array, rows * attempt.entries.len())),
        });
        let (others, sizes): (Vec<_>, Vec<_>) =
            sized.map(|(array, rows)| (array, rows * size_of::<[F; 4]>())).unzip();
        let regions = session.attempt.lay_out(&inputs, &sizes)?;
        session.note(copied.into_iter().chain(others), regions);
        session.note([Array::Geometry, Array::Nodes], vec![self.geometry.region, self.map.region]);
        session.batch.wait()
    }

    /// Starts one stage.
    ///
    /// # Safety
    ///
    /// `session` must have loaded a batch, and have been prepared by this fit for the attempt of
    /// `work`. The entries must be those of the loaded batch, its addresses those of this geometry, and
    /// its scope and its tables this fit's.
    /// The fit must follow routing, or be given routing's results for this attempt.
    #[allow(unsafe_code)]
    pub unsafe fn start(
        &self,
        session: &mut CudaSession,
        stage: Stage,
        work: Work<F>,
    ) -> Result<(), CudaError> {
        self.card.make_current()?;
        if work.attempt.entries.is_empty() {
            return Ok(());
        }
        let (kernel, items) = (
            self.kernel(stage, work.attempt.plan, work.attempt.scope.details)?,
            work.attempt.groups() as u32,
        );
        let launch = Launch {
            items,
            slots: kernel.slots(items, session.slots),
            buffers: session.regions.map(|region| region.expect("it has been prepared")).into(),
            sizes: kernels::sizes(work).into(),
            constants: work.tables.constants.concat(),
        };
        // SAFETY: the regions are in the order and of the sizes that `Array` gives the kernel too.
        unsafe { kernel.start(&mut session.attempt, &launch) }
    }
}

impl<F> Drop for CudaFit<F> {
    fn drop(&mut self) {
        // The kernels are freed through whichever context is this thread's.
        let _ = self.card.make_current();
    }
}

impl Drop for CudaSession {
    fn drop(&mut self) {
        let _ = self.card.make_current();
    }
}
