//! Fourth-order Runge-Kutta-Nyström steps, as traccc's fit takes them. They call no trigonometry
//! between surfaces.

use super::newton::{approach, is_the_one_meant};
use super::{Field, Flight, Goal, Point, Start, Stepper, Variation, angles_of};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::linear::Vector3;
use crate::math::{Calls, Math};
use crate::profile::Site;
use crate::{record, repeat, when};

/// The estimated error of one step, in mm.
const TOLERANCE: f64 = 1e-4;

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
    /// Whether the surface is known to be there.
    homed: Mask<A>,
    arrived: Mask<A>,
}
record!(Progress { position, tangent, variations, path, to_go, homed, arrived });

/// One step of length `h`, with the field at its four stages.
struct Step<A: Algebra> {
    h: Real<A>,
    qop: Real<A>,
    fields: [Vector3<A>; 4],
}

impl<A: Algebra> Step<A> {
    /// The four slopes of `dv/ds = (q/p) · v × B + source`, and each stage's `v × B`.
    #[inline(always)]
    fn slopes(&self, v: Vector3<A>, source: Option<&[Vector3<A>; 4]>) -> [[Vector3<A>; 4]; 2] {
        let (mut k, mut forces) = ([v; 4], [v; 4]);
        for (stage, fraction) in [(0, 0.0), (1, 0.5), (2, 0.5), (3, 1.0)] {
            let v = if stage == 0 { v } else { k[stage - 1].mul_add(self.h * fraction, v) };
            forces[stage] = v.cross(self.fields[stage]);
            k[stage] = match source {
                Some(source) => forces[stage].mul_add(self.qop, source[stage]),
                None => forces[stage] * self.qop,
            };
        }
        [k, forces]
    }

    #[inline(always)]
    fn advance(&self, from: Variation<A>, [k1, k2, k3, k4]: [Vector3<A>; 4]) -> Variation<A> {
        let sixth = self.h * (1.0 / 6.0);
        let mean = (k1 + k2 + k3).mul_add(sixth, from.tangent);
        Variation {
            position: mean.mul_add(self.h, from.position),
            tangent: (k2 + k3).mul_add(2.0, k1 + k4).mul_add(sixth, from.tangent),
        }
    }
}

impl<A: Algebra> Progress<A> {
    #[inline(always)]
    fn point(&self, field: &Field<A>, qop: Real<A>) -> Point<A> {
        let curvature = self.tangent.cross(field.at(self.position)) * qop;
        Point { position: self.position, tangent: self.tangent, curvature }
    }

    /// Takes one step of length `h`. The Jacobian leaves out the field's gradient, as traccc's does
    /// by default.
    #[inline(always)]
    fn step(&mut self, calls: Calls<A>, field: &Field<A>, qop: Real<A>, h: Real<A>) {
        let Point { position, tangent, curvature } = self.point(field, qop);
        let middle = field.at(curvature.mul_add(h * 0.25, tangent).mul_add(h * 0.5, position));
        let end = field.at(curvature.mul_add(h * 0.5, tangent).mul_add(h, position));
        let step = Step { h, qop, fields: [field.at(position), middle, middle, end] };

        let [slopes, forces] = step.slopes(tangent, None);
        let next = step.advance(Variation { position, tangent }, slopes);
        self.position = next.position;
        self.tangent = next.tangent * calls.rsqrt(next.tangent.dot(next.tangent));
        for (by, source) in [(0, None), (1, None), (2, Some(&forces))] {
            let variation = self.variations[by];
            let [slopes, _] = step.slopes(variation.tangent, source);
            self.variations[by] = step.advance(variation, slopes);
        }
        self.path = self.path + h;
        self.to_go = self.to_go - h;
    }
}

impl<A: Algebra> Stepper<A> for RungeKutta {
    #[inline(always)]
    fn fly(math: Math<A>, field: &Field<A>, start: &Start<A>, goal: Goal<A>) -> Flight<A> {
        let (calls, qop) = (math.at(Site::Helix), start.qop);
        // In a uniform field the usual estimate of a step's error, h² |k1 − k2 − k3 + k4| / 6, is
        // h⁴ K³ / 24. So the longest step is known without trying.
        let turn_rate = (qop * field.strength).abs();
        let k = turn_rate.max(1e-9);
        let longest = calls.sqrt(calls.sqrt(calls.div(24.0 * TOLERANCE, k * k * k)));

        let mut progress = Progress::zero(math.algebra);
        progress.position = start.position;
        progress.tangent = start.direction.tangent();
        progress.variations[0].tangent = start.direction.by_phi();
        progress.variations[1].tangent = start.direction.by_theta();
        progress.to_go = goal.path;

        let progress = repeat!(MAX_STEPS, goal.active, progress, |mut next| {
            next.step(calls, field, qop, next.to_go.min(longest).max(-longest));
            let there = next.to_go.equals(0.0);
            next.arrived = there & next.homed;
            (next.to_go, next.homed) = when!(there & !next.homed, (next.to_go, next.homed), {
                approach(math, goal.surface, &next.point(field, qop), turn_rate)
            });
            let astray = !is_the_one_meant(goal, next.path + next.to_go, turn_rate);
            (next, next.arrived | astray | !next.to_go.is_finite())
        });
        Flight {
            arrived: progress.arrived,
            path: progress.path,
            end: progress.point(field, qop),
            angles: angles_of(math, progress.tangent),
            rounding: Record::zero(math.algebra),
            variations: progress.variations,
        }
    }
}
