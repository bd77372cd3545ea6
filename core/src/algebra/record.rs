//! Structures of numbers that can be selected, carried round a loop, loaded and stored as a whole.

use super::{Algebra, Mask, Real};

/// A fixed collection of [`Real`]s and [`Mask`]s. Implement it with [`record!`](crate::record).
pub trait Record<A: Algebra>: Copy {
    /// The number of reals in it.
    const WIDTH: usize;

    /// Every real 0 and every mask false.
    fn zero(algebra: A) -> Self;
    /// Shows each field to `visitor`, in order, beside the same field of `other`.
    fn visit(&mut self, other: &Self, visitor: &mut impl Visitor<A>);
}

/// Something done to each field of a [`Record`].
pub trait Visitor<A: Algebra> {
    /// Visits a real.
    fn real(&mut self, own: &mut Real<A>, other: Real<A>);

    /// Visits a mask. Memory holds none, so its visitors need not supply this.
    fn mask(&mut self, _own: &mut Mask<A>, _other: Mask<A>) {
        unreachable!("a record that is loaded or stored holds only reals")
    }
}

/// The width of a field, which `record!` knows by name but not by type.
#[doc(hidden)]
pub const fn width_of<A: Algebra, S, R: Record<A>>(_field: fn(&S) -> &R) -> usize {
    R::WIDTH
}

/// `record!(Name { a, b })` makes `Name<A>` a [`Record`] of its fields, in this order. Further
/// generic parameters go in brackets, first as used and then as declared:
/// `record!(Name[C][C: Record<A>] { a, b })`.
#[macro_export]
macro_rules! record {
    ($name:ident $([$($used:tt)*][$($declared:tt)*])? { $($field:ident),* $(,)? }) => {
        impl<A: $crate::algebra::Algebra $(, $($declared)*)?> $crate::algebra::Record<A>
            for $name<A $(, $($used)*)?>
        {
            const WIDTH: usize = 0 $(+ $crate::algebra::width_of::<A, Self, _>(|s| &s.$field))*;

            #[inline(always)]
            fn zero(algebra: A) -> Self {
                Self { $($field: $crate::algebra::Record::zero(algebra)),* }
            }

            #[inline(always)]
            fn visit(&mut self, other: &Self, visitor: &mut impl $crate::algebra::Visitor<A>) {
                $($crate::algebra::Record::visit(&mut self.$field, &other.$field, visitor);)*
            }
        }
    };
}

impl<A: Algebra> Record<A> for Real<A> {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn zero(algebra: A) -> Self {
        algebra.real(0.0)
    }

    #[inline(always)]
    fn visit(&mut self, other: &Self, visitor: &mut impl Visitor<A>) {
        visitor.real(self, *other);
    }
}

impl<A: Algebra> Record<A> for Mask<A> {
    const WIDTH: usize = 0;

    #[inline(always)]
    fn zero(algebra: A) -> Self {
        algebra.mask(false)
    }

    #[inline(always)]
    fn visit(&mut self, other: &Self, visitor: &mut impl Visitor<A>) {
        visitor.mask(self, *other);
    }
}

impl<A: Algebra, R: Record<A>, const N: usize> Record<A> for [R; N] {
    const WIDTH: usize = N * R::WIDTH;

    #[inline(always)]
    fn zero(algebra: A) -> Self {
        [R::zero(algebra); N]
    }

    #[inline(always)]
    fn visit(&mut self, other: &Self, visitor: &mut impl Visitor<A>) {
        for i in 0..N {
            self[i].visit(&other[i], visitor);
        }
    }
}

macro_rules! tuple {
    ($($part:ident $index:tt),*) => {
        impl<A: Algebra, $($part: Record<A>),*> Record<A> for ($($part,)*) {
            const WIDTH: usize = 0 $(+ $part::WIDTH)*;

            #[inline(always)]
            fn zero(_algebra: A) -> Self {
                #[allow(clippy::unused_unit)]
                ($($part::zero(_algebra),)*)
            }

            #[inline(always)]
            fn visit(&mut self, _other: &Self, _visitor: &mut impl Visitor<A>) {
                $(self.$index.visit(&_other.$index, _visitor);)*
            }
        }
    };
}
tuple!();
tuple!(R 0, S 1);
tuple!(R 0, S 1, T 2);
