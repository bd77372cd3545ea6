//! One batch's way through a backend: pack it, route and fit it, try again with the tracks that were
//! deferred, and unpack.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use helixfit_core::algebra::Float;
use helixfit_core::batch::{Array, Attempt, Batch, Entry, Lists, Stage, Tables, Work};
use helixfit_core::fit::{Plan, Role, Status};
use helixfit_core::profile::{Profile, RouteKind};
use helixfit_cpu::Simd;
use helixfit_model::fits::FitsMut;
use helixfit_model::tracks::Tracks;

use super::timing::{Extent, Timing};
use super::{Setup, unpack};
use crate::Error;
use crate::backend::{Processor, Session, Traits, cpu};
use crate::pool::{Loan, Pool};

/// A [`Pipeline`] of any format.
pub(crate) trait AnyPipeline: Send + Sync {
    /// Fits these `rows` of `tracks` into `fits`. With `unabridged`, the states have the surfaces that
    /// were missed, and a track that fails has them as far as it got.
    fn fit(
        &self,
        tracks: &Tracks,
        rows: Range<usize>,
        fits: &mut FitsMut,
        unabridged: bool,
    ) -> Result<(), Error>;
    /// See [`super::Fitter::time`].
    fn time(&self, extent: Extent, tracks: &Tracks, repeats: usize) -> Result<Timing, Error>;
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

/// A packed track.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    likeness: u64,
    pub entry: Entry,
    /// Counted from the first of the batch.
    pub row: u32,
}

/// The memory for one batch.
#[derive(Clone, Default)]
pub(super) struct Workspace<F: Float> {
    batch: Batch<F>,
    pub lanes: Vec<Lane>,
    pub attempt: Attempt,
    pub lists: Lists<F>,
    /// The same two for a router in `f64`.
    exact: (Batch<f64>, Lists<f64>),
}

/// A workspace that some thread has used before. They belong to no fitter, so that memory does not
/// grow with the number of those.
fn workspace<F: Float>() -> Result<Loan<'static, Box<dyn Any + Send>>, Error> {
    static POOL: Pool<Box<dyn Any + Send>> = Pool::new();
    POOL.lend(|idle| idle.is::<Workspace<F>>(), || Ok(Box::new(Workspace::<F>::default())))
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

    /// Packs these `rows` of `tracks`, and tells `refuse` of those that cannot be fitted.
    pub(super) fn pack(
        &self,
        tracks: &Tracks,
        rows: impl Iterator<Item = usize>,
        Workspace { batch, lanes, exact, .. }: &mut Workspace<F>,
        mut refuse: impl FnMut(usize, Status),
    ) {
        let (setup, sorts) = (&self.setup, !self.processor.traits().is_card);
        batch.clear();
        exact.0.clear();
        lanes.clear();
        for (row, track) in rows.map(|row| tracks.get(row)).enumerate() {
            match setup.pack(track, batch) {
                Ok(entry) => {
                    let likeness = if sorts { setup.likeness(track.readings()) } else { 0 };
                    lanes.push(Lane { likeness, entry, row: row as u32 });
                }
                Err(status) => refuse(row, status),
            }
            if self.router.is_some() {
                let _refused_above = setup.pack(track, &mut exact.0);
            }
        }
    }

    pub(super) fn load(
        &self,
        session: &mut dyn Session<F>,
        workspace: &Workspace<F>,
    ) -> Result<(), Error> {
        session.load(Work {
            tables: &self.tables,
            batch: &workspace.batch,
            attempt: &workspace.attempt,
        })
    }

    /// Runs one stage of the workspace's attempt.
    pub(super) fn run(
        &self,
        stage: Stage,
        session: &mut dyn Session<F>,
        workspace: &mut Workspace<F>,
    ) -> Result<(), Error> {
        let Workspace { batch, attempt, lists, exact: (exact_batch, exact_lists), .. } = workspace;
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

    /// Makes attempts at the loaded batch until no track is deferred. After each, it fetches the
    /// `arrays` and shows `deliver` the attempt's lanes and the workspace.
    pub(super) fn settle(
        &self,
        session: &mut dyn Session<F>,
        workspace: &mut Workspace<F>,
        arrays: &[Array],
        mut deliver: impl FnMut(&[Lane], &Workspace<F>),
    ) -> Result<(), Error> {
        let mut pending = workspace.lanes.clone();
        pending.sort_by_key(|lane| lane.likeness);
        let hits = pending.iter().map(|lane| lane.entry.hits).max().unwrap_or(0);
        let entries = std::mem::take(&mut workspace.attempt.entries);
        workspace.attempt = Attempt { entries, ..Attempt::first(self.setup.plan(), hits as usize) };
        while !pending.is_empty() {
            let mut deferred = Vec::new();
            for lanes in pending.chunks(self.processor.room(&workspace.attempt)?) {
                workspace.attempt.select(lanes.iter().map(|lane| lane.entry));
                Stage::ALL.into_iter().try_for_each(|stage| self.run(stage, session, workspace))?;
                session.fetch(arrays, &workspace.attempt, &mut workspace.lists)?;
                let is_deferred = |&lane: &usize| unpack::status(&workspace.lists, lane).is_none();
                deferred.extend((0..lanes.len()).filter(is_deferred).map(|lane| lanes[lane]));
                deliver(lanes, workspace);
            }
            pending = deferred;
            workspace.attempt.escalate();
        }
        Ok(())
    }
}

