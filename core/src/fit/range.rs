//! The search for a momentum that gets a slow track to its last hit.
//!
//! The particle got there, but the bending of its hits may say that it was too slow to. The
//! reference is then *held* at a momentum that only just suffices, which is found by bisection. The
//! fit stands if it lies within a few errors of that.

use crate::algebra::{Algebra, Mask, Real};
use crate::record;

/// A fit may lie this many of its errors from a reference that is held.
pub(super) const HELD_WITHIN: f64 = 3.0;

/// After a reference has stopped, the next one's |q/p| is at least this share of its own.
const STEP: f64 = 0.85;

/// No reference has less than this share of the seed's |q/p|.
const STIFFEST: f64 = 0.2;

/// The shares of q/p within which a reference counts as only just sufficient, and within which the
/// search ends.
const WIDTHS: [f64; 2] = [0.08, 0.005];

/// More than any |q/p|. Float-float cannot compute with infinity.
const OPEN: f64 = 1e18;

/// Two values of |q/p| on the first measured surface.
#[derive(Clone, Copy)]
pub(super) struct Range<A: Algebra> {
    /// One that gets through, or 0.
    passes: Real<A>,
    /// A greater one that stops, or [`OPEN`].
    stops: Real<A>,
}
record!(Range { passes, stops });

impl<A: Algebra> Range<A> {
    /// Nothing has been tried.
    #[inline(always)]
    pub fn open(algebra: A) -> Self {
        Self { passes: algebra.real(0.0), stops: algebra.real(OPEN) }
    }

    /// The same after a reference of this `qop` has `passed` or `stopped`.
    #[inline(always)]
    pub fn with(self, qop: Real<A>, passed: Mask<A>, stopped: Mask<A>) -> Self {
        let stops = stopped.pick(qop, self.stops);
        Self { passes: passed.pick(qop, self.passes.lt(stops).pick(self.passes, 0.0)), stops }
    }

    /// The greatest |q/p| to try next.
    #[inline(always)]
    pub fn next(&self) -> Real<A> {
        ((self.passes + self.stops) * 0.5).max(self.stops * STEP)
    }

    /// Whether there is more to try for a seed of this `qop`.
    #[inline(always)]
    pub fn has_room(&self, qop: Real<A>) -> Mask<A> {
        self.stops.gt(qop * STIFFEST)
    }

    #[inline(always)]
    pub fn is_narrow(&self) -> Mask<A> {
        self.passes.gt(self.stops * (1.0 - WIDTHS[0]))
    }

    #[inline(always)]
    pub fn is_closed(&self) -> Mask<A> {
        self.passes.gt(self.stops * (1.0 - WIDTHS[1]))
    }
}
