//! The three limits on a set of shifts, and the evidence that it takes to call one broken.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

use super::{Region, Spread};
use crate::digits::significant;
use crate::parameters::NAMES;
use crate::statistics::{Moments, Quantiles};

/// The chance that noise fakes a bias anywhere, over all bins and parameters together.
const FALSE_ALARMS: f64 = 0.002;

/// In a thin bin of pT the 99th percentile is one of the few largest shifts. It counts once this
/// many tracks lie beyond the limit, as they do in any bin of 300 tracks whose percentile does.
const FEWEST_BEYOND: u64 = 4;

/// The limits at one tolerance.
pub(super) struct Limits {
    tolerance: f64,
    /// The probability under noise below which one test counts, by Bonferroni's correction.
    threshold: f64,
}

impl Limits {
    /// For a `tolerance` in σ that is applied to so many `parameters` in so many `sets` of tracks.
    pub fn new(tolerance: f64, parameters: usize, sets: usize) -> Self {
        Self { tolerance, threshold: FALSE_ALARMS / (parameters * sets) as f64 }
    }

    /// How `spread` breaks a limit, if it does. It is that of one `region`, or of all tracks.
    pub fn excess(&self, spread: &Spread, region: Option<Region>) -> Option<String> {
        let (tenth, digits) = (0.1 * self.tolerance, |x: f64| significant(x, 2));
        let shift = || {
            let (name, p99) = worst(|i| self.tail(&spread.size[i], self.tolerance, region))?;
            Some(format!("{name} shifts by {} σ (p99)", digits(p99)))
        };
        let bias = || {
            let (name, mean) = worst(|i| self.bias(&spread.signed[i], tenth))?;
            Some(format!("{name} is biased by {} σ", digits(mean)))
        };
        let sigma = || {
            let (name, p99) = worst(|i| self.tail(&spread.sigma[i], tenth, region))?;
            Some(format!("the σ of {name} is off by {}% (p99)", digits(100.0 * p99)))
        };
        let place = region.map(|region| format!(" for {region}")).unwrap_or_default();
        Some(shift().or_else(bias).or_else(sigma)? + &place)
    }

    /// The 99th percentile of `sizes`, if it is beyond `limit`.
    fn tail(&self, sizes: &Quantiles, limit: f64, region: Option<Region>) -> Option<f64> {
        let p99 = sizes.max().filter(|&max| max > limit).and_then(|_| sizes.p99());
        let p99 = p99.filter(|&p99| p99 > limit)?;
        let beyond: u64 = sizes.bins().filter(|bin| bin.0 > limit).map(|bin| bin.1).sum();
        let is_shown = match region {
            None => true,
            Some(Region::Pt(_)) => beyond >= FEWEST_BEYOND,
            Some(_) => {
                let allowed = Binomial::new(0.01, sizes.count()).ok()?;
                allowed.sf(beyond.saturating_sub(1)) < self.threshold
            }
        };
        is_shown.then_some(p99)
    }

    /// The size of the mean of `signed`, if it is beyond `limit` and Student's test tells it from 0.
    fn bias(&self, signed: &Moments, limit: f64) -> Option<f64> {
        let size = signed.mean().map(f64::abs).filter(|&size| size > limit)?;
        let freedom = signed.count() as f64 - 1.0;
        let t = size * freedom.sqrt() / signed.width()?;
        let noise = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| !t.is_nan())?;
        (2.0 * noise.sf(t) < self.threshold).then_some(size)
    }
}

/// The parameter whose `figure` is largest, and that figure.
pub(super) fn worst(figure: impl Fn(usize) -> Option<f64>) -> Option<(&'static str, f64)> {
    let figures = (0..NAMES.len()).filter_map(|i| Some((NAMES[i], figure(i)?)));
    figures.reduce(|most, next| if next.1 > most.1 { next } else { most })
}
