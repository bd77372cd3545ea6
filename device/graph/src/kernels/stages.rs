//! Routing and the fit: one group of an attempt for each warp, and one track for each thread.
//!
//! Both kernels have the buffers of [`Array::ALL`], the [`sizes`], and the constants of the tables.

use helixfit_core::algebra::{Ff32, Float};
use helixfit_core::batch::{Array, Lists, Stage, Work};
use helixfit_core::fit::{Plan, Scope, scratch_width};
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;

use super::fitting::Fitting;
use super::global::Global;
use crate::{Executed, Memory, Program, Tracer};

/// The traced kernel of one stage.
pub fn stage<F: Float>(stage: Stage, profile: &Profile, plan: Plan, scope: Scope) -> Program {
    trace(F::DIGITS, stage, profile, (plan, scope), false)
}

/// [`stage`] with its elementary functions left to C's library, for a printer of CUDA C.
pub fn stage_with_library<F: Float>(
    stage: Stage,
    profile: &Profile,
    plan: Plan,
    scope: Scope,
) -> Program {
    trace(F::DIGITS, stage, profile, (plan, scope), true)
}

/// [`stage`] for the fit of plain tracks in a uniform field along z.
pub fn fit<F: Float>(profile: &Profile, plan: Plan) -> Program {
    stage::<F>(Stage::Fit, profile, plan, Scope::default())
}

/// [`stage_with_library`] for the same.
pub fn fit_with_library<F: Float>(profile: &Profile, plan: Plan) -> Program {
    stage_with_library::<F>(Stage::Fit, profile, plan, Scope::default())
}

/// Not generic, so that the kernels are compiled here and not again by each caller.
#[inline(never)]
fn trace(
    digits: u32,
    stage: Stage,
    profile: &Profile,
    job: (Plan, Scope),
    with_library: bool,
) -> Program {
    fn in_format<F: Float>(
        stage: Stage,
        profile: &Profile,
        (plan, scope): (Plan, Scope),
        library: bool,
    ) -> Program {
        let name = if stage == Stage::Route { "helixfit_route" } else { "helixfit_fit" };
        let program = Tracer::<F>::trace(name, profile.ftz, |t| {
            if library {
                t.call_library();
            }
            let (math, memory) = (Math { algebra: t, profile }, Global::new(t, stage, scope));
            match stage {
                Stage::Route => {
                    memory.send_for_the_track();
                    helixfit_core::route::route(math, plan, &memory);
                }
                Stage::Fit => {
                    let port = Fitting::new(memory, scratch_width(profile.filter, plan));
                    helixfit_core::fit::fit(math, plan, &port);
                }
            }
        });
        Program { diverges: stage == Stage::Route, ..program }
    }
    match digits {
        f32::MANTISSA_DIGITS => in_format::<f32>(stage, profile, job, with_library),
        f64::MANTISSA_DIGITS => in_format::<f64>(stage, profile, job, with_library),
        Ff32::DIGITS => in_format::<Ff32>(stage, profile, job, with_library),
        _ => unreachable!("no format of {digits} bits is traced"),
    }
}

/// The integers that a kernel is launched with for `work`, in the order of `global::Size`.
pub fn sizes<F: Float>(Work { tables, attempt, .. }: Work<F>) -> [u32; 6] {
    let ([_, second, third], last_cell) = (tables.strides, tables.map().last_cell());
    [attempt.capacity as u32, attempt.hits as u32, tables.last_address(), second, third, last_cell]
}

/// Runs one stage by interpreting its traced kernel, and counts the instructions that it takes.
pub fn interpret<F: Float>(
    stage: Stage,
    profile: &Profile,
    work: Work<F>,
    lists: &mut Lists<F>,
) -> Executed {
    let Work { tables, attempt, .. } = work;
    lists.make_room(&Array::ALL, attempt, profile.filter);
    let nodes = tables.widened_nodes();
    let buffers = lists.iter_mut().map(|(array, rows)| match array {
        Array::Entries => Memory::Ints(bytemuck::cast_slice(&attempt.entries)),
        Array::Nodes => Memory::Reals(F::words(nodes.as_flattened())),
        _ => match work.given(array) {
            Some(numbers) => Memory::Reals(F::words(numbers)),
            None => Memory::Written(F::words_mut(rows.as_flattened_mut())),
        },
    });
    self::stage::<F>(stage, profile, attempt.plan, attempt.scope).interpret(
        attempt.groups() as u32,
        &mut buffers.collect::<Vec<_>>(),
        &sizes(work),
        F::words(tables.constants.as_flattened()),
    )
}
