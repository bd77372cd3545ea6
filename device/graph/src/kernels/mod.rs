//! The kernels. Each is code of `helixfit-core`, run with the tracer, and a layout for its memory.

mod fit;
mod function;
mod global;

pub use fit::group_table;
pub use fit::{count_fit, fit, fit_with_library, interpret_fit};
pub use function::{CALLS_PER_ROUND, function, repeated_function};

use crate::{Buffer, Type};

/// A buffer that a kernel only reads.
pub const fn input(name: &'static str, holds: Type) -> Buffer {
    Buffer { name, holds, written: false }
}

/// A buffer of reals that a kernel writes.
pub const fn output(name: &'static str) -> Buffer {
    Buffer { name, holds: Type::Real, written: true }
}
