//! Running statistics. Each takes one value at a time in bounded memory, and two of a kind add up.

mod counts;
mod distribution;
mod identities;
mod moments;
mod quality;
mod quantiles;
mod soundness;

use std::collections::BTreeMap;
use std::ops::AddAssign;

pub use distribution::{Distribution, Gaussian, chi2_probability};
use identities::Identities;
pub use moments::{Mean, Moments, Pulls};
pub use quality::Quality;
pub use quantiles::{Quantiles, RoughQuantiles, Sketch};
pub use soundness::Soundness;

/// Adds each of `others` to its like in `own`.
pub(crate) fn add_each<T: for<'a> AddAssign<&'a T>>(own: &mut [T], others: &[T]) {
    own.iter_mut().zip(others).for_each(|(own, other)| *own += other);
}

/// Has `add` join each of `others` to its like in `own`, which starts empty where there is none.
pub(crate) fn add_by_key<'a, K: Ord + Copy, T: Default>(
    own: &mut BTreeMap<K, T>,
    others: &'a BTreeMap<K, T>,
    add: impl Fn(&mut T, &'a T),
) {
    others.iter().for_each(|(&key, other)| add(own.entry(key).or_default(), other));
}
