//! Two detectors that need no file. `docs/simulation.md` describes them.

mod telescope;
mod tracker;

pub use telescope::telescope;
pub use tracker::tracker;

use super::{Detector, GeometryId};

/// The names that [`by_name`] knows.
pub const NAMES: &[&str] = &["tracker", "telescope"];

/// The built-in detector of this name.
pub fn by_name(name: &str) -> Option<Detector> {
    match name {
        "tracker" => Some(tracker()),
        "telescope" => Some(telescope()),
        _ => None,
    }
}

/// The σ of loc0 and loc1 on each module, if this is a built-in detector or its copy from a file.
#[doc(hidden)]
pub fn resolution(detector: &Detector) -> Option<fn(GeometryId) -> [f64; 2]> {
    if detector.surfaces() == telescope().surfaces() {
        Some(|_| telescope::RESOLUTION)
    } else if detector.surfaces() == tracker().surfaces() {
        Some(tracker::resolution)
    } else {
        None
    }
}
