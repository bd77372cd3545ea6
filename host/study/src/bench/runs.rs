//! The times of repeated runs, with their middle and their spread.

use std::time::Duration;

use helixfit_engine::fit::median;
use serde::{Deserialize, Serialize};

/// A Gaussian's σ, in medians of its absolute deviation.
const SIGMAS_PER_DEVIATION: f64 = 1.4826;

/// With fewer runs than this, nothing is known of their spread.
const FEWEST: usize = 3;

/// One thing, timed several times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Runs {
    /// The tracks of one run.
    pub tracks: usize,
    /// The rate of the median run.
    pub tracks_per_s: Option<f64>,
    /// The σ of a single run, as a share of the median. A stray run or two do not change it.
    pub spread: Option<f64>,
    /// Each run, shortest first.
    pub seconds: Vec<f64>,
}

impl Runs {
    pub(super) fn new(tracks: usize, times: &[Duration]) -> Self {
        let mut seconds: Vec<_> = times.iter().map(Duration::as_secs_f64).collect();
        let middle = median(&mut seconds).filter(|&middle| tracks > 0 && middle > 0.0);
        let spread = middle.filter(|_| seconds.len() >= FEWEST).and_then(|middle| {
            let mut deviations: Vec<_> = seconds.iter().map(|s| (s / middle - 1.0).abs()).collect();
            Some(SIGMAS_PER_DEVIATION * median(&mut deviations)?)
        });
        Self { tracks, tracks_per_s: middle.map(|middle| tracks as f64 / middle), spread, seconds }
    }

    /// The time of the median run.
    pub fn median(&self) -> Option<f64> {
        Some(self.tracks as f64 / self.tracks_per_s?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stray_run_moves_neither_the_rate_nor_the_spread() {
        let of = |seconds: &[u64]| {
            Runs::new(1000, &Vec::from_iter(seconds.iter().map(|&s| Duration::from_secs(s))))
        };
        for runs in [of(&[101, 98, 100, 99, 102]), of(&[101, 98, 100, 99, 900])] {
            assert_eq!(runs.tracks_per_s, Some(10.0));
            assert!((runs.spread.unwrap() - 0.014826).abs() < 1e-12);
        }
        assert_eq!((of(&[1, 3]).tracks_per_s, of(&[1, 3]).spread), (Some(500.0), None));
        assert_eq!(of(&[]).tracks_per_s, None);
    }
}
