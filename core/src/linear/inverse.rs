//! The inverse of a small matrix, for the textbook filter.

use super::array;
use crate::algebra::{Algebra, Real};
use crate::isolated;
use crate::math::Calls;

/// The inverse of `matrix`, by Gauss-Jordan elimination with partial pivoting.
#[inline(always)]
pub fn inverse<A: Algebra>(math: Calls<A>, matrix: &[[Real<A>; 5]; 5]) -> [[Real<A>; 5]; 5] {
    let a = math.algebra();
    isolated!(a, {
        let mut left = *matrix;
        let mut right = array!(a, 5, |i| array!(a, 5, |j| a.real(if i == j { 1.0 } else { 0.0 })));
        for pivot in 0..5 {
            for row in pivot + 1..5 {
                let larger = left[row][pivot].abs().gt(left[pivot][pivot].abs());
                for side in [&mut left, &mut right] {
                    (side[pivot], side[row]) =
                        larger.select((side[row], side[pivot]), (side[pivot], side[row]));
                }
            }
            let scale = math.recip(left[pivot][pivot]);
            for side in [&mut left, &mut right] {
                side[pivot] = array!(a, 5, |j| side[pivot][j] * scale);
            }
            for row in 0..5 {
                if row != pivot {
                    let factor = -left[row][pivot];
                    for side in [&mut left, &mut right] {
                        side[row] = array!(a, 5, |j| side[pivot][j].mul_add(factor, side[row][j]));
                    }
                }
            }
        }
        right
    })
}
