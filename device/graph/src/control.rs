//! Branches and loops. A thread is one lane, so these are a real branch and a real loop, and what
//! they change lives in variables.

use std::ops::Range;

use helixfit_core::algebra::{Algebra, Float, Mask, Real, Record, Visitor};

use super::{Id, Int, Op, Statement, Tracer, Type};

/// Replaces each id of a record by a function of its type, itself and the other record's.
struct Rename<G>(G);

impl<'t, F: Float, G: FnMut(Type, Id, Id) -> Id> Visitor<Tracer<'t, F>> for Rename<G> {
    #[inline(never)]
    fn real(&mut self, own: &mut Real<Tracer<'t, F>>, other: Real<Tracer<'t, F>>) {
        *own = Real::new(own.algebra(), self.0(Type::Real, own.value(), other.value()));
    }

    fn mask(&mut self, own: &mut Mask<Tracer<'t, F>>, other: Mask<Tracer<'t, F>>) {
        *own = Mask::new(own.algebra(), self.0(Type::Flag, own.flag(), other.flag()));
    }
}

impl<F: Float> Tracer<'_, F> {
    /// A variable that starts as `value`.
    #[inline(never)]
    fn variable_from(self, holds: Type, value: Id) -> Id {
        let variable = self.variable(holds);
        self.push(Statement::Assign(variable, value));
        variable
    }

    pub(super) fn branch<R: Record<Self>>(self, flag: Id, old: R, block: impl FnOnce() -> R) -> R {
        let (new, mut statements) = self.block(|| {
            self.grant(flag, true);
            block()
        });
        let mut merged = old;
        let mut merge = Rename(|holds, old, new| {
            if old == new {
                return old;
            }
            let variable = self.variable_from(holds, old);
            statements.push(Statement::Assign(variable, new));
            variable
        });
        merged.visit(&new, &mut merge);
        self.push(Statement::If(flag, statements));
        merged
    }

    /// Applies `body` to `state` in the lanes of `active`, until it says that a lane is done.
    pub(super) fn iterate<R: Record<Self>>(
        self,
        active: Mask<Self>,
        state: R,
        body: impl FnOnce(R) -> (R, Mask<Self>),
    ) -> R {
        self.go_round(None, active, state, body)
    }

    /// The same for each number of `range` at most.
    pub fn count<R: Record<Self>>(
        self,
        range: Range<Int>,
        active: Mask<Self>,
        state: R,
        body: impl FnOnce(Int, R) -> (R, Mask<Self>),
    ) -> R {
        let counter = Int(self.variable_from(Type::Int, range.start.0));
        self.go_round(Some(counter..range.end), active, state, |state| body(counter, state))
    }

    /// The start of `rounds` is a variable, which counts them.
    fn go_round<R: Record<Self>>(
        self,
        rounds: Option<Range<Int>>,
        active: Mask<Self>,
        state: R,
        body: impl FnOnce(R) -> (R, Mask<Self>),
    ) -> R {
        let mut carried = (state, active);
        carried.visit(&{ carried }, &mut Rename(|holds, id, _| self.variable_from(holds, id)));

        let ((), statements) = self.block(|| {
            let within = rounds.as_ref().map_or(self.mask(true), |Range { start, end }| {
                Mask::new(self, self.op(Op::IntLess(start.0, end.0)))
            });
            self.push(Statement::While((within & carried.1).flag()));
            let (next, done) = body(carried.0);
            let counted = rounds.map(|it| (it.start.0, self.index(it.start, 1, self.int(1)).0));

            // All variables change at once, so each new value is copied before any is set.
            let mut moves = Vec::from_iter(counted);
            let mut copy = Rename(|holds, variable, new| {
                if variable != new {
                    moves.push((variable, self.variable_from(holds, new)));
                }
                variable
            });
            { carried }.visit(&(next, !done), &mut copy);
            for (variable, value) in moves {
                self.push(Statement::Assign(variable, value));
            }
        });
        self.push(Statement::Loop(statements));
        carried.0
    }

    /// Folds `body` over the whole of `range`.
    pub fn fold<R: Record<Self>>(
        self,
        range: Range<Int>,
        state: R,
        body: impl FnOnce(Int, R) -> R,
    ) -> R {
        self.count(range, self.mask(true), state, |i, state| (body(i, state), self.mask(false)))
    }
}
