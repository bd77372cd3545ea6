//! The formats that no processor has: shorter significands, float-float, and a user's own.

use helixfit_core::algebra::{Emulator, Ff32, Lanes, Rounded, Scalar, Widths};
use helixfit_core::batch::{Batch, GroupOutput, Setup, Tables, fit_group};
use helixfit_core::fit::Plan;
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;
use rayon::prelude::*;

use super::{Kernel, Spec, cpu};

pub(super) fn rounded(widths: Widths, spec: &Spec, setup: &Setup) -> impl Kernel + use<> {
    let (profile, plan) = (*spec.profile(), setup.plan);
    cpu::scalar(setup, move |tables, batch, output| {
        output.split(batch).into_par_iter().for_each(|group| {
            fit_on(&Emulator::new(widths, None), &profile, plan, tables, batch, group);
        });
    })
}

/// Fits one group of `batch` on `emulator`.
#[inline(never)]
pub fn fit_on(
    emulator: &Emulator,
    profile: &Profile,
    plan: Plan,
    tables: &Tables<f64>,
    batch: &Batch<f64>,
    group: GroupOutput<f64>,
) {
    let math = Math { algebra: Rounded(emulator), profile };
    fit_group(math, plan, tables, batch, group, &mut Vec::new());
}

pub(super) fn float_float(spec: &Spec, setup: &Setup) -> impl Kernel + use<> {
    on(Scalar::<Ff32>::NEW, *spec.profile(), setup)
}

/// The kernel of any algebra whose lanes lie in the host's memory.
pub(crate) fn on<A: Lanes + Send + Sync>(
    algebra: A,
    profile: Profile,
    setup: &Setup,
) -> impl Kernel + use<A> {
    let plan = setup.plan;
    cpu::scalar(setup, move |tables, batch, output| {
        output.split(batch).into_par_iter().for_each_init(Vec::new, |scratch, group| {
            fit_group(Math { algebra, profile: &profile }, plan, tables, batch, group, scratch);
        });
    })
}
