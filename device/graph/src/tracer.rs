//! The algebra whose numbers are nodes of a graph.

use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;

use helixfit_core::algebra::{
    Algebra, Binary, Bits, Comparison, Float, Instruction, Logic, Mask, Native, Real, Record, Unary,
};

use super::{Address, Buffer, BufferId, Cache, Id, Op, Program, Statement, Type, lower, prune};

/// A program being recorded.
#[derive(Debug, Default)]
pub struct Tape {
    /// For each id, its type, and its operation unless it is a variable or a load.
    pub(super) values: Vec<(Type, Option<Op>)>,
    /// The open blocks, outermost first.
    pub(super) blocks: Vec<Block>,
    buffers: Vec<Buffer>,
    /// Whether elementary functions are recorded as calls, and not step by step.
    pub(super) calls_library: bool,
}

#[derive(Debug, Default)]
pub(super) struct Block {
    pub statements: Vec<Statement>,
    /// What has been computed here, and need not be again.
    known: HashMap<Op, Id>,
    /// The flags whose value follows from a thread's being here.
    given: HashMap<Id, bool>,
}

/// An [`Algebra`] that computes nothing, and records what it is asked to compute. Equal operations
/// are merged. Nothing else is simplified: even `0 · x` must keep its NaN and its sign.
#[derive(Clone, Copy, Debug)]
pub struct Tracer<'t, F> {
    pub(super) tape: &'t RefCell<Tape>,
    format: PhantomData<F>,
}

/// An integer in a traced program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int(pub Id);

impl<'t, F: Float> Tracer<'t, F> {
    /// The most elements that one load or store moves.
    pub const VECTOR: usize = 16 / size_of::<F>();

    /// Records the kernel that `body` describes. Its reals are the words of `F`.
    pub fn trace(name: &'static str, ftz: bool, body: impl FnOnce(Tracer<'_, F>)) -> Program {
        let program = Self::record(name, ftz, body);
        if F::DIGITS > F::Word::DIGITS { lower::lower(&program) } else { program }
    }

    pub(super) fn record(
        name: &'static str,
        ftz: bool,
        body: impl FnOnce(Tracer<'_, F>),
    ) -> Program {
        let tape = RefCell::new(Tape::default());
        let tracer = Tracer { tape: &tape, format: PhantomData };
        let ((), mut body) = tracer.block(|| body(tracer));
        let Tape { values, buffers, .. } = tape.into_inner();
        prune::prune(&mut body, values.len());

        let count = |position: fn(Op) -> Option<usize>| {
            values.iter().filter_map(|(_, op)| position((*op)?)).max().map_or(0, |last| last + 1)
        };
        Program {
            diverges: false,
            name,
            double: F::DIGITS > f32::MANTISSA_DIGITS,
            ftz,
            buffers,
            sizes: count(|op| if let Op::Size(i) = op { Some(i) } else { None }),
            constants: count(|op| if let Op::Constant(i) = op { Some(i) } else { None }),
            types: values.iter().map(|&(holds, _)| holds).collect(),
            body,
        }
    }

    /// Declares the kernel's next buffer.
    pub fn buffer(self, buffer: Buffer) -> BufferId {
        let buffers = &mut self.tape.borrow_mut().buffers;
        buffers.push(buffer);
        BufferId(buffers.len() - 1)
    }

    /// The value of `op`, computed here unless an open block already has it.
    #[inline(never)]
    pub fn op(self, op: Op) -> Id {
        let tape = &mut *self.tape.borrow_mut();
        if let Some(&id) = tape.blocks.iter().find_map(|block| block.known.get(&op)) {
            return id;
        }
        let id = Id(tape.values.len() as u32);
        tape.values.push((op.result(), Some(op)));
        let block = tape.blocks.last_mut().expect("a block is open while tracing");
        block.statements.push(Statement::Let(id, op));
        block.known.insert(op, id);
        id
    }

    /// A constant integer.
    pub fn int(self, n: usize) -> Int {
        Int(self.op(Op::Int(n as u32)))
    }

    /// `a · factor + addend`
    pub fn index(self, a: Int, factor: usize, addend: Int) -> Int {
        Int(self.op(Op::IntMulAdd(a.0, self.int(factor).0, addend.0)))
    }

    /// Reads `count` neighbouring elements, from element `index + offset` of `buffer` on.
    pub fn load(self, buffer: BufferId, index: Int, offset: usize, count: usize) -> Vec<Id> {
        let holds = self.tape.borrow().buffers[buffer.0].holds;
        let ids: Vec<Id> = (0..count).map(|_| self.variable(holds)).collect();
        let address = Address { buffer, index: index.0, offset: offset as u32 };
        self.push(Statement::Load(ids.clone(), address));
        ids
    }

    /// Writes neighbouring elements, from element `index + offset` of `buffer` on.
    pub fn store(self, buffer: BufferId, index: Int, offset: usize, values: &[Id]) {
        let address = Address { buffer, index: index.0, offset: offset as u32 };
        self.push(Statement::Store(address, values.to_vec()));
    }

    /// Hints that element `index + offset` of `buffer` will soon be read.
    pub fn prefetch(self, buffer: BufferId, index: Int, offset: usize, cache: Cache) {
        let address = Address { buffer, index: index.0, offset: offset as u32 };
        self.push(Statement::Prefetch(address, cache));
    }

    pub(super) fn variable(self, holds: Type) -> Id {
        let values = &mut self.tape.borrow_mut().values;
        values.push((holds, None));
        Id(values.len() as u32 - 1)
    }

    pub(super) fn push(self, statement: Statement) {
        let mut tape = self.tape.borrow_mut();
        tape.blocks.last_mut().expect("a block is open while tracing").statements.push(statement);
    }

    /// Records `body` as a block of its own.
    pub(super) fn block<T>(self, body: impl FnOnce() -> T) -> (T, Vec<Statement>) {
        self.tape.borrow_mut().blocks.push(Block::default());
        let result = body();
        (result, self.tape.borrow_mut().blocks.pop().expect("it was just opened").statements)
    }

    /// The value of a flag that is known while tracing.
    pub(super) fn known(self, flag: Id) -> Option<bool> {
        let tape = self.tape.borrow();
        match tape.values[flag.0 as usize] {
            (_, Some(Op::Flag(value))) => Some(value),
            _ => tape.blocks.iter().find_map(|block| block.given.get(&flag).copied()),
        }
    }

    /// Notes that `flag` has this `value` in the rest of the open block, and what follows from that.
    pub(super) fn grant(self, flag: Id, value: bool) {
        let op = self.tape.borrow().values[flag.0 as usize].1;
        match (op, value) {
            (Some(Op::Logic(Logic::And, a, b)), true)
            | (Some(Op::Logic(Logic::Or, a, b)), false) => {
                self.grant(a, value);
                self.grant(b, value);
            }
            (Some(Op::Logic(Logic::Xor, a, b)), _) if self.known(b) == Some(true) => {
                self.grant(a, !value)
            }
            _ => {}
        }
        let mut tape = self.tape.borrow_mut();
        tape.blocks.last_mut().expect("a block is open while tracing").given.insert(flag, value);
    }

    /// An id as a number.
    pub fn as_real(self, id: Id) -> Real<Self> {
        Real::new(self, id)
    }
}

