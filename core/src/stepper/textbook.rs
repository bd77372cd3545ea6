//! A helix as it is usually written, with the weaknesses that come with that.
//!
//! With `K = −(q/p) |B|`, it has `sin(Ks)/K`, `(1 − cos Ks)/K` and `(Ks − sin Ks)/K` as they stand,
//! and `∂r/∂(q/p) = (s·t(s) + r₀ − r(s)) / (q/p)` in global coordinates. All of these cancel for
//! stiff tracks, and a straight one divides by zero. It is here to be measured: do not mend it.

use super::{Curve, Flight, Goal, Point, Start, Stepper, Variation};
use super::{angles_of, cross, field_of_a_helix};
use crate::algebra::{Algebra, Real, Record};
use crate::field::{Magnet, Nodes};
use crate::linear::Vector3;
use crate::math::{Calls, Math};
use crate::profile::Site;

/// The helix of a track in a uniform field, in the form of detray's helix class.
#[derive(Clone, Copy)]
pub struct TextbookHelix<'a, A: Algebra> {
    calls: Calls<'a, A>,
    origin: Vector3<A>,
    tangent: Vector3<A>,
    axis: Vector3<A>,
    k: Real<A>,
}

impl<A: Algebra> TextbookHelix<'_, A> {
    /// The displacement and the direction after a path `s`, for the starting direction `v`. Both are
    /// linear in `v`, so this gives their derivatives too.
    #[inline(always)]
    fn carry(&self, s: Real<A>, (sin, cos): (Real<A>, Real<A>), v: Vector3<A>) -> Variation<A> {
        let (calls, h, k) = (self.calls, self.axis, self.k);
        let (along, n) = (h.dot(v), h.cross(v));
        Variation {
            position: h * (along * calls.div(k * s - sin, k))
                + v * calls.div(sin, k)
                + n * calls.div(1.0 - cos, k),
            tangent: h * (along * (1.0 - cos)) + v * cos + n * sin,
        }
    }

    #[inline(always)]
    fn point(&self, s: Real<A>, sin_cos: (Real<A>, Real<A>)) -> Point<A> {
        let Variation { position, tangent } = self.carry(s, sin_cos, self.tangent);
        let tangent = tangent * self.calls.rsqrt(tangent.dot(tangent));
        let curvature = self.axis.cross(tangent) * self.k;
        Point { position: self.origin + position, tangent, curvature }
    }
}

impl<A: Algebra> Curve<A> for TextbookHelix<'_, A> {
    #[inline(always)]
    fn at(&self, s: Real<A>) -> Point<A> {
        self.point(s, self.calls.sin_cos(self.k * s))
    }

    #[inline(always)]
    fn turn_rate(&self) -> Real<A> {
        self.k.abs()
    }
}

impl<A: Algebra> Stepper<A> for TextbookHelix<'_, A> {
    #[inline(always)]
    fn fly<N: Nodes<A>>(
        math: Math<A>,
        magnet: &Magnet<A, N>,
        start: &Start<A>,
        goal: Goal<A>,
    ) -> Flight<A> {
        let calls = math.at(Site::Helix);
        let (field, outside) =
            field_of_a_helix(math, magnet, (start.position, &start.direction), goal.path);
        let helix = TextbookHelix {
            calls,
            origin: start.position,
            tangent: start.direction.tangent(),
            axis: field.axis,
            k: -start.qop * field.strength,
        };
        let (s, arrived) = cross(math, &helix, goal);
        let sin_cos = calls.sin_cos(helix.k * s);
        let end = helix.point(s, sin_cos);

        let per_qop = calls.recip(start.qop);
        let by_qop = Variation {
            position: (end.tangent * s + start.position - end.position) * per_qop,
            tangent: end.curvature * (s * per_qop),
        };
        Flight {
            arrived,
            outside: outside | magnet.at(calls, end.position).outside,
            path: s,
            end,
            angles: angles_of(math, end.tangent),
            rounding: Record::zero(math.algebra),
            variations: [
                helix.carry(s, sin_cos, start.direction.by_phi()),
                helix.carry(s, sin_cos, start.direction.by_theta()),
                by_qop,
            ],
        }
    }
}
