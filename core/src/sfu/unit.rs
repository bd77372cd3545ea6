//! The datapath that all the instructions share: a table of quadratics, summed in fixed point.

/// The sum's number of fractional bits.
pub const POINT: u32 = 40;

/// The width of the offset into a row.
const OFFSET_BITS: u32 = 17;

/// One function's quadratics. The hardware aligns each function's coefficients differently; here
/// they are shifted to one format, and carry their signs.
pub struct Table<const ROWS: usize> {
    /// Added to every sum, below the last bit of `c0`.
    pub bias: i64,
    /// `[c0, c1, c2]`, for the sum `c0·2¹⁴ + c1·t + c2·square(t)`.
    pub rows: [[i32; 3]; ROWS],
}

impl<const ROWS: usize> Table<ROWS> {
    /// The sum for a 23-bit `fraction`. Its top `row_bits` count rows from `first_row`, and the
    /// next 17 are the offset `t` into that row.
    #[inline(always)]
    pub fn sum(&self, first_row: u32, row_bits: u32, fraction: u32) -> i64 {
        let row = first_row + (fraction >> (23 - row_bits));
        let t = (fraction << (9 + row_bits)) >> (32 - OFFSET_BITS);
        // No row is past the end; saying so removes the bounds check.
        let [c0, c1, c2] = self.rows[row.min(ROWS as u32 - 1) as usize];
        (i64::from(c0) << 14)
            + i64::from(c1) * i64::from(t)
            + i64::from(c2) * i64::from(square(t))
            + self.bias
    }
}

/// `t² / 2¹⁹` as a truncated squarer gives it: partial products below 2¹⁹ are never formed.
#[inline(always)]
fn square(t: u32) -> u32 {
    /// Bit `j` times itself, and twice times each bit below it.
    #[inline(always)]
    fn partial(t: u32, j: u32) -> u32 {
        let below = t & ((1 << j) - 1);
        select(t & (1 << j) != 0, (1 << (2 * j - 19)) + (below >> (18 - j)), 0)
    }
    partial(t, 10)
        + partial(t, 11)
        + partial(t, 12)
        + partial(t, 13)
        + partial(t, 14)
        + partial(t, 15)
        + partial(t, 16)
}

/// The bits of the `f32` that is `sum`, in `0..2⁴⁸`, cut to 24 significant bits.
#[inline(always)]
pub fn cut(sum: i64) -> u32 {
    // AVX2 can neither convert 64-bit integers nor count leading zeros. So the two halves, each
    // exact as a float, are added, and the result steps back if that addition rounded up.
    let high = (sum >> 24) as i32 as f32 * (1.0 / (1_u64 << (POINT - 24)) as f32);
    let low = (sum as i32 & 0xff_ffff) as f32 * (1.0 / (1_u64 << POINT) as f32);
    let rounded = high + low;
    rounded.to_bits() - u32::from(rounded - high > low)
}

/// A choice between two values that are both at hand, so that it needs no branch.
#[inline(always)]
pub fn select(condition: bool, yes: u32, no: u32) -> u32 {
    std::hint::select_unpredictable(condition, yes, no)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn square_is_the_sum_of_the_partial_products_that_are_kept() {
        for t in 0..1_u64 << OFFSET_BITS {
            let set = || (0..OFFSET_BITS).filter(|bit| t >> bit & 1 == 1);
            let weights = set().flat_map(|j| {
                set().filter(move |&i| i <= j).map(move |i| i + j + u32::from(i != j))
            });
            let dropped: u64 =
                weights.filter(|&weight| weight < 19).map(|weight| 1 << weight).sum();
            assert_eq!(u64::from(square(t as u32)) << 19, t * t - dropped, "t = {t}");
        }
    }

    #[test]
    fn cut_keeps_the_top_24_bits() {
        for width in 1..=48_u32 {
            for pattern in [u64::MAX, 1 << 63, 0x8000_0080_0000_0000, 0xdead_beef_f00d_cafe] {
                let sum = pattern >> (64 - width);
                let lost = width.saturating_sub(24);
                let expected = (sum >> lost << lost) as f64 / (1_u64 << POINT) as f64;
                assert_eq!(f64::from(f32::from_bits(cut(sum as i64))), expected, "{sum:#x}");
            }
        }
        assert_eq!(cut(0), 0);
    }
}
