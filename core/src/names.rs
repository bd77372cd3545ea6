//! The variants of an enum with their names, as constants.

use strum::{VariantArray, VariantNames};

/// Every variant of `T`, in the order of its declaration.
pub const fn variants<T: VariantArray + Copy, const N: usize>() -> [T; N] {
    assert!(T::VARIANTS.len() == N, "the array must be as long as the enum");
    *T::VARIANTS.first_chunk().unwrap()
}

/// The same, each after its name.
pub const fn named<T: VariantArray + VariantNames + Copy, const N: usize>() -> [(&'static str, T); N]
{
    let values = variants::<T, N>();
    let mut pairs = [("", values[0]); N];
    let mut i = 0;
    while i < N {
        pairs[i] = (<T as VariantNames>::VARIANTS[i], values[i]);
        i += 1;
    }
    pairs
}