impl<F: Float> AnyPipeline for Pipeline<F> {
    fn fit(
        &self,
        tracks: &Tracks,
        rows: Range<usize>,
        fits: &mut FitsMut,
        unabridged: bool,
    ) -> Result<(), Error> {
        let (mut workspace, mut session) = (workspace::<F>()?, self.processor.session()?);
        let workspace: &mut Workspace<F> = workspace.downcast_mut().expect("it was chosen so");
        let fail = |fits: &mut FitsMut, row: usize, status: Status| {
            fits.clear(row);
            fits.status[row] = status;
        };
        self.pack(tracks, rows.clone(), workspace, |row, status| fail(fits, row, status));
        self.load(&mut *session, workspace)?;

        let with_states = self.setup.plan() == Plan::WithStates;
        let arrays =
            [Array::Summaries, Array::Outcomes, Array::Itineraries, Array::Stops, Array::States];
        let arrays = &arrays[..if with_states { arrays.len() } else { 2 }];
        self.settle(&mut *session, workspace, arrays, |lanes, Workspace { lists, .. }| {
            for (lane, row) in lanes.iter().map(|lane| lane.row as usize).enumerate() {
                match unpack::status(lists, lane) {
                    None => continue,
                    Some(Status::Ok) => self.setup.unpack(lists, lane, fits, row),
                    Some(status) => fail(fits, row, status),
                }
                let mut crossings = Vec::new();
                if with_states && (unabridged || fits.status[row] == Status::Ok) {
                    crossings = self.setup.crossings(lists, lane, tracks.get(rows.start + row));
                    crossings.retain(|crossing| unabridged || crossing.role != Role::Missed);
                }
                fits.states[row] = crossings.into();
            }
        })?;
        fits.event.copy_from_slice(&tracks.events()[rows.clone()]);
        fits.id.copy_from_slice(&tracks.ids()[rows.clone()]);
        for (count, ends) in
            fits.measurements.iter_mut().zip(tracks.offsets()[rows.start..].windows(2))
        {
            *count = (ends[1] - ends[0]) as u32;
        }
        Ok(())
    }

    fn time(&self, extent: Extent, tracks: &Tracks, repeats: usize) -> Result<Timing, Error> {
        self.measure(extent, tracks, repeats)
    }

    fn traits(&self) -> &Traits {
        self.processor.traits()
    }
}
