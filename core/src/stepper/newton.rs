//! The search for the point where a trajectory meets a surface.

use std::f64::consts::FRAC_PI_2;

use super::{Goal, Point};
use crate::algebra::{Algebra, Mask, Real};
use crate::math::Math;
use crate::profile::Site;
use crate::repeat;
use crate::surface::Surface;

/// A step is the last when its second-order term is below this, in mm. What remains is of third
/// order: under 1e-7 mm.
const TOLERANCE: f64 = 1e-4;

/// A search that needs more steps than this has missed the surface. Most need one or two.
const MAX_STEPS: u32 = 24;

/// A trajectory that is known in closed form.
pub trait Curve<A: Algebra> {
    /// The point after a path `s`.
    fn at(&self, s: Real<A>) -> Point<A>;
    /// The angle that it turns by in a mm, without sign.
    fn turn_rate(&self) -> Real<A>;
}

/// The path to the crossing that is nearest to the goal's, and the lanes where there is one.
#[inline(always)]
pub fn cross<A: Algebra>(
    math: Math<A>,
    curve: &impl Curve<A>,
    goal: Goal<A>,
) -> (Real<A>, Mask<A>) {
    let start = (goal.path, math.algebra.mask(false));
    let (s, arrived) = repeat!(MAX_STEPS, goal.active, start, |(s, _)| {
        let (ds, last) = approach(math, goal.surface, &curve.at(s), curve.turn_rate());
        ((s + ds, last), last | !ds.is_finite())
    });
    (s, arrived & is_the_one_meant(goal, s, curve.turn_rate()))
}

/// One step of Halley's method from `point`, and whether it is the last that is needed.
#[inline(always)]
pub(super) fn approach<A: Algebra>(
    math: Math<A>,
    surface: &Surface<A>,
    point: &Point<A>,
    turn_rate: Real<A>,
) -> (Real<A>, Mask<A>) {
    let gap = surface.gap(point, turn_rate);
    let slope2 = gap.slope.squared();
    let denominator = (gap.value * -0.5).mul_add(gap.bend, slope2).max(slope2 * 0.5);
    let ds = math.at(Site::Crossing).div(-gap.value * gap.slope, denominator);
    let second_order = turn_rate.mul_add(gap.slope.abs(), gap.bend.abs()) * ds.squared();
    // Near a tangent that misses, the steps shrink as well, but they no longer close the gap.
    let closes = (gap.value * gap.bend).abs().lt(slope2);
    (ds, second_order.le(gap.slope.abs() * TOLERANCE) & closes)
}

/// A crossing more than a quarter turn from the goal's path is another than navigation meant. A line
/// has only one closest approach in each turn.
#[inline(always)]
pub(super) fn is_the_one_meant<A: Algebra>(
    goal: Goal<A>,
    s: Real<A>,
    turn_rate: Real<A>,
) -> Mask<A> {
    ((s - goal.path).abs() * turn_rate).lt(FRAC_PI_2) | goal.surface.is_line()
}
