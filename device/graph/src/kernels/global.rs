//! A batch in the card's global memory, as the fit's [`Port`].

use std::cell::Cell;

use helixfit_core::algebra::{Algebra, Float, Mask, Real, Record};
use helixfit_core::batch::{Batch, GROUP, give, take};
use helixfit_core::fit::{
    Constants, Landmark, Outcome, Port, Seed, Span, Step, SurfaceState, TRAIL_WIDTH,
};
use helixfit_core::material::Slab;
use helixfit_core::surface::Surface;

use super::{input, output};
use crate::{BufferId, Id, Int, Op, Tracer, Type};

pub(super) struct Global<'t, F> {
    t: Tracer<'t, F>,
    links: BufferId,
    seeds: BufferId,
    steps: BufferId,
    surfaces: BufferId,
    slabs: BufferId,
    scratch: BufferId,
    outcomes: BufferId,
    states: BufferId,
    scratch_width: usize,
    /// The fields of this warp's `Group`.
    group: [Int; 4],
    /// On the way out: the current row and its surface's link, which was loaded a row earlier. So the
    /// surface waits for memory once, and not twice.
    loaded_ahead: Cell<Option<(Int, Int)>>,
}

impl<'t, F: Float> Global<'t, F> {
    pub fn new(t: Tracer<'t, F>, scratch_width: usize) -> Self {
        let [groups, links] = ["groups", "links"].map(|name| t.buffer(input(name, Type::Int)));
        let [seeds, steps, surfaces, slabs] =
            ["seeds", "steps", "surfaces", "slabs"].map(|name| t.buffer(input(name, Type::Real)));
        let [scratch, outcomes, states] =
            ["scratch", "outcomes", "states"].map(|name| t.buffer(output(name)));
        let group = t.load(groups, t.index(Int(t.op(Op::Item)), 4, t.int(0)), 0, 4);
        let group = [0, 1, 2, 3].map(|field| Int(group[field]));
        Self {
            t,
            links,
            seeds,
            steps,
            surfaces,
            slabs,
            scratch,
            outcomes,
            states,
            scratch_width,
            group,
            loaded_ahead: Cell::new(None),
        }
    }

    fn item(&self) -> Int {
        Int(self.t.op(Op::Item))
    }

    /// A row's position among all rows of the batch.
    fn absolute(&self, row: Int) -> Int {
        self.t.index(row, 1, self.group[0])
    }

    /// This lane's first element of record `position`, in a buffer of `[position][field][lane]`.
    fn column(&self, position: Int, width: usize) -> Int {
        self.t.index(position, width * GROUP, Int(self.t.op(Op::Lane)))
    }

    fn read<R: Record<Tracer<'t, F>>>(&self, buffer: BufferId, position: Int) -> R {
        let at = self.column(position, R::WIDTH);
        take(self.t, |field| self.t.load(buffer, at, field * GROUP, 1)[0])
    }

    fn write<R: Record<Tracer<'t, F>>>(&self, buffer: BufferId, position: Int, record: &R) {
        let at = self.column(position, R::WIDTH);
        give(record, |field, x| self.t.store(buffer, at, field * GROUP, &[x.value()]));
    }

    /// A row's entry in the table of surfaces (0) or of slabs (1).
    fn link(&self, row: Int, table: usize) -> Int {
        Int(self.t.load(self.links, self.column(self.absolute(row), 2), table * GROUP, 1)[0])
    }

    fn look_up<R: Record<Tracer<'t, F>>>(&self, table: BufferId, entry: Int) -> R {
        let t = self.t;
        let at = t.index(entry, R::WIDTH.next_multiple_of(4), t.int(0));
        let ids: Vec<Id> = Self::vectors(R::WIDTH)
            .flat_map(|(field, count)| t.load(table, at, field, count))
            .collect();
        take(t, |field| ids[field])
    }

    /// Asks for `width` columns from the start of record `position`, each lane for its share.
    fn prefetch(&self, buffer: BufferId, position: Int, stride: usize, width: usize) {
        let t = self.t;
        let share = t.index(Int(t.op(Op::Lane)), width, t.int(0));
        t.prefetch(buffer, t.index(position, stride * GROUP, share));
    }

    fn prefetch_step(&self, row: Int) {
        let width = Batch::<F>::STEP_WIDTH;
        self.prefetch(self.steps, self.absolute(row), width, width);
        self.prefetch(self.links, self.absolute(row), 2, 2);
    }

    fn prefetch_trail(&self, row: Int) {
        self.prefetch(self.scratch, self.scratch_row(row), self.scratch_width, TRAIL_WIDTH);
    }

    /// A row's position among those of all slots.
    fn scratch_row(&self, row: Int) -> Int {
        Int(self.t.op(Op::IntMulAdd(self.t.op(Op::Slot), self.t.op(Op::Size(0)), row.0)))
    }

    /// A record's fields in the fewest loads, as the first field and the count of each.
    fn vectors(width: usize) -> impl Iterator<Item = (usize, usize)> {
        let mut field = 0;
        std::iter::from_fn(move || {
            let count = 1 << (width - field).min(Tracer::<F>::VECTOR).checked_ilog2()?;
            field += count;
            Some((field - count, count))
        })
    }

    /// This lane's place in a row of scratch memory, for vectors of `count`. The 32 lanes' vectors
    /// lie side by side.
    fn scratch_at(&self, row: Int, count: usize) -> Int {
        let t = self.t;
        let row = self.scratch_row(row);
        t.index(row, self.scratch_width * GROUP, t.index(Int(t.op(Op::Lane)), count, t.int(0)))
    }
}

