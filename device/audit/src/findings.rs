//! A function's FP64 instructions, with those of `sinf` and `cosf` told from the rest.

use foldhash::HashMap;

use super::mix::is_fp64;
use super::syntax::{Function, Instruction, Module, Place};
use super::{Finding, SourceLine};

/// π/2 · 2⁻⁶⁴ as an `f64`.
const QUADRANT_SCALE: &str = "0d3BF921FB54442D19";

pub fn findings(module: &Module<'_>, function: &Function<'_>) -> Vec<Finding> {
    let fp64: Vec<_> = function.instructions.iter().filter(|i| is_fp64(i)).collect();
    let slow = slow_paths(&fp64);
    // Line 0 marks code that the compiler cannot put on any line.
    let source_line = |place: Place| {
        let file = module.files.get(&place.file).filter(|_| place.line != 0)?;
        Some(SourceLine { file: file.replace(r"\\", "/"), line: place.line })
    };
    (fp64.iter().enumerate())
        .map(|(index, instruction)| Finding {
            opcode: instruction.opcode.clone(),
            ptx_line: instruction.line,
            source: instruction.origin.and_then(|origin| source_line(origin.place)),
            inlined_at: instruction.origin.and_then(|origin| source_line(origin.inlined_at?)),
            trig_slow_path: slow[index],
        })
        .collect()
}

/// For a huge argument, `sinf`, `cosf`, `sincosf` and `tanf` find the angle within a quadrant as a
/// 64-bit integer, and make radians of it in three instructions:
///
/// ```text
/// cvt.rn.f64.s64  %a, %fraction;
/// mul.f64         %b, %a, 0d3BF921FB54442D19;
/// cvt.rn.f32.f64  %angle, %b;
/// ```
///
/// Says for each instruction whether it is one of those. They are followed by their registers, so a
/// programmer's own `double` on the same source line is not taken for them.
fn slow_paths(fp64: &[&Instruction<'_>]) -> Vec<bool> {
    let converts =
        |i: usize, types| fp64[i].operation() == "cvt" && fp64[i].opcode.ends_with(types);
    let mut slow = vec![false; fp64.len()];
    // By register: the instruction that wrote it last, and the first two of a slow path that wait
    // for it to be read.
    let (mut writers, mut begun) = (HashMap::default(), HashMap::<_, [usize; 2]>::default());
    for (at, instruction) in fp64.iter().enumerate() {
        let [target, source, factor] = [0, 1, 2].map(|index| instruction.operand(index));
        if let Some([before, product]) = begun.remove(&source).filter(|_| converts(at, ".f32.f64"))
        {
            (slow[before], slow[product], slow[at]) = (true, true, true);
        }
        if instruction.operation() == "mul"
            && factor.is_some_and(|factor| factor.eq_ignore_ascii_case(QUADRANT_SCALE))
            && let Some(&before) = writers.get(&source).filter(|&&it| converts(it, ".f64.s64"))
        {
            begun.insert(target, [before, at]);
        }
        writers.insert(target, at);
    }
    slow
}
