//! A function's FP64 instructions, with those of `sinf` and `cosf` told from the rest.

use super::mix::is_fp64;
use super::syntax::{Function, Instruction, Module, Place};
use super::{Finding, SourceLine};

/// π/2 · 2⁻⁶⁴ as an `f64`.
const QUADRANT_SCALE: &str = "0d3BF921FB54442D19";

pub fn findings(module: &Module<'_>, function: &Function<'_>) -> Vec<Finding> {
    let fp64: Vec<_> = function.instructions.iter().filter(|i| is_fp64(i)).collect();
    let slow: Vec<usize> =
        (0..fp64.len()).filter_map(|at| slow_path(&fp64, at)).flatten().collect();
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
            trig_slow_path: slow.contains(&index),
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
/// Returns their indices if the one `at` is such a product. They are followed by their registers,
/// so a programmer's own `double` on the same source line is not taken for them.
fn slow_path(fp64: &[&Instruction<'_>], at: usize) -> Option<[usize; 3]> {
    let product = fp64[at];
    if product.operation() != "mul" || !product.operand(2)?.eq_ignore_ascii_case(QUADRANT_SCALE) {
        return None;
    }
    let before = (0..at).rfind(|&i| fp64[i].operand(0) == product.operand(1))?;
    let after = (at + 1..fp64.len()).find(|&i| fp64[i].operand(1) == product.operand(0))?;
    let converts =
        |i: usize, types| fp64[i].operation() == "cvt" && fp64[i].opcode.ends_with(types);
    (converts(before, ".f64.s64") && converts(after, ".f32.f64")).then_some([before, at, after])
}
