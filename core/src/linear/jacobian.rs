//! The derivative of the bound parameters on one surface by those on the one before.

use std::ops::Mul;

use super::{Vector5, array, dot};
use crate::algebra::{Algebra, Real, Record};
use crate::parameters::{LOC0, LOC1, QOP};
use crate::record;

/// A transport Jacobian. Its last row is (0, 0, 0, 0, 1), since q/p depends on nothing else.
#[derive(Clone, Copy)]
pub struct Jacobian<A: Algebra> {
    /// The derivatives of loc0, loc1, φ and θ.
    pub rows: [Vector5<A>; 4],
}
record!(Jacobian { rows });

impl<A: Algebra> Jacobian<A> {
    /// The Jacobian of going nowhere.
    #[inline(always)]
    pub fn identity(algebra: A) -> Self {
        let mut jacobian = Self::zero(algebra);
        for i in 0..4 {
            jacobian.rows[i][i] = algebra.real(1.0);
        }
        jacobian
    }

    /// That of adding `shear` times loc1 to loc0.
    #[inline(always)]
    pub fn shear(shear: Real<A>) -> Self {
        let mut jacobian = Self::identity(shear.algebra());
        jacobian.rows[LOC0][LOC1] = shear;
        jacobian
    }

    /// All of its entries.
    #[inline(always)]
    pub fn dense(&self) -> [[Real<A>; 5]; 5] {
        let a = self.rows[0][0].algebra();
        let last = array!(a, 5, |j| a.real(if j == QOP { 1.0 } else { 0.0 }));
        array!(a, 5, |i| if i == QOP { last } else { self.rows[i].entries })
    }
}

impl<A: Algebra> Mul<Vector5<A>> for &Jacobian<A> {
    type Output = Vector5<A>;

    #[inline(always)]
    fn mul(self, x: Vector5<A>) -> Vector5<A> {
        let a = x[0].algebra();
        array!(a, 5, |i| if i == QOP { x[i] } else { dot(&self.rows[i].entries, &x.entries) })
            .into()
    }
}