// Tracing is quick in any case, and to inline it would only make the build slow.
impl<F: Float> Algebra for Tracer<'_, F> {
    type Value = Id;
    type Flag = Id;
    type Functions = Self;
    const DIGITS: u32 = F::DIGITS;

    #[inline(never)]
    fn constant(self, x: f64) -> Id {
        self.op(Op::Real(F::narrow(x).pattern()))
    }

    #[inline(never)]
    fn unary(self, op: Unary, x: Id) -> Id {
        self.op(Op::Unary(op, x))
    }

    #[inline(never)]
    fn binary(self, op: Binary, a: Id, b: Id) -> Id {
        self.op(Op::Binary(op, a, b))
    }

    #[inline(never)]
    fn mul_add(self, a: Id, b: Id, c: Id) -> Id {
        self.op(Op::MulAdd(a, b, c))
    }

    #[inline(never)]
    fn compare(self, op: Comparison, a: Id, b: Id) -> Id {
        self.op(Op::Compare(op, a, b))
    }

    #[inline(never)]
    fn flag(self, value: bool) -> Id {
        self.op(Op::Flag(value))
    }

    #[inline(never)]
    fn logic(self, op: Logic, a: Id, b: Id) -> Id {
        let (other, known) = match (self.known(a), self.known(b)) {
            (_, Some(known)) => (a, known),
            (Some(known), _) => (b, known),
            _ => return self.op(Op::Logic(op, a, b)),
        };
        match (op, known, self.known(other)) {
            (Logic::And, true, _) | (Logic::Or | Logic::Xor, false, _) => other,
            (Logic::And | Logic::Or, ..) => self.flag(known),
            (Logic::Xor, true, Some(other)) => self.flag(!other),
            (Logic::Xor, true, None) => self.op(Op::Logic(op, a, b)),
        }
    }

    #[inline(never)]
    fn select(self, mask: Id, yes: Id, no: Id) -> Id {
        match self.known(mask) {
            Some(false) => no,
            None if yes != no => self.op(Op::Select(mask, yes, no)),
            _ => yes,
        }
    }

    fn any(self, mask: Id) -> bool {
        self.known(mask) != Some(false)
    }

    fn assume(self, lanes: Id) {
        self.grant(lanes, true);
    }

    fn rounder(self) -> f64 {
        F::ROUNDER
    }

    fn approximate(self, instruction: Instruction, x: Id) -> Id {
        self.op(Op::Approximate(instruction, x))
    }

    #[inline(never)]
    fn isolated<T>(self, block: impl FnOnce() -> T) -> T {
        block()
    }

    fn when<R: Record<Self>>(self, mask: Mask<Self>, old: R, block: impl FnOnce() -> R) -> R {
        match self.known(mask.flag()) {
            Some(false) => old,
            Some(true) => block(),
            None => self.branch(mask.flag(), old, block),
        }
    }

    fn change<S: Record<Self>, R: Record<Self>>(
        self,
        mask: Mask<Self>,
        state: &mut S,
        old: R,
        block: impl FnOnce(&mut S) -> R,
    ) -> R {
        let (mut changed, result) = (*state, old);
        let (changed, result) = self.when(mask, (*state, result), || {
            let result = block(&mut changed);
            (changed, result)
        });
        *state = changed;
        result
    }

    fn repeat<R: Record<Self>>(
        self,
        limit: u32,
        active: Mask<Self>,
        state: R,
        mut body: impl FnMut(R) -> (R, Mask<Self>),
    ) -> R {
        if limit == u32::MAX {
            return self.iterate(active, state, body);
        }
        let rounds = self.int(0)..self.int(limit as usize);
        self.count(rounds, active, state, |_, state| body(state))
    }
}

impl<F: Float> Native for Tracer<'_, F> {
    type Float = F;

    fn bits(self, op: Bits, x: Id) -> Id {
        self.op(Op::Bits(op, x))
    }
}
