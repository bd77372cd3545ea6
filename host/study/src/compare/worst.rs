//! The tracks that a backend moves most.

use std::ops::AddAssign;

use nalgebra::{Vector3, Vector5};
use serde::{Deserialize, Serialize};

use super::Block;
use crate::parameters::kinematics;
use crate::shifts::{Pair, eta, pt};
use helixfit_model::detector::Detector;
use helixfit_model::event::Measurement;
use helixfit_model::fits::Fits;
use helixfit_model::options::Options;
use helixfit_model::tracks::Tracks;
use helixfit_model::trajectory::{Frame, Helix, Magnet};

/// How many tracks are kept.
const KEPT: usize = 6;

/// A track is drawn as this many straight pieces.
const PIECES: u32 = 32;

/// One track, with enough to find it again and to draw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MovedTrack {
    /// The number of its event.
    pub event: u64,
    /// Its name within the event.
    pub id: String,
    /// The parameter that moved most.
    pub parameter: usize,
    /// How far, in σ.
    pub shift: f64,
    /// In GeV.
    pub pt: f64,
    /// Its pseudorapidity.
    pub eta: f64,
    /// Its measurements, in mm. A coordinate that was not measured is the helix's.
    pub hits: Vec<[f32; 3]>,
    /// Points on the reference's helix, from the perigee to the last measurement.
    pub path: Vec<[f32; 3]>,
}

/// The few tracks with the largest shifts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Worst(Vec<MovedTrack>);

impl Worst {
    /// The tracks, worst first.
    pub fn tracks(&self) -> &[MovedTrack] {
        &self.0
    }

    pub(super) fn add(&mut self, fits: &Fits, reference: &Fits, block: &Block) {
        for row in 0..fits.len() {
            let Some(shifts) = Pair::of(fits, reference, row).shift() else { continue };
            let parameter = shifts.iamax();
            let shift = shifts[parameter].abs();
            let least = self.0.get(KEPT - 1).map_or(f64::MIN_POSITIVE, |last| last.shift);
            if shift.is_nan() || shift < least {
                continue;
            }
            let perigee = &reference.perigee[row];
            let drawn = block.tracks.map(|tracks| draw(tracks, row, perigee, block.options));
            let [hits, path] = drawn.unwrap_or_default();
            self.keep([MovedTrack {
                event: reference.event[row],
                id: reference.id[row].to_string(),
                parameter,
                shift,
                pt: block.truth.pt(row).unwrap_or_else(|| pt(&kinematics(reference, row))),
                eta: eta(perigee),
                hits,
                path,
            }]);
        }
    }

    fn keep(&mut self, tracks: impl IntoIterator<Item = MovedTrack>) {
        self.0.extend(tracks);
        self.0.sort_by(|a, b| b.shift.total_cmp(&a.shift).then(a.event.cmp(&b.event)));
        self.0.truncate(KEPT);
    }
}

/// The hits of the track in `row`, and points on the helix from its `perigee` to the last of them.
fn draw(
    tracks: &Tracks,
    row: usize,
    perigee: &Vector5<f64>,
    options: &Options,
) -> [Vec<[f32; 3]>; 2] {
    let beam_line = Frame::perigee(&options.beam_spot());
    let helix = Helix::from_bound(&beam_line, perigee, Magnet::of(options));
    let locate = |measurement| locate(tracks.detector(), &helix, &measurement);
    let (paths, hits): (Vec<_>, Vec<_>) = tracks.get(row).measurements().filter_map(locate).unzip();
    let length = paths.into_iter().fold(0.0, f64::max);
    let path = (0..=PIECES).map(|i| helix.at(length * f64::from(i) / f64::from(PIECES)).position);
    [hits, path.collect()].map(|points| points.iter().map(|point| point.cast().into()).collect())
}

/// The path along `helix` to a measurement, and where that lies.
fn locate(
    detector: &Detector,
    helix: &Helix,
    measurement: &Measurement,
) -> Option<(f64, Vector3<f64>)> {
    let frame = Frame::from(detector.surface(measurement.surface)?);
    let measured_or =
        |other: [f64; 2]| [0, 1].map(|k| measurement.coordinates[k].map_or(other[k], |x| x.value));
    let guess = helix.path_towards(&frame.global(measured_or([0.0; 2]), &helix.direction));
    let path = helix.path_to(&frame, guess).unwrap_or(guess);
    let Helix { position, direction, .. } = helix.at(path);
    Some((path, frame.global(measured_or(frame.local(&position, &direction)), &direction)))
}

impl AddAssign<&Self> for Worst {
    fn add_assign(&mut self, other: &Self) {
        self.keep(other.0.iter().cloned());
    }
}
