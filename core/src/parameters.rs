//! Bound track parameters: (loc0, loc1, φ, θ, q/p) in mm, radians and 1/GeV.

use std::f64::consts::FRAC_PI_2;

use crate::algebra::{Algebra, Mask, Part, Real};
use crate::linear::Vector3;
use crate::math::Math;
use crate::profile::{DirectionKind, Site};
use crate::{isolated, record};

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
