//! An algebra of your own: `f32` on a processor that has no fused multiply-add.
//!
//! Run it with `cargo run --example own_algebra`. `docs/algebras.md` goes through it.

use helixfit::detector::builtin;
use helixfit::simulate::{Settings, Simulator};
use helixfit::{Error, Fitter, Options, Spec};
use helixfit_core::algebra::{
    Algebra, Binary, Bits, Comparison, Float, Lanes, Logic, Native, Scalar, Unary,
};
use helixfit_core::elementary::Own;
use helixfit_core::profile::Profile;

/// One `f32` at a time, with every product rounded before it is added.
#[derive(Clone, Copy)]
struct Unfused;

impl Algebra for Unfused {
    type Value = f32;
    type Flag = bool;
    type Functions = Own;
    const DIGITS: u32 = f32::MANTISSA_DIGITS;

    fn constant(self, x: f64) -> f32 {
        x as f32
    }

    fn unary(self, op: Unary, x: f32) -> f32 {
        x.unary(op)
    }

    fn binary(self, op: Binary, a: f32, b: f32) -> f32 {
        a.binary(op, b)
    }

    fn mul_add(self, a: f32, b: f32, c: f32) -> f32 {
        a * b + c
    }

    fn compare(self, op: Comparison, a: f32, b: f32) -> bool {
        Scalar::<f32>::NEW.compare(op, a, b)
    }

    fn flag(self, value: bool) -> bool {
        value
    }

    fn logic(self, op: Logic, a: bool, b: bool) -> bool {
        Scalar::<f32>::NEW.logic(op, a, b)
    }

    fn select(self, mask: bool, yes: f32, no: f32) -> f32 {
        if mask { yes } else { no }
    }

    fn any(self, mask: bool) -> bool {
        mask
    }

    /// Without this the fit is one huge function, and slow to compile.
    #[inline(never)]
    fn isolated<T>(self, block: impl FnOnce() -> T) -> T {
        block()
    }
}

/// Access to the bits is all that the library's own elementary functions need.
impl Native for Unfused {
    type Float = f32;

    fn bits(self, op: Bits, x: f32) -> f32 {
        x.bits(op)
    }
}

/// How numbers get in and out of a batch.
impl Lanes for Unfused {
    type Stored = f32;
    const COUNT: usize = 1;

    fn load(self, from: &[f32]) -> f32 {
        from[0]
    }

    fn store(self, value: f32, to: &mut [f32]) {
        to[0] = value;
    }

    fn gather(self, table: &[[f32; 4]], rows: &[u32], stride: usize, offset: usize) -> [f32; 4] {
        table[rows[0] as usize * stride + offset]
    }
}

/// The largest shift of q/p from `baseline`'s among 200 tracks, in σ.
fn largest_shift_from(baseline: &Spec) -> Result<f64, Error> {
    let (detector, options) = (builtin::tracker(), Options::default());
    let settings = Settings { tracks: 200, ..Settings::default() };
    let tracks = Simulator::new(&detector, &settings)?.tracks();

    let own = Fitter::with_algebra(&detector, &options, Unfused, Profile::EXACT)?.fit(&tracks)?;
    let others = Fitter::new(&detector, &options, baseline)?.fit(&tracks)?;
    let shifts = own.into_iter().zip(others).map(|(own, other)| {
        let [own, other] = [own, other].map(|fit| fit.result.expect("these tracks are easy"));
        (own.perigee[4] - other.perigee[4]).abs() / other.sigmas()[4]
    });
    Ok(shifts.fold(0.0, f64::max))
}

fn main() -> Result<(), Error> {
    let shift = largest_shift_from(&"f64".parse()?)?;
    println!("Without fused multiply-add, f32 moves q/p by at most {shift:.1e} σ.");
    Ok(())
}

#[test]
fn an_unfused_f32_is_another_arithmetic_that_fits_as_well() -> Result<(), Error> {
    assert!(largest_shift_from(&"cpu-f32".parse()?)? > 1e-6);
    assert!(largest_shift_from(&"f64".parse()?)? < 0.02);
    Ok(())
}
