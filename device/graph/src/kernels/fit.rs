//! The fit: one group of a batch for each warp, and one track for each thread.

use helixfit_core::algebra::{Ff32, Float};
use helixfit_core::batch::{Batch, GROUP, Group, Output, Tables};
use helixfit_core::fit::{Plan, scratch_width};
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;

use super::global::Global;
use crate::{Executed, Memory, Program, Tracer};

/// The traced fit. Its buffers are `groups`, `links`, `seeds`, `steps`, `surfaces`, `slabs`,
/// `scratch`, `outcomes` and `states`; its one size is the rows of scratch memory in a slot.
pub fn fit<F: Float>(profile: &Profile, plan: Plan) -> Program {
    trace(F::DIGITS, profile, plan, false)
}

/// [`fit`] with its elementary functions left to C's library, for a printer of CUDA C.
pub fn fit_with_library<F: Float>(profile: &Profile, plan: Plan) -> Program {
    trace(F::DIGITS, profile, plan, true)
}

/// Not generic, so that the fit is compiled here and not again by each caller.
#[inline(never)]
fn trace(digits: u32, profile: &Profile, plan: Plan, with_library: bool) -> Program {
    fn in_format<F: Float>(profile: &Profile, plan: Plan, with_library: bool) -> Program {
        Tracer::<F>::trace("helixfit_fit", profile.ftz, |t| {
            if with_library {
                t.call_library();
            }
            let port = Global::new(t, scratch_width(profile.filter, plan));
            helixfit_core::fit::fit(Math { algebra: t, profile }, plan, &port);
        })
    }
    match digits {
        f32::MANTISSA_DIGITS => in_format::<f32>(profile, plan, with_library),
        f64::MANTISSA_DIGITS => in_format::<f64>(profile, plan, with_library),
        Ff32::DIGITS => in_format::<Ff32>(profile, plan, with_library),
        _ => unreachable!("no format of {digits} bits is traced"),
    }
}

/// The buffer `groups`, and the rows of scratch memory that the longest group needs.
pub fn group_table(groups: &[Group]) -> (Vec<[u32; 4]>, u32) {
    let table = groups.iter().map(|group| [group.start, group.first, group.inward, group.rows]);
    (table.collect(), groups.iter().map(|group| group.inward).max().unwrap_or(0))
}

/// Fits `batch` by interpreting the traced kernel.
pub fn interpret_fit<F: Float>(
    profile: &Profile,
    plan: Plan,
    tables: &Tables<F>,
    batch: &Batch<F>,
) -> Output<F> {
    count_fit(profile, plan, tables, batch).0
}

/// The same, with the instructions that it takes.
pub fn count_fit<F: Float>(
    profile: &Profile,
    plan: Plan,
    tables: &Tables<F>,
    batch: &Batch<F>,
) -> (Output<F>, Executed) {
    let (groups, rows) = group_table(&batch.groups);
    let width = scratch_width(profile.filter, plan);
    let mut scratch = vec![F::narrow(f64::NAN); rows as usize * width * GROUP];
    let mut output = Output::new(batch, plan);
    let buffers = &mut [
        Memory::Ints(groups.as_flattened()),
        Memory::Ints(batch.links.as_flattened()),
        Memory::Reals(F::words(batch.seeds.as_flattened())),
        Memory::Reals(F::words(batch.steps.as_flattened())),
        Memory::Reals(F::words(tables.surfaces.as_flattened())),
        Memory::Reals(F::words(tables.slabs.as_flattened())),
        Memory::Written(F::words_mut(&mut scratch)),
        Memory::Written(F::words_mut(output.outcomes.as_flattened_mut())),
        Memory::Written(F::words_mut(output.states.as_flattened_mut())),
    ];
    let constants = F::words(tables.constants.as_flattened());
    let executed =
        fit::<F>(profile, plan).interpret(groups.len() as u32, buffers, &[rows], constants);
    (output, executed)
}
