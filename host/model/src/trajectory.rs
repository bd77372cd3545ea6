//! The trajectories and the material of the fit, in `f64` and nalgebra's types, for the simulator and the
//! studies. It gives the same bits on every machine.

use helixfit_core::algebra::{Algebra, Portable, Real, Record};
use helixfit_core::batch::MapRows;
use helixfit_core::field::{self, Field, TESLA};
pub use helixfit_core::material::LEAST_MOMENTUM;
use helixfit_core::material::{self, Sense};
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;
use helixfit_core::stepper::{self, Curve, Goal, Ray};
use helixfit_core::surface::{self, Kind};
use helixfit_core::transport::{Departure, transport};
use helixfit_core::{linear, parameters};
use nalgebra::{Matrix5, Vector3, Vector5};

use crate::detector::{Shape, Slab, Surface};
use crate::event::Particle;
use crate::field::FieldMap;
use crate::options::Options;
use crate::particle::Hypothesis;

pub(crate) const MATH: Math<'static, Portable> =
    Math { algebra: Portable::NEW, profile: &Profile::EXACT };

fn real(x: f64) -> Real<Portable> {
    Portable::of(x)
}

/// A vector as the core's `f64` algebra holds it.
#[inline]
pub fn to_core(v: &Vector3<f64>) -> linear::Vector3<Portable> {
    linear::Vector3 { x: real(v.x), y: real(v.y), z: real(v.z) }
}

pub(crate) fn from_core(v: linear::Vector3<Portable>) -> Vector3<f64> {
    Vector3::new(v.x.value(), v.y.value(), v.z.value())
}

/// Bound parameters as the core's `f64` algebra holds them.
#[inline]
pub fn parameters_to_core(x: &Vector5<f64>) -> linear::Vector5<Portable> {
    x.data.0[0].map(real).into()
}

/// The reverse of [`parameters_to_core`].
#[inline]
pub fn parameters_from_core(x: &linear::Vector5<Portable>) -> Vector5<f64> {
    x.entries.map(Real::value).into()
}

/// A surface without its bounds, as the fit sees it.
#[derive(Clone, Copy)]
pub struct Frame(pub surface::Surface<Portable>);

impl From<&Surface> for Frame {
    fn from(surface: &Surface) -> Self {
        let (kind, radius) = match surface.shape {
            Shape::Plane(_) => (Kind::Plane, 0.0),
            Shape::Disc { .. } | Shape::DiscPart(_) => (Kind::Disc, 0.0),
            Shape::Cylinder { radius, .. } | Shape::CylinderSector { radius, .. } => {
                (Kind::Cylinder, radius)
            }
            Shape::Wire { .. } => {
                let mut radii = surface.material.slabs().iter().map(|rod| rod.thickness);
                (Kind::Wire, radii.find(|&radius| radius > 0.0).unwrap_or(0.0))
            }
            Shape::Straw { .. } => (Kind::Wire, 0.0),
        };
        let [u, v, w] = [0, 1, 2].map(|i| to_core(&surface.axes.column(i).into()));
        let (centre, kind) = (to_core(&surface.centre), real(kind.into()));
        Self(surface::Surface { centre, kind, w, radius: real(radius), u, v })
    }
}

impl Frame {
    /// The line along z through `centre`.
    pub fn perigee(centre: &Vector3<f64>) -> Self {
        let [u, v, w] = [Vector3::x(), Vector3::y(), Vector3::z()].map(|axis| to_core(&axis));
        let kind = real(Kind::Perigee.into());
        Self(surface::Surface { centre: to_core(centre), kind, w, radius: real(0.0), u, v })
    }

    /// The local coordinates of a position on it. Only a line's depend on the track's `direction`.
    pub fn local(&self, position: &Vector3<f64>, direction: &Vector3<f64>) -> [f64; 2] {
        let (position, direction) = (to_core(position), to_core(direction));
        self.0.locate(MATH, position, direction, MATH.algebra.mask(true)).local.map(Real::value)
    }

    /// Takes bound parameters from this surface to the crossing of `to` that is nearest to the path
    /// `guess`, through vacuum. Returns those there, and their derivatives by the ones here.
    pub fn transport(
        &self,
        parameters: &Vector5<f64>,
        magnet: Magnet,
        to: &Self,
        guess: f64,
    ) -> Option<(Vector5<f64>, Matrix5<f64>)> {
        let (from, all) = (
            Departure::new(MATH, &self.0, parameters_to_core(parameters)),
            MATH.algebra.mask(true),
        );
        let goal = Goal { surface: &to.0, path: real(guess), active: all };
        let arrival = transport(MATH, &magnet.to_core(), &from, goal, all);
        let jacobian = arrival.jacobian.dense();
        let jacobian = Matrix5::from_fn(|i, j| jacobian[i][j].value());
        arrival.arrived.flag().then(|| (parameters_from_core(&arrival.parameters), jacobian))
    }

