//! The emulated algebras, and `explain` and `tune`, on simulated tracks.

mod algebras;
mod commands;
mod explain;
mod smoothers;
mod tune;

use std::sync::LazyLock;

use helixfit::Spec;
use helixfit::detector::{Detector, builtin};
use helixfit::event::Track;
use helixfit::simulate::{Settings, Simulator};

static TRACKER: LazyLock<Detector> = LazyLock::new(builtin::tracker);

/// This many tracks of one `pt` in GeV.
fn simulate(tracks: usize, pt: f64) -> Vec<Track> {
    let settings = Settings { tracks, pt: [pt; 2], ..Settings::default() };
    Simulator::new(&TRACKER, &settings).unwrap().tracks()
}

fn spec(text: &str) -> Spec {
    text.parse().unwrap()
}
