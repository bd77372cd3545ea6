//! p2z's step, from `core`'s own transport and filter.

use helixfit_core::algebra::{Algebra, Real};
use helixfit_core::field::{Field, Magnet, TESLA};
use helixfit_core::filter::{Filter, Innovation, Stable};
use helixfit_core::linear::{Factors, Vector3, Vector5};
use helixfit_core::math::Math;
use helixfit_core::parameters::{LOC0, LOC1};
use helixfit_core::profile::Site;
use helixfit_core::record;
use helixfit_core::stepper::Goal;
use helixfit_core::surface::{Kind, Surface};
use helixfit_core::transport::{Departure, transport};

/// CMS's field along z, in tesla.
pub const BZ: f64 = 3.8;

/// A track on a plane of constant z. Its loc0 and loc1 are x and y.
#[derive(Clone, Copy)]
pub struct State<A: Algebra> {
    pub z: Real<A>,
    pub parameters: Vector5<A>,
    pub covariance: Factors<A>,
}
record!(State { z, parameters, covariance });

/// x and y, measured on the next plane.
#[derive(Clone, Copy)]
pub struct Hit<A: Algebra> {
    pub z: Real<A>,
    pub position: [Real<A>; 2],
    pub variance: [Real<A>; 2],
}
record!(Hit { z, position, variance });

/// Flies to the plane of `hit` and takes it in.
#[inline(always)]
pub fn step<A: Algebra>(math: Math<A>, track: State<A>, hit: Hit<A>) -> State<A> {
    let (a, calls) = (math.algebra, math.at(Site::Filter));
    let (zero, one) = (a.real(0.0), a.real(1.0));
    let field = Field { axis: Vector3 { x: zero, y: zero, z: one }, strength: a.real(BZ * TESLA) };
    let from = Departure::new(math, &plane(track.z), track.parameters);
    let path = math.at(Site::Crossing).div(hit.z - track.z, from.direction.cos_theta);
    // That path is exact, so no lane needs to search for the crossing.
    let goal = Goal { surface: &plane(hit.z), path, active: a.mask(false) };
    let there = transport(math, &Magnet::uniform(field, ()), &from, goal, a.mask(false));

    let (mut covariance, x) = (track.covariance, there.parameters);
    Stable::transport(math, &mut covariance, None, &there.jacobian);
    let innovation = Innovation {
        residual: [hit.position[0] - x[LOC0], hit.position[1] - x[LOC1]],
        weight: [calls.recip(hit.variance[0]), calls.recip(hit.variance[1])],
    };
    let update = Stable::update(math, Site::Filter, &mut covariance, None, &innovation);
    State { z: hit.z, parameters: x + update.correction, covariance }
}

#[inline(always)]
fn plane<A: Algebra>(z: Real<A>) -> Surface<A> {
    let a = z.algebra();
    let (zero, one) = (a.real(0.0), a.real(1.0));
    Surface {
        centre: Vector3 { x: zero, y: zero, z },
        kind: a.real(Kind::Plane.into()),
        radius: zero,
        u: Vector3 { x: one, y: zero, z: zero },
        v: Vector3 { x: zero, y: one, z: zero },
        w: Vector3 { x: zero, y: zero, z: one },
    }
}
