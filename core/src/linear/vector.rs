//! Vectors in space, and vectors of track parameters.

use std::ops::{Add, Index, IndexMut, Mul, Neg, Sub};

use super::array;
use crate::algebra::{Algebra, Operand, Real};
use crate::record;

/// `Σ a[i] · b[i]`, summed from the first.
#[inline(always)]
pub fn dot<A: Algebra>(a: &[Real<A>], b: &[Real<A>]) -> Real<A> {
    let mut sum = a[0] * b[0];
    for i in 1..a.len() {
        sum = a[i].mul_add(b[i], sum);
    }
    sum
}

/// A vector in space.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Vector3<A: Algebra> {
    pub x: Real<A>,
    pub y: Real<A>,
    pub z: Real<A>,
}
record!(Vector3 { x, y, z });

impl<A: Algebra> Vector3<A> {
    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Real<A> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// The scalar product of the parts across the z axis.
    #[inline(always)]
    pub fn dot_xy(self, other: Self) -> Real<A> {
        self.x.mul_add(other.x, self.y * other.y)
    }

    /// Each component without its sign.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    /// The vector product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_add(other.z, -(self.z * other.y)),
            y: self.z.mul_add(other.x, -(self.x * other.z)),
            z: self.x.mul_add(other.y, -(self.y * other.x)),
        }
    }

    /// `self · factor + addend`, each component rounded once.
    #[inline(always)]
    pub fn mul_add(self, factor: impl Operand<A>, addend: Self) -> Self {
        Self {
            x: self.x.mul_add(factor, addend.x),
            y: self.y.mul_add(factor, addend.y),
            z: self.z.mul_add(factor, addend.z),
        }
    }

    /// Its part at right angles to the unit vector `axis`.
    #[inline(always)]
    pub fn across(self, axis: Self) -> Self {
        axis.mul_add(-self.dot(axis), self)
    }
}

impl<A: Algebra> Add for Vector3<A> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<A: Algebra> Sub for Vector3<A> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<A: Algebra> Neg for Vector3<A> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<A: Algebra, T: Operand<A>> Mul<T> for Vector3<A> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// One number for each bound parameter, indexed by [`LOC0`](crate::parameters::LOC0) and its kin.
#[derive(Clone, Copy)]
pub struct Vector5<A: Algebra> {
    /// loc0, loc1, φ, θ and q/p.
    pub entries: [Real<A>; 5],
}
record!(Vector5 { entries });

impl<A: Algebra> From<[Real<A>; 5]> for Vector5<A> {
    #[inline(always)]
    fn from(entries: [Real<A>; 5]) -> Self {
        Self { entries }
    }
}

impl<A: Algebra> Index<usize> for Vector5<A> {
    type Output = Real<A>;

    #[inline(always)]
    fn index(&self, i: usize) -> &Real<A> {
        &self.entries[i]
    }
}

impl<A: Algebra> IndexMut<usize> for Vector5<A> {
    #[inline(always)]
    fn index_mut(&mut self, i: usize) -> &mut Real<A> {
        &mut self.entries[i]
    }
}

impl<A: Algebra> Add for Vector5<A> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        array!(self[0].algebra(), 5, |i| self[i] + other[i]).into()
    }
}

impl<A: Algebra> Sub for Vector5<A> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        array!(self[0].algebra(), 5, |i| self[i] - other[i]).into()
    }
}
