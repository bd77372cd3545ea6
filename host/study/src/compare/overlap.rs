//! What a table of fits has in common with the reference's: its tracks, and its units.

use std::collections::BTreeSet;
use std::ops::AddAssign;

use helixfit_core::parameters::{NAMES, PHI, QOP};
use helixfit_model::fits::Fits;
use serde::{Deserialize, Serialize};

use crate::digits::significant;
use crate::statistics::{RoughQuantiles, add_each};

/// With fewer tracks than this, a ratio says nothing of units.
const FEWEST: u64 = 5;

/// How the rows of one table were matched with the reference's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overlap {
    /// What they were matched by. That can differ from event to event.
    pub keys: BTreeSet<String>,
    /// The tracks that both have.
    pub matched: u64,
    /// Those that only the reference has.
    pub only_in_reference: u64,
    /// Those that only this table has.
    pub only_here: u64,
    /// The rows of either that lack what they would be matched by.
    pub without_key: u64,
    /// Each parameter over the reference's, and then each σ.
    ratios: [[RoughQuantiles; 5]; 2],
    opposite_signs: [u64; 5],
}

impl Overlap {
    /// Takes the ratios of the numbers that both have.
    pub(crate) fn add_ratios(&mut self, fits: &Fits, reference: &Fits) {
        for row in 0..fits.len() {
            let values = fits.perigee[row].component_div(&reference.perigee[row]);
            let sigmas = fits.sigmas(row).component_div(&reference.sigmas(row));
            for i in 0..5 {
                self.opposite_signs[i] += u64::from(values[i] < 0.0);
                for (ratios, ratio) in self.ratios.iter_mut().zip([values[i], sigmas[i]]) {
                    if ratio.is_finite() {
                        ratios[i].add(ratio);
                    }
                }
            }
        }
    }

    /// What may lie behind a failure, other than the fits.
    pub(super) fn likely_cause(&self) -> Option<String> {
        let absent = self.only_in_reference;
        self.mismatches().into_iter().next().or_else(|| {
            (self.matched == 0 && absent > 0)
                .then(|| "no track has the event and the id of one of the reference's".into())
        })
    }

    /// What looks like another unit or another convention than the reference's.
    pub fn mismatches(&self) -> Vec<String> {
        let mismatch = |i: usize| {
            let (name, values) = (NAMES[i], &self.ratios[0][i]);
            let scaled = |ratios: &RoughQuantiles, what: &str| {
                let ratio = ratios.median().filter(|_| ratios.count() >= FEWEST)?;
                let (units, ratio) = (units_apart(i, ratio)?, significant(ratio, 2));
                Some(format!(
                    "{what}{name} is {ratio} times the reference's, so the units may differ, as {units} do"
                ))
            };
            let is_mirrored = values.count() >= FEWEST
                && self.opposite_signs[i] as f64 > 0.9 * values.count() as f64;
            (scaled(values, "").or_else(|| scaled(&self.ratios[1][i], "the σ of "))).or_else(|| {
                is_mirrored.then(|| format!("{name} has the opposite sign to the reference's"))
            })
        };
        (0..5).filter_map(mismatch).collect()
    }
}

/// Two units of a `parameter` that have about this `ratio`, one way or the other.
fn units_apart(parameter: usize, ratio: f64) -> Option<&'static str> {
    let known: &[(f64, &str)] = match parameter {
        ..PHI => &[(10.0, "mm and cm"), (1e3, "mm and m, or µm and mm,"), (1e4, "µm and cm")],
        PHI..QOP => &[(1_f64.to_degrees(), "degrees and radians"), (1e3, "mrad and radians")],
        _ => &[(1e3, "MeV and GeV"), (1e6, "MeV and TeV")],
    };
    let factor = ratio.max(ratio.recip());
    known.iter().find(|(known, _)| (factor / known - 1.0).abs() < 0.1).map(|&(_, units)| units)
}

impl AddAssign<&Self> for Overlap {
    fn add_assign(&mut self, other: &Self) {
        self.keys.extend(other.keys.iter().cloned());
        self.matched += other.matched;
        self.only_in_reference += other.only_in_reference;
        self.only_here += other.only_here;
        self.without_key += other.without_key;
        add_each(self.ratios.as_flattened_mut(), other.ratios.as_flattened());
        add_each(&mut self.opposite_signs, &other.opposite_signs);
    }
}
