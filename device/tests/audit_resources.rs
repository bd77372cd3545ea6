//! Registers, stack and spills, from `ptxas` on the `PATH` or in `PTXAS`.

use helixfit_device::audit::{ResourceError, Spills, resources};

const NO_SPILLS: Option<Spills> = Some(Spills { store_bytes: 0, load_bytes: 0 });

#[test]
fn text_that_is_no_ptx_is_refused_before_any_compiler_runs() {
    assert!(matches!(resources("int main() {}"), Err(ResourceError::Unreadable(_))));
}

#[test]
#[ignore = "needs ptxas"]
fn every_kernel_of_a_dump_is_measured_for_its_own_target() {
    let all = resources(include_str!("../audit/tests/fixtures/both.dump")).unwrap();
    let names: Vec<_> = all.kernels.iter().map(|kernel| &kernel.name).collect();
    assert_eq!(names, ["sine", "literal", "through_calls", "clean_f64"]);
    for kernel in &all.kernels {
        assert_eq!((&*kernel.target, kernel.spills), ("sm_90", NO_SPILLS));
        assert!((4..64).contains(&kernel.registers), "{all}");
    }
}

#[test]
#[ignore = "needs ptxas"]
fn a_module_that_is_not_linked_yet_is_measured() {
    assert_eq!(
        resources(include_str!("../audit/tests/fixtures/calls.ptx")).unwrap().kernels.len(),
        4
    );
}

#[test]
#[ignore = "needs ptxas"]
fn more_live_values_than_registers_spill() {
    let each = |line: fn(usize) -> String| (0..100).map(line).collect::<String>();
    let loads = each(|i| format!("ld.volatile.global.f32 %f{i}, [%a+{}];\n", 4 * i));
    let stores = each(|i| format!("st.volatile.global.f32 [%a+{}], %f{};\n", 4 * i, 99 - i));
    let ptx = format!(
        ".version 7.0\n.target sm_50\n.address_size 64
        .entry crowded(.param .u64 p) .maxnreg 32 {{
            .reg .f32 %f<100>; .reg .b64 %a; ld.param.u64 %a, [p];
            {loads}{stores}
        }}"
    );
    let kernel = resources(&ptx).unwrap().kernels.remove(0);
    let at_least = 4 * (100 - 32);
    assert!(kernel.registers <= 32 && kernel.stack_bytes >= at_least, "{kernel:?}");
    assert!(kernel.spills.unwrap().store_bytes >= at_least, "{kernel:?}");
}

#[test]
#[ignore = "needs ptxas"]
fn a_refusal_names_the_line_of_the_audited_text() {
    let dump =
        include_str!("../audit/tests/fixtures/both.dump").replace("sqrt.rn.f64", "root.rn.f64");
    let line = 1 + dump.lines().position(|line| line.contains("root.rn")).unwrap();
    let error = resources(&dump).unwrap_err().to_string();
    assert!(error.contains(&format!("line {line};")), "{error}");
}

#[test]
#[ignore = "needs ptxas"]
fn the_probes_of_the_approximate_instructions_assemble() {
    for instruction in helixfit_device::sfu::Instruction::ALL {
        assert_eq!(
            resources(&helixfit_device::sfu::probe_ptx(instruction)).unwrap().kernels[0].spills,
            NO_SPILLS
        );
    }
}
