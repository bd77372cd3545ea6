//! Means and widths.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// The mean and the standard deviation of values that scatter about 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    count: u64,
    sum: f64,
    squares: f64,
}

impl Moments {
    /// Takes one value.
    pub fn add(&mut self, value: f64) {
        *self += &Self { count: 1, sum: value, squares: value * value };
    }

    /// How many values it has taken.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their mean.
    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    /// Their standard deviation.
    pub fn width(&self) -> Option<f64> {
        self.mean().map(|mean| (self.squares / self.count as f64 - mean * mean).max(0.0).sqrt())
    }

    /// The standard error of their mean.
    pub fn error_of_mean(&self) -> Option<f64> {
        self.width().map(|width| width / (self.count as f64).sqrt())
    }

    /// Their mean with that error.
    pub fn mean_with_error(&self) -> Option<Mean> {
        Some(Mean { mean: self.mean()?, error: self.error_of_mean()? })
    }
}

/// A mean with its standard error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Mean {
    pub mean: f64,
    pub error: f64,
}

impl Mean {
    /// Half of what the mean of `positive` is above that of `negative`.
    pub fn odd_part(negative: &Moments, positive: &Moments) -> Option<Self> {
        let (a, b) = (negative.mean_with_error()?, positive.mean_with_error()?);
        Some(Self { mean: 0.5 * (b.mean - a.mean), error: 0.5 * a.error.hypot(b.error) })
    }
}

impl AddAssign<&Self> for Moments {
    fn add_assign(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }
}

/// Values that should follow a unit Gaussian. The tails are counted apart, so that one wild track
/// does not hide the width of the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pulls {
    /// Those within 5.
    pub core: Moments,
    /// The number beyond.
    pub tails: u64,
}

impl Pulls {
    /// Takes one pull.
    pub fn add(&mut self, pull: f64) {
        if pull.abs() < 5.0 { self.core.add(pull) } else { self.tails += 1 }
    }

    /// How many pulls it has taken.
    pub fn count(&self) -> u64 {
        self.core.count() + self.tails
    }
}

impl AddAssign<&Self> for Pulls {
    fn add_assign(&mut self, other: &Self) {
        self.core += &other.core;
        self.tails += other.tails;
    }
}
