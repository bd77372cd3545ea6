//! The C++ for each operation.

use helixfit_core::algebra::{Binary, Bits, Comparison, Logic, Unary};

use super::{Printer, name};
use crate::graph::{Call, Op, Type};

impl Printer<'_> {
    pub(super) fn expression(&self, op: Op) -> String {
        let operands: Vec<String> = op.operands().into_iter().map(name).collect();
        let [a, b, c] = [0, 1, 2].map(|i| operands.get(i).map_or("", String::as_str));
        // The suffix of single precision's functions and literals.
        let f = if self.program.double { "" } else { "f" };
        match op {
            Op::Real(pattern) => self.literal(pattern),
            Op::Flag(value) => value.to_string(),
            Op::Int(value) => format!("{value}u"),
            Op::Constant(i) => format!("constant{i}"),
            Op::Size(i) => format!("size{i}"),
            Op::Item => "item".into(),
            Op::Lane => "lane".into(),
            Op::Slot => "slot".into(),
            Op::Unary(Unary::Neg, _) => format!("-{a}"),
            Op::Unary(Unary::Abs, _) => format!("fabs{f}({a})"),
            Op::Unary(Unary::Sqrt, _) => format!("sqrt{f}({a})"),
            Op::Unary(Unary::Recip, _) => format!("1.0{f} / {a}"),
            Op::Binary(Binary::Add, ..) => format!("{a} + {b}"),
            Op::Binary(Binary::Sub, ..) => format!("{a} - {b}"),
            Op::Binary(Binary::Mul, ..) => format!("{a} * {b}"),
            Op::Binary(Binary::Div, ..) => format!("{a} / {b}"),
            Op::Binary(Binary::CopySign, ..) => format!("copysign{f}({a}, {b})"),
            Op::MulAdd(..) => format!("fma{f}({a}, {b}, {c})"),
            Op::Compare(Comparison::Less, ..) | Op::IntLess(..) => format!("{a} < {b}"),
            Op::Compare(Comparison::LessOrEqual, ..) => format!("{a} <= {b}"),
            Op::Compare(Comparison::Equal, ..) => format!("{a} == {b}"),
            Op::Logic(Logic::And, ..) => format!("{a} & {b}"),
            Op::Logic(Logic::Or, ..) => format!("{a} | {b}"),
            Op::Logic(Logic::Xor, ..) => format!("{a} != {b}"),
            Op::Select(..) => format!("{a} ? {b} : {c}"),
            Op::Bits(op, _) => self.bits(op, a),
            Op::Approximate(instruction, _) => format!(
                r#"[=] {{ float y; asm("{} %0, %1;" : "=f"(y) : "f"({a})); return y; }}()"#,
                instruction
            ),
            Op::Call(Call::Sin, ..) => format!("sin{f}({a})"),
            Op::Call(Call::Cos, ..) => format!("cos{f}({a})"),
            Op::Call(Call::Atan2, ..) => format!("atan2{f}({a}, {b})"),
            Op::Call(Call::Log, ..) => format!("log{f}({a})"),
            Op::Call(Call::Tanh, ..) => format!("tanh{f}({a})"),
            Op::IntMulAdd(..) => format!("{a} * {b} + {c}"),
            Op::RealToInt(_) => format!("__{}2uint_rz({a})", self.type_name(Type::Real)),
            Op::IntMin(..) => format!("min({a}, {b})"),
            Op::IntToReal(_) => format!("{}({a})", self.type_name(Type::Real)),
        }
    }

    /// The digits that restore a number, or its bits if it has no digits.
    fn literal(&self, pattern: u64) -> String {
        let (double, single) = (f64::from_bits(pattern), f32::from_bits(pattern as u32));
        match self.program.double {
            true if double.is_finite() => format!("{double:e}"),
            true => format!("__longlong_as_double({pattern:#x}ull)"),
            false if single.is_finite() => format!("{single:e}f"),
            false => format!("__int_as_float({pattern:#x})"),
        }
    }

    fn bits(&self, op: Bits, x: &str) -> String {
        let (real, int, shift, bias) = match self.program.double {
            true => ("double", "longlong", 52, 1023u64),
            false => ("float", "int", 23, 127),
        };
        let (pattern, number) = (format!("__{real}_as_{int}({x})"), format!("__{int}_as_{real}"));
        let (field, fraction, one) = (2 * bias + 1, (1u64 << shift) - 1, bias << shift);
        match op {
            Bits::Exponent => format!("{real}(int(({pattern} >> {shift}) & {field}) - {bias})"),
            Bits::Significand => format!("{number}(({pattern} & {fraction:#x}) | {one:#x})"),
            Bits::PowerOfTwo => format!("{number}(((int({x}) + {bias}ull) & {field}) << {shift})"),
        }
    }
}
