//! Which calls a fit makes, and with what arguments.

use std::cell::RefCell;

use helixfit_core::algebra::{Call, Emulator, Widths};
use helixfit_core::batch::{Lists, Stage};
use helixfit_core::profile::{Profile, RouteKind};
use std::collections::HashMap;

use crate::trial::Switch;
use helixfit_engine::backend::emulate;
use helixfit_engine::fit::Packed;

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
pub(super) fn listen(profile: &Profile, tracks: &Packed<f64>) -> Vec<Usage> {
    let ranges = RefCell::new(HashMap::<Call, [f64; 2]>::default());
    let listener = |call: Call, argument: f64| {
        // Lanes that are padding, or whose result is not selected, call with 0 or NaN.
        if argument.is_normal() {
            let (mut ranges, size) = (ranges.borrow_mut(), argument.abs());
            let [least, greatest] = ranges.entry(call).or_insert([size; 2]);
            (*least, *greatest) = (least.min(size), greatest.max(size));
        }
    };
    let mut lists = Lists::default();
    for stage in Stage::ALL {
        let heard = stage == Stage::Fit || profile.route == RouteKind::Own;
        let emulator = Emulator::new(Widths::DOUBLE, heard.then_some(&listener));
        emulate(&emulator, &profile.formulation(), stage, tracks.work(), &mut lists);
    }

    let mut usages: Vec<_> =
        ranges.take().into_iter().map(|(call, range)| Usage { call, range }).collect();
    usages.sort_by_key(|usage| (usage.call.place, usage.call.site.name()));
    usages
}
