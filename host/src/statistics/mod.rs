//! Running statistics. Each takes one value at a time in bounded memory, and two of a kind add up.

mod moments;
mod quality;
mod quantiles;

pub use moments::{Moments, Pulls};
pub use quality::{Quality, true_perigee};
pub use quantiles::Quantiles;
