//! A field map in the host's memory.

use super::GROUP;
use crate::algebra::{Float, Lanes, Places, Real, Record};
use crate::field::Nodes;

/// The rows of a field map, with the first axis counting fastest: see [`field`](crate::field).
#[derive(Clone, Copy, Debug)]
pub struct MapRows<'m> {
    /// Without a map there are none.
    pub rows: &'m [[f32; 4]],
    /// The rows from one node to the next along each axis, or 0 for an axis that a look-up does not
    /// step along.
    pub strides: [u32; 3],
}

impl MapRows<'_> {
    /// No map.
    pub const NONE: Self = Self { rows: &[], strides: [0; 3] };

    /// The last row that a cell may start at.
    pub fn last_cell(&self) -> u32 {
        (self.rows.len() as u32).saturating_sub(1 + self.strides.iter().sum::<u32>())
    }
}

impl<A: Lanes> Nodes<A> for MapRows<'_> {
    #[inline(always)]
    fn corners<const N: usize>(
        &self,
        cell: [Real<A>; 3],
        steps: [[u32; 3]; N],
    ) -> [[Real<A>; 4]; N] {
        let (a, strides) = (cell[0].algebra(), self.strides);
        let mut numbers = [[A::Stored::default(); GROUP]; 4];
        for k in 0..3 {
            a.store(cell[k].value(), &mut numbers[k]);
        }
        let places = Places::new(
            A::COUNT,
            self.last_cell() as usize,
            #[inline(always)]
            |lane| {
                let along = |k: usize| numbers[k][lane].whole().wrapping_mul(strides[k]);
                numbers[0][lane].whole().wrapping_add(along(1)).wrapping_add(along(2))
            },
        );
        let places = super::lanes::stored::<A>(&places);

        let mut corners: [[Real<A>; 4]; N] = Record::zero(a);
        for corner in 0..N {
            let [x, y, z] = steps[corner];
            let rows = &self.rows[(x * strides[0] + y * strides[1] + z * strides[2]) as usize..];
            let four = match A::Stored::of_singles(rows) {
                Some(rows) => a.read_rows(rows, places),
                None => {
                    for lane in 0..A::COUNT {
                        let row = rows[places.row(lane)];
                        (0..4).for_each(|k| numbers[k][lane] = A::Stored::narrow(row[k].into()));
                    }
                    [
                        a.load(&numbers[0]),
                        a.load(&numbers[1]),
                        a.load(&numbers[2]),
                        a.load(&numbers[3]),
                    ]
                }
            };
            for k in 0..4 {
                corners[corner][k] = Real::new(a, four[k]);
            }
        }
        corners
    }
}
