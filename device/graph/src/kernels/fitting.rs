//! The card's global memory as the fit's [`Port`].

use helixfit_core::algebra::{Algebra, Float, Mask, Real, Record};
use helixfit_core::batch::{Array, GROUP, give, take};
use helixfit_core::fit::{Outcome, Port, Span, SurfaceState, TRAIL_WIDTH, Times};
use helixfit_core::geometry::{Bounds, Element};
use helixfit_core::itinerary::{
    Constants, DOUBTFUL, Detail, Itinerary, Marks, Reading, Scope, Stop, Traits, Verdict,
};
use helixfit_core::material::Slab;
use helixfit_core::surface::Surface;

use super::global::{Global, Size, buffer};
use crate::{Cache, Id, Int, Op, Tracer};

pub(super) struct Fitting<'t, F: Float> {
    memory: Global<'t, F>,
    marks: Marks<Tracer<'t, F>>,
    /// The numbers that the trail has for each row.
    width: usize,
}

/// A row with its stop.
#[derive(Clone, Copy)]
pub(super) struct Row<'t, F: Float> {
    number: Int,
    stop: Stop<Tracer<'t, F>>,
}

impl<'t, F: Float> Fitting<'t, F> {
    pub fn new(memory: Global<'t, F>, width: usize) -> Self {
        let Itinerary { marks, .. } = memory.read(Array::Itineraries, memory.t.int(0));
        Self { memory, marks, width }
    }

