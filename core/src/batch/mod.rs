//! Tracks laid out for the kernels. The layout is for backends alone, and may change in any release.
//!
//! A [`Batch`] holds the measurements and the seeds of some tracks, in a kernel's format. An
//! [`Attempt`] gives each lane one of those tracks. The two [`Stage`]s then fill the [`Lists`].
//!
//! All memory is in *rows* of four numbers, and a record takes whole rows. The lanes come in groups
//! of [`GROUP`], whose rows lie side by side, so that neighbouring lanes read neighbouring numbers.

mod fitting;
mod input;
mod lanes;
mod layout;
mod lists;
mod map;
mod routing;
mod scratch;
mod tables;

pub use input::{Attempt, Batch, Entry, HostMemory};
pub use lanes::{Stage, Work, run};
pub use layout::{Array, Extent};
pub use lists::Lists;
pub use map::MapRows;
pub use tables::{Tables, append};

pub use crate::algebra::GROUP;
use crate::algebra::{Algebra, Portable, Real, Record, Visitor};

/// Shows each number of a record to `sink`, with its position.
#[inline(always)]
pub fn give<A: Algebra, R: Record<A>>(record: &R, sink: impl FnMut(usize, Real<A>)) {
    struct Give<S>(usize, S);
    impl<A: Algebra, S: FnMut(usize, Real<A>)> Visitor<A> for Give<S> {
        #[inline(always)]
        fn real(&mut self, _: &mut Real<A>, x: Real<A>) {
            self.1(self.0, x);
            self.0 += 1;
        }
    }
    { *record }.visit(record, &mut Give(0, sink));
}

/// The record with the numbers that `source` gives for each position.
#[inline(always)]
pub fn take<A: Algebra, R: Record<A>>(algebra: A, source: impl FnMut(usize) -> A::Value) -> R {
    struct Take<S>(usize, S);
    impl<A: Algebra, S: FnMut(usize) -> A::Value> Visitor<A> for Take<S> {
        #[inline(always)]
        fn real(&mut self, x: &mut Real<A>, _: Real<A>) {
            *x = Real::new(x.algebra(), self.1(self.0));
            self.0 += 1;
        }
    }
    let mut record = R::zero(algebra);
    record.visit(&R::zero(algebra), &mut Take(0, source));
    record
}

/// The numbers in a record of `f64`s.
pub const fn width<R: Record<Portable>>() -> usize {
    R::WIDTH
}

/// The rows that a record takes.
pub const fn rows<R: Record<Portable>>() -> usize {
    R::WIDTH.div_ceil(4)
}

/// `x` in a kernel's format. Subnormals become 0, so that flushing them changes no input.
#[inline(always)]
pub fn narrow<F: crate::algebra::Float>(x: f64) -> F {
    F::narrow(if x.abs() < F::MIN_NORMAL { 0.0 } else { x })
}
