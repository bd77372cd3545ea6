//! When a particle starts, and when each module sees it.

use helixfit_model::event::{Coordinate, TrackId};
use helixfit_model::fit::Times;
use helixfit_model::tracks::Detail;

use super::random::{Purpose, RandomStream};
use super::readout::recorded;

/// The σ of a collision's time, and that of a module's reading. In ps.
const SPREAD: f64 = 180.0;
const RESOLUTION: f64 = 30.0;

/// Times are in mm of light's path. It has random numbers of its own, and so changes no position.
pub struct Clock {
    pub start: f64,
    pub now: f64,
    pub readings: Vec<Detail>,
    random: RandomStream,
}

impl Clock {
    /// That of `track`, which starts with all others from the collision `vertex`.
    pub fn start(seed: u64, event: u64, [vertex, track]: [TrackId; 2]) -> Self {
        let stream = |id| RandomStream::new(seed, event, id, Purpose::Time);
        let start = recorded(SPREAD / Times::PS_PER_MM * stream(vertex).normal());
        Self { start, now: start, readings: Vec::new(), random: stream(track) }
    }

    pub fn read(&mut self) {
        let sigma = RESOLUTION / Times::PS_PER_MM;
        let [value, variance] =
            [self.now + sigma * self.random.normal(), sigma * sigma].map(recorded);
        self.readings.push(Detail::new(0.0, Some(Coordinate { value, variance })));
    }
}
