//! The kernels. Each is code of `helixfit-core`, run with the tracer, and a layout for its memory.

mod fitting;
mod function;
mod global;
mod routing;
mod stages;

pub use function::{CALLS_PER_ROUND, function, repeated_function};
pub use stages::{fit, fit_with_library, interpret, sizes, stage, stage_with_library};

use crate::{Buffer, Type};

/// A buffer that a kernel only reads.
pub const fn input(name: &'static str, holds: Type) -> Buffer {
    Buffer { name, holds, written: false, read_once: false }
}

/// A buffer of reals that a kernel writes.
pub const fn output(name: &'static str) -> Buffer {
    Buffer { name, holds: Type::Real, written: true, read_once: false }
}
