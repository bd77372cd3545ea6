//! The flight of a charged particle through a magnetic field, as far as the next surface.
//!
//! Along the path s, `dt/ds = (q/p) · t × B`. A [`Stepper`] integrates this together with its
//! derivatives by the starting angles and q/p.

mod newton;
mod rk4;
mod stable;
mod textbook;

pub use newton::{Curve, cross};
pub use rk4::RungeKutta;
pub use stable::Helix;
pub use textbook::TextbookHelix;

use crate::algebra::{Algebra, Mask, Real};
use crate::linear::Vector3;
use crate::math::Math;
use crate::parameters::Direction;
use crate::profile::Site;
pub use crate::surface::Point;
use crate::surface::Surface;
use crate::{isolated, record};

/// One tesla in GeV/mm: the curvature that it gives a unit charge of 1 GeV.
pub const TESLA: f64 = 0.000_299_792_458;

/// A uniform magnetic field.
#[derive(Clone, Copy)]
pub struct Field<A: Algebra> {
    /// A unit vector along it, or any unit vector if there is no field.
    pub axis: Vector3<A>,
    /// Its strength in GeV/mm.
    pub strength: Real<A>,
}
record!(Field { axis, strength });

impl<A: Algebra> Field<A> {
    /// The field with these components in tesla.
    pub fn from_tesla(algebra: A, [x, y, z]: [f64; 3]) -> Self {
        let norm = (x * x + y * y + z * z).sqrt();
        let axis = if norm > 0.0 { [x / norm, y / norm, z / norm] } else { [0.0, 0.0, 1.0] };
        let [x, y, z] = axis.map(|component| algebra.real(component));
        Self { axis: Vector3 { x, y, z }, strength: algebra.real(norm * TESLA) }
    }

    /// Whether it turns φ alone, and leaves θ as it is.
    #[inline(always)]
    pub fn is_along_z(&self) -> Mask<A> {
        self.axis.x.equals(0.0) & self.axis.y.equals(0.0)
    }

    /// The field at a position. Only [`RungeKutta`] asks, and it would follow a field map.
    #[inline(always)]
    pub fn at(&self, _position: Vector3<A>) -> Vector3<A> {
        self.axis * self.strength
    }
}

/// Where a flight starts.
#[derive(Clone, Copy)]
pub struct Start<A: Algebra> {
    /// In mm.
    pub position: Vector3<A>,
    /// φ and θ.
    pub angles: [Real<A>; 2],
    /// Their sines and cosines.
    pub direction: Direction<A>,
    /// In 1/GeV.
    pub qop: Real<A>,
}

/// The derivative of a point by one parameter of the start, at a fixed path.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Variation<A: Algebra> {
    pub position: Vector3<A>,
    pub tangent: Vector3<A>,
}
record!(Variation { position, tangent });

/// The end of a flight.
#[derive(Clone, Copy)]
pub struct Flight<A: Algebra> {
    /// The lanes that found the surface. The rest means nothing in the others.
    pub arrived: Mask<A>,
    /// The path to it.
    pub path: Real<A>,
    /// The point on the surface.
    pub end: Point<A>,
    /// φ and θ there.
    pub angles: [Real<A>; 2],
    /// What rounding took from those angles, where the stepper knows it.
    pub rounding: [Real<A>; 2],
    /// The derivatives by the starting φ, θ and q/p.
    pub variations: [Variation<A>; 3],
}

/// Where a flight is to end.
#[derive(Clone, Copy)]
pub struct Goal<'a, A: Algebra> {
    /// The surface to reach.
    pub surface: &'a Surface<A>,
    /// Roughly the path to it. It picks one crossing of several, and may be negative.
    pub path: Real<A>,
    /// The lanes that fly at all.
    pub active: Mask<A>,
}

/// One formulation of the flight.
pub trait Stepper<A: Algebra> {
    /// Flies from `start` to `goal`.
    fn fly(math: Math<A>, field: &Field<A>, start: &Start<A>, goal: Goal<A>) -> Flight<A>;
}

/// φ and θ, straight from a tangent. Each step then inherits the errors of the sines and cosines
/// that the one before started from.
#[inline(always)]
fn angles_of<A: Algebra>(math: Math<A>, t: Vector3<A>) -> [Real<A>; 2] {
    isolated!(math.algebra, {
        let calls = math.at(Site::Direction);
        [calls.atan2(t.y, t.x), calls.atan2(calls.sqrt(t.x.mul_add(t.x, t.y.squared())), t.z)]
    })
}
