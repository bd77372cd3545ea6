//! Counting the instructions that an interpreted kernel executes.

use helixfit_core::algebra::{Binary, Instruction, Unary};

use super::{Op, Program, Statement};

/// The operations that warps executed. Lanes that diverge wait for each other, so each operation
/// counts as often as the lane that needed it most. Constants, moves and branches are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Executed {
    /// Sums, products, comparisons, selections and integer operations.
    pub simple: u64,
    /// Correctly rounded divisions, reciprocals and square roots.
    pub exact: u64,
    /// Approximate sines and cosines.
    pub trig: u64,
    /// The other approximate instructions.
    pub special: u64,
    /// Loads and stores.
    pub memory: u64,
}

impl Executed {
    /// A model of the cost in `f32`: the machine instructions that they become. ptxas makes about
    /// ten of an exact division or root on its fast path, and two of an approximate sine. It knows
    /// nothing of latency, occupancy or caches.
    pub fn instructions(&self) -> u64 {
        self.simple + 10 * self.exact + 2 * self.trig + self.special + self.memory
    }

    pub(super) fn add(&mut self, block: &[Statement], warp: &Runs) {
        self.memory += u64::from(warp.accesses);
        self.add_operations(block, warp);
    }

    fn add_operations(&mut self, block: &[Statement], warp: &Runs) {
        for statement in block {
            match statement {
                Statement::Let(id, op) => {
                    if let Some(count) = self.class_of(*op) {
                        *count += u64::from(warp.values[id.0 as usize]);
                    }
                }
                Statement::If(_, inner) | Statement::Loop(inner) => {
                    self.add_operations(inner, warp)
                }
                _ => {}
            }
        }
    }

    fn class_of(&mut self, op: Op) -> Option<&mut u64> {
        match op {
            // These two are modifiers of another instruction's operand.
            Op::Unary(Unary::Neg | Unary::Abs, _) => None,
            Op::Unary(..) | Op::Binary(Binary::Div, ..) => Some(&mut self.exact),
            Op::Approximate(Instruction::Sin | Instruction::Cos, _) => Some(&mut self.trig),
            Op::Approximate(..) => Some(&mut self.special),
            _ if op.operands().is_empty() => None,
            _ => Some(&mut self.simple),
        }
    }
}

/// How often a thread or a warp computed each value, and went to memory.
pub(super) struct Runs {
    values: Vec<u32>,
    accesses: u32,
}

impl Runs {
    pub fn new(program: &Program) -> Self {
        Self { values: vec![0; program.types.len()], accesses: 0 }
    }

    #[inline]
    pub fn note(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(id, _) => self.values[id.0 as usize] += 1,
            Statement::Load(..) | Statement::Store(..) => self.accesses += 1,
            _ => {}
        }
    }

    /// Takes one more `lane` into this warp, and clears it for the next.
    pub fn take_in(&mut self, lane: &mut Self) {
        self.accesses = self.accesses.max(std::mem::take(&mut lane.accesses));
        for (warp, lane) in self.values.iter_mut().zip(&mut lane.values) {
            *warp = std::mem::take(lane).max(*warp);
        }
    }
}
