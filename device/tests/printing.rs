//! What is left out of a printed kernel, and what only some cards are given.

use helixfit_core::algebra::Algebra;
use helixfit_core::batch::{GROUP, Stage};
use helixfit_core::fit::{Plan, Scope};
use helixfit_core::{proceed, when};
use helixfit_device::graph::{Int, Memory, Op, Program, Statement, Tracer, Type};
use helixfit_device::{kernels, ptx};

type Real<'t> = helixfit_core::algebra::Real<Tracer<'t, f32>>;

/// The kernel that writes `body` of each lane's number.
fn of_the_lane(body: impl for<'t> FnOnce(Real<'t>) -> Real<'t>) -> Program {
    Tracer::<f32>::trace("test", false, |t| {
        let (results, lane) = (t.buffer(kernels::output("results")), Int(t.op(Op::Lane)));
        t.store(results, lane, 0, &[body(t.as_real(t.op(Op::IntToReal(lane.0)))).value()]);
    })
}

fn run(program: &Program) -> [f32; GROUP] {
    let mut results = [f32::NAN; GROUP];
    program.interpret(1, &mut [Memory::Written(&mut results)], &[], &[]);
    results
}

fn count(block: &[Statement], wanted: &impl Fn(&Statement) -> bool) -> usize {
    let each = block.iter().map(|statement| match statement {
        Statement::If(_, inner) | Statement::Loop(inner) => count(inner, wanted),
        _ => usize::from(wanted(statement)),
    });
    each.sum()
}

fn fast(stage: Stage) -> Program {
    kernels::stage::<f32>(stage, &"fast".parse().unwrap(), Plan::Quick, Scope::default())
}

#[test]
fn values_that_are_needed_together_keep_registers_of_their_own() {
    let swaps = of_the_lane(|lane| {
        let start = (lane, lane + 100.0, lane + 200.0);
        let (_, a, b) =
            proceed!(lane.gt(0.0), start, |_, (left, a, b)| { ((left - 1.0, b, a), left.gt(1.0)) });
        let changed = when!(lane.lt(16.0), a, a * 2.0);
        changed + a - b + start.1
    });
    for (lane, result) in run(&swaps).into_iter().enumerate() {
        let (first, second) = (lane as f32 + 100.0, lane as f32 + 200.0);
        let (a, b) = if lane % 2 == 1 { (second, first) } else { (first, second) };
        assert_eq!(result, if lane < 16 { 2.0 * a } else { a } + a - b + first, "lane {lane}");
    }
}

#[test]
fn most_copies_of_the_filters_state_are_gone() {
    let program = fast(Stage::Fit);
    let is_copy = |statement: &Statement| match statement {
        Statement::Assign(to, _) => program.types[to.0 as usize] == Type::Real,
        _ => false,
    };
    let text = ptx::emit(&program, ptx::Architecture::TURING);
    let printed = text.lines().filter(|line| line.contains("mov.f32") && line.contains(", %x"));
    assert!(2 * printed.count() < count(&program.body, &is_copy));
}

#[test]
fn a_branch_does_not_ask_again_what_let_a_thread_in() {
    let program = of_the_lane(|lane| {
        let (low, high) = (lane.lt(8.0), lane.gt(3.0));
        when!(low & !high, lane, {
            when!(low, lane, lane + 1.0) + when!(high, lane.algebra().real(0.5), lane)
        })
    });
    assert!(matches!(program.body.iter().find(|it| matches!(it, Statement::If(..))),
        Some(Statement::If(_, inner)) if !inner.iter().any(|it| matches!(it, Statement::If(..)))));
    assert_eq!(run(&program)[2..6], [3.5, 4.5, 4.0, 5.0]);
}

#[test]
fn only_cards_from_ampere_on_fetch_into_the_near_cache() {
    for (capability, can) in [(61, false), (75, false), (80, true), (89, true), (120, true)] {
        let text = ptx::emit(&fast(Stage::Route), ptx::Architecture::for_card(capability));
        assert_eq!(text.contains("cp.async"), can, "{capability}");
    }
}
