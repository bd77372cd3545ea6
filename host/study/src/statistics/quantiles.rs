//! Quantiles of a stream of magnitudes.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::counts::Counts;

/// Right to 0.1%, for the figures that a verdict rests on.
pub type Quantiles = Sketch<9>;

/// Right to 0.8%, for plots.
pub type RoughQuantiles = Sketch<6>;

/// A histogram of magnitudes with 2^`BITS` bins to each factor of two. The count and the maximum
/// are exact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch<const BITS: u32> {
    bins: Counts,
    count: u64,
    max: f64,
}

impl<const BITS: u32> Sketch<BITS> {
    /// A bin is all the `f32`s that differ only in this many of their lowest bits.
    const BLUR: u32 = f32::MANTISSA_DIGITS - 1 - BITS;

    /// Takes `|value|`. A NaN counts as the largest of numbers.
    pub fn add(&mut self, value: f64) {
        let magnitude = value.abs().min(f32::MAX.into());
        self.bins.add((magnitude as f32).to_bits() >> Self::BLUR);
        self.count += 1;
        self.max = self.max.max(magnitude);
    }

    /// How many values it has taken.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The middle of each bin that is in use and its count, ascending.
    pub fn bins(&self) -> impl Iterator<Item = (f64, u64)> {
        self.bins.ascending().map(|(bin, count)| {
            let middle = if bin == 0 {
                0.0
            } else {
                f32::from_bits(bin << Self::BLUR | 1 << (Self::BLUR - 1))
            };
            (f64::from(middle).min(self.max), count)
        })
    }

    /// The least value that this `fraction` of the values do not exceed.
    pub fn quantile(&self, fraction: f64) -> Option<f64> {
        let (rank, mut seen) = ((fraction * self.count as f64).ceil() as u64, 0);
        let bin = self.bins().find(|&(_, count)| {
            seen += count;
            seen >= rank
        });
        bin.map(|(middle, _)| middle)
    }

    /// The interval that holds the true quantile with a probability of 68%: the number of values
    /// below it is binomial.
    pub fn interval(&self, fraction: f64) -> Option<[f64; 2]> {
        let error = (fraction * (1.0 - fraction) / self.count as f64).sqrt();
        Some([self.quantile(fraction - error)?, self.quantile((fraction + error).min(1.0))?])
    }

    /// How many values lie below `limit`, if they are spread evenly within each bin.
    pub fn count_below(&self, limit: f64) -> f64 {
        let bits = if limit > 0.0 { (limit as f32).to_bits() } else { 0 };
        let (bin, width) = (bits >> Self::BLUR, 1 << Self::BLUR);
        let share =
            |other| if other < bin { 1.0 } else { f64::from(bits % width) / f64::from(width) };
        let below = self.bins.ascending().take_while(|&(other, _)| other <= bin);
        below.fold(0.0, |sum, (other, count)| sum + count as f64 * share(other))
    }

    /// The middle value.
    pub fn median(&self) -> Option<f64> {
        self.quantile(0.5)
    }

    /// The 99th percentile.
    pub fn p99(&self) -> Option<f64> {
        self.quantile(0.99)
    }

    /// The largest value.
    pub fn max(&self) -> Option<f64> {
        (self.count > 0).then_some(self.max)
    }
}

impl From<&RoughQuantiles> for Quantiles {
    /// Puts the values of each wide bin into the narrow one at its middle.
    fn from(rough: &RoughQuantiles) -> Self {
        let bins =
            rough.bins().map(|(middle, count)| ((middle as f32).to_bits() >> Self::BLUR, count));
        Self { bins: bins.collect(), count: rough.count, max: rough.max }
    }
}

impl<const BITS: u32> AddAssign<&Self> for Sketch<BITS> {
    fn add_assign(&mut self, other: &Self) {
        self.bins += &other.bins;
        self.count += other.count;
        self.max = self.max.max(other.max);
    }
}
