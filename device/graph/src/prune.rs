//! Removing what no store depends on.

use super::{Id, Statement};

/// Prunes a program that has this many ids.
pub fn prune(body: &mut Vec<Statement>, ids: usize) {
    let mut live = Live { needed: vec![false; ids], grew: true };
    // A loop reads what its own end assigns, so one sweep is not enough.
    while std::mem::take(&mut live.grew) {
        live.mark(body);
    }
    live.sweep(body);
}

struct Live {
    needed: Vec<bool>,
    grew: bool,
}

impl Live {
    fn has(&self, id: Id) -> bool {
        self.needed[id.0 as usize]
    }

    fn need(&mut self, ids: impl IntoIterator<Item = Id>) {
        for id in ids {
            self.grew |= !std::mem::replace(&mut self.needed[id.0 as usize], true);
        }
    }

    fn matters(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Let(id, _) | Statement::Assign(id, _) => self.has(*id),
            Statement::Load(ids, _) => ids.iter().any(|&id| self.has(id)),
            Statement::If(_, block) => block.iter().any(|inner| self.matters(inner)),
            Statement::Store(..)
            | Statement::Prefetch(..)
            | Statement::Loop(_)
            | Statement::While(_) => true,
        }
    }

    fn mark(&mut self, block: &[Statement]) {
        for statement in block.iter().rev() {
            if !self.matters(statement) {
                continue;
            }
            match statement {
                Statement::Let(_, op) => self.need(op.operands()),
                Statement::Assign(_, id) | Statement::While(id) => self.need([*id]),
                Statement::Load(_, address) | Statement::Prefetch(address, _) => {
                    self.need([address.index])
                }
                Statement::Store(address, ids) => {
                    self.need(ids.iter().copied().chain([address.index]))
                }
                Statement::If(flag, inner) => {
                    self.need([*flag]);
                    self.mark(inner);
                }
                Statement::Loop(inner) => self.mark(inner),
            }
        }
    }

    fn sweep(&self, block: &mut Vec<Statement>) {
        block.retain(|statement| self.matters(statement));
        for statement in block {
            if let Statement::If(_, inner) | Statement::Loop(inner) = statement {
                self.sweep(inner);
            }
        }
    }
}
