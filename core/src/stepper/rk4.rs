//! Fourth-order Runge-Kutta-Nyström steps, as traccc's fit takes them. They call no trigonometry
//! between surfaces.

use super::newton::{approach, is_the_one_meant};
use super::nystrom::{REJECTED, Step, longest_step, next_step};
use super::{Flight, Goal, Point, Start, Stepper, Variation, angles_of};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::field::{Magnet, Nodes};
use crate::linear::Vector3;
use crate::math::{Calls, Math};
use crate::profile::Site;
use crate::{record, repeat, when};

/// The estimated error of one step, in mm.
const TOLERANCE: f64 = 1e-4;

/// A step of next to no length does not hold the following one below this, in mm.
const SHORTEST: f64 = 0.1;

/// Enough for several turns of a 50 MeV track.
const MAX_STEPS: u32 = 1000;

/// The Runge-Kutta stepper.
#[derive(Clone, Copy, Debug)]
pub struct RungeKutta;

/// A flight under way.
#[derive(Clone, Copy)]
struct Progress<A: Algebra> {
    position: Vector3<A>,
    tangent: Vector3<A>,
    variations: [Variation<A>; 3],
    path: Real<A>,
    /// The path that is left to where the surface is thought to be.
    to_go: Real<A>,
    /// The longest next step.
    longest: Real<A>,
    /// Whether the surface is known to be there.
    homed: Mask<A>,
    arrived: Mask<A>,
    outside: Mask<A>,
}
record!(Progress { position, tangent, variations, path, to_go, longest, homed, arrived, outside });

impl<A: Algebra> Progress<A> {
    #[inline(always)]
    fn point<N: Nodes<A>>(&self, calls: Calls<A>, magnet: &Magnet<A, N>, qop: Real<A>) -> Point<A> {
        let curvature = self.tangent.cross(magnet.at(calls, self.position).field) * qop;
        Point { position: self.position, tangent: self.tangent, curvature }
    }

    /// After one more step. In a map that may fail, and only shorten the next.
    #[inline(always)]
    fn step<N: Nodes<A>>(self, calls: Calls<A>, magnet: &Magnet<A, N>, qop: Real<A>) -> Self {
        let (Self { position, tangent, .. }, mut next) = (self, self);
        let (h, start) =
            (self.to_go.min(self.longest).max(-self.longest), magnet.at(calls, position));
        let curvature = tangent.cross(start.field) * qop;
        let middle =
            magnet.at(calls, curvature.mul_add(h * 0.25, tangent).mul_add(h * 0.5, position));
        let end = magnet.at(calls, curvature.mul_add(h * 0.5, tangent).mul_add(h, position));
        let step = Step { h, qop, fields: [start.field, middle.field, middle.field, end.field] };

        let [slopes, forces] = step.slopes(tangent, None);
        let turned = step.turned(tangent, &slopes);
        next.position = step.moved(position, tangent, &slopes);
        next.tangent = turned * calls.rsqrt(turned.dot(turned));
        step.carry(&mut next.variations, &forces);
        (next.path, next.to_go) = (self.path + h, self.to_go - h);
        if magnet.is_mapped() {
            let error = step.squared_error(&slopes);
            next.outside = start.outside | middle.outside | end.outside;
            next = error.gt((REJECTED * TOLERANCE).powi(2)).select(self, next);
            next.longest = next_step(calls, TOLERANCE, h, error).max(SHORTEST);
        }
        next
    }
}

impl<A: Algebra> Stepper<A> for RungeKutta {
    #[inline(always)]
    fn fly<N: Nodes<A>>(
        math: Math<A>,
        magnet: &Magnet<A, N>,
        start: &Start<A>,
        goal: Goal<A>,
    ) -> Flight<A> {
        let (calls, qop) = (math.at(Site::Helix), start.qop);
        let turn_rate = (qop * magnet.around(calls, start.position).0.strength).abs();

        let mut progress = Progress::zero(math.algebra);
        progress.position = start.position;
        progress.tangent = start.direction.tangent();
        progress.variations[0].tangent = start.direction.by_phi();
        progress.variations[1].tangent = start.direction.by_theta();
        (progress.to_go, progress.longest) = (goal.path, longest_step(calls, TOLERANCE, turn_rate));

        let progress = repeat!(MAX_STEPS, goal.active, progress, |progress| {
            let mut next = progress.step(calls, magnet, qop);
            let there = next.to_go.equals(0.0);
            next.arrived = there & next.homed;
            (next.to_go, next.homed) = when!(there & !next.homed, (next.to_go, next.homed), {
                approach(math, goal.surface, &next.point(calls, magnet, qop), turn_rate)
            });
            let astray = !is_the_one_meant(goal, next.path + next.to_go, turn_rate);
            (next, next.arrived | astray | next.outside | !next.to_go.is_finite())
        });
        Flight {
            arrived: progress.arrived,
            outside: progress.outside,
            path: progress.path,
            end: progress.point(calls, magnet, qop),
            angles: angles_of(math, progress.tangent),
            rounding: Record::zero(math.algebra),
            variations: progress.variations,
        }
    }
}