    /// The position with these local coordinates.
    #[inline]
    pub fn global(&self, local: [f64; 2], direction: &Vector3<f64>) -> Vector3<f64> {
        from_core(self.0.place(MATH, local.map(real), to_core(direction)).0)
    }

    /// `a − b` for bound parameters, with angles and arcs taken the short way round.
    pub fn difference(&self, a: &Vector5<f64>, b: &Vector5<f64>) -> Vector5<f64> {
        let mut d = a - b;
        [d[0], d[1]] = self.0.wrap(MATH, [real(d[0]), real(d[1])]).map(Real::value);
        d[parameters::PHI] =
            helixfit_core::elementary::wrap_angle(real(d[parameters::PHI])).value();
        d
    }
}

/// A magnetic field, uniform or from a map.
#[derive(Clone, Copy)]
pub struct Magnet<'m> {
    uniform: Field<Portable>,
    map: Option<&'m FieldMap>,
}

impl<'m> Magnet<'m> {
    /// The uniform field with these components in tesla.
    pub fn new(tesla: [f64; 3]) -> Self {
        Self { uniform: Field::from_tesla(MATH.algebra, tesla), map: None }
    }

    /// The same, unless there is a `map`.
    pub fn unless_mapped(tesla: [f64; 3], map: Option<&'m FieldMap>) -> Self {
        Self { map, ..Self::new(map.map_or(tesla, |map| map.main().into())) }
    }

    /// That of a fit.
    pub fn of(options: &'m Options) -> Self {
        Self::unless_mapped(options.field, options.field_map.as_ref())
    }

    /// Its map, if it has one.
    pub fn map(&self) -> Option<&'m FieldMap> {
        self.map
    }

    /// It as the core's `f64` algebra reads it.
    pub fn to_core(&self) -> field::Magnet<Portable, MapRows<'m>> {
        self.map.map_or(field::Magnet::uniform(self.uniform, MapRows::NONE), FieldMap::magnet)
    }

    /// A unit vector along it, or along the main field of its map.
    pub fn axis(&self) -> Vector3<f64> {
        from_core(self.uniform.axis)
    }

    /// The curvature in 1/mm that it gives a unit charge of 1 GeV at `position`.
    #[inline]
    pub fn strength(&self, position: &Vector3<f64>) -> f64 {
        let Some(map) = self.map else { return self.uniform.strength.value() };
        map.at((*position).into()).map_or(0.0, |field| Vector3::from(field).norm() * TESLA)
    }

    /// The greatest [`Self::strength`] that it has anywhere.
    pub fn strongest(&self) -> f64 {
        self.map.map_or(self.uniform.strength.value(), |map| map.strongest() * TESLA)
    }

    /// Whether it is known at `position`.
    pub fn covers(&self, position: &Vector3<f64>) -> bool {
        self.map.is_none_or(|map| map.at((*position).into()).is_some())
    }
}

/// A charged particle at one point of its flight. In a uniform field that is a helix.
#[derive(Clone, Copy)]
pub struct Helix<'m> {
    /// In mm.
    pub position: Vector3<f64>,
    /// A unit vector.
    pub direction: Vector3<f64>,
    /// In 1/GeV.
    pub qop: f64,
    /// The field that it flies in.
    pub magnet: Magnet<'m>,
}

/// What a slab does to a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effects {
    /// The width of the scattering angle, projected on any plane.
    pub theta0: f64,
    /// q/p after the mean loss of energy.
    pub qop: f64,
    /// The width of q/p from straggling.
    pub sigma_qop: f64,
    /// The path through it, in radiation lengths.
    pub x_over_x0: f64,
}

impl<'m> Helix<'m> {
    /// The path that a true `particle` sets out on.
    pub fn of(particle: &Particle, magnet: Magnet<'m>) -> Self {
        let (position, p) = (particle.vertex, particle.momentum.norm());
        Self { position, direction: particle.momentum / p, qop: particle.charge / p, magnet }
    }

    /// The track with these bound parameters on `frame`.
    pub fn from_bound(frame: &Frame, parameters: &Vector5<f64>, magnet: Magnet<'m>) -> Self {
        let departure = Departure::new(MATH, &frame.0, parameters_to_core(parameters));
        let direction = from_core(departure.direction.tangent());
        Self { position: from_core(departure.position), direction, qop: parameters[4], magnet }
    }

