//! One track's surfaces, in the order that a kernel visits them.

use crate::algebra::Portable;
use crate::fit::Seed;

/// The most surfaces that one track may list.
pub const MAX_STEPS: usize = 1024;

/// What navigation tells a kernel about one track.
#[derive(Clone)]
pub struct Itinerary {
    /// Where the fit starts.
    pub origin: Origin,
    /// The way out to the last measurement, then the way in from the first one to the perigee.
    pub stops: Vec<Stop>,
    /// The position of the first measurement among the stops.
    pub first: usize,
    /// The number of stops on the way out.
    pub outward: usize,
}

/// A seed and its surface.
#[derive(Clone, Copy)]
pub struct Origin {
    /// A row of the table of surfaces.
    pub surface: u32,
    /// The state on it.
    pub seed: Seed<Portable>,
}

/// One surface of one track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stop {
    /// A row of the table of surfaces.
    pub surface: u32,
    /// A row of the table of slabs.
    pub slab: u32,
    /// The path from the stop before, in mm.
    pub path: f64,
    /// loc0 and loc1.
    pub measurement: [f64; 2],
    /// Their variances, or 0 for a coordinate that is not measured.
    pub variance: [f64; 2],
}

impl Stop {
    /// Whether it has a measurement.
    pub fn is_measured(&self) -> bool {
        self.variance != [0.0; 2]
    }
}

impl Itinerary {
    /// The stops from the seed to the last measurement.
    pub fn way_out(&self) -> &[Stop] {
        &self.stops[..self.outward]
    }

    /// The stops from the first measurement to the perigee.
    pub fn way_in(&self) -> &[Stop] {
        &self.stops[self.outward..]
    }

    /// The surfaces of the detector that it lists, each counted once.
    pub fn steps(&self) -> usize {
        let passives_in = self.way_in().len() - 1;
        self.outward + passives_in.saturating_sub(self.first)
    }
}