impl<'t, F: Float> Port<Tracer<'t, F>> for Global<'t, F> {
    type Row = Int;

    fn row(&self, landmark: Landmark) -> Int {
        match landmark {
            Landmark::Seed => self.t.int(0),
            Landmark::First => self.group[1],
        }
    }

    fn number(&self, row: Int) -> Real<Tracer<'t, F>> {
        self.t.as_real(self.t.op(Op::IntToReal(row.0)))
    }

    fn walk<R: Record<Tracer<'t, F>>>(
        &self,
        span: Span,
        state: &mut R,
        mut body: impl FnMut(Int, &mut R),
    ) {
        let (t, [_, first, inward, rows]) = (self.t, self.group);
        let minus = |a: Int, b: Int| t.index(b, u32::MAX as usize, a);
        let (counted, backward) = match span {
            Span::Outward => (t.int(1)..inward, false),
            Span::Inward => (inward..rows, false),
            Span::Back => (t.int(1)..inward, true),
            Span::BackToFirst => (t.int(1)..minus(inward, first), true),
        };
        let next_link = (span == Span::Outward)
            .then(|| Int(t.variable_from(Type::Int, self.link(t.int(1), 0).0)));
        *state = t.fold(counted, *state, |count, mut state| {
            let row = if backward { minus(inward, count) } else { count };
            let ahead = |rows: usize| t.index(row, 1, t.int(rows));
            let link = next_link.map(|next| (row, t.replace(next, self.link(ahead(1), 0))));
            self.loaded_ahead.set(link);
            if backward {
                self.prefetch_trail(minus(row, t.int(1)));
            } else {
                self.prefetch_step(ahead(if link.is_some() { 2 } else { 1 }));
            }
            body(row, &mut state);
            state
        });
        self.loaded_ahead.set(None);
    }

    fn constants(&self) -> Constants<Tracer<'t, F>> {
        take(self.t, |field| self.t.op(Op::Constant(field)))
    }

    fn seed(&self) -> Seed<Tracer<'t, F>> {
        self.read(self.seeds, self.item())
    }

    fn step(&self, row: Int) -> Step<Tracer<'t, F>> {
        self.read(self.steps, self.absolute(row))
    }

    fn surface(&self, row: Int) -> Surface<Tracer<'t, F>> {
        let loaded = self.loaded_ahead.get().filter(|&(current, _)| current == row);
        self.look_up(self.surfaces, loaded.map_or_else(|| self.link(row, 0), |(_, link)| link))
    }

    fn slab(&self, row: Int) -> Slab<Tracer<'t, F>> {
        self.look_up(self.slabs, self.link(row, 1))
    }

    fn kept<R: Record<Tracer<'t, F>>>(&self, row: Int, offset: usize) -> R {
        let load = |(field, count)| {
            self.t.load(self.scratch, self.scratch_at(row, count), (offset + field) * GROUP, count)
        };
        let ids: Vec<Id> = Self::vectors(R::WIDTH).flat_map(load).collect();
        take(self.t, |field| ids[field])
    }

    fn keep<R: Record<Tracer<'t, F>>>(&self, row: Int, offset: usize, record: &R) {
        let mut ids = Vec::new();
        give(record, |_, x| ids.push(x.value()));
        for (field, count) in Self::vectors(R::WIDTH) {
            let (at, vector) = (self.scratch_at(row, count), &ids[field..][..count]);
            self.t.store(self.scratch, at, (offset + field) * GROUP, vector);
        }
    }

    fn store_state(
        &self,
        row: Int,
        mask: Mask<Tracer<'t, F>>,
        state: &SurfaceState<Tracer<'t, F>>,
    ) {
        self.t.when(mask, (), || self.write(self.states, self.absolute(row), state));
    }

    fn store_outcome(&self, outcome: &Outcome<Tracer<'t, F>>) {
        self.write(self.outcomes, self.item(), outcome);
    }
}
