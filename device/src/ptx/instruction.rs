//! The PTX for each operation.

use helixfit_core::algebra::{Binary, Bits, Comparison, Logic, Unary};

use super::{Emitter, put};
use crate::graph::{Id, Op, Type};

impl Emitter<'_> {
    pub(super) fn instruction(&mut self, id: Id, op: Op) {
        let real = self.type_name(Type::Real);
        let ftz = if self.program.ftz { ".ftz" } else { "" };
        let rounded = |name: &str| format!("{name}.rn{ftz}.{real}");
        let result = self.register(id);
        let mut operands: Vec<String> = op.operands().iter().map(|&id| self.register(id)).collect();

        let mnemonic = match op {
            Op::Real(pattern) => {
                return put!(self, "mov.{real} {result}, {}", self.literal(pattern));
            }
            Op::Flag(value) => return put!(self, "mov.pred {result}, {}", -i32::from(value)),
            Op::Int(value) => return put!(self, "mov.u32 {result}, {value}"),
            Op::Constant(i) => return put!(self, "ld.param.{real} {result}, [constant{i}]"),
            Op::Size(i) => return put!(self, "ld.param.u32 {result}, [size{i}]"),
            Op::Item => return put!(self, "mov.u32 {result}, %item"),
            Op::Lane => return put!(self, "mov.u32 {result}, %lane"),
            Op::Slot => return put!(self, "mov.u32 {result}, %slot"),
            Op::Bits(op, _) => return self.bits(op, &result, &operands[0]),
            Op::Unary(Unary::Neg, _) => format!("neg{ftz}.{real}"),
            Op::Unary(Unary::Abs, _) => format!("abs{ftz}.{real}"),
            Op::Unary(Unary::Sqrt, _) => rounded("sqrt"),
            Op::Unary(Unary::Recip, _) => rounded("rcp"),
            Op::Binary(Binary::Add, ..) => rounded("add"),
            Op::Binary(Binary::Sub, ..) => rounded("sub"),
            Op::Binary(Binary::Mul, ..) => rounded("mul"),
            Op::Binary(Binary::Div, ..) => rounded("div"),
            Op::Binary(Binary::CopySign, ..) => {
                // PTX takes the sign first.
                operands.reverse();
                format!("copysign.{real}")
            }
            Op::MulAdd(..) => rounded("fma"),
            Op::Compare(Comparison::Less, ..) => format!("setp.lt{ftz}.{real}"),
            Op::Compare(Comparison::LessOrEqual, ..) => format!("setp.le{ftz}.{real}"),
            Op::Compare(Comparison::Equal, ..) => format!("setp.eq{ftz}.{real}"),
            Op::Logic(Logic::And, ..) => "and.pred".into(),
            Op::Logic(Logic::Or, ..) => "or.pred".into(),
            Op::Logic(Logic::Xor, ..) => "xor.pred".into(),
            Op::Select(..) => {
                // PTX takes the predicate last.
                operands.rotate_left(1);
                format!("selp.{real}")
            }
            Op::Approximate(instruction, _) => instruction.to_string(),
            Op::Call(call, ..) => panic!("PTX has no {call:?}: print this program as CUDA C++"),
            Op::IntMulAdd(..) => "mad.lo.u32".into(),
            Op::IntLess(..) => "setp.lt.u32".into(),
            Op::RealToInt(_) => format!("cvt.rzi.u32.{real}"),
            Op::IntMin(..) => "min.u32".into(),
            Op::IntToReal(_) => format!("cvt.rn.{real}.u32"),
        };
        put!(self, "{mnemonic} {result}, {}", operands.join(", "));
    }

    fn literal(&self, pattern: u64) -> String {
        if self.program.double { format!("0d{pattern:016X}") } else { format!("0f{pattern:08X}") }
    }

    fn bits(&mut self, op: Bits, result: &str, x: &str) {
        let (n, shift, bias) = if self.program.double { (64, 52, 1023u64) } else { (32, 23, 127) };
        let field = 2 * bias + 1;
        // 2^shift + bias. Beside 2^shift, a whole number sits in the lowest bits of the fraction.
        let large = (bias + shift) << shift;
        let biased = self.literal(large + bias);
        match op {
            Bits::Exponent => {
                put!(self, "mov.b{n} %bits, {x}");
                put!(self, "shr.u{n} %bits, %bits, {shift}");
                put!(self, "and.b{n} %bits, %bits, {field}");
                put!(self, "or.b{n} %bits, %bits, {large:#x}");
                put!(self, "mov.b{n} %real, %bits");
                put!(self, "sub.rn.f{n} {result}, %real, {biased}");
            }
            Bits::Significand => {
                put!(self, "mov.b{n} %bits, {x}");
                put!(self, "and.b{n} %bits, %bits, {:#x}", (1u64 << shift) - 1);
                put!(self, "or.b{n} %bits, %bits, {:#x}", bias << shift);
                put!(self, "mov.b{n} {result}, %bits");
            }
            Bits::PowerOfTwo => {
                put!(self, "add.rn.f{n} %real, {x}, {biased}");
                put!(self, "mov.b{n} %bits, %real");
                put!(self, "and.b{n} %bits, %bits, {field}");
                put!(self, "shl.b{n} %bits, %bits, {shift}");
                put!(self, "mov.b{n} {result}, %bits");
            }
        }
    }
}
