//! Counting what an interpreted kernel executes.

use std::collections::{BTreeMap, HashSet};

use helixfit_core::algebra::{Binary, Instruction, Unary};

use super::{Address, BufferId, Op, Program, Statement, Type};

/// A card reads and writes its memory in sectors of this many bytes.
pub(super) const SECTOR: usize = 32;

/// Its caches have lines of this many, and serve one at a time.
pub(super) const LINE: usize = 128;

/// Operations that cost alike. Moves are free, and so are negations and absolute values, which
/// modify the operand of another instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    /// A sum, a product or a multiply-add.
    Arithmetic,
    /// Of two reals.
    Comparison,
    /// Between two reals.
    Selection,
    /// Correctly rounded.
    Division,
    /// Correctly rounded.
    Reciprocal,
    /// Correctly rounded.
    Root,
    /// An approximate sine or cosine.
    Trig,
    /// Any other approximate instruction.
    Special,
    /// To or from the fields of a real.
    Field,
    /// A constant of which the lower 32 of 64 bits are needed, so that no instruction can hold it.
    WideConstant,
    /// On flags, integers or a sign, and loads and stores.
    Simple,
    /// A condition that lanes may part on.
    Branch,
}

impl Operation {
    fn of(op: Op, double: bool) -> Option<Self> {
        Some(match op {
            Op::Unary(Unary::Neg | Unary::Abs, _) => return None,
            Op::Unary(Unary::Recip, _) => Self::Reciprocal,
            Op::Unary(Unary::Sqrt, _) => Self::Root,
            Op::Binary(Binary::Div, ..) => Self::Division,
            Op::Binary(Binary::CopySign, ..) => Self::Simple,
            Op::Binary(..) | Op::MulAdd(..) => Self::Arithmetic,
            Op::Compare(..) => Self::Comparison,
            Op::Select(..) => Self::Selection,
            Op::Approximate(Instruction::Sin | Instruction::Cos, _) => Self::Trig,
            Op::Approximate(..) => Self::Special,
            Op::Bits(..) => Self::Field,
            Op::Real(pattern) if double && pattern as u32 != 0 => Self::WideConstant,
            _ if op.operands().is_empty() => return None,
            _ => Self::Simple,
        })
    }
}

/// What warps did, summed over their items.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Executed {
    /// Whether the reals were `f64`.
    pub double: bool,
    /// Lanes that diverge wait for each other, so an operation counts once for each round of its
    /// loops in which any lane needed it.
    pub operations: BTreeMap<Operation, u64>,
    /// The arithmetic that any warp reached, counted once: the code that has to be fetched.
    pub reached: BTreeMap<Operation, u64>,
    /// For each buffer, the bytes of the sectors that were read and of those that were written.
    /// Within an item a sector counts at most once each way.
    pub bytes: BTreeMap<&'static str, u64>,
    /// The lines of the cache that each load and each store of a warp touched, summed.
    pub lines: u64,
}

/// A count under way.
pub(super) struct Tally<'a> {
    program: &'a Program,
    /// The operation of each value.
    kinds: Vec<Option<Operation>>,
    /// How often each value was computed, then the accesses and the branches.
    counts: Vec<u64>,
    /// The stretches that this warp has run: where each starts, and in which round.
    stretches: HashSet<(*const Statement, Round)>,
    /// The lines that each of its accesses has touched in each round, and the sum for earlier warps.
    lines: HashSet<(*const Address, Round, usize)>,
    all_lines: u64,
    /// What this warp has touched: the buffer, the sector, and whether it was written.
    sectors: HashSet<(BufferId, usize, bool)>,
    bytes: BTreeMap<&'static str, u64>,
}

/// How often each of the loops around a statement has gone round, as one number.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Round(u64);

impl Round {
    /// Those of a loop that starts in this round. They differ until four loops are nested, or one
    /// goes round 65,000 times, and hardly ever collide after that.
    pub fn within(self) -> impl Iterator<Item = Self> {
        (0..).map(move |count| Self(self.0.wrapping_mul(65_537).wrapping_add(count)))
    }
}

impl<'a> Tally<'a> {
    pub fn new(program: &'a Program) -> Self {
        fn sort(block: &[Statement], double: bool, kinds: &mut [Option<Operation>]) {
            for statement in block {
                match statement {
                    Statement::Let(id, op) => kinds[id.0 as usize] = Operation::of(*op, double),
                    Statement::If(_, inner) | Statement::Loop(inner) => sort(inner, double, kinds),
                    _ => {}
                }
            }
        }
        let mut kinds = vec![None; program.types.len()];
        sort(&program.body, program.double, &mut kinds);
        kinds.extend([Some(Operation::Simple), Some(Operation::Branch)]);
        Self {
            program,
            counts: vec![0; kinds.len()],
            kinds,
            stretches: HashSet::new(),
            lines: HashSet::new(),
            all_lines: 0,
            sectors: HashSet::new(),
            bytes: BTreeMap::new(),
        }
    }

    /// Counts `statements` up to their first branch, unless another lane has run them in this `round`.
    pub fn stretch(&mut self, statements: &[Statement], round: Round) {
        if statements.is_empty() || !self.stretches.insert((statements.as_ptr(), round)) {
            return;
        }
        let values = self.program.types.len();
        for statement in statements {
            match statement {
                Statement::Let(id, _) => self.counts[id.0 as usize] += 1,
                Statement::Assign(..) => {}
                Statement::Load(..) | Statement::Store(..) | Statement::Prefetch(..) => {
                    self.counts[values] += 1
                }
                Statement::If(..) | Statement::While(_) => {
                    self.counts[values + 1] += 1;
                    break;
                }
                Statement::Loop(_) => break,
            }
        }
    }

    /// Notes an access that starts at `element`. Being aligned, it stays within one sector.
    pub fn touch(&mut self, address: &Address, round: Round, element: usize, written: bool) {
        let buffer = address.buffer;
        let declared = self.program.buffers[buffer.0];
        let size = if declared.holds == Type::Real && self.program.double { 8 } else { 4 };
        self.lines.insert((address, round, element * size / LINE));
        if self.sectors.insert((buffer, element * size / SECTOR, written)) {
            *self.bytes.entry(declared.name).or_default() += SECTOR as u64;
        }
    }

    pub fn end_item(&mut self) {
        self.stretches.clear();
        self.sectors.clear();
        self.all_lines += self.lines.drain().count() as u64;
    }

    pub fn finish(self) -> Executed {
        let Self { program, bytes, all_lines: lines, .. } = self;
        let mut executed = Executed { double: program.double, bytes, lines, ..Executed::default() };
        for (kind, count) in self.kinds.into_iter().zip(self.counts) {
            if let Some(kind) = kind.filter(|_| count > 0) {
                *executed.operations.entry(kind).or_default() += count;
                *executed.reached.entry(kind).or_default() += 1;
            }
        }
        executed
    }
}
