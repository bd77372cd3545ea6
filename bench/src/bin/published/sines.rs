//! traccc's issue 337: a `float`'s sine brings FP64 into the PTX, and fast math removes it but
//! makes a billion sines only 3% faster. They are timed here from memory and in registers.

use std::f32::consts::PI;
use std::sync::Arc;

use anyhow::{Result, ensure};
use helixfit_core::algebra::{Algebra, Real};
use helixfit_core::batch::GROUP;
use helixfit_core::math::Math;
use helixfit_core::profile::{Profile, Site};
use helixfit_device::Card;
use helixfit_device::graph::{Int, Op, Program, Tracer, Type};
use helixfit_device::kernels::{input, output};
use helixfit_device::run::Kernel;
use helixfit_report::text::{Table, significant};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::compiler::{Compiler, fp64};
use helixfit_bench::launch;

/// The angles of one launch from memory: 256 MiB, which is more than any cache.
const ANGLES: usize = 1 << 26;
/// The vectors of four that a thread takes from one item.
const ROWS: usize = 32;
/// The threads of one launch in registers, and the sines of each.
const THREADS: usize = 1 << 20;
const SINES: usize = 1024;

#[allow(unsafe_code)]
pub fn table(card: &Arc<Card>) -> Result<Table> {
    let mut dice = ChaCha8Rng::seed_from_u64(0);
    let angles: Vec<f32> = (0..ANGLES).map(|_| dice.random_range(-PI..PI)).collect();
    let columns =
        ["built by", "FP64 in one sine", "registers", "ms from memory", "ms in registers"];
    let mut table = Table::new(&[("", &columns)]);
    for compiler in Compiler::ALL {
        let profile = compiler.profile("")?;
        let build = |program| -> Result<Kernel> {
            Ok(Kernel::from_ptx(card, &program, &compiler.compile(card, &program)?)?)
        };
        let (streamed, summed) = (
            build(streamed(compiler, &profile))?,
            build(summed(compiler, &profile, 8, SINES / 8))?,
        );
        let inputs = [bytemuck::cast_slice(&angles)];
        // SAFETY: each item reads and writes its own `ROWS · GROUP` vectors of four.
        let (from_memory, sines) =
            unsafe { launch::time(&streamed, ANGLES / (ROWS * GROUP * 4), inputs, ANGLES) }?;
        let inputs = [bytemuck::cast_slice(&angles[..THREADS])];
        // SAFETY: each thread reads and writes its own number.
        let (in_registers, _) = unsafe { launch::time(&summed, THREADS / GROUP, inputs, THREADS) }?;
        let right = angles.iter().zip(&sines).step_by(101).all(|(x, y)| (x.sin() - y).abs() < 1e-6);
        ensure!(right, "the sines built by {} are wrong", compiler.name());

        table.push([
            compiler.name().into(),
            fp64(&compiler.compile(card, &self::summed(compiler, &profile, 1, 1))?)?,
            streamed.registers.to_string(),
            significant(from_memory * 1e9 / ANGLES as f64, 3),
            significant(in_registers * 1e9 / (THREADS * SINES) as f64, 3),
        ]);
    }
    Ok(table)
}

/// The sine of any number, as `compiler` supplies it.
fn sine<'t>(
    compiler: Compiler,
    profile: &Profile,
    x: Real<Tracer<'t, f32>>,
) -> Real<Tracer<'t, f32>> {
    let calls = Math { algebra: x.algebra(), profile }.at(Site::Direction);
    if compiler.is_nvcc() {
        x.algebra().call_library();
        calls.sin_cos(x).0
    } else {
        calls.sin_cos_of_any(x).0
    }
}

/// `y[i] = sin x[i]`
fn streamed(compiler: Compiler, profile: &Profile) -> Program {
    Tracer::<f32>::trace("streamed_sines", profile.ftz, |t| {
        let (angles, sines) = (t.buffer(input("x", Type::Real)), t.buffer(output("y")));
        t.fold(t.int(0)..t.int(ROWS), (), |row, ()| {
            let row = t.index(Int(t.op(Op::Item)), ROWS, row);
            let at = t.index(t.index(row, GROUP, Int(t.op(Op::Lane))), 4, t.int(0));
            let four = t.load(angles, at, 0, 4).into_iter();
            let four = four.map(|x| sine(compiler, profile, t.as_real(x)).value());
            t.store(sines, at, 0, &four.collect::<Vec<_>>());
        });
    })
}

/// `y[i] = Σk sin(x[i] + k / 4096)`, in `rounds` rounds of `unrolled` terms.
fn summed(compiler: Compiler, profile: &Profile, unrolled: usize, rounds: usize) -> Program {
    Tracer::<f32>::trace("summed_sines", profile.ftz, |t| {
        let (angles, sums) = (t.buffer(input("x", Type::Real)), t.buffer(output("y")));
        let at = t.index(Int(t.op(Op::Item)), GROUP, Int(t.op(Op::Lane)));
        let start = (t.as_real(t.load(angles, at, 0, 1)[0]), t.real(0.0));
        let (_, sum) = t.fold(t.int(0)..t.int(rounds), start, |_, state| {
            (0..unrolled)
                .fold(state, |(x, sum), _| (x + 1.0 / 4096.0, sum + sine(compiler, profile, x)))
        });
        t.store(sums, at, 0, &[sum.value()]);
    })
}
