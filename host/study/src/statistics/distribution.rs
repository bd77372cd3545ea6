//! The shape of a stream of values whose scale is not known beforehand.

use std::f64::consts::TAU;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use statrs::function::gamma::checked_gamma_ur;

use super::RoughQuantiles;

/// The probability of a χ² at least this large. It is flat from 0 to 1 if the fit's model is right.
pub fn chi2_probability(chi2: f64, ndf: u32) -> Option<f64> {
    match chi2 {
        _ if ndf == 0 => None,
        ..=0.0 => Some(1.0),
        _ => checked_gamma_ur(0.5 * f64::from(ndf), 0.5 * chi2).ok(),
    }
}

/// Values of either sign, from which a histogram of any range can be made afterwards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    negative: RoughQuantiles,
    positive: RoughQuantiles,
}

/// A Gaussian that describes the core of a [`Distribution`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    /// Its mean.
    pub mean: f64,
    /// Its σ.
    pub width: f64,
    /// Its integral, in values.
    pub area: f64,
}

impl Gaussian {
    /// Its values for each unit of `x`.
    pub fn density(&self, x: f64) -> f64 {
        let pull = (x - self.mean) / self.width;
        self.area * (-0.5 * pull * pull).exp() / (self.width * TAU.sqrt())
    }
}

impl Distribution {
    /// Takes one value.
    pub fn add(&mut self, value: f64) {
        if value < 0.0 { self.negative.add(value) } else { self.positive.add(value) }
    }

    /// How many values it has taken.
    pub fn count(&self) -> u64 {
        self.negative.count() + self.positive.count()
    }

    /// How many lie between two limits.
    pub fn count_between(&self, low: f64, high: f64) -> f64 {
        let from_zero = |x: f64| self.positive.count_below(x) - self.negative.count_below(-x);
        from_zero(high) - from_zero(low)
    }

    /// The Gaussian that has the mean and the variance of the values within 2.5 σ of its own
    /// mean. That is the likelihood fit to that range.
    pub fn gaussian(&self) -> Option<Gaussian> {
        const REACH: f64 = 2.5;
        // What a unit Gaussian has within that reach.
        const SHARE: f64 = 0.987_581;
        const WIDTH: f64 = 0.954_597;

        let mut sizes = self.negative.clone();
        sizes += &self.positive;
        let below = self.negative.bins().map(|(x, count)| (-x, count));
        let bins: Vec<_> = below.chain(self.positive.bins()).collect();
        let start = Gaussian { mean: 0.0, width: sizes.quantile(0.683)?, area: 0.0 };
        (0..20).try_fold(start, |fit, _| {
            let core = bins.iter().filter(|(x, _)| (x - fit.mean).abs() <= REACH * fit.width);
            let [count, sum, squares] = [0, 1, 2]
                .map(|power| core.clone().map(|&(x, n)| n as f64 * x.powi(power)).sum::<f64>());
            let mean = sum / count;
            let width = (squares / count - mean * mean).sqrt() / WIDTH;
            (width > 0.0).then_some(Gaussian { mean, width, area: count / SHARE })
        })
    }
}

impl AddAssign<&Self> for Distribution {
    fn add_assign(&mut self, other: &Self) {
        self.negative += &other.negative;
        self.positive += &other.positive;
    }
}
