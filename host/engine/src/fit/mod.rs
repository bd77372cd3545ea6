//! Fitting tracks: navigate each, hand batches of them to a backend, and read the results back.

#[cfg(feature = "cuda")]
mod foreign;
mod kernel;
mod unpack;

use std::ops::Range;

use helixfit_core::algebra::Lanes;
use helixfit_core::batch::{GROUP, Itinerary};
pub use helixfit_core::fit::{Role, Status};
use helixfit_core::profile::Profile;
pub use helixfit_model::fit::{Crossing, Fit, Residual, Solution, State};
pub use kernel::{Timing, median, navigate};
use rayon::prelude::*;

use crate::Error;
use crate::backend::{self, Kernel, Spec};
use crate::navigate::{Navigator, Notes};
use crate::pool::Pool;
use helixfit_model::detector::Detector;
use helixfit_model::event::Track;
use helixfit_model::fits::{Fits, FitsMut};
pub use helixfit_model::options::{Options, Species};
use helixfit_model::tracks::Tracks;

/// A backend that is set up for one detector.
pub struct Fitter<'a> {
    detector: Detector,
    navigator: Navigator<'a>,
    kernel: Box<dyn Kernel>,
    batch_size: Option<usize>,
    desks: Pool<Desk>,
}

/// One thread's memory for a batch.
#[derive(Default)]
struct Desk {
    itineraries: Vec<Itinerary>,
    /// For each itinerary, the row of its track.
    owners: Vec<usize>,
    notes: Notes,
}

impl<'a> Fitter<'a> {
    /// Checks the options and opens the backend. For CUDA, this compiles the kernel.
    pub fn new(detector: &'a Detector, options: &Options, spec: &Spec) -> Result<Self, Error> {
        let (navigator, setup) = Navigator::new(detector, options)?;
        Ok(Self::of(navigator, backend::open(spec, &setup)?))
    }

    /// The same on an algebra of your own: see `docs/algebras.md`.
    pub fn with_algebra<A: Lanes + Send + Sync + 'static>(
        detector: &'a Detector,
        options: &Options,
        algebra: A,
        profile: Profile,
    ) -> Result<Self, Error> {
        let (navigator, setup) = Navigator::new(detector, options)?;
        Ok(Self::of(navigator, Box::new(backend::emulated::on(algebra, profile, &setup))))
    }

    fn of(navigator: Navigator<'a>, kernel: Box<dyn Kernel>) -> Self {
        Self {
            detector: navigator.detector().clone(),
            navigator,
            kernel,
            batch_size: None,
            desks: Pool::default(),
        }
    }

    /// Makes its batches this large, or leaves that to the backend. It changes no result.
    #[doc(hidden)]
    pub fn set_batch_size(&mut self, tracks: Option<usize>) {
        self.batch_size = tracks;
    }

    /// One fit for each track, in order, on the threads of rayon's current pool. A track's bits
    /// depend on no other track.
    pub fn fit(&self, tracks: &[Track]) -> Result<Vec<Fit>, Error> {
        let mut fits = Vec::new();
        self.fit_into(tracks, &mut fits).map(|()| fits)
    }

    /// The same in place of what `fits` holds.
    pub fn fit_into(&self, tracks: &[Track], fits: &mut Vec<Fit>) -> Result<(), Error> {
        let columns = self.fit_columns(&Tracks::of(&self.detector, tracks))?;
        (0..columns.len()).into_par_iter().map(|row| columns.get(row)).collect_into_vec(fits);
        Ok(())
    }

    /// The same from columns to columns, which is the fastest way.
    pub fn fit_columns(&self, tracks: &Tracks) -> Result<Fits, Error> {
        let mut fits = Fits::default();
        self.fit_columns_into(tracks, &mut fits).map(|()| fits)
    }

    /// The same in place of what `fits` holds. Using those again and again spares the system finding
    /// fresh memory for them.
    pub fn fit_columns_into(&self, tracks: &Tracks, fits: &mut Fits) -> Result<(), Error> {
        if !tracks.detector().is_same_as(&self.detector) {
            return Err(Error::OtherDetector);
        }
        fits.resize(tracks.len());

        // Every thread gets the same number of batches.
        let threads = rayon::current_num_threads();
        let count = tracks.len().div_ceil(self.kernel.batch_size()).next_multiple_of(threads);
        let size = tracks.len().div_ceil(count.max(1)).next_multiple_of(GROUP);
        let size = self.batch_size.unwrap_or(size).max(1);
        let mut rest = fits.rows_mut();
        let rows =
            (0..tracks.len()).step_by(size).map(|start| start..tracks.len().min(start + size));
        let batches: Vec<_> = rows.map(|rows| (rest.split_off_front(rows.len()), rows)).collect();
        batches.into_par_iter().with_max_len(1).try_for_each(|(mut fits, rows)| {
            self.desks.with(|desk| self.fit_batch(tracks, rows, &mut fits, desk))
        })
    }

    fn fit_batch(
        &self,
        tracks: &Tracks,
        rows: Range<usize>,
        fits: &mut FitsMut,
        desk: &mut Desk,
    ) -> Result<(), Error> {
        let Desk { itineraries, owners, notes } = desk;
        itineraries.resize_with(rows.len().max(itineraries.len()), Itinerary::default);
        owners.clear();
        for (row, track) in rows.clone().map(|row| tracks.get(row)).enumerate() {
            fits.clear(row);
            (fits.event[row], fits.id[row]) = (track.event(), track.id());
            fits.measurements[row] = track.readings().len() as u32;
            match self.navigator.reroute(&track.to_track(), &mut itineraries[owners.len()], notes) {
                Ok(()) => owners.push(row),
                Err(status) => fits.status[row] = status,
            }
        }
        if owners.is_empty() {
            return Ok(());
        }
        self.kernel.fit(&itineraries[..owners.len()], &mut |results| {
            for (position, &row) in owners.iter().enumerate() {
                let (itinerary, result) = (&itineraries[position], results.track(position));
                unpack::solution(&self.navigator, itinerary, &result.outcome, fits, row);
                if fits.status[row] == Status::Ok && !result.states.is_empty() {
                    let track = tracks.get(rows.start + row);
                    fits.states[row] =
                        unpack::states(&self.navigator, track, itinerary, &result.states);
                }
            }
        })
    }

    /// The instruction set or the card that it runs on.
    pub fn hardware(&self) -> String {
        self.kernel.hardware()
    }

    /// What the hardware could not do as the spec asked.
    pub fn notice(&self) -> Option<&str> {
        self.kernel.notice()
    }
}
