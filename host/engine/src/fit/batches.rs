//! One thread's batches, of which several may be on a card while it packs or unpacks another.

use std::any::Any;
use std::collections::VecDeque;
use std::mem::swap;
use std::ops::Range;

use helixfit_core::algebra::Float;
use helixfit_core::batch::Array;
use helixfit_core::fit::{Plan, Role, Status};
use helixfit_model::fits::FitsMut;
use helixfit_model::tracks::Tracks;

use super::pipeline::{Pipeline, Progress, Workspace};
use super::unpack;
use crate::Error;
use crate::backend::Session;
use crate::pool::{Loan, Pool};

/// The most batches that one thread has on a card.
pub(crate) const ON_A_CARD: usize = 3;

/// The rows of some tracks, and the place for their fits.
pub(crate) type Order<'f> = (Range<usize>, FitsMut<'f>);

/// What is the same for all batches of a call.
#[derive(Clone, Copy)]
pub(crate) struct Call<'t> {
    pub tracks: &'t Tracks,
    /// So many tracks in a row are sorted together.
    pub window: usize,
    /// Whether the states have the surfaces that were missed, and a track that fails has them as far
    /// as it got.
    pub unabridged: bool,
}

/// A batch of which an attempt has been started.
struct Started<'p, 'f, F> {
    order: Order<'f>,
    session: Box<dyn Session<F> + 'p>,
    progress: Loan<'static, Progress>,
}

/// Memory that some thread has used before. It belongs to no fitter, so that it does not grow with
/// the number of those.
static WORKSPACES: Pool<Box<dyn Any + Send>> = Pool::new();
static PROGRESS: Pool<Progress> = Pool::new();

/// Leaves nothing in `row` but the track's name and size.
fn fail(fits: &mut FitsMut, row: usize, status: Status) {
    let kept = (fits.event[row], fits.id[row], fits.measurements[row]);
    fits.clear(row);
    (fits.event[row], fits.id[row], fits.measurements[row]) = kept;
    fits.status[row] = status;
}

impl<F: Float> Pipeline<F> {
    pub(super) fn fit_batches<'f>(
        &self,
        call: Call,
        orders: &mut dyn Iterator<Item = Order<'f>>,
    ) -> Result<(), Error> {
        // All batches go through one workspace, which so stays in the core's cache.
        let pinned = self.processor.pinned();
        let new = || Ok::<Box<dyn Any + Send>, Error>(Box::new(Workspace::<F>::new(pinned)));
        let suits = |idle: &Workspace<F>| idle.is_pinned == pinned.is_some();
        let mut lent = WORKSPACES.lend(|idle| idle.downcast_ref().is_some_and(suits), new)?;
        let workspace = lent.downcast_mut().expect("it was chosen so");
        let most = if self.holds_batches() { ON_A_CARD } else { 1 };
        let mut started = VecDeque::new();
        for order in orders {
            started.push_back(self.start(call, order, workspace)?);
            while started.len() == most {
                self.collect_oldest(call, &mut started, workspace)?;
            }
        }
        while !started.is_empty() {
            self.collect_oldest(call, &mut started, workspace)?;
        }
        Ok(())
    }

    fn start<'f>(
        &self,
        Call { tracks, window, .. }: Call,
        (rows, mut fits): Order<'f>,
        workspace: &mut Workspace<F>,
    ) -> Result<Started<'_, 'f, F>, Error> {
        let mut session = self.processor.session()?;
        self.pack(tracks, rows.clone(), workspace, |row, status| fail(&mut fits, row, status))?;
        self.load(&mut *session, workspace)?;
        self.begin(&mut *session, workspace, window)?;

        fits.event.copy_from_slice(&tracks.events()[rows.clone()]);
        fits.id.copy_from_slice(&tracks.ids()[rows.clone()]);
        let offsets = tracks.offsets()[rows.start..].windows(2);
        for (count, ends) in fits.measurements.iter_mut().zip(offsets) {
            *count = (ends[1] - ends[0]) as u32;
        }
        let mut progress = PROGRESS.lend(|_| true, || Ok::<_, Error>(Progress::default()))?;
        swap(&mut *progress, &mut workspace.progress);
        Ok(Started { order: (rows, fits), session, progress })
    }

    /// Takes the results of the first of the `started` batches. If it needs one more attempt, that is
    /// started, and the batch goes to the back.
    fn collect_oldest<'p>(
        &'p self,
        call: Call,
        started: &mut VecDeque<Started<'p, '_, F>>,
        workspace: &mut Workspace<F>,
    ) -> Result<(), Error> {
        let Some(mut batch) = started.pop_front() else { return Ok(()) };
        let arrays = [
            Array::Summaries,
            Array::Outcomes,
            Array::Times,
            Array::Itineraries,
            Array::Stops,
            Array::States,
        ];
        let arrays = if self.setup.plan() == Plan::WithStates { &arrays } else { &arrays[..3] };
        let deliver = |workspace: &Workspace<F>| self.deliver(call, workspace, &mut batch.order);
        swap(&mut *batch.progress, &mut workspace.progress);
        if self.advance(&mut *batch.session, workspace, arrays, deliver)? {
            swap(&mut *batch.progress, &mut workspace.progress);
            started.push_back(batch);
        }
        Ok(())
    }

    fn deliver(&self, call: Call, workspace: &Workspace<F>, (rows, fits): &mut Order) {
        let Workspace { progress: Progress { queue, .. }, lists, .. } = workspace;
        // The fits are far larger than the lists, so it is they that are gone through in order.
        let mut lanes = vec![0; rows.len()];
        queue.lanes().zip(1_u32..).for_each(|(row, lane)| lanes[row as usize] = lane);
        for (row, lane) in lanes.into_iter().enumerate() {
            let Some(lane) = (lane as usize).checked_sub(1) else { continue };
            let track = call.tracks.get(rows.start + row);
            match unpack::status(lists, lane) {
                None => continue,
                Some(Status::Ok) => self.setup.unpack(lists, lane, track, fits, row),
                Some(status) => fail(fits, row, status),
            }
            if self.setup.options.states && (call.unabridged || fits.status[row] == Status::Ok) {
                let mut crossings = self.setup.crossings(lists, lane, track);
                crossings.retain(|crossing| call.unabridged || crossing.role != Role::Missed);
                fits.states[row] = crossings.into();
            } else if !fits.states[row].is_empty() {
                fits.states[row] = Box::default();
            }
        }
    }
}
