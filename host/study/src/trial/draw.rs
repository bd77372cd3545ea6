//! A fair share of a sample that may be too large to hold.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use helixfit_model::detector::Detector;
use helixfit_model::event::Track;
use helixfit_model::tracks::Tracks;

/// Draws tracks at random from a stream of them. The same stream gives the same draw.
pub struct Draw {
    limit: usize,
    seen: u64,
    kept: Vec<Track>,
    dice: ChaCha8Rng,
}

impl Draw {
    /// A draw of at most `limit` tracks.
    pub fn new(limit: usize) -> Self {
        Self { limit, seen: 0, kept: Vec::new(), dice: ChaCha8Rng::seed_from_u64(0) }
    }

    /// Offers it more tracks.
    pub fn offer(&mut self, tracks: &Tracks) {
        for track in tracks.iter() {
            self.seen += 1;
            if self.kept.len() < self.limit {
                self.kept.push(track.to_track());
            } else if let Some(place) =
                self.kept.get_mut(self.dice.random_range(0..self.seen) as usize)
            {
                *place = track.to_track();
            }
        }
    }

    /// The tracks drawn, shuffled, so that any run of them is a fair share too.
    pub fn finish(mut self, detector: &Detector) -> Tracks {
        self.kept.shuffle(&mut self.dice);
        Tracks::of(detector, &self.kept)
    }
}
