//! The Hellinger distance of HeCBench, `c[i][j] = √max(0, 1 − Σk √(a[i][k] · b[k][j]))`. With the
//! approximate square root it was reported to run 1.71 times as fast, and to fail its check.
//!
//! The sizes, the kind of data and the check are the benchmark's: each row of `a` is flat, each
//! column of `b` is random bytes scaled to sum to 1, and each result must be less than
//! `f32::EPSILON` from that of the same sum in `f32` on the host.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::cast_slice;
use helixfit_core::algebra::{Algebra, Float, Real, Scalar};
use helixfit_core::batch::GROUP;
use helixfit_core::math::{Calls, Math};
use helixfit_core::profile::{Profile, Site};
use helixfit_device::Card;
use helixfit_device::graph::{Int, Op, Program, Tracer, Type};
use helixfit_device::kernels::{input, output};
use helixfit_device::run::Kernel;
use helixfit_report::text::{Table, significant};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use helixfit_bench::launch;

const ROWS: usize = 768;
const TERMS: usize = 1536;
const COLUMNS: usize = 3072;
/// A thread takes this many rows at once, so that it waits for roots and not for memory.
const TILE: usize = 4;

#[allow(unsafe_code)]
pub fn table(card: &Arc<Card>) -> Result<Table> {
    let (a, b) = (vec![1.0 / TERMS as f32; ROWS * TERMS], random_columns());
    let corner = |column| (0..ROWS).step_by(TILE).map(move |row| [row as u32, column as u32]);
    let corners: Vec<[u32; 2]> = (0..COLUMNS).step_by(GROUP).flat_map(corner).collect();
    let (on_host, truth) = (first_row::<f32>(&a, &b), first_row::<f64>(&a, &b));

    let columns =
        ["`sqrt`", "ms", "speed", "results that fail the check", "from host `f32`", "from `f64`"];
    let (mut table, mut exact) = (Table::new(&[("", &columns)]), None);
    for precision in ["exact", "approx"] {
        let kernel = Kernel::new(card, &kernel(&format!("sqrt={precision}").parse()?))?;
        let inputs = [cast_slice(&corners), cast_slice(&a), cast_slice(&b)];
        // SAFETY: each corner is that of a tile within the matrices.
        let (ms, c) = unsafe { launch::time(&kernel, corners.len(), inputs, ROWS * COLUMNS) }?;
        let errors = |row: &[f64]| -> Vec<f64> {
            c.iter().zip(row.iter().cycle()).map(|(&c, row)| (f64::from(c) - row).abs()).collect()
        };
        let passed = errors(&on_host).into_iter().filter(|&e| e < f32::EPSILON.into()).count();
        let largest = |row| significant(errors(row).into_iter().fold(0.0, f64::max), 2);
        table.push([
            precision.into(),
            significant(ms, 3),
            format!("{:.2}×", *exact.get_or_insert(ms) / ms),
            format!("{} of {}", c.len() - passed, c.len()),
            largest(&on_host),
            largest(&truth),
        ]);
    }
    Ok(table)
}

fn random_columns() -> Vec<f32> {
    let mut dice = ChaCha8Rng::seed_from_u64(0);
    let bytes: Vec<f32> = (0..TERMS * COLUMNS).map(|_| dice.random::<u8>().into()).collect();
    let sums: Vec<f32> = (0..COLUMNS).map(|j| bytes[j..].iter().step_by(COLUMNS).sum()).collect();
    bytes.iter().zip(sums.iter().cycle()).map(|(byte, sum)| byte / sum).collect()
}

fn distance<A: Algebra>(calls: Calls<A>, sum: Real<A>) -> Real<A> {
    calls.sqrt((1.0 - sum).max(0.0))
}

/// The first row of `c` in the format `F` on the host. All rows are alike, since those of `a` are.
fn first_row<F: Float>(a: &[f32], b: &[f32]) -> Vec<f64> {
    let calls = Math { algebra: Scalar::<F>::NEW, profile: &Profile::EXACT }.at(Site::Direction);
    let real = |x: f32| calls.algebra().real(x.into());
    let term = |k: usize, j: usize| calls.sqrt(real(a[k]) * real(b[k * COLUMNS + j]));
    let sum = |j| (0..TERMS).fold(real(0.0), |sum, k| sum + term(k, j));
    (0..COLUMNS).map(|j| distance(calls, sum(j)).value().widen()).collect()
}

/// An item is a tile of [`TILE`] rows and 32 columns, whose corner stands in `corners`.
fn kernel(profile: &Profile) -> Program {
    Tracer::<f32>::trace("hellinger", profile.ftz, |t| {
        let calls = Math { algebra: t, profile }.at(Site::Direction);
        let corners = t.buffer(input("corners", Type::Int));
        let [a, b] = ["a", "b"].map(|name| t.buffer(input(name, Type::Real)));
        let c = t.buffer(output("c"));
        let corner = t.load(corners, t.index(Int(t.op(Op::Item)), 2, t.int(0)), 0, 2);
        let (i, j) = (Int(corner[0]), t.index(Int(corner[1]), 1, Int(t.op(Op::Lane))));

        let sums = t.fold(t.int(0)..t.int(TERMS / 4), [t.real(0.0); TILE], |quad, mut sums| {
            let k = t.index(quad, 4, t.int(0));
            let of_b = [0, 1, 2, 3].map(|n| t.load(b, t.index(k, COLUMNS, j), n * COLUMNS, 1)[0]);
            for (row, sum) in sums.iter_mut().enumerate() {
                for (x, y) in t.load(a, t.index(i, TERMS, k), row * TERMS, 4).into_iter().zip(of_b)
                {
                    *sum = *sum + calls.sqrt(t.as_real(x) * t.as_real(y));
                }
            }
            sums
        });
        for (row, sum) in sums.into_iter().enumerate() {
            t.store(c, t.index(i, COLUMNS, j), row * COLUMNS, &[distance(calls, sum).value()]);
        }
    })
}
