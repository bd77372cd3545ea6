//! The model's table of machine instructions, against `ptxas` and `nvdisasm`. Each is on the `PATH`,
//! or named by `PTXAS` and `NVDISASM`.

use std::process::Command;

use helixfit_core::algebra::{Binary, Bits, Comparison, Float, Instruction, Unary};
use helixfit_core::batch::Stage;
use helixfit_device::cost::Mix;
use helixfit_device::graph::{Id, Int, Memory, Op, Operation, Program, Tracer, Type};
use helixfit_device::kernels::{input, output};
use helixfit_device::{kernels, ptx};

const ARCHITECTURES: [&str; 5] = ["sm_75", "sm_80", "sm_86", "sm_89", "sm_90"];
const LINKS: usize = 16;

fn tool(name: &str, arguments: &[&str], folder: &tempfile::TempDir) -> String {
    let program = std::env::var_os(name.to_uppercase()).unwrap_or(name.into());
    let output = Command::new(program).args(arguments).current_dir(folder).output().expect(name);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The instructions of `program`, but for the blocks that call a slow path.
fn assembled(program: &Program, architecture: &str) -> Mix {
    let folder = tempfile::tempdir().unwrap();
    let text = ptx::emit(program, architecture.parse().unwrap());
    std::fs::write(folder.path().join("k.ptx"), text).unwrap();
    tool("ptxas", &["--gpu-name", architecture, "k.ptx", "-o", "k.cubin"], &folder);

    let mut blocks = vec![Vec::new()];
    let listing = tool("nvdisasm", &["--print-code", "k.cubin"], &folder);
    for line in listing.lines() {
        let words = line.trim().strip_prefix("/*").unwrap_or_default().split_whitespace();
        let opcode = words.skip(1).find(|word| !word.starts_with('@'));
        let opcode = opcode.and_then(|word| word.split(['.', ';']).next());
        blocks.last_mut().unwrap().extend(opcode);
        if line.ends_with(':') || opcode == Some("BRA") {
            blocks.push(Vec::new());
        }
    }
    let mut mix = Mix::default();
    for &opcode in blocks.iter().filter(|block| !block.contains(&"CALL")).flatten() {
        match opcode {
            "FADD" | "FMUL" | "FFMA" => mix.fp32 += 1.0,
            "DADD" | "DMUL" | "DFMA" | "DSETP" => mix.fp64 += 1.0,
            "MUFU" => mix.special += 1.0,
            "NOP" => {}
            _ => mix.other += 1.0,
        }
    }
    mix
}

/// The operation under test, on a running value and two fixed ones.
type Link = fn(&dyn Fn(Op) -> Id, [Id; 3]) -> Op;

/// `link` so many times, each on the result of the one before.
fn chain<F: Float>(link: Link, links: usize) -> Program {
    Tracer::<F>::trace("chain", false, |t| {
        let (from, to) = (t.buffer(input("from", Type::Real)), t.buffer(output("to")));
        let lane = Int(t.op(Op::Lane));
        let [mut x, y, z] = [0, 32, 64].map(|offset| t.load(from, lane, offset, 1)[0]);
        for _ in 0..links {
            // Something in between, or the assembler would shorten the chain.
            let between = t.op(Op::Binary(Binary::Add, x, z));
            x = t.op(link(&|op| t.op(op), [between, y, z]));
        }
        t.store(to, lane, 0, &[x]);
    })
}

fn modelled<F: Float>(program: &Program) -> Mix {
    let (from, mut to) = ([F::narrow(1.5); 96], [F::default(); 32]);
    let buffers = &mut [Memory::Reals(&from), Memory::Written(&mut to)];
    let executed = program.interpret(1, buffers, &[], &[]);
    Mix::of(&executed.operations, executed.double)
}

/// The links whose table is wrong. What the arithmetic units get must be right to the instruction;
/// moves vary with the architecture, so the total may be off by two.
fn mismatches<F: Float>(links: &[(&str, Link)]) -> Vec<String> {
    let mut wrong = Vec::new();
    for (name, link) in links {
        let [short, long] = [LINKS, 2 * LINKS].map(|links| chain::<F>(*link, links));
        let one = |count: &dyn Fn(&Program) -> Mix| {
            (count(&long) + count(&short) * -1.0) * (1.0 / LINKS as f64)
        };
        let model = one(&modelled::<F>);
        for architecture in ARCHITECTURES {
            let real = one(&|program| assembled(program, architecture));
            let units = |mix: Mix| [mix.fp32, mix.fp64, mix.special];
            if units(real) != units(model) || (real.total() - model.total()).abs() > 2.0 {
                wrong.push(format!("{name} on {architecture}: {real:?}, not {model:?}"));
            }
        }
    }
    wrong
}

const EXACT: [(&str, Link); 7] = [
    ("multiply-add", |_, [x, y, z]| Op::MulAdd(x, y, z)),
    ("division", |_, [x, y, _]| Op::Binary(Binary::Div, y, x)),
    ("reciprocal", |_, [x, ..]| Op::Unary(Unary::Recip, x)),
    ("root", |_, [x, ..]| Op::Unary(Unary::Sqrt, x)),
    ("selection", |op, [x, y, z]| Op::Select(op(Op::Compare(Comparison::Less, x, y)), x, z)),
    ("sign", |_, [x, y, _]| Op::Binary(Binary::CopySign, x, y)),
    ("exponent", |_, [x, ..]| Op::Bits(Bits::Exponent, x)),
];

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn the_table_has_the_instructions_of_f32() {
    let approximate: [(&str, Link); 3] = [
        ("sine", |_, [x, ..]| Op::Approximate(Instruction::Sin, x)),
        ("rcp", |_, [x, ..]| Op::Approximate(Instruction::Rcp, x)),
        ("lg2", |_, [x, ..]| Op::Approximate(Instruction::Lg2, x)),
    ];
    let wrong = mismatches::<f32>(&[&EXACT[..], &approximate].concat());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn the_table_has_the_instructions_of_f64() {
    let wrong = mismatches::<f64>(&EXACT);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_warp_is_charged_for_each_sector_that_it_touches() {
    let (from, mut to) = ([1.5; 96], [0.0; 32]);
    let buffers = &mut [Memory::Reals(&from), Memory::Written(&mut to)];
    let executed = chain::<f64>(EXACT[0].1, 1).interpret(5, buffers, &[], &[]);
    assert_eq!(executed.bytes, [("from", 5 * 96 * 8), ("to", 5 * 32 * 8)].into());
}

#[test]
fn a_warp_goes_round_an_inner_loop_as_often_as_its_slowest_lane_needs_each_time() {
    // In round r, the inner loop of lane l goes round `from[32 r + l]` times.
    let program = Tracer::<f32>::trace("nested", false, |t| {
        let (from, to) = (t.buffer(input("from", Type::Real)), t.buffer(output("to")));
        let lane = Int(t.op(Op::Lane));
        let last =
            t.fold(t.int(0)..t.int(2), t.as_real(t.load(from, lane, 0, 1)[0]), |round, x| {
                let count =
                    Int(t.op(Op::RealToInt(t.load(from, t.index(round, 32, lane), 0, 1)[0])));
                t.fold(t.int(0)..count, x, |_, x| x.sqrt())
            });
        t.store(to, lane, 0, &[last.value()]);
    });
    let (mut from, mut to) = ([1.0_f32; 64], [0.0; 32]);
    (from[3], from[32 + 9]) = (5.0, 7.0);
    let buffers = &mut [Memory::Reals(&from), Memory::Written(&mut to)];
    let executed = program.interpret(1, buffers, &[], &[]);
    assert_eq!(executed.operations[&Operation::Root], 5 + 7);
    assert_eq!(executed.lines, 4);
}

#[test]
#[ignore = "needs ptxas and nvdisasm"]
fn routing_assembles_with_and_without_the_near_cache() {
    let (profile, scope) = ("fast".parse().unwrap(), Default::default());
    let program = kernels::stage::<f32>(Stage::Route, &profile, Default::default(), scope);
    for architecture in ARCHITECTURES {
        assert!(assembled(&program, architecture).total() > 1000.0, "{architecture}");
    }
}
