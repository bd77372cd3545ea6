//! Counting what an interpreted kernel executes.

use std::collections::{BTreeMap, HashSet};

use helixfit_core::algebra::{Binary, Instruction, Unary};

use super::{BufferId, Op, Program, Statement, Type};

/// A card reads and writes its memory in sectors of this many bytes.
const SECTOR: usize = 32;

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
    /// Lanes that diverge wait for each other, so each operation counts as often as the lane that
    /// needed it most.
    pub operations: BTreeMap<Operation, u64>,
    /// The arithmetic that any warp reached, counted once: the code that has to be fetched.
    pub reached: BTreeMap<Operation, u64>,
    /// For each buffer, the bytes of the sectors that were read and of those that were written.
    /// Within an item a sector counts at most once each way.
    pub bytes: BTreeMap<&'static str, u64>,
}

/// A count under way.
pub(super) struct Tally<'a> {
    program: &'a Program,
    /// The operation of each value.
    kinds: Vec<Option<Operation>>,
    /// How often each value was computed, then the accesses and the branches.
    lane: Vec<u32>,
    warp: Vec<u32>,
    all: Vec<u64>,
    /// What this warp has touched: the buffer, the sector, and whether it was written.
    sectors: HashSet<(BufferId, usize, bool)>,
    bytes: BTreeMap<&'static str, u64>,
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
        let (lane, warp, all) = (vec![0; kinds.len()], vec![0; kinds.len()], vec![0; kinds.len()]);
        Self { program, kinds, lane, warp, all, sectors: HashSet::new(), bytes: BTreeMap::new() }
    }

    #[inline]
    pub fn note(&mut self, statement: &Statement) {
        let values = self.program.types.len();
        match statement {
            Statement::Let(id, _) => self.lane[id.0 as usize] += 1,
            Statement::Load(..) | Statement::Store(..) | Statement::Prefetch(_) => {
                self.lane[values] += 1
            }
            Statement::If(..) | Statement::While(_) => self.lane[values + 1] += 1,
            _ => {}
        }
    }

    /// Notes an access that starts at `element`. Being aligned, it stays within one sector.
    pub fn touch(&mut self, buffer: BufferId, element: usize, written: bool) {
        let declared = self.program.buffers[buffer.0];
        let size = if declared.holds == Type::Real && self.program.double { 8 } else { 4 };
        if self.sectors.insert((buffer, element * size / SECTOR, written)) {
            *self.bytes.entry(declared.name).or_default() += SECTOR as u64;
        }
    }

    pub fn end_lane(&mut self) {
        for (warp, lane) in self.warp.iter_mut().zip(&mut self.lane) {
            *warp = std::mem::take(lane).max(*warp);
        }
    }

    pub fn end_item(&mut self) {
        for (all, warp) in self.all.iter_mut().zip(&mut self.warp) {
            *all += u64::from(std::mem::take(warp));
        }
        self.sectors.clear();
    }

    pub fn finish(self) -> Executed {
        let mut executed =
            Executed { double: self.program.double, bytes: self.bytes, ..Executed::default() };
        for (kind, count) in self.kinds.into_iter().zip(self.all) {
            if let Some(kind) = kind.filter(|_| count > 0) {
                *executed.operations.entry(kind).or_default() += count;
                *executed.reached.entry(kind).or_default() += 1;
            }
        }
        executed
    }
}
