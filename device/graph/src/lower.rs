//! From a program in float-float to one in `f32` alone. Each real becomes two, neighbours in
//! memory, and each operation what [`FloatFloat`] makes of it.

use helixfit_core::algebra::{Algebra, Ff32, Float, FloatFloat};

use super::{Address, Id, Int, Op, Program, Statement, Tracer, Type};

/// `program`, whose reals are [`Ff32`], in `f32`.
pub(super) fn lower(program: &Program) -> Program {
    Tracer::<f32>::record(program.name, program.ftz, |t| {
        for &buffer in &program.buffers {
            t.buffer(buffer);
        }
        Lowering { t, program, words: vec![Vec::new(); program.types.len()] }.block(&program.body);
    })
}

struct Lowering<'a, 't> {
    t: Tracer<'t, f32>,
    program: &'a Program,
    /// What each id has become: two ids for a real, and one otherwise.
    words: Vec<Vec<Id>>,
}

impl<'t> Lowering<'_, 't> {
    fn block(&mut self, statements: &[Statement]) {
        let t = self.t;
        for statement in statements {
            match statement {
                Statement::Let(id, op) => self.words[id.0 as usize] = self.compute(*op),
                Statement::Assign(variable, value) => {
                    for (to, from) in self.variable(*variable).into_iter().zip(self.all(&[*value]))
                    {
                        t.push(Statement::Assign(to, from));
                    }
                }
                Statement::Load(ids, address) => {
                    let words = ids.iter().flat_map(|&id| self.variable(id)).collect();
                    t.push(Statement::Load(words, self.address(address)));
                }
                Statement::Store(address, ids) => {
                    t.push(Statement::Store(self.address(address), self.all(ids)));
                }
                Statement::Prefetch(address, cache) => {
                    t.push(Statement::Prefetch(self.address(address), *cache))
                }
                Statement::If(flag, inner) => {
                    t.push(Statement::If(self.one(*flag), t.block(|| self.block(inner)).1));
                }
                Statement::Loop(inner) => t.push(Statement::Loop(t.block(|| self.block(inner)).1)),
                Statement::While(flag) => t.push(Statement::While(self.one(*flag))),
            }
        }
    }

    fn compute(&self, op: Op) -> Vec<Id> {
        let (t, one) = (self.t, |id| self.one(id));
        let pair = |[high, low]: [Id; 2]| FloatFloat { high: t.as_real(high), low: t.as_real(low) };
        let word = |id: Id, i: usize| self.words[id.0 as usize][i];
        let real = |id| pair([word(id, 0), word(id, 1)]);
        let result = match op {
            Op::Real(pattern) => pair(Ff32::from_pattern(pattern).map(|x| t.constant(x.into()))),
            Op::Constant(i) => pair([0, 1].map(|half| t.op(Op::Constant(2 * i + half)))),
            Op::Unary(op, x) => real(x).unary(op),
            Op::Binary(op, a, b) => real(a).binary(op, real(b)),
            Op::MulAdd(a, b, c) => real(a).mul_add(real(b), real(c)),
            Op::Bits(op, x) => real(x).field(op),
            Op::Select(mask, yes, no) => {
                pair([0, 1].map(|i| t.select(one(mask), word(yes, i), word(no, i))))
            }
            Op::IntToReal(n) => FloatFloat::exactly(t.as_real(t.op(Op::IntToReal(one(n))))),
            Op::Approximate(instruction, _) => unreachable!("{instruction:?} is for f32 alone"),
            Op::Call(call, ..) => unreachable!("no library has {call:?} for pairs"),

            Op::Compare(op, a, b) => return vec![real(a).compare(op, real(b)).flag()],
            Op::Logic(op, a, b) => return vec![t.logic(op, one(a), one(b))],
            Op::IntMulAdd(a, b, c) => return vec![t.op(Op::IntMulAdd(one(a), one(b), one(c)))],
            Op::RealToInt(x) => return vec![t.op(Op::RealToInt(word(x, 0)))],
            Op::IntMin(a, b) => return vec![t.op(Op::IntMin(one(a), one(b)))],
            Op::IntLess(a, b) => return vec![t.op(Op::IntLess(one(a), one(b)))],
            Op::Flag(_) | Op::Int(_) | Op::Size(_) | Op::Item | Op::Lane | Op::Slot => {
                return vec![t.op(op)];
            }
        };
        vec![result.high.value(), result.low.value()]
    }

    /// The words of a variable, which are declared when it is first set.
    fn variable(&mut self, id: Id) -> Vec<Id> {
        let (holds, words) = (self.program.types[id.0 as usize], &mut self.words[id.0 as usize]);
        words.resize_with(if holds == Type::Real { 2 } else { 1 }, || self.t.variable(holds));
        words.clone()
    }

    fn one(&self, id: Id) -> Id {
        self.words[id.0 as usize][0]
    }

    fn all(&self, ids: &[Id]) -> Vec<Id> {
        ids.iter().flat_map(|id| &self.words[id.0 as usize]).copied().collect()
    }

    fn address(&self, &Address { buffer, index, offset }: &Address) -> Address {
        let (t, index) = (self.t, self.one(index));
        if self.program.buffers[buffer.0].holds == Type::Real {
            Address { buffer, index: t.index(Int(index), 2, t.int(0)).0, offset: 2 * offset }
        } else {
            Address { buffer, index, offset }
        }
    }
}
