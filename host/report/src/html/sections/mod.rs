//! What the page says and shows, in its order.

mod accuracy;
mod bits;
mod detector;
mod hits;
mod shifts;
mod speed;
mod tables;

pub(super) use tables::summary;

use super::plot::{Axis, Point};
use super::{Report, Section};
use helixfit_study::shifts::PtBin;
use helixfit_study::statistics::Sketch;

/// A section with nothing to show is left out.
pub(super) const ALL: &[fn(&Report) -> Section] = &[
    shifts::against_pt,
    shifts::against_eta,
    shifts::distribution,
    shifts::bias,
    speed::against_shift,
    bits::sweep,
    accuracy::against_truth,
    hits::residuals,
    detector::worst_tracks,
    tables::provenance,
];

/// The parameters at the perigee, where loc0 and loc1 are the impact parameters.
const SYMBOLS: [&str; 5] = ["d₀", "z₀", "φ", "θ", "q/p"];

/// The share of a Gaussian that lies within one σ.
const ONE_SIGMA: f64 = 0.683;

/// A bin with fewer entries than this is not drawn.
const FEWEST: u64 = 10;

/// A quantile of `sizes` times a `unit`, with its 68% interval.
fn quantile<const BITS: u32>(
    x: f64,
    sizes: &Sketch<BITS>,
    fraction: f64,
    unit: f64,
) -> Option<Point> {
    let (y, bar) = (sizes.quantile(fraction)?, sizes.interval(fraction)?);
    (sizes.count() >= FEWEST).then(|| Point { x, y: y * unit, bar: bar.map(|y| y * unit) })
}

impl Report<'_> {
    /// The parameters that were fitted. Without a field, q/p is not.
    fn parameters(&self) -> std::ops::Range<usize> {
        0..if self.comparison.is_field_free { 4 } else { 5 }
    }

    fn pt_range(&self) -> [f64; 2] {
        self.comparison.floor.shifts.pt_range.unwrap_or([1.0; 2]).map(|pt| pt.clamp(0.01, 1e5))
    }

    fn pt_axis(&self) -> Axis {
        Axis::log("pT [GeV]", self.pt_range())
    }

    /// The middle of the part of `bin` that the sample covers.
    fn centre(&self, bin: PtBin) -> f64 {
        let [least, most] = self.pt_range();
        bin.edges().map(|edge| edge.clamp(least, most)).iter().product::<f64>().sqrt()
    }

    fn tolerance_label(&self) -> String {
        format!("tolerance, {} σ", self.tolerance)
    }
}
