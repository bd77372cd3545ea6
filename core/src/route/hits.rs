//! A track's measurements as points in space.

use super::course::Course;
use super::{List, Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::filter::Shear;
use crate::geometry::{Bounds, ELEMENT_ROWS, Element};
use crate::itinerary::{Detail, Reading};
use crate::linear::{Vector3, array};
use crate::surface::{Kind, Surface};
use crate::{each, isolated, record, when};

/// A hit whose correlation adds more than this to the variance of loc0, in mm², is a slanted strip.
const SLANTED: f64 = 0.01;

/// What is known of a hit's point, from the most to the least.
#[derive(Clone, Copy)]
pub(super) enum Quality {
    /// Both coordinates are measured.
    Pixel,
    /// One is. The point is the middle of a plane, or of the strip on a disc or a cylinder.
    Strip,
    /// The point is on a wire, from which only a distance is measured, without its side.
    Wire,
    /// Nothing: it is a strip all round a disc or a cylinder, which has no middle.
    Ring,
}

impl Quality {
    #[inline(always)]
    pub fn code(self) -> f64 {
        f64::from(self as u8)
    }
}

/// A measurement on its surface.
#[derive(Clone, Copy)]
pub(super) struct SpacePoint<A: Algebra> {
    /// Where it is, as far as its `quality` says.
    pub point: Vector3<A>,
    /// Its [`Quality`].
    pub quality: Real<A>,
    /// How far along the track it is, once it has been placed.
    pub path: Real<A>,
    /// The address of its surface.
    pub surface: Real<A>,
    /// That surface's [material](Element::material).
    pub material: Real<A>,
    /// Its number among the track's measurements.
    pub reading: Real<A>,
}
record!(SpacePoint { point, quality, path, surface, material, reading });

impl<A: Algebra> SpacePoint<A> {
    #[inline(always)]
    pub fn is_at_least(&self, quality: Quality) -> Mask<A> {
        self.quality.le(quality.code())
    }

    #[inline(always)]
    pub fn has_point(&self) -> Mask<A> {
        self.is_at_least(Quality::Wire)
    }
}

/// The hit that is farthest from some point.
#[derive(Clone, Copy)]
pub(super) struct Farthest<A: Algebra> {
    pub point: Vector3<A>,
    squared_distance: Real<A>,
}
record!(Farthest { point, squared_distance });

impl<A: Algebra> Farthest<A> {
    /// The same after one more `hit`, which is `offset` from that point. Modules of one ring can be
    /// exactly as far as each other, and the order of the input must not choose between them.
    #[inline(always)]
    pub fn with(self, hit: &SpacePoint<A>, offset: Vector3<A>) -> Self {
        let other = Self { point: hit.point, squared_distance: offset.dot(offset) };
        let (new, old) = (other.squared_distance, self.squared_distance);
        let farther = when!(new.equals(old), new.gt(old), {
            let Vector3 { x, y, z } = other.point - self.point;
            x.equals(0.0).pick(y.equals(0.0).pick(z, y), x).gt(0.0)
        });
        (hit.has_point() & farther).select(other, self)
    }
}

/// What a track's hits are like.
#[derive(Clone, Copy)]
pub(super) struct Census<A: Algebra> {
    pub pixels: Real<A>,
    pub wires: Mask<A>,
    /// From the origin.
    pub farthest: Farthest<A>,
}
record!(Census { pixels, wires, farthest });

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    #[inline(always)]
    pub(super) fn hit(&self, row: Real<A>) -> SpacePoint<A> {
        self.port.get(List::Hits, row)
    }

    #[inline(always)]
    pub(super) fn put_hit(&self, row: Real<A>, mask: Mask<A>, hit: &SpacePoint<A>) {
        self.port.put(List::Hits, row, mask, hit);
    }

    #[inline(always)]
    pub(super) fn surface(&self, address: Real<A>) -> Surface<A> {
        isolated!(self.math.algebra, self.port.fetch(address))
    }

    #[inline(always)]
    pub(super) fn bounds(&self, surface: Real<A>) -> Bounds<A> {
        self.port.fetch(surface + ELEMENT_ROWS as f64)
    }

    /// The correlation of the measurement of this `number`.
    #[inline(always)]
    pub(super) fn shear(&self, number: Real<A>) -> Shear<A> {
        Shear(if self.port.scope().details { Some(self.port.detail(number)) } else { None })
    }

    /// The address of the surface of the measurement of this `number`, and its reading.
    #[inline(always)]
    fn measurement(&self, number: Real<A>) -> (Real<A>, Reading<A>) {
        (self.port.sensor(number), self.port.reading(number))
    }

    /// Fills the list of hits, in the order of the measurements.
    #[inline(always)]
    pub(super) fn locate(&self) -> Census<A> {
        let a = self.math.algebra;
        let (rows, census) = (self.real(0.0)..self.request.hits, Census::zero(a));
        // Each measurement is read a round early, so that only its surface is waited for.
        let start = (census, self.measurement(rows.start));
        each!(rows, a.mask(true), start, |row, going, (census, (address, reading))| {
            let next = self.measurement(row + 1.0);
            let Element { surface, material, .. } = self.port.fetch(address);
            self.port.expect_surface(next.0);
            let mut pixel = reading.measures(0) & reading.measures(1) & !surface.is_line();
            let (local, mut quality) =
                when!(going & !pixel, (reading.values, a.real(Quality::Pixel.code())), {
                    self.locate_roughly(address, &surface, &reading)
                });
            if let Shear(Some(Detail { shear, variance, .. })) = self.shear(row) {
                let slanted =
                    pixel & !shear.equals(0.0) & (reading.variances[0] - variance).gt(SLANTED);
                (pixel, quality) = (pixel & !slanted, slanted.pick(Quality::Strip.code(), quality));
            }
            let point = surface.place(self.math, local, surface.u).0;
            let path = a.real(0.0);
            let hit = SpacePoint { point, quality, path, surface: address, material, reading: row };
            self.put_hit(row, going, &hit);
            let census = Census {
                pixels: census.pixels + pixel.pick(1.0, 0.0),
                wires: census.wires | surface.is_line(),
                farthest: census.farthest.with(&hit, point),
            };
            (census, next)
        })
        .0
    }

    /// The point of `hit`. Of all that a strip or a wire allows, it is the one nearest to `course`.
    #[inline(always)]
    pub(super) fn point_near(&self, hit: &SpacePoint<A>, course: &Course<A>) -> Vector3<A> {
        let (a, rough) = (self.math.algebra, !hit.is_at_least(Quality::Pixel));
        when!(rough, hit.point, {
            let (surface, bounds) = (self.surface(hit.surface), self.bounds(hit.surface));
            let reading = self.port.reading(hit.reading);
            let near = surface.locate(self.math, course.position, course.tangent, rough).local;
            let [loc0, loc1] = array!(a, 2, |k| {
                let within = near[k].max(bounds.low[k]).min(bounds.high[k]);
                reading.measures(k).pick(reading.values[k], within)
            });
            surface.place(self.math, [surface.is_line().pick(0.0, loc0), loc1], surface.u).0
        })
    }

    /// The local coordinates and the quality of a strip or a wire.
    #[inline(always)]
    fn locate_roughly(
        &self,
        address: Real<A>,
        surface: &Surface<A>,
        reading: &Reading<A>,
    ) -> ([Real<A>; 2], Real<A>) {
        let (bounds, wire) = (self.bounds(address), surface.is_line());
        let (cylinder, disc) = (surface.is(Kind::Cylinder), surface.is(Kind::Disc));
        // The middle of a strip a metre long would zigzag from an x plane to a y plane.
        let taken = [cylinder | disc, cylinder | disc | wire];
        let local = array!(self.math.algebra, 2, |k| {
            let middle = (bounds.low[k] + bounds.high[k]) * 0.5;
            (taken[k] & reading.measures(k)).pick(reading.values[k], middle)
        });
        let ring = (cylinder & !reading.measures(0)) | (disc & !reading.measures(1));
        let quality = ring.pick(Quality::Ring.code(), Quality::Strip.code());
        (local, wire.pick(Quality::Wire.code(), quality))
    }
}
