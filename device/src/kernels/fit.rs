//! The fit: one group of a batch for each warp, and one track for each thread.

use helixfit_core::algebra::{Algebra, Float, Mask, Real, Record};
use helixfit_core::batch::{Batch, GROUP, Group, Output, Tables, give, take};
use helixfit_core::fit::{
    Constants, Landmark, Outcome, Plan, Port, Seed, Span, Step, SurfaceState, TRAIL_WIDTH,
    scratch_width,
};
use helixfit_core::material::Slab;
use helixfit_core::math::Math;
use helixfit_core::profile::Profile;
use helixfit_core::surface::Surface;

use super::{input, output};
use crate::graph::{BufferId, Executed, Id, Int, Memory, Op, Program, Tracer, Type};

/// The traced fit. Its buffers are `groups`, `links`, `seeds`, `steps`, `surfaces`, `slabs`,
/// `scratch`, `outcomes` and `states`; its one size is the rows of scratch memory in a slot.
pub fn fit<F: Float>(profile: &Profile, plan: Plan) -> Program {
    Tracer::<F>::trace("helixfit_fit", profile.ftz, |t| {
        let port = Global::new(t, scratch_width(profile.filter, plan));
        helixfit_core::fit::fit(Math { algebra: t, profile }, plan, &port);
    })
}

/// The buffer `groups`, and the rows of scratch memory that the longest group needs.
pub(crate) fn group_table(groups: &[Group]) -> (Vec<[u32; 4]>, u32) {
    let table = groups.iter().map(|group| [group.start, group.first, group.inward, group.rows]);
    (table.collect(), groups.iter().map(|group| group.inward).max().unwrap_or(0))
}

/// Fits `batch` by interpreting the traced kernel.
pub fn interpret_fit<F: Float>(
    profile: &Profile,
    plan: Plan,
    tables: &Tables<F>,
    batch: &Batch<F>,
) -> Output<F> {
    count_fit(profile, plan, tables, batch).0
}

/// The same, with the instructions that it takes.
pub fn count_fit<F: Float>(
    profile: &Profile,
    plan: Plan,
    tables: &Tables<F>,
    batch: &Batch<F>,
) -> (Output<F>, Executed) {
    let (groups, rows) = group_table(&batch.groups);
    let width = scratch_width(profile.filter, plan);
    let mut scratch = vec![F::narrow(f64::NAN); rows as usize * width * GROUP];
    let mut output = Output::new(batch, plan);
    let buffers = &mut [
        Memory::Ints(groups.as_flattened()),
        Memory::Ints(batch.links.as_flattened()),
        Memory::Reals(F::words(batch.seeds.as_flattened())),
        Memory::Reals(F::words(batch.steps.as_flattened())),
        Memory::Reals(F::words(tables.surfaces.as_flattened())),
        Memory::Reals(F::words(tables.slabs.as_flattened())),
        Memory::Written(F::words_mut(&mut scratch)),
        Memory::Written(F::words_mut(output.outcomes.as_flattened_mut())),
        Memory::Written(F::words_mut(output.states.as_flattened_mut())),
    ];
    let constants = F::words(tables.constants.as_flattened());
    let executed =
        fit::<F>(profile, plan).interpret(groups.len() as u32, buffers, &[rows], constants);
    (output, executed)
}

/// A batch in the card's global memory.
struct Global<'t, F> {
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
    /// The fields of this warp's [`Group`].
    group: [Int; 4],
}

impl<'t, F: Float> Global<'t, F> {
    fn new(t: Tracer<'t, F>, scratch_width: usize) -> Self {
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

    fn look_up<R: Record<Tracer<'t, F>>>(&self, table: BufferId, row: Int, link: usize) -> R {
        let t = self.t;
        let entry = Int(t.load(self.links, self.column(self.absolute(row), 2), link * GROUP, 1)[0]);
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
        *state = t.fold(counted, *state, |count, mut state| {
            let row = if backward { minus(inward, count) } else { count };
            if backward {
                self.prefetch_trail(minus(row, t.int(1)));
            } else {
                self.prefetch_step(t.index(row, 1, t.int(1)));
            }
            body(row, &mut state);
            state
        });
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
        self.look_up(self.surfaces, row, 0)
    }

    fn slab(&self, row: Int) -> Slab<Tracer<'t, F>> {
        self.look_up(self.slabs, row, 1)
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
