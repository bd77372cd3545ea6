//! Running a program on the CPU, one thread at a time. It is slow, and shows without a card that
//! tracing changed nothing.

use helixfit_core::algebra::{Float, Flushed, Native, Scalar};
use helixfit_core::batch::GROUP;

use super::executed::{Round, Tally};
use super::{Address, Cache, Executed, Id, Op, Program, Statement};

/// One buffer of a program.
#[derive(Debug)]
pub enum Memory<'a, F> {
    /// Reals that it only reads.
    Reals(&'a [F]),
    /// Integers that it only reads.
    Ints(&'a [u32]),
    /// Reals that it writes, and may read.
    Written(&'a mut [F]),
}

impl<F> Memory<'_, F> {
    fn len(&self) -> usize {
        match self {
            Self::Reals(reals) => reals.len(),
            Self::Ints(ints) => ints.len(),
            Self::Written(reals) => reals.len(),
        }
    }
}

impl Program {
    /// Does what a launch of one warp would do, and counts it. An address beyond its buffer is a panic.
    pub fn interpret<F: Float>(
        &self,
        items: u32,
        buffers: &mut [Memory<F>],
        sizes: &[u32],
        constants: &[F],
    ) -> Executed {
        let (values, registers) = (vec![0; self.types.len()], self.registers());
        let tally = Tally::new(self);
        let mut thread = Thread { values, registers, tally, item: 0, lane: 0, sizes, constants };
        for item in 0..items {
            for lane in 0..GROUP as u32 {
                (thread.item, thread.lane) = (item, lane);
                if self.ftz {
                    thread.run(Flushed(Scalar::<F>::NEW), &self.body, Round::default(), buffers);
                } else {
                    thread.run(Scalar::<F>::NEW, &self.body, Round::default(), buffers);
                }
            }
            thread.tally.end_item();
        }
        thread.tally.finish()
    }
}

struct Thread<'a, F> {
    /// The bit pattern in each register.
    values: Vec<u64>,
    /// That of each id. They are shared as on a card.
    registers: Vec<Id>,
    tally: Tally<'a>,
    item: u32,
    lane: u32,
    sizes: &'a [u32],
    constants: &'a [F],
}

impl<F: Float> Thread<'_, F> {
    fn get(&self, id: Id) -> u64 {
        self.values[self.registers[id.0 as usize].0 as usize]
    }

    fn set(&mut self, id: Id, pattern: u64) {
        self.values[self.registers[id.0 as usize].0 as usize] = pattern;
    }

    fn element(&mut self, address: &Address, round: Round, count: usize, written: bool) -> usize {
        let element = self.get(address.index) as usize + address.offset as usize;
        assert!(element.is_multiple_of(count), "{count} elements at {address:?} are not aligned");
        self.tally.touch(address, round, element, written);
        element
    }

    /// Returns false if the block's loop is to be left.
    fn run<A>(
        &mut self,
        algebra: A,
        block: &[Statement],
        round: Round,
        buffers: &mut [Memory<F>],
    ) -> bool
    where
        A: Native<Value = F, Flag = bool>,
    {
        self.tally.stretch(block, round);
        for (position, statement) in block.iter().enumerate() {
            match statement {
                Statement::Let(id, op) => self.set(*id, self.compute(algebra, *op)),
                Statement::Assign(id, value) => self.set(*id, self.get(*value)),
                Statement::Load(ids, address) => {
                    for (at, id) in (self.element(address, round, ids.len(), false)..).zip(ids) {
                        let pattern = match &buffers[address.buffer.0] {
                            Memory::Reals(reals) => reals[at].pattern(),
                            Memory::Written(reals) => reals[at].pattern(),
                            Memory::Ints(ints) => ints[at].into(),
                        };
                        self.set(*id, pattern);
                    }
                }
                Statement::Store(address, ids) => {
                    let Memory::Written(reals) = &mut buffers[address.buffer.0] else {
                        panic!("{address:?} is in a buffer that is only read");
                    };
                    for (at, &id) in (self.element(address, round, ids.len(), true)..).zip(ids) {
                        reals[at] = F::from_pattern(self.get(id));
                    }
                }
                Statement::Prefetch(address, Cache::Near) => {
                    let element = self.get(address.index) as usize + address.offset as usize;
                    assert!(
                        element < buffers[address.buffer.0].len(),
                        "{address:?} is beyond its buffer"
                    );
                }
                Statement::Prefetch(_, Cache::Far) => {}
                Statement::If(flag, inner) => {
                    if self.get(*flag) != 0 {
                        self.run(algebra, inner, round, buffers);
                    }
                }
                Statement::Loop(inner) => {
                    round.within().all(|round| self.run(algebra, inner, round, buffers));
                }
                Statement::While(flag) => {
                    if self.get(*flag) == 0 {
                        return false;
                    }
                }
            }
            if matches!(statement, Statement::If(..) | Statement::Loop(_) | Statement::While(_)) {
                self.tally.stretch(&block[position + 1..], round);
            }
        }
        true
    }

    fn compute<A: Native<Value = F, Flag = bool>>(&self, algebra: A, op: Op) -> u64 {
        let real = |id| F::from_pattern(self.get(id));
        let flag = |id| self.get(id) != 0;
        let int = |id| self.get(id) as u32;
        match op {
            Op::Real(pattern) => pattern,
            Op::Flag(value) => value.into(),
            Op::Int(value) => value.into(),
            Op::Constant(i) => self.constants[i].pattern(),
            Op::Size(i) => self.sizes[i].into(),
            Op::Item => self.item.into(),
            Op::Lane => self.lane.into(),
            Op::Slot => 0,
            Op::Unary(op, x) => algebra.unary(op, real(x)).pattern(),
            Op::Binary(op, a, b) => algebra.binary(op, real(a), real(b)).pattern(),
            Op::MulAdd(a, b, c) => algebra.mul_add(real(a), real(b), real(c)).pattern(),
            Op::Compare(op, a, b) => algebra.compare(op, real(a), real(b)).into(),
            Op::Logic(op, a, b) => algebra.logic(op, flag(a), flag(b)).into(),
            Op::Select(mask, yes, no) => self.get(if flag(mask) { yes } else { no }),
            Op::Bits(op, x) => algebra.bits(op, real(x)).pattern(),
            Op::Approximate(instruction, x) => algebra.approximate(instruction, real(x)).pattern(),
            Op::Call(call, a, b) => {
                F::narrow(call.evaluate(real(a).widen(), real(b).widen())).pattern()
            }
            Op::IntMulAdd(a, b, c) => int(a).wrapping_mul(int(b)).wrapping_add(int(c)).into(),
            Op::IntLess(a, b) => (int(a) < int(b)).into(),
            Op::RealToInt(x) => real(x).whole().into(),
            Op::IntMin(a, b) => int(a).min(int(b)).into(),
            Op::IntToReal(x) => F::narrow(int(x).into()).pattern(),
        }
    }
}
