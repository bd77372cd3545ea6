//! One elementary function over an array.

use helixfit_core::algebra::{Algebra, Float};
use helixfit_core::batch::GROUP;
use helixfit_core::function::Function;
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;

use super::{input, output};
use crate::{Int, Op, Program, Tracer, Type};

/// The kernel with the buffers `x`, `y`, `first` and `second`, of 32 numbers an item. It leaves
/// alone those that the function has no use for.
pub fn function<F: Float>(profile: &Profile, function: Function) -> Program {
    Tracer::<F>::trace("helixfit_function", profile.ftz, |t| {
        let arguments = ["x", "y"].map(|name| t.buffer(input(name, Type::Real)));
        let results = ["first", "second"].map(|name| t.buffer(output(name)));
        let at = t.index(Int(t.op(Op::Item)), GROUP, Int(t.op(Op::Lane)));
        let arguments = arguments.map(|buffer| t.as_real(t.load(buffer, at, 0, 1)[0]));
        let values = function.evaluate(Math { algebra: t, profile }, arguments);
        for (buffer, value) in results.into_iter().zip(values).take(function.results()) {
            t.store(buffer, at, 0, &[value.value()]);
        }
    })
}

/// How often [`repeated_function`] calls its function in one round of its loop.
pub const CALLS_PER_ROUND: usize = 16;

/// The kernel that times a function, with the buffers `x`, `y` and `sum`. Its one size is a number
/// of rounds. Each thread sums the results for arguments that creep up from its own, all in
/// registers, so a call costs one addition more for each argument and each result.
pub fn repeated_function<F: Float>(profile: &Profile, function: Function) -> Program {
    const CREEP: f64 = 1.0 / 65536.0;
    Tracer::<F>::trace("helixfit_repeated", profile.ftz, |t| {
        let arguments = ["x", "y"].map(|name| t.buffer(input(name, Type::Real)));
        let sums = t.buffer(output("sum"));
        let at = t.index(Int(t.op(Op::Item)), GROUP, Int(t.op(Op::Lane)));
        let arguments = arguments.map(|buffer| t.as_real(t.load(buffer, at, 0, 1)[0]));
        let rounds = t.int(0)..Int(t.op(Op::Size(0)));
        let (_, sum) = t.fold(rounds, (arguments, t.real(0.0)), |_, (mut arguments, mut sum)| {
            for _ in 0..CALLS_PER_ROUND {
                let values = function.apply(Math { algebra: t, profile }, arguments);
                sum = values[..function.results()].iter().fold(sum, |sum, &value| sum + value);
                arguments = arguments.map(|x| x + CREEP);
            }
            (arguments, sum)
        });
        t.store(sums, at, 0, &[sum.value()]);
    })
}
