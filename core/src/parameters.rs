//! Bound track parameters: (loc0, loc1, φ, θ, q/p) in mm, radians and 1/GeV.

use std::f64::consts::FRAC_PI_2;

use crate::algebra::{Algebra, Mask, Part, Real};
use crate::elementary::angle_beyond;
use crate::linear::Vector3;
use crate::math::Math;
use crate::profile::{DirectionKind, Family, Site, StepperKind};
use crate::{isolated, record, when};

/// The index of the first local coordinate.
pub const LOC0: usize = 0;
/// The index of the second local coordinate.
pub const LOC1: usize = 1;
/// The index of the direction's azimuth.
pub const PHI: usize = 2;
/// The index of the direction's polar angle.
pub const THETA: usize = 3;
/// The index of charge over momentum.
pub const QOP: usize = 4;

/// The parameters' names, in order.
pub const NAMES: [&str; 5] = ["loc0", "loc1", "phi", "theta", "qop"];

/// Within this angle of the z axis (|η| > 4.6), a small turn can be a large change of φ.
const POLAR_CAP: f64 = 0.02;

/// Up to this change of an angle, two terms of each series turn its sine and cosine to within 1e-8.
const SMALL_TURN: f64 = 0.0625;

/// Whether φ and θ are good coordinates around this polar angle.
#[inline(always)]
pub fn is_clear_of_the_poles<A: Algebra>(theta: Real<A>) -> Mask<A> {
    (theta - FRAC_PI_2).abs().lt(FRAC_PI_2 - POLAR_CAP)
}

/// A direction of flight, as the sines and cosines of its angles.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Direction<A: Algebra> {
    pub sin_phi: Real<A>,
    pub cos_phi: Real<A>,
    pub sin_theta: Real<A>,
    pub cos_theta: Real<A>,
}
record!(Direction { sin_phi, cos_phi, sin_theta, cos_theta });

impl<A: Algebra> Direction<A> {
    /// The direction with these angles.
    #[inline(always)]
    pub fn new(math: Math<A>, phi: Real<A>, theta: Real<A>) -> Self {
        isolated!(math.algebra, {
            let _part = Part::Surfaces.enter(math.algebra);
            let calls = math.at(Site::Direction);
            let (sin_phi, cos_phi) = calls.sin_cos(phi);
            let (sin_theta, cos_theta) = match math.profile.direction {
                DirectionKind::Theta => calls.sin_cos(theta),
                DirectionKind::Eta => {
                    let (sin_half, cos_half) = calls.sin_cos(theta * 0.5);
                    let cos_theta = calls.tanh(calls.ln(calls.div(cos_half, sin_half)));
                    (calls.sqrt((-cos_theta).mul_add(cos_theta, 1.0)), cos_theta)
                }
            };
            Self { sin_phi, cos_phi, sin_theta, cos_theta }
        })
    }

    /// The same for the start of a track, from which [`Self::carried_to`] goes on.
    ///
    /// An approximate sine and cosine are those of an angle that is off by up to 1e-6, and by much the
    /// same on every surface. The stable fit measures that once, and turns them by it.
    #[inline(always)]
    pub fn to_be_carried(math: Math<A>, phi: Real<A>, theta: Real<A>) -> Self {
        let rough = Self::new(math, phi, theta);
        if !is_carried(math) {
            return rough;
        }
        isolated!(math.algebra, {
            let (sin_phi, cos_phi) = mended(phi, rough.sin_phi, rough.cos_phi);
            let (sin_theta, cos_theta) = mended(theta, rough.sin_theta, rough.cos_theta);
            Self { sin_phi, cos_phi, sin_theta, cos_theta }
        })
    }

    /// The direction with the `new` φ and θ, where this one has the `old`. With approximate sines,
    /// the stable fit turns this one. A track that turns far is too slow to need that.
    #[inline(always)]
    pub fn carried_to(&self, math: Math<A>, old: [Real<A>; 2], new: [Real<A>; 2]) -> Self {
        if !is_carried(math) {
            return Self::new(math, new[0], new[1]);
        }
        isolated!(math.algebra, {
            let [d_phi, d_theta] = [new[0] - old[0], new[1] - old[1]];
            let (sin_phi, cos_phi) = turned(self.sin_phi, self.cos_phi, d_phi);
            let (sin_theta, cos_theta) = turned(self.sin_theta, self.cos_theta, d_theta);
            let near = (d_phi.abs() + d_theta.abs()).lt(SMALL_TURN);
            when!(
                !near,
                Self { sin_phi, cos_phi, sin_theta, cos_theta },
                Self::new(math, new[0], new[1])
            )
        })
    }

    /// The unit tangent t.
    #[inline(always)]
    pub fn tangent(&self) -> Vector3<A> {
        let (x, y) = (self.sin_theta * self.cos_phi, self.sin_theta * self.sin_phi);
        Vector3 { x, y, z: self.cos_theta }
    }

    /// ∂t/∂φ
    #[inline(always)]
    pub fn by_phi(&self) -> Vector3<A> {
        let t = self.tangent();
        Vector3 { x: -t.y, y: t.x, z: t.z.algebra().real(0.0) }
    }

    /// ∂t/∂θ
    #[inline(always)]
    pub fn by_theta(&self) -> Vector3<A> {
        let (x, y) = (self.cos_theta * self.cos_phi, self.cos_theta * self.sin_phi);
        Vector3 { x, y, z: -self.sin_theta }
    }
}

/// Routing borrows the stable formulas, but has no need of such care.
#[inline(always)]
fn is_carried<A: Algebra>(math: Math<A>) -> bool {
    let profile = math.profile;
    math.at(Site::Direction).approximates(Family::Trig)
        && profile.stepper == StepperKind::Stable
        && profile.direction == DirectionKind::Theta
        && profile.borrower.is_none()
}

/// The sine and the cosine of an angle that is greater by `turn`, which is small.
#[inline(always)]
fn turned<A: Algebra>(sin: Real<A>, cos: Real<A>, turn: Real<A>) -> (Real<A>, Real<A>) {
    let square = turn.squared();
    let across = (square * (-1.0 / 6.0)).mul_add(turn, turn);
    let back = square * square.mul_add(1.0 / 24.0, -0.5);
    (sin + cos.mul_add(across, sin * back), cos + (-sin).mul_add(across, cos * back))
}

/// An approximate sine and cosine, moved onto the unit circle and along it to `angle`.
#[inline(always)]
fn mended<A: Algebra>(angle: Real<A>, sin: Real<A>, cos: Real<A>) -> (Real<A>, Real<A>) {
    let (turn, inward) =
        (angle_beyond(angle, sin, cos), sin.mul_add(sin, cos.mul_add(cos, -1.0)) * -0.5);
    (sin + cos.mul_add(turn, sin * inward), cos + (-sin).mul_add(turn, cos * inward))
}
