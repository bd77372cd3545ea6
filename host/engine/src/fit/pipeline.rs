//! One batch's way through a backend: pack it, route and fit it, and try again with the tracks that
//! were deferred.

use std::sync::Arc;

use helixfit_core::algebra::Float;
use helixfit_core::batch::{Array, Attempt, Batch, HostMemory, Lists, Stage, Tables, Work};
use helixfit_core::fit::Status;
use helixfit_core::profile::{Profile, RouteKind};
use helixfit_cpu::Simd;
use helixfit_model::tracks::Tracks;

use super::Setup;
use super::batches::{Call, Order};
use super::queue::Queue;
use super::timing::{Extent, Timing};
use crate::Error;
use crate::backend::{Processor, Session, Traits, cpu};

/// A [`Pipeline`] of any format.
pub(crate) trait AnyPipeline: Send + Sync {
    /// Fits batches on this thread until there are no more `orders`.
    fn fit(&self, call: Call, orders: &mut dyn Iterator<Item = Order>) -> Result<(), Error>;
    /// See [`super::Fitter::time`].
    fn time(&self, extent: Extent, tracks: &Tracks, repeats: usize) -> Result<Timing, Error>;
    /// See [`super::Fitter::compile`].
    fn compile(&self) -> Result<(), Error>;
    fn traits(&self) -> &Traits;
}

/// A processor with its tables.
pub(crate) struct Pipeline<F> {
    pub(super) setup: Arc<Setup>,
    pub(super) tables: Tables<F>,
    pub(super) processor: Box<dyn Processor<F>>,
    /// What routes in its place, if anything does.
    router: Option<(Tables<f64>, Box<dyn Processor<f64>>)>,
}

/// The memory for one batch.
#[derive(Clone, Default)]
pub(super) struct Workspace<F: Float> {
    pub progress: Progress,
    batch: Batch<F>,
    /// Whether the batch is in memory that a card reads by itself.
    pub is_pinned: bool,
    pub lists: Lists<F>,
    /// The same two for a router in `f64`.
    exact: (Batch<f64>, Lists<f64>),
}

impl<F: Float> Workspace<F> {
    /// One whose batch is in `pinned` memory, if there is any.
    pub fn new(pinned: Option<HostMemory>) -> Self {
        let batch = pinned.map_or_else(Batch::default, Batch::new);
        Self { batch, is_pinned: pinned.is_some(), ..Self::default() }
    }
}

/// How far a batch has got. The host needs no more of one that a card holds and routes.
#[derive(Clone, Default)]
pub(super) struct Progress {
    pub queue: Queue,
    pub attempt: Attempt,
}

impl<F: Float> Pipeline<F> {
    /// `open` makes the processor for the tables.
    pub fn boxed(
        setup: &Arc<Setup>,
        profile: &Profile,
        open: impl FnOnce(&Tables<F>) -> Result<Box<dyn Processor<F>>, Error>,
    ) -> Result<Box<dyn AnyPipeline>, Error> {
        let tables = setup.tables();
        let (processor, mut router) = (open(&tables)?, None);
        if profile.route == RouteKind::F64 || !processor.traits().routes {
            router =
                Some((setup.tables(), cpu::vectorised(Simd::default().unit()?, Profile::EXACT)));
        }
        Ok(Box::new(Self { setup: setup.clone(), tables, processor, router }))
    }

    /// Whether a batch that has been loaded needs nothing more of the host than its [`Progress`].
    pub(super) fn holds_batches(&self) -> bool {
        self.processor.traits().is_card && self.router.is_none()
    }

