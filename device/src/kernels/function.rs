//! One elementary function over an array.

use helixfit_core::algebra::Float;
use helixfit_core::batch::GROUP;
use helixfit_core::function::Function;
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;

use super::{input, output};
use crate::graph::{Int, Op, Program, Tracer, Type};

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
