//! What the page says and shows, in its order.

mod accuracy;
mod bits;
mod detector;
mod hits;
mod shifts;
mod speed;
mod tables;

pub(super) use tables::summary;

use super::plot::Axis;
use super::{Report, Section};
use crate::comparison::curves::pt_range;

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
const SYMBOLS: [&str; 6] = ["d₀", "z₀", "φ", "θ", "q/p", "t"];

impl Report<'_> {
    fn pt_axis(&self) -> Axis {
        Axis::log("pT [GeV]", pt_range(self.comparison))
    }

    fn eta_axis(&self) -> Axis {
        Axis::linear("η", self.comparison.floor.shifts.by_eta().map(|(bin, _)| bin.centre()))
    }

    fn tolerance_label(&self) -> String {
        format!("tolerance, {} σ", self.tolerance)
    }
}