    /// Packs these `rows` of `tracks`, and tells `refuse` of those that cannot be fitted.
    pub(super) fn pack(
        &self,
        tracks: &Tracks,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        Workspace { batch, progress: Progress { queue, .. }, exact, .. }: &mut Workspace<F>,
        mut refuse: impl FnMut(usize, Status),
    ) -> Result<(), Error> {
        queue.clear();
        if self.router.is_some() {
            self.setup.pack(tracks, rows.clone(), &mut exact.0, |_, _| {})?;
        }
        self.setup.pack(
            tracks,
            rows,
            batch,
            #[inline(always)]
            |row, packed| match packed {
                Ok(queued) => queue.push(queued),
                Err(status) => refuse(row, status),
            },
        )
    }

    pub(super) fn load(
        &self,
        session: &mut dyn Session<F>,
        workspace: &Workspace<F>,
    ) -> Result<(), Error> {
        session.load(Work {
            tables: &self.tables,
            batch: &workspace.batch,
            attempt: &workspace.progress.attempt,
        })
    }

    /// Runs one stage of the workspace's attempt.
    pub(super) fn run(
        &self,
        stage: Stage,
        session: &mut dyn Session<F>,
        workspace: &mut Workspace<F>,
    ) -> Result<(), Error> {
        let Workspace {
            batch,
            progress: Progress { attempt, .. },
            lists,
            exact: (exact_batch, exact_lists),
            ..
        } = workspace;
        let work = Work { tables: &self.tables, batch, attempt };
        match (stage, &self.router) {
            (Stage::Fit, _) => session.run(stage, work, lists),
            (Stage::Route, None) => {
                session.prepare(attempt, None)?;
                session.run(stage, work, lists)
            }
            (Stage::Route, Some((tables, router))) => {
                router.session()?.run(
                    stage,
                    Work { tables, batch: exact_batch, attempt },
                    exact_lists,
                )?;
                stage.results().iter().for_each(|&array| lists.round_from(exact_lists, array));
                session.prepare(attempt, Some(lists))
            }
        }
    }

    /// Sorts the loaded batch in windows of so many tracks, and starts the first attempt at it.
    pub(super) fn begin(
        &self,
        session: &mut dyn Session<F>,
        workspace: &mut Workspace<F>,
        window: usize,
    ) -> Result<(), Error> {
        workspace.progress.queue.start(&self.setup, window, &mut workspace.progress.attempt);
        self.start_attempt(session, workspace)
    }

    fn start_attempt(
        &self,
        session: &mut dyn Session<F>,
        workspace: &mut Workspace<F>,
    ) -> Result<(), Error> {
        let Progress { queue, attempt } = &mut workspace.progress;
        queue.take(self.processor.room(attempt)?, attempt);
        Stage::ALL.into_iter().try_for_each(|stage| self.run(stage, session, workspace))
    }

    /// Waits for the attempt that has been started, fetches its `arrays`, and shows them to `deliver`.
    /// Returns whether tracks were left, in which case the next attempt has been started.
    pub(super) fn advance(
        &self,
        session: &mut dyn Session<F>,
        workspace: &mut Workspace<F>,
        arrays: &[Array],
        deliver: impl FnOnce(&Workspace<F>),
    ) -> Result<bool, Error> {
        session.fetch(arrays, &workspace.progress.attempt, &mut workspace.lists)?;
        deliver(workspace);
        let Workspace { progress: Progress { queue, attempt }, lists, .. } = workspace;
        queue.defer(lists);
        let goes_on = queue.go_on(attempt);
        if goes_on {
            self.start_attempt(session, workspace)?;
        }
        Ok(goes_on)
    }
}

impl<F: Float> AnyPipeline for Pipeline<F> {
    fn fit(&self, call: Call, orders: &mut dyn Iterator<Item = Order>) -> Result<(), Error> {
        self.fit_batches(call, orders)
    }

    fn time(&self, extent: Extent, tracks: &Tracks, repeats: usize) -> Result<Timing, Error> {
        self.measure(extent, tracks, repeats)
    }

    fn compile(&self) -> Result<(), Error> {
        self.processor.compile(self.setup.plan())
    }

    fn traits(&self) -> &Traits {
        self.processor.traits()
    }
}
