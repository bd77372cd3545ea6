//! Quantiles of a stream of magnitudes.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// A bin is all the `f32`s that differ only in this many of their lowest bits.
const BLUR: u32 = 14;

/// A histogram with 512 bins to each factor of two, so that every quantile is right to 0.1%. The
/// count and the maximum are exact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quantiles {
    bins: BTreeMap<u32, u64>,
    count: u64,
    max: f64,
}

impl Quantiles {
    /// Takes `|value|`. A NaN counts as the largest of numbers.
    pub fn add(&mut self, value: f64) {
        let magnitude = value.abs().min(f32::MAX.into());
        *self.bins.entry((magnitude as f32).to_bits() >> BLUR).or_default() += 1;
        self.count += 1;
        self.max = self.max.max(magnitude);
    }

    /// How many values it has taken.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The middle of each bin that is in use and its count, ascending.
    pub fn bins(&self) -> impl Iterator<Item = (f64, u64)> {
        self.bins.iter().map(|(&bin, &count)| {
            let middle = if bin == 0 { 0.0 } else { f32::from_bits(bin << BLUR | 1 << (BLUR - 1)) };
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

impl AddAssign<&Self> for Quantiles {
    fn add_assign(&mut self, other: &Self) {
        for (&bin, count) in &other.bins {
            *self.bins.entry(bin).or_default() += count;
        }
        self.count += other.count;
        self.max = self.max.max(other.max);
    }
}
