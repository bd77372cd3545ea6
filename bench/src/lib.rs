//! What the benchmarks of helixfit share. `cargo bench -p helixfit-bench` runs them.
//!
//! Nothing else imports this crate, and it holds no physics of its own.

#[cfg(feature = "cuda")]
pub mod launch;

use helixfit::detector::{Detector, builtin};
use helixfit::event::Track;
use helixfit::simulate::{Settings, Simulator, with_seeds};

/// The built-in tracker, the settings of this many muons in it, and their tracks with seeds.
pub fn seeded_muons(count: usize) -> (Detector, Settings, Vec<Track>) {
    let detector = builtin::tracker();
    let settings = Settings { tracks: count, ..Settings::for_detector(&detector) };
    let mut tracks = Simulator::new(&detector, &settings).expect("the defaults are valid").tracks();
    with_seeds(&mut tracks, settings.field, settings.seed);
    (detector, settings, tracks)
}
