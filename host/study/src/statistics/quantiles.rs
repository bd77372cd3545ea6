//! Quantiles of a stream of magnitudes.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Right to 0.1%, for the figures that a verdict rests on.
pub type Quantiles = Sketch<9>;

/// Right to 0.8%, for plots.
pub type RoughQuantiles = Sketch<6>;

/// A histogram of magnitudes with 2^`BITS` bins to each factor of two. The count and the maximum
/// are exact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch<const BITS: u32> {
    #[serde(with = "as_steps")]
    bins: BTreeMap<u32, u64>,
    count: u64,
    max: f64,
}

impl<const BITS: u32> Sketch<BITS> {
    /// A bin is all the `f32`s that differ only in this many of their lowest bits.
    const BLUR: u32 = f32::MANTISSA_DIGITS - 1 - BITS;

    /// Takes `|value|`. A NaN counts as the largest of numbers.
    pub fn add(&mut self, value: f64) {
        let magnitude = value.abs().min(f32::MAX.into());
        *self.bins.entry((magnitude as f32).to_bits() >> Self::BLUR).or_default() += 1;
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
        let whole: u64 = self.bins.range(..bin).map(|(_, count)| count).sum();
        let cut = self.bins.get(&bin).copied().unwrap_or(0);
        whole as f64 + cut as f64 * f64::from(bits % width) / f64::from(width)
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

impl<const BITS: u32> AddAssign<&Self> for Sketch<BITS> {
    fn add_assign(&mut self, other: &Self) {
        for (&bin, count) in &other.bins {
            *self.bins.entry(bin).or_default() += count;
        }
        self.count += other.count;
        self.max = self.max.max(other.max);
    }
}

/// Stores the steps from bin to bin, then the counts. Both are small numbers, which pack well.
mod as_steps {
    use super::*;

    pub fn serialize<S: Serializer>(bins: &BTreeMap<u32, u64>, out: S) -> Result<S::Ok, S::Error> {
        let steps = bins.keys().scan(0, |last, &bin| Some(bin - std::mem::replace(last, bin)));
        (steps.collect::<Vec<_>>(), bins.values().collect::<Vec<_>>()).serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<BTreeMap<u32, u64>, D::Error> {
        let (steps, counts) = <(Vec<u32>, Vec<u64>)>::deserialize(from)?;
        let bins = steps.into_iter().scan(0_u32, |bin, step| {
            *bin = bin.saturating_add(step);
            Some(*bin)
        });
        Ok(bins.zip(counts).collect())
    }
}
