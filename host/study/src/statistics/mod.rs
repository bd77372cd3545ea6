//! Running statistics. Each takes one value at a time in bounded memory, and two of a kind add up.

mod distribution;
mod moments;
mod quality;
mod quantiles;

use std::ops::AddAssign;

pub use distribution::{Distribution, Gaussian, chi2_probability};
pub use moments::{Moments, Pulls};
pub use quality::{Quality, true_perigee};
pub use quantiles::{Quantiles, RoughQuantiles, Sketch};

/// Adds each of `others` to its like in `own`.
pub(crate) fn add_each<T: for<'a> AddAssign<&'a T>>(own: &mut [T], others: &[T]) {
    own.iter_mut().zip(others).for_each(|(own, other)| *own += other);
}
