//! Whether a backend's physics is the reference's.

use std::fmt;

use helixfit_core::parameters::NAMES;

use super::{PtBin, Shifts, Spread};
use crate::statistics::Quality;

/// With fewer fitted tracks than this, there is no 99th percentile to speak of.
pub const ENOUGH_TRACKS: u64 = 100;

/// A bin of pT with fewer tracks than this is judged only as part of the whole.
pub const ENOUGH_IN_A_BIN: u64 = 50;

/// The judgement on one backend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Its fits are the reference's, within the tolerance.
    Pass,
    /// They are not, for this reason.
    Fail(String),
    /// The sample cannot tell, for this reason.
    Inconclusive(String),
}

impl Verdict {
    /// Judges `shifts` from a reference of this quality, with a `tolerance` in σ.
    pub fn of(shifts: &Shifts, reference: &Quality, tolerance: f64) -> Self {
        if let Some(sign) = reference.misfit() {
            return Self::Inconclusive(format!("the reference itself fits badly: {sign}"));
        }
        if reference.fitted < ENOUGH_TRACKS {
            let fitted = reference.fitted;
            return Self::Inconclusive(format!(
                "{fitted} tracks were fitted, and it takes {ENOUGH_TRACKS}"
            ));
        }
        let overall = shifts.overall();
        let in_a_bin = || {
            let mut from_the_top = shifts.full_bins().rev();
            from_the_top.find_map(|(bin, spread)| {
                Some(format!("{} for pT {bin}", excess(spread, tolerance)?))
            })
        };
        let moved = || {
            let (name, max) = worst(|i| overall.size[i].max());
            (max >= 1.0).then(|| format!("a track's {name} moves by {max:.1} σ"))
        };
        let lost = || match shifts.lost {
            0 => None,
            1 => Some("a track is lost".into()),
            lost => Some(format!("{lost} tracks are lost")),
        };
        // A χ² that is within rounding of the cut is rare.
        let flipped = || {
            let flips = shifts.cut_flips;
            (100 * flips > reference.fitted).then(|| format!("{flips} tracks have other outliers"))
        };
        let reason = in_a_bin().or_else(|| excess(&overall, tolerance));
        reason.or_else(lost).or_else(moved).or_else(flipped).map_or(Self::Pass, Self::Fail)
    }

    /// `pass`, `fail` or `inconclusive`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail(_) => "fail",
            Self::Inconclusive(_) => "inconclusive",
        }
    }

    /// Why it is not a pass.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Pass => None,
            Self::Fail(reason) | Self::Inconclusive(reason) => Some(reason),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Shifts {
    /// The bins of pT that have enough tracks to be judged on their own, ascending.
    pub fn full_bins(&self) -> impl DoubleEndedIterator<Item = (&PtBin, &Spread)> {
        self.by_pt.iter().filter(|(_, spread)| spread.tracks() >= ENOUGH_IN_A_BIN)
    }

    /// The largest 99th percentile that the verdict looks at, of any parameter in any full bin or
    /// over all tracks.
    pub fn worst_p99(&self) -> Option<f64> {
        let overall = self.overall();
        let spreads = self.full_bins().map(|(_, spread)| spread).chain([&overall]);
        spreads.filter_map(Spread::worst_p99).reduce(f64::max)
    }

    /// The pT in GeV that has the bins within `tolerance` below it and the others above, if there
    /// are both and they part so neatly.
    pub fn onset(&self, tolerance: f64) -> Option<f64> {
        let within = |(_, spread): &(_, &Spread)| excess(spread, tolerance).is_none();
        let bins: Vec<_> = self.full_bins().collect();
        let (below, above) = bins.split_at(bins.iter().position(|bin| !within(bin))?);
        (!below.is_empty() && !above.iter().any(within)).then(|| above[0].0.edges()[0])
    }
}

/// The parameter for which `figure` is largest, and its size.
fn worst(figure: impl Fn(usize) -> Option<f64>) -> (&'static str, f64) {
    let figures = (0..5).map(|i| (NAMES[i], figure(i).unwrap_or(0.0).abs()));
    figures.fold((NAMES[0], 0.0), |most, next| if next.1 > most.1 { next } else { most })
}

/// How `spread` exceeds the tolerance, if it does.
fn excess(spread: &Spread, tolerance: f64) -> Option<String> {
    let (shift, bias, sigma) = (
        worst(|i| spread.size[i].p99()),
        worst(|i| spread.signed[i].mean()),
        worst(|i| spread.sigma[i].p99()),
    );
    let digits = |x: f64| crate::text::significant(x, 2);
    if shift.1 > tolerance {
        Some(format!("{} shifts by {} σ (p99)", shift.0, digits(shift.1)))
    } else if bias.1 > 0.1 * tolerance {
        Some(format!("{} is biased by {} σ", bias.0, digits(bias.1)))
    } else {
        let percent = digits(100.0 * sigma.1);
        (sigma.1 > 0.1 * tolerance)
            .then(|| format!("the σ of {} is off by {percent}% (p99)", sigma.0))
    }
}
