//! What to simulate.

use super::aim;
use helixfit_model::detector::Detector;
use helixfit_model::error::InvalidSettings;

/// The particle gun, the field and the readout. The default suits the built-in tracker.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// How many muons to shoot, of either charge: at most 10⁹.
    pub tracks: usize,
    /// How many of them make an event.
    pub tracks_per_event: usize,
    /// The range of pT in GeV, flat in its logarithm. For a beam it is that of the momentum.
    pub pt: [f64; 2],
    /// The greatest |η|, flat within. For a beam it is the greatest slope to the beam's axis, in
    /// each of two planes.
    pub eta: f64,
    /// The direction of a beam. Without one, muons fly off at any azimuth, as from collisions.
    pub beam: Option<[f64; 3]>,
    /// Where the muons start on average, in mm.
    pub vertex: [f64; 3],
    /// The σ of where each one starts, in mm.
    pub vertex_spread: [f64; 3],
    /// The uniform magnetic field, in tesla.
    pub field: [f64; 3],
    /// Whether the muons scatter and lose energy.
    pub material: bool,
    /// The σ of loc0 and loc1 on every module, in mm. By default a built-in detector has its own,
    /// and any other [`Self::DEFAULT_RESOLUTION`].
    pub resolution: Option<[f64; 2]>,
    /// Chooses the random numbers.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tracks: 10_000,
            tracks_per_event: 1000,
            pt: [0.5, 100.0],
            eta: 3.0,
            beam: None,
            vertex: [0.0; 3],
            vertex_spread: [0.01, 0.01, 40.0],
            field: [0.0, 0.0, 2.0],
            material: true,
            resolution: None,
            seed: 0,
        }
    }
}

impl Settings {
    /// The σ of loc0 and loc1 in a detector that is not built in, in mm.
    pub const DEFAULT_RESOLUTION: [f64; 2] = [0.05, 0.05];

    /// A beam through a row of planes; for any other detector, collisions within the η that it covers.
    pub fn for_detector(detector: &Detector) -> Self {
        aim::at(detector)
    }

    pub(super) fn check(&self) -> Result<(), InvalidSettings> {
        let require = |holds: bool, name, value: &dyn std::fmt::Debug, range| {
            holds.then_some(()).ok_or_else(|| InvalidSettings::OutOfRange {
                name,
                value: format!("{value:?}"),
                range,
            })
        };
        let within = |values: &[f64], low, high| values.iter().all(|x| (low..=high).contains(x));
        let Self {
            tracks,
            tracks_per_event,
            pt,
            eta,
            beam,
            vertex,
            vertex_spread,
            field,
            resolution,
            ..
        } = self;

        let is_few = (1..=1_000_000_000).contains(tracks);
        require(is_few, "the number of tracks", tracks, "from 1 to 1000000000")?;
        let per_event = (1..=1_000_000).contains(tracks_per_event);
        require(
            per_event,
            "the number of tracks in an event",
            tracks_per_event,
            "from 1 to a million",
        )?;
        require(
            within(pt, 0.01, 1e5) && pt[0] <= pt[1],
            "pT",
            pt,
            "from 0.01 to 100000 GeV, the lower first",
        )?;
        require(within(&[*eta], 0.0, 10.0), "the greatest |η|", eta, "from 0 to 10")?;
        require(within(field, -100.0, 100.0), "the field", field, "within ±100 T")?;
        require(within(vertex, -1e7, 1e7), "the vertex", vertex, "within ±1e7 mm")?;
        require(
            within(vertex_spread, 0.0, 1e6),
            "the spread of the vertex",
            vertex_spread,
            "from 0 to 1e6 mm",
        )?;
        let aimed = beam.is_none_or(|axis| within(&axis, -1e7, 1e7) && !within(&axis, -1e-7, 1e-7));
        require(aimed, "the beam", beam, "a direction")?;
        let resolves = resolution.is_none_or(|sigmas| within(&sigmas, 1e-6, 1e3));
        require(resolves, "the resolution", resolution, "from 1e-6 to 1000 mm")
    }
}
