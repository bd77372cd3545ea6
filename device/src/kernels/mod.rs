//! The kernels. Each is code of `helixfit-core`, run with the tracer, and a layout for its memory.

mod fit;
mod function;

#[cfg(feature = "cuda")]
pub(crate) use fit::group_table;
pub use fit::{count_fit, fit, interpret_fit};
pub use function::function;

use crate::graph::{Buffer, Type};

const fn input(name: &'static str, holds: Type) -> Buffer {
    Buffer { name, holds, written: false }
}

const fn output(name: &'static str) -> Buffer {
    Buffer { name, holds: Type::Real, written: true }
}
