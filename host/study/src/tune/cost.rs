//! What a profile costs on a card.

use helixfit_core::batch::{Batch, GROUP, Tables};
use helixfit_core::fit::Plan;
use helixfit_core::profile::Profile;
use helixfit_device::cost::Work;

use helixfit_engine::backend::{Backend, card_name};
use helixfit_engine::fit::navigate;
use helixfit_engine::{Error, Fitter, Options, Spec};
use helixfit_model::detector::Detector;
use helixfit_model::event::Track;

/// The tracks that the kernel is interpreted on.
const COUNTED: usize = 4 * GROUP;

/// The tracks that it is timed on, and how often.
const TIMED: usize = 4096;
const REPEATS: usize = 9;

/// Where costs come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Costing {
    /// The kernel's time on the card of this name, in ns a track.
    Measured(String),
    /// The machine instructions that the kernel executes for a track, which is a model of its time.
    Modelled,
}

impl Costing {
    /// By measurement if there is a card.
    pub fn best() -> Self {
        card_name().map_or(Self::Modelled, Self::Measured)
    }

    /// What its costs are counted in.
    pub fn unit(&self) -> &'static str {
        match self {
            Self::Measured(_) => "ns a track",
            Self::Modelled => "instructions a track",
        }
    }
}

/// Finds the costs of profiles in `cuda-f32`.
pub(super) struct Meter<'a> {
    costing: &'a Costing,
    detector: &'a Detector,
    options: &'a Options,
    tracks: &'a [Track],
    plan: Plan,
    tables: Tables<f32>,
    batch: Batch<f32>,
}

impl<'a> Meter<'a> {
    pub fn new(
        costing: &'a Costing,
        detector: &'a Detector,
        options: &'a Options,
        tracks: &'a [Track],
    ) -> Result<Self, Error> {
        let tracks = &tracks[..tracks.len().min(TIMED)];
        let (setup, mut itineraries) = navigate(detector, options, tracks)?;
        itineraries.truncate(COUNTED);
        let (tables, batch) = (Tables::new(&setup), Batch::pack(&itineraries));
        Ok(Self { costing, detector, options, tracks, plan: setup.plan, tables, batch })
    }

    /// The cost in the unit of the costing.
    pub fn cost(&self, profile: &Profile) -> Result<f64, Error> {
        if *self.costing == Costing::Modelled {
            return Ok(self.instructions(profile));
        }
        let spec = Spec::new(Backend::CudaF32, *profile)?;
        let timing = Fitter::new(self.detector, self.options, &spec)?.time(self.tracks, REPEATS)?;
        Ok(timing.tracks_per_s().map_or(0.0, |rate| 1e9 / rate))
    }

    /// The modelled cost. Unlike a timing, it tells the smallest savings apart.
    pub fn instructions(&self, profile: &Profile) -> f64 {
        Work::of_fit(profile, self.plan, &self.tables, &self.batch).mix.total()
    }
}
