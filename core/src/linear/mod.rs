//! Small vectors and matrices. Their structural zeros are never stored or multiplied.

mod factors;
mod inverse;
mod jacobian;
mod symmetric;
mod vector;

pub use factors::{Factors, Gain, Riders};
pub use inverse::inverse;
pub use jacobian::Jacobian;
pub use symmetric::Symmetric;
pub use vector::{Vector3, Vector5, dot};

/// Builds `[body; N]` from the index, as `array::from_fn` would if it were sure to be inlined.
macro_rules! array {
    ($algebra:expr, $n:expr, |$i:ident| $body:expr) => {{
        let mut array = [$crate::algebra::Record::zero($algebra); $n];
        #[allow(clippy::needless_range_loop)]
        for $i in 0..$n {
            array[$i] = $body;
        }
        array
    }};
}
pub(crate) use array;