    /// Its bound parameters on `frame`, which it must be on.
    pub fn bound(&self, frame: &Frame) -> Vector5<f64> {
        let ([loc0, loc1], t) = (frame.local(&self.position, &self.direction), self.direction);
        let (phi, theta) = (libm::atan2(t.y, t.x), libm::atan2(t.xy().norm(), t.z));
        Vector5::new(loc0, loc1, phi, theta, self.qop)
    }

    /// The same particle after a path `s` through vacuum.
    pub fn at(&self, s: f64) -> Self {
        let point = Curve::at(self, real(s));
        Self { position: from_core(point.position), direction: from_core(point.tangent), ..*self }
    }

    /// The angle that it turns about the field in a mm, without sign.
    pub fn turn_rate(&self) -> f64 {
        (self.qop * self.magnet.strength(&self.position)).abs()
    }

    /// The path to the crossing of `frame` that is nearest to `guess`, if there is one within a
    /// quarter turn of it.
    pub fn path_to(&self, frame: &Frame, guess: f64) -> Option<f64> {
        let goal = Goal { surface: &frame.0, path: real(guess), active: MATH.algebra.mask(true) };
        let (path, arrived) = stepper::cross(MATH, self, goal);
        arrived.flag().then_some(path.value())
    }

    /// The path between two of its points that are `chord` apart, within half a turn.
    #[inline]
    pub fn arc_length(&self, chord: &Vector3<f64>) -> f64 {
        let (h, length2, rate) = (self.magnet.axis(), chord.norm_squared(), self.turn_rate());
        let along = h.dot(chord);
        if length2 * rate * rate < 0.25 {
            let excess = (length2 - along * along) * (rate * rate * (1.0 / 24.0));
            return length2.sqrt() * (1.0 + excess);
        }
        let radius = h.cross(&self.direction).norm() / rate;
        let around = 2.0 * radius * libm::asin((0.5 * h.cross(chord).norm() / radius).min(1.0));
        (along * along + around * around).sqrt()
    }

    /// Roughly the path to a point that lies near it, ahead or behind.
    pub fn path_towards(&self, point: &Vector3<f64>) -> f64 {
        let chord = point - self.position;
        self.arc_length(&chord).copysign(chord.dot(&self.direction))
    }

    /// The path to its closest approach to the line along z through `centre`, and its bound parameters
    /// there.
    pub fn perigee(&self, centre: &Vector3<f64>) -> Option<(f64, Vector5<f64>)> {
        let frame = Frame::perigee(centre);
        self.path_to(&frame, 0.0).map(|path| (path, self.at(path).bound(&frame)))
    }

    /// The time that this `particle` takes for a mm, in mm of light's path.
    pub fn slowness(&self, particle: &Hypothesis) -> f64 {
        libm::hypot(1.0, particle.mass * self.qop / particle.charge)
    }

    /// What `slab` on `frame` does to this `particle` but for radiation, or nothing if it stops there.
    pub fn effects(&self, frame: &Frame, slab: &Slab, particle: &Hypothesis) -> Option<Effects> {
        let track = Departure::new(MATH, &frame.0, parameters_to_core(&self.bound(frame)));
        let slab = slab_to_core(slab);
        let passage = material::cross(
            MATH,
            &frame.0,
            &slab,
            (&particle.to_core(false), true),
            &track,
            Sense::Forward,
        );
        (!passage.stopped.flag()).then(|| Effects {
            theta0: passage.noise.theta.value().sqrt(),
            qop: passage.qop.value(),
            sigma_qop: passage.noise.qop.value().sqrt(),
            x_over_x0: (slab.x_over_x0 * material::depth(MATH, &frame.0, &track)).value(),
        })
    }
}

impl Curve<Portable> for Helix<'_> {
    #[inline]
    fn at(&self, s: Real<Portable>) -> surface::Point<Portable> {
        let (position, tangent, qop) =
            (to_core(&self.position), to_core(&self.direction), real(self.qop));
        match self.magnet.map {
            None => stepper::Helix::new(MATH, &self.magnet.uniform, position, tangent, qop).at(s),
            Some(map) => Ray::new(MATH, &map.magnet(), position, tangent, qop).finely().at(s),
        }
    }

    #[inline]
    fn turn_rate(&self) -> Real<Portable> {
        real(Helix::turn_rate(self))
    }
}

/// A slab as the core's `f64` algebra holds it.
pub fn slab_to_core(slab: &Slab) -> material::Slab<Portable> {
    let Slab { thickness, radiation_length, atomic_number, molar_density, .. } = *slab;
    if thickness > 0.0 {
        material::Slab::new(MATH.algebra, thickness, radiation_length, atomic_number, molar_density)
    } else {
        Record::zero(MATH.algebra)
    }
}
