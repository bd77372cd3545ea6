//! A symmetric matrix over the bound parameters.

use std::ops::{Index, IndexMut};

use super::{Vector5, array, dot};
use crate::algebra::{Algebra, Real, Record};
use crate::record;

/// A symmetric 5 × 5 matrix.
#[derive(Clone, Copy)]
pub struct Symmetric<A: Algebra> {
    /// The upper triangle, row by row.
    pub upper: [Real<A>; 15],
}
record!(Symmetric { upper });

#[inline(always)]
const fn packed((i, j): (usize, usize)) -> usize {
    let (i, j) = if i <= j { (i, j) } else { (j, i) };
    i * (9 - i) / 2 + j
}

impl<A: Algebra> Symmetric<A> {
    /// The matrix with this diagonal and nothing else.
    #[inline(always)]
    pub fn from_diagonal(diagonal: &Vector5<A>) -> Self {
        let mut matrix = Self::zero(diagonal[0].algebra());
        for i in 0..5 {
            matrix[(i, i)] = diagonal[i];
        }
        matrix
    }

    /// Its diagonal.
    #[inline(always)]
    pub fn diagonal(&self) -> Vector5<A> {
        array!(self.upper[0].algebra(), 5, |i| self[(i, i)]).into()
    }

    /// All of its entries.
    #[inline(always)]
    pub fn rows(&self) -> [[Real<A>; 5]; 5] {
        let a = self.upper[0].algebra();
        array!(a, 5, |i| array!(a, 5, |j| self[(i, j)]))
    }

    /// The upper triangle of `rows`.
    #[inline(always)]
    pub fn from_rows(rows: &[[Real<A>; 5]; 5]) -> Self {
        let mut matrix = Self::zero(rows[0][0].algebra());
        for i in 0..5 {
            for j in i..5 {
                matrix[(i, j)] = rows[i][j];
            }
        }
        matrix
    }

    /// `M · self · Mᵀ`
    #[inline(always)]
    pub fn sandwiched(&self, m: &[[Real<A>; 5]; 5]) -> Self {
        let (a, rows) = (self.upper[0].algebra(), self.rows());
        let left = array!(a, 5, |i| array!(a, 5, |j| dot(&m[i], &rows[j])));
        Self::from_rows(&array!(a, 5, |i| array!(a, 5, |j| dot(&left[i], &m[j]))))
    }
}

impl<A: Algebra> Index<(usize, usize)> for Symmetric<A> {
    type Output = Real<A>;

    #[inline(always)]
    fn index(&self, at: (usize, usize)) -> &Real<A> {
        &self.upper[packed(at)]
    }
}

impl<A: Algebra> IndexMut<(usize, usize)> for Symmetric<A> {
    #[inline(always)]
    fn index_mut(&mut self, at: (usize, usize)) -> &mut Real<A> {
        &mut self.upper[packed(at)]
    }
}
