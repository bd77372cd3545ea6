//! Keeping the warps of a block in step, so that they share what is fetched of a long kernel.
//!
//! A warp that is by itself in a loop of some thousand instructions mostly waits for them.

use super::{Architecture, BLOCK, Emitter, put};
use crate::graph::{Program, Statement};

/// A program with this many values outgrows the nearest caches for instructions.
const LONG: usize = 2500;

/// Warps that diverge lose time at each barrier, which only so long a program wins back.
const LONG_IF_DIVERGING: usize = 7000;

/// One with this many outgrows them all, as those in float-float do.
const VERY_LONG: usize = 24_000;

/// How closely the warps of a block keep together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Not at all.
    Free,
    /// They start on neighbouring items at the same time. Those are alike, and take about as long.
    ByItems,
    /// They start each round of the outermost loops together too, in a block of so many threads.
    ByRounds(u32),
}

impl Pace {
    /// That for `program`. Before Volta, the lanes of a warp cannot wait apart.
    pub fn of(program: &Program, architecture: Architecture) -> Self {
        match program.types.len() {
            _ if architecture < Architecture::VOLTA => Self::Free,
            // All the threads that a multiprocessor has registers for.
            VERY_LONG.. => Self::ByRounds(2 * BLOCK),
            LONG..LONG_IF_DIVERGING if program.diverges => Self::ByItems,
            LONG.. => Self::ByRounds(BLOCK),
            _ => Self::Free,
        }
    }

    /// The threads of a block.
    pub fn threads(self) -> u32 {
        if let Self::ByRounds(threads) = self { threads } else { BLOCK }
    }
}

/// How many statements it comes to.
fn length(statement: &Statement) -> usize {
    match statement {
        Statement::If(_, inner) | Statement::Loop(inner) => inner.iter().map(length).sum(),
        _ => 1,
    }
}

impl Emitter<'_> {
    /// Prints the head of the loop over items. One thread takes the next for its warp, or the next few
    /// for its block.
    pub(super) fn take_an_item(&mut self) {
        let (taker, count) = match self.pace {
            Pace::Free => ("%lane", 1),
            pace => ("%int", pace.threads() / 32),
        };
        self.line("$NEXT:");
        put!(self, "mov.u32 %int, %tid.x");
        put!(self, "setp.eq.u32 %flag, {taker}, 0");
        put!(self, "ld.param.u64 %address, [next_item]");
        put!(self, "mov.u32 %item, 0");
        put!(self, "@%flag atom.global.add.u32 %item, [%address], {count}");
        if self.pace == Pace::Free {
            return put!(self, "shfl.sync.idx.b32 %item, %item, 0, 31, 0xffffffff");
        }
        put!(self, ".shared .u32 taken");
        put!(self, "@%flag st.shared.u32 [taken], %item");
        put!(self, "barrier.sync 0");
        put!(self, "ld.shared.u32 %item, [taken]");
        put!(self, "barrier.sync 0");
        put!(self, "shr.u32 %int, %int, 5");
        put!(self, "add.u32 %item, %item, %int");
    }

    /// Prints the kernel's body so that the warps of a block meet again after its longest loop.
    pub(super) fn body_in_two_parts(&mut self, body: &[Statement]) {
        let longest = (0..body.len()).max_by_key(|&position| length(&body[position]));
        let (first, second) = body.split_at(longest.map_or(0, |position| position + 1));
        self.block(first, "");
        put!(self, "barrier.sync 0");
        self.block(second, "");
    }

    /// Prints it so that all threads of a block start each round of its outermost loops
    /// together. A thread that has left a loop waits at its head for the others.
    pub(super) fn body_in_step(&mut self, body: &[Statement]) {
        put!(self, ".reg .pred %looping");
        for statement in body {
            let Statement::Loop(inner) = statement else {
                self.block(std::slice::from_ref(statement), "");
                continue;
            };
            let [head, left, end] = [(); 3].map(|()| self.label());
            put!(self, "mov.pred %looping, -1");
            self.line(format_args!("{head}:\n    .pragma \"nounroll\";"));
            put!(self, "barrier.red.or.pred %flag, 1, %looping");
            put!(self, "@!%flag bra {end}");
            put!(self, "@!%looping bra {head}");
            self.block(inner, &left);
            put!(self, "bra {head}");
            self.line(format_args!("{left}:"));
            put!(self, "mov.pred %looping, 0");
            put!(self, "bra {head}");
            self.line(format_args!("{end}:"));
        }
    }
}
