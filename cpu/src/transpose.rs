//! Turning four numbers for each lane into four vectors, and back.

use bytemuck::Pod;
use helixfit_core::algebra::Places;
use pulp::Simd;

/// A lane's row of `table`. The check is the same for every lane, and so it is made once.
#[allow(unsafe_code)]
#[inline(always)]
pub fn row<'t, F>(table: &'t [[F; 4]], places: &Places, lane: usize) -> &'t [F; 4] {
    assert!(places.last() < table.len());
    // SAFETY: each start is that of a row, and no row is beyond the last.
    unsafe { &*table.as_ptr().cast::<F>().add(places.start(lane)).cast() }
}

/// The same to write to.
#[allow(unsafe_code)]
#[inline(always)]
pub fn row_mut<'t, F>(table: &'t mut [[F; 4]], places: &Places, lane: usize) -> &'t mut [F; 4] {
    assert!(places.last() < table.len());
    // SAFETY: as in `row`.
    unsafe { &mut *table.as_mut_ptr().cast::<F>().add(places.start(lane)).cast() }
}

/// An instruction set that can read rows of a table into its lanes.
pub trait Transpose: Simd {
    /// The standard library's type for its registers.
    type Native: Copy + std::fmt::Debug;

    /// Vector k has `row(lane)[k]` in each lane.
    #[inline(always)]
    fn transpose_f32(self, row: impl Fn(usize) -> [f32; 4]) -> [Self::f32s; 4] {
        one_by_one(row)
    }

    /// The same in double precision.
    #[inline(always)]
    fn transpose_f64(self, row: impl Fn(usize) -> [f64; 4]) -> [Self::f64s; 4] {
        one_by_one(row)
    }

    /// Shows `sink` each lane with its four numbers.
    #[inline(always)]
    fn untranspose_f32(self, vectors: [Self::f32s; 4], sink: impl FnMut(usize, [f32; 4])) {
        back_one_by_one(vectors, sink);
    }

    /// The same in double precision.
    #[inline(always)]
    fn untranspose_f64(self, vectors: [Self::f64s; 4], sink: impl FnMut(usize, [f64; 4])) {
        back_one_by_one(vectors, sink);
    }
}

#[inline(always)]
fn back_one_by_one<F: Pod, V: Pod>(vectors: [V; 4], mut sink: impl FnMut(usize, [F; 4])) {
    let (count, x) = (size_of::<V>() / size_of::<F>(), bytemuck::cast_slice::<V, F>(&vectors));
    for lane in 0..count {
        sink(lane, [x[lane], x[count + lane], x[2 * count + lane], x[3 * count + lane]]);
    }
}

#[inline(always)]
fn one_by_one<F: Pod, V: Pod>(row: impl Fn(usize) -> [F; 4]) -> [V; 4] {
    let count = size_of::<V>() / size_of::<F>();
    let mut vectors = [V::zeroed(); 4];
    let numbers: &mut [F] = bytemuck::cast_slice_mut(&mut vectors);
    for lane in 0..count {
        let row = row(lane);
        for k in 0..4 {
            numbers[k * count + lane] = row[k];
        }
    }
    vectors
}

/// Each 128 bits of a register are a 4 × 4 transposition of their own. So register i takes the rows
/// of lanes i, i + 4, …, and two rounds of unpacking do the rest. The way back is the same.
#[cfg(target_arch = "x86_64")]
macro_rules! by_unpacking {
    ($simd:ty, $native:ident, $quarters:literal, $feature:ident, $low:ident, $high:ident) => {
        impl Transpose for $simd {
            type Native = std::arch::x86_64::$native;

            #[inline(always)]
            fn transpose_f32(self, row: impl Fn(usize) -> [f32; 4]) -> [Self::f32s; 4] {
                let mut rows = [[[0.0; 4]; $quarters]; 4];
                for lane in 0..4 * $quarters {
                    rows[lane % 4][lane / 4] = row(lane);
                }
                pulp::cast(by_unpacking!(@self.$feature, $low, $high, pulp::cast(rows)))
            }

            #[inline(always)]
            fn untranspose_f32(self, four: [Self::f32s; 4], mut sink: impl FnMut(usize, [f32; 4])) {
                let rows: [[[f32; 4]; $quarters]; 4] =
                    pulp::cast(by_unpacking!(@self.$feature, $low, $high, pulp::cast(four)));
                for lane in 0..4 * $quarters {
                    sink(lane, rows[lane % 4][lane / 4]);
                }
            }
        }
    };
    (@$unpack:expr, $low:ident, $high:ident, $registers:expr) => {{
        let (unpack, [a, b, c, d]) = ($unpack, $registers);
        let (ac_low, ac_high) = (unpack.$low(a, c), unpack.$high(a, c));
        let (bd_low, bd_high) = (unpack.$low(b, d), unpack.$high(b, d));
        [
            unpack.$low(ac_low, bd_low),
            unpack.$high(ac_low, bd_low),
            unpack.$low(ac_high, bd_high),
            unpack.$high(ac_high, bd_high),
        ]
    }};
}
#[cfg(target_arch = "x86_64")]
by_unpacking!(pulp::x86::V3, __m256, 2, avx, _mm256_unpacklo_ps, _mm256_unpackhi_ps);
#[cfg(target_arch = "x86_64")]
by_unpacking!(pulp::x86::V4, __m512, 4, avx512f, _mm512_unpacklo_ps, _mm512_unpackhi_ps);

#[cfg(target_arch = "aarch64")]
impl Transpose for pulp::aarch64::Neon {
    type Native = std::arch::aarch64::float32x4_t;
}