    fn look_up<R: Record<Tracer<'t, F>>>(&self, address: Real<Tracer<'t, F>>) -> R {
        self.memory.load(Array::Geometry, self.memory.whole(address), 1)
    }

    /// `x`, or 0 for a track that routing has failed.
    fn if_routed(&self, x: Real<Tracer<'t, F>>) -> Real<Tracer<'t, F>> {
        self.marks.end.gt(0.0).pick(x, 0.0)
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

    /// This thread's place in a row of the trail, for vectors of `count`. The 32 lanes' vectors lie
    /// side by side.
    fn trail_at(&self, row: Int, count: usize) -> Int {
        let (t, capacity) = (self.memory.t, self.memory.size(Size::Capacity));
        let row = Int(t.op(Op::IntMulAdd(t.op(Op::Slot), capacity.0, row.0)));
        t.index(row, self.width * GROUP, t.index(Int(t.op(Op::Lane)), count, t.int(0)))
    }
}

impl<'t, F: Float> Port<Tracer<'t, F>> for Fitting<'t, F> {
    type Row = Row<'t, F>;
    type Nodes = Global<'t, F>;

    const READS_AGAIN: bool = true;

    fn scope(&self) -> Scope {
        self.memory.scope
    }

    fn nodes(&self) -> Global<'t, F> {
        self.memory
    }

    fn traits(&self) -> Traits<Tracer<'t, F>> {
        self.memory.load(Array::Details, self.memory.traits, 1)
    }

    fn constants(&self) -> Constants<Tracer<'t, F>> {
        self.memory.launch_constants()
    }

    fn itinerary(&self) -> Itinerary<Tracer<'t, F>> {
        Itinerary {
            marks: self.marks,
            ..self.memory.read(Array::Itineraries, self.memory.t.int(0))
        }
    }

    fn seed_surface(&self) -> Surface<Tracer<'t, F>> {
        self.look_up(self.if_routed(self.itinerary().seed.surface))
    }

    fn first_stop(&self) -> (Surface<Tracer<'t, F>>, Real<Tracer<'t, F>>) {
        let row = self.memory.whole(self.if_routed(self.marks.first));
        let stop: Stop<_> = self.memory.read(Array::Stops, row);
        (self.look_up(self.if_routed(stop.surface)), stop.path)
    }

    /// Each stop is read a row early too, and its reading is sent for. It is then in the cache, which
    /// spares the registers that would else hold it.
    fn walk<R: Record<Tracer<'t, F>>>(
        &self,
        span: Span,
        state: &mut R,
        mut body: impl FnMut(Row<'t, F>, &mut R),
    ) {
        let (memory, t, marks) = (&self.memory, self.memory.t, &self.marks);
        let ends = if span == Span::Inward {
            [marks.perigee, marks.first]
        } else {
            [marks.start, marks.end]
        };
        let [from, to] = ends.map(|mark| memory.whole(self.if_routed(mark)));
        let row_at = |count: Int| match span {
            Span::Outward => count,
            Span::Back | Span::Inward => {
                memory.minus(memory.plus(from, to), memory.plus(count, t.int(1)))
            }
        };
        let place =
            |count: Int| Int(t.op(Op::IntMin(row_at(count).0, memory.size(Size::Capacity).0)));
        *state = t.fold(from..to, *state, |count, mut state| {
            let [following, after] = [1, 2].map(|rows| memory.plus(count, t.int(rows)));
            let [stop, next]: [Stop<_>; 2] =
                [count, following].map(|it| memory.read(Array::Stops, place(it)));
            memory.send_for(
                Array::Stops,
                memory.own_row(Array::Stops, place(after), 1),
                0..1,
                Cache::Far,
            );
            memory.send_for(
                Array::Readings,
                memory.plus(memory.first, memory.whole(next.reading - 1.0)),
                0..1,
                Cache::Far,
            );
            if span == Span::Back {
                let next = self.trail_at(row_at(following), TRAIL_WIDTH);
                t.prefetch(buffer(Array::Trail), next, 0, Cache::Far);
            }
            body(Row { number: row_at(count), stop }, &mut state);
            state
        });
    }

    fn number(&self, row: Row<'t, F>) -> Real<Tracer<'t, F>> {
        self.memory.real(row.number)
    }

    fn path(&self, row: Row<'t, F>) -> Real<Tracer<'t, F>> {
        row.stop.path
    }

    fn surface(&self, row: Row<'t, F>) -> Surface<Tracer<'t, F>> {
        self.look_up(row.stop.surface)
    }

    fn element(&self, row: Row<'t, F>) -> (Element<Tracer<'t, F>>, Bounds<Tracer<'t, F>>) {
        self.look_up(row.stop.surface)
    }

    fn slab(&self, row: Row<'t, F>) -> Slab<Tracer<'t, F>> {
        self.look_up(row.stop.slab)
    }

    fn reading(&self, row: Row<'t, F>) -> Reading<Tracer<'t, F>> {
        let (memory, t) = (&self.memory, self.memory.t);
        let number = memory.whole(row.stop.reading);
        let any = t.op(Op::IntMin(number.0, t.int(1).0));
        // Without a measurement this is the batch's empty reading.
        let before = memory.minus(memory.first, t.int(1));
        memory.load(Array::Readings, Int(t.op(Op::IntMulAdd(before.0, any, number.0))), 1)
    }

    fn is_doubtful(&self, row: Row<'t, F>) -> Mask<Tracer<'t, F>> {
        row.stop.reading.equals(DOUBTFUL)
    }

    fn detail(&self, row: Row<'t, F>) -> Detail<Tracer<'t, F>> {
        let reading = row.stop.reading;
        self.memory.load_detail(self.memory.whole(reading - 1.0), reading.ge(1.0))
    }

    fn kept<R: Record<Tracer<'t, F>>>(&self, row: Row<'t, F>, offset: usize) -> R {
        let t = self.memory.t;
        let load = |(field, count)| {
            let at = self.trail_at(row.number, count);
            t.load(buffer(Array::Trail), at, (offset + field) * GROUP, count)
        };
        let ids: Vec<Id> = Self::vectors(R::WIDTH).flat_map(load).collect();
        take(t, |field| ids[field])
    }

    fn keep<R: Record<Tracer<'t, F>>>(&self, row: Row<'t, F>, offset: usize, record: &R) {
        let mut ids = Vec::new();
        give(record, |_, x| ids.push(x.value()));
        for (field, count) in Self::vectors(R::WIDTH) {
            let (at, vector) = (self.trail_at(row.number, count), &ids[field..][..count]);
            self.memory.t.store(buffer(Array::Trail), at, (offset + field) * GROUP, vector);
        }
    }

    fn store_state(
        &self,
        row: Row<'t, F>,
        mask: Mask<Tracer<'t, F>>,
        state: &SurfaceState<Tracer<'t, F>>,
    ) {
        self.memory.t.when(mask, (), || self.memory.write(Array::States, row.number, state));
    }

    fn store_outcome(&self, verdict: Verdict<Tracer<'t, F>>, outcome: &Outcome<Tracer<'t, F>>) {
        let (memory, t) = (&self.memory, self.memory.t);
        let summary = t.index(memory.own_row(Array::Summaries, t.int(0), 1), 4, t.int(0));
        t.store(buffer(Array::Summaries), summary, 0, &[verdict.code().value()]);
        memory.write(Array::Outcomes, t.int(0), outcome);
    }

    fn store_times(&self, times: &Times<Tracer<'t, F>>) {
        self.memory.write(Array::Times, self.memory.t.int(0), times);
    }
}
