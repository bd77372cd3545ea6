//! Each traced function has the bits of the scalar one, when interpreted and on a card.

use helixfit_core::algebra::{Float, Flushed, Native, Real, Scalar};
use helixfit_core::batch::GROUP;
use helixfit_core::function::Function;
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;
use helixfit_device::audit::audit;
use helixfit_device::graph::Memory;
use helixfit_device::kernels::{self, CALLS_PER_ROUND};
use helixfit_device::ptx::{self, Architecture};

const PROFILES: [&str; 4] = ["", "ftz=on", "fast", "fast,ftz=off"];

/// Every pair of edges, then ordinary numbers in turn with any bit patterns.
fn arguments<F: Float>(items: usize) -> [Vec<F>; 2] {
    let (least, infinity) = (F::from_pattern(1).widen(), F::narrow(f64::INFINITY));
    let greatest = F::from_pattern(infinity.pattern() - 1).widen();
    let sizes = [0.0, least, 3.0 * least, F::MIN_NORMAL, 1.0, greatest, f64::INFINITY, f64::NAN];
    let edges = || sizes.into_iter().flat_map(|x| [x, -x]).map(F::narrow);
    let any = |n: u64| {
        let bits = n.wrapping_mul(n).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        match n % 2 {
            0 => F::from_pattern(bits >> (64 - 8 * size_of::<F>())),
            _ => F::narrow(bits as i64 as f64 * 1e-18),
        }
    };
    let pairs = edges().flat_map(|x| edges().map(move |y| (x, y)));
    let (x, y) = pairs.chain((0..).map(|n| (any(n), any(n + 9000)))).take(items * GROUP).unzip();
    [x, y]
}

fn directly<A: Native>(math: Math<A>, function: Function, call: [A::Value; 2]) -> [A::Value; 2] {
    function.evaluate(math, call.map(|x| Real::new(math.algebra, x))).map(Real::value)
}

/// Holds `run`, which fills the results of a function under a profile, against the scalar algebra.
fn assert_scalar_bits<F: Float>(
    profiles: &[&str],
    items: usize,
    run: impl Fn(&Profile, Function, [&[F]; 2], [&mut [F]; 2]),
) {
    let ([x, y], scalar) = (arguments::<F>(items), Scalar::<F>::NEW);
    for settings in profiles {
        let profile: &Profile = &settings.parse().unwrap();
        for (name, function) in Function::NAMES {
            let [mut first, mut second] = [(); 2].map(|()| vec![F::default(); x.len()]);
            run(profile, function, [&x, &y], [&mut first, &mut second]);
            for (i, call) in x.iter().zip(&y).map(|(&x, &y)| [x, y]).enumerate() {
                let expected = match profile.ftz {
                    true => directly(Math { algebra: Flushed(scalar), profile }, function, call),
                    false => directly(Math { algebra: scalar, profile }, function, call),
                };
                let (found, expected) =
                    ([first[i], second[i]].map(F::pattern), expected.map(F::pattern));
                assert_eq!(found, expected, "{name} of {call:?} with `{settings}`");
            }
        }
    }
}

fn interpret<F: Float>(
    profile: &Profile,
    function: Function,
    [x, y]: [&[F]; 2],
    results: [&mut [F]; 2],
) {
    let [first, second] = results.map(Memory::Written);
    let buffers = &mut [Memory::Reals(x), Memory::Reals(y), first, second];
    kernels::function::<F>(profile, function).interpret(
        (x.len() / GROUP) as u32,
        buffers,
        &[],
        &[],
    );
}

#[test]
fn interpreted_functions_have_the_scalar_bits() {
    assert_scalar_bits::<f32>(&PROFILES, 64, interpret);
    assert_scalar_bits::<f64>(&[""], 64, interpret);
}

#[cfg(feature = "cuda")]
#[test]
#[ignore = "needs a card, from sm_75 on"]
fn functions_have_the_scalar_bits_on_a_card() {
    use helixfit_device::{Card, run::CudaFunction};

    let card = std::sync::Arc::new(Card::open().unwrap());
    assert_scalar_bits::<f32>(&PROFILES, 8192, |profile, function, arguments, results| {
        CudaFunction::new(&card, profile, function).unwrap().evaluate(arguments, results).unwrap();
    });
    assert_scalar_bits::<f64>(&[""], 2048, |profile, function, arguments, results| {
        CudaFunction::new(&card, profile, function).unwrap().evaluate(arguments, results).unwrap();
    });
}

#[test]
fn no_single_precision_function_holds_fp64() {
    for (name, function) in Function::NAMES {
        for settings in PROFILES {
            let program = kernels::function::<f32>(&settings.parse().unwrap(), function);
            let mix = audit(&ptx::emit(&program, Architecture::TURING)).unwrap().mix();
            assert!(mix.fp64 == 0 && mix.fp32 > 0, "{name} with `{settings}`: {mix:?}");
        }
    }
}

#[test]
fn sine_and_cosine_share_one_reduction() {
    let size = |function| {
        let program = kernels::function::<f32>(&Profile::EXACT, function);
        audit(&ptx::emit(&program, Architecture::TURING)).unwrap().mix().fp32
    };
    assert!(size(Function::SinCos) < size(Function::Sin) + 10);
}

#[test]
fn the_timed_kernel_makes_every_call_that_it_is_credited_with() {
    let (x, mut sums, rounds) = ([4.0_f32; GROUP], [0.0; GROUP], 3);
    let buffers = &mut [Memory::Reals(&x), Memory::Reals(&x), Memory::Written(&mut sums)];
    let program = kernels::repeated_function::<f32>(&"fast".parse().unwrap(), Function::Div);
    program.interpret(1, buffers, &[rounds], &[]);
    assert!((sums[7] - (rounds as usize * CALLS_PER_ROUND) as f32).abs() < 1e-3);
    let mix = audit(&ptx::emit(&program, Architecture::TURING)).unwrap().mix();
    assert_eq!(mix.special, CALLS_PER_ROUND);
}
