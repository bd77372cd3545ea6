//! Letting values share a register with the variables that they are assigned to or from.
//!
//! A filter's state goes through each branch and each loop as a copy. NVIDIA's compiler keeps many of
//! those copies, unless they have been removed before it sees them.

use std::collections::HashMap;
use std::mem::take;

use fixedbitset::FixedBitSet;

use super::{Id, Op, Program, Statement, Type};

impl Program {
    /// For each id, the one whose register it may use. Two ids share one only if neither is set while
    /// the other is still needed.
    pub fn registers(&self) -> Vec<Id> {
        let mut copies = Copies::default();
        copies.find(&self.body, &self.types, &mut FixedBitSet::with_capacity(self.types.len()));
        let none = FixedBitSet::with_capacity(copies.ids.len());
        copies.clashes = vec![none.clone(); copies.ids.len()];
        copies.needed_before(&self.body, none.clone(), &none);

        let mut registers: Vec<Id> = (0..self.types.len() as u32).map(Id).collect();
        for group in copies.merge() {
            let first = group.minimum().map(|member| copies.ids[member]);
            for member in group.ones() {
                registers[copies.ids[member].0 as usize] = first.expect("it has this member");
            }
        }
        registers
    }
}

/// The reals that are copied to or from. Each has a number, which is its place in `ids`.
#[derive(Default)]
struct Copies {
    ids: Vec<Id>,
    numbers: HashMap<Id, usize>,
    pairs: Vec<[usize; 2]>,
    /// For each, those that are still needed where it is set.
    clashes: Vec<FixedBitSet>,
}

impl Copies {
    /// Notes all copies but those of `constants`, which cost no register.
    fn find(&mut self, block: &[Statement], types: &[Type], constants: &mut FixedBitSet) {
        for statement in block {
            match *statement {
                Statement::Let(id, Op::Real(_) | Op::Constant(_)) => {
                    constants.insert(id.0 as usize)
                }
                Statement::Assign(to, from)
                    if types[to.0 as usize] == Type::Real && !constants[from.0 as usize] =>
                {
                    let pair = [to, from].map(|id| self.number(id));
                    self.pairs.push(pair);
                }
                Statement::If(_, ref inner) | Statement::Loop(ref inner) => {
                    self.find(inner, types, constants)
                }
                _ => {}
            }
        }
    }

    fn number(&mut self, id: Id) -> usize {
        *self.numbers.entry(id).or_insert_with(|| {
            self.ids.push(id);
            self.ids.len() - 1
        })
    }

    /// What is needed before `block`, given what is `needed` after it and `after_the_loop` that it is
    /// the body of. Notes the clashes on the way.
    fn needed_before(
        &mut self,
        block: &[Statement],
        mut needed: FixedBitSet,
        after_the_loop: &FixedBitSet,
    ) -> FixedBitSet {
        for statement in block.iter().rev() {
            match statement {
                Statement::Let(id, op) => self.step_back(&mut needed, &[*id], &op.operands()),
                Statement::Assign(to, from) => {
                    // A copy does not clash with its source, since they are equal.
                    if let Some(&source) = self.numbers.get(from) {
                        needed.remove(source);
                    }
                    self.step_back(&mut needed, &[*to], &[*from]);
                }
                Statement::Load(ids, _) => self.step_back(&mut needed, ids, &[]),
                Statement::Store(_, ids) => self.step_back(&mut needed, &[], ids),
                Statement::Prefetch(..) => {}
                Statement::If(_, inner) => {
                    needed |= self.needed_before(inner, needed.clone(), after_the_loop)
                }
                Statement::Loop(inner) => {
                    // The first walk finds what one round leaves for the next.
                    let carried = self.needed_before(
                        inner,
                        FixedBitSet::with_capacity(needed.len()),
                        &needed,
                    );
                    needed = self.needed_before(inner, carried, &needed);
                }
                Statement::While(_) => needed |= after_the_loop,
            }
        }
        needed
    }

    /// Goes back over a statement that has `set` some ids, and `read` others.
    fn step_back(&mut self, needed: &mut FixedBitSet, set: &[Id], read: &[Id]) {
        let numbers =
            |ids: &[Id]| Vec::from_iter(ids.iter().filter_map(|id| self.numbers.get(id).copied()));
        let (set, read) = (numbers(set), numbers(read));
        set.iter().for_each(|&number| self.clashes[number] |= &*needed);
        set.into_iter().for_each(|number| needed.remove(number));
        needed.extend(read);
    }

    /// Joins the two sides of each copy that it can, the last first. Returns the groups.
    fn merge(&mut self) -> Vec<FixedBitSet> {
        let count = self.ids.len();
        let mut group_of: Vec<usize> = (0..count).collect();
        let mut groups: Vec<FixedBitSet> =
            (0..count).map(|it| [it].into_iter().collect()).collect();
        for pair in self.pairs.iter().rev() {
            let [a, b] = pair.map(|member| group_of[member]);
            if a != b
                && self.clashes[a].is_disjoint(&groups[b])
                && self.clashes[b].is_disjoint(&groups[a])
            {
                let (members, clashes) = (take(&mut groups[b]), take(&mut self.clashes[b]));
                members.ones().for_each(|member| group_of[member] = a);
                groups[a] |= members;
                self.clashes[a] |= clashes;
            }
        }
        groups
    }
}
