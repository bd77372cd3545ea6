//! The fit as CUDA C++.

use std::process::Command;

use helixfit_core::fit::Plan;
use helixfit_core::function::Function;
use helixfit_core::profile::Profile;
use helixfit_device::audit::{Allow, Report, audit};
use helixfit_device::graph::Program;
use helixfit_device::{cuda_c, kernels};

fn fit(settings: &str) -> Program {
    kernels::fit_with_library::<f32>(&settings.parse().unwrap(), Plan::Quick)
}

/// The audit of what the nvcc in `NVCC`, or on the `PATH`, makes of `program`.
fn compiled(program: &Program, flags: &[&str]) -> Report {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("fit.cu"), cuda_c::emit(program)).unwrap();
    let mut nvcc = Command::new(std::env::var_os("NVCC").unwrap_or("nvcc".into()));
    let run = nvcc.current_dir(&folder).args(["-ptx", "-arch=compute_75", "fit.cu"]).args(flags);
    let run = run.output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    audit(&std::fs::read_to_string(folder.path().join("fit.ptx")).unwrap()).unwrap()
}

#[test]
fn the_text_leaves_its_functions_to_the_compiler() {
    let text = cuda_c::emit(&fit("direction=eta"));
    for call in [" sinf(", " cosf(", " atan2f(", " logf(", " tanhf(", " sqrtf(", " / "] {
        assert!(text.contains(call), "no{call}");
    }
    assert!(!text.contains("double") && !text.contains("approx"));
}

#[test]
#[ignore = "needs nvcc"]
fn nvcc_leaks_fp64_through_its_sine_alone_and_not_with_fast_math() {
    let plain = compiled(&fit(""), &[]);
    assert!(plain.mix().fp64 > 0 && plain.unexcused(&[Allow::TrigSlowPath]).is_empty());
    assert_eq!(compiled(&fit(""), &["--use_fast_math"]).mix().fp64, 0);
}

#[test]
#[ignore = "needs nvcc"]
fn nvcc_accepts_approximations_bit_fields_and_doubles() {
    assert!(compiled(&fit("fast,direction=eta"), &[]).mix().special > 0);
    assert_eq!(
        compiled(&kernels::function::<f32>(&Profile::EXACT, Function::Hypot), &[]).mix().fp64,
        0
    );
    assert!(
        compiled(&kernels::function::<f64>(&Profile::EXACT, Function::Hypot), &[]).mix().fp64 > 0
    );
    let double = kernels::fit_with_library::<f64>(&Profile::EXACT, Plan::Quick);
    assert!(compiled(&double, &[]).mix().fp64 > 1000);
}
