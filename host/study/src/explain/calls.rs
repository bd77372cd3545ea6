//! Which calls a fit makes, and with what arguments.

use std::cell::RefCell;

use helixfit_core::algebra::{Call, Emulator, Widths};
use helixfit_core::batch::{Batch, Itinerary, Output, Setup, Tables};
use helixfit_core::profile::Profile;
use std::collections::HashMap;

use crate::trial::Switch;
use helixfit_engine::backend::emulated::fit_on;

/// One call in the source, as a sample of tracks made it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// The function and its place.
    pub call: Call,
    /// The least and the greatest magnitude of its argument, or for a division of the divisor.
    pub range: [f64; 2],
}

impl Usage {
    /// The setting that governs it.
    pub fn switch(&self) -> Switch {
        Switch { family: self.call.family, site: self.call.site }
    }
}

/// The calls that the formulation of `profile` makes in `f64`, in the order of the source.
pub(super) fn listen(profile: &Profile, setup: &Setup, tracks: &[Itinerary]) -> Vec<Usage> {
    let ranges = RefCell::new(HashMap::<Call, [f64; 2]>::default());
    let listener = |call: Call, argument: f64| {
        // Lanes that are padding, or whose result is not selected, call with 0 or NaN.
        if argument.is_normal() {
            let (mut ranges, size) = (ranges.borrow_mut(), argument.abs());
            let [least, greatest] = ranges.entry(call).or_insert([size; 2]);
            (*least, *greatest) = (least.min(size), greatest.max(size));
        }
    };
    let emulator = Emulator::new(Widths::DOUBLE, Some(&listener));
    let (tables, batch) = (Tables::new(setup), Batch::pack(tracks));
    for group in Output::new(&batch, setup.plan).split(&batch) {
        fit_on(&emulator, &profile.formulation(), setup.plan, &tables, &batch, group);
    }

    let mut usages: Vec<_> =
        ranges.take().into_iter().map(|(call, range)| Usage { call, range }).collect();
    usages.sort_by_key(|usage| (usage.call.place, usage.call.site.name()));
    usages
}
