//! The fit of one track in each lane.
//!
//! 1. `forward`: from the seed to the last measurement. On each surface it transports, takes the
//!    measurement, then crosses the material, and leaves a trail in scratch memory.
//! 2. `backward`: along the trail, to smooth the state on the first measured surface.
//! 3. `inward`: from there back through the material to the perigee.
//!
//! A thorough [`Plan`] smooths on every surface, and repeats the first two: see `review`.

mod backward;
mod forward;
mod inward;
mod pole;
mod port;
mod records;
mod review;
mod trail;

pub use port::{Landmark, Port, Span};
pub use records::{Constants, Outcome, Role, Seed, Status, Step, SurfaceState};
pub use review::MAX_PASSES;
pub use trail::{TRAIL_WIDTH, scratch_width};

use crate::algebra::Algebra;
use crate::filter::{self, Filter};
use crate::isolated;
use crate::math::Math;
use crate::profile::FilterKind;

/// How much a kernel does. A plan that asks for nothing costs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Plan {
    /// One pass, smoothed to the first measurement.
    #[default]
    Quick,
    /// Smooths on every surface, for further passes, outliers and the sides of wires.
    Thorough,
    /// The same, and writes a [`SurfaceState`] for each surface.
    WithStates,
}

/// Fits the tracks behind `port`.
#[inline(always)]
pub fn fit<A: Algebra>(math: Math<A>, plan: Plan, port: &impl Port<A>) {
    match math.profile.filter {
        FilterKind::Stable => Fitter::new(math, plan, port, filter::Stable).run(),
        FilterKind::Textbook => Fitter::new(math, plan, port, filter::Textbook).run(),
    }
}

/// What every stage of a fit needs.
struct Fitter<'a, A: Algebra, P, F> {
    math: Math<'a, A>,
    plan: Plan,
    port: &'a P,
    constants: Constants<A>,
    _filter: F,
}

impl<'a, A: Algebra, P: Port<A>, F: Filter<A>> Fitter<'a, A, P, F> {
    #[inline(always)]
    fn new(math: Math<'a, A>, plan: Plan, port: &'a P, filter: F) -> Self {
        Self { math, plan, port, constants: port.constants(), _filter: filter }
    }

    #[inline(always)]
    fn run(&self) {
        let a = self.math.algebra;
        let (tally, first) = match self.plan {
            Plan::Quick => {
                let (tally, last) = self.forward(None);
                (tally, isolated!(a, self.smooth_to_first(&last)))
            }
            Plan::Thorough | Plan::WithStates => isolated!(a, self.fit_until_settled()),
        };
        self.port.store_outcome(&isolated!(a, self.inward(tally, &first)));
    }
}
