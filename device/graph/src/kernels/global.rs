//! One thread's access to the arrays in the card's global memory.

use helixfit_core::algebra::{Algebra, Float, Mask, Portable, Real, Record};
use helixfit_core::batch::{self, Array, Entry, GROUP, Stage, give, take};
use helixfit_core::field::Nodes;
use helixfit_core::itinerary::{Detail, Itinerary, Scope};

use crate::{Buffer, BufferId, Cache, Id, Int, Op, Tracer, Type};

/// The integers that a kernel is launched with.
#[derive(Clone, Copy)]
pub(super) enum Size {
    Capacity,
    Hits,
    LastAddress,
    /// Those of the field map's second and third axis.
    StrideOfSecond,
    StrideOfThird,
    LastCell,
}

#[derive(Clone, Copy)]
pub(super) struct Global<'t, F> {
    pub t: Tracer<'t, F>,
    pub scope: Scope,
    /// The fields of this thread's [`Entry`].
    pub first: Int,
    pub hits: Int,
    pub seed: Int,
    pub traits: Int,
}

pub(super) fn buffer(array: Array) -> BufferId {
    BufferId(array as usize)
}

impl<'t, F: Float> Global<'t, F> {
    pub fn new(t: Tracer<'t, F>, stage: Stage, scope: Scope) -> Self {
        for array in Array::ALL {
            let holds = if array == Array::Entries { Type::Int } else { Type::Real };
            let read_once = array == Array::Trail;
            let written = stage.writes(array);
            t.buffer(Buffer { name: array.name(), holds, written, read_once });
        }
        let width = size_of::<Entry>() / size_of::<u32>();
        let lane = t.index(Int(t.op(Op::Item)), GROUP, Int(t.op(Op::Lane)));
        let entry = t.load(buffer(Array::Entries), t.index(lane, width, t.int(0)), 0, width);
        let [first, hits, seed, traits] = [0, 1, 2, 3].map(|field| Int(entry[field]));
        Self { t, scope, first, hits, seed, traits }
    }

    pub fn size(&self, size: Size) -> Int {
        Int(self.t.op(Op::Size(size as usize)))
    }

    pub fn plus(&self, a: Int, b: Int) -> Int {
        self.t.index(a, 1, b)
    }

    pub fn minus(&self, a: Int, b: Int) -> Int {
        self.t.index(b, u32::MAX as usize, a)
    }

    pub fn real(&self, n: Int) -> Real<Tracer<'t, F>> {
        self.t.as_real(self.t.op(Op::IntToReal(n.0)))
    }

    /// The whole number that `x` is.
    pub fn whole(&self, x: Real<Tracer<'t, F>>) -> Int {
        Int(self.t.op(Op::RealToInt(x.value())))
    }

    /// The same, but not above `last`.
    pub fn whole_up_to(&self, x: Real<Tracer<'t, F>>, last: Int) -> Int {
        Int(self.t.op(Op::IntMin(self.whole(x).0, last.0)))
    }

    /// The fields of a record in the fewest loads, as the first field and the count of each. The last
    /// may reach into the padding of its row.
    fn vectors(width: usize) -> impl Iterator<Item = (usize, usize)> {
        let fields = (0..width).step_by(Tracer::<F>::VECTOR);
        fields
            .map(move |field| (field, (width - field).next_power_of_two().min(Tracer::<F>::VECTOR)))
    }

    /// The record that starts at `row` of `array`, and whose own rows are `pitch` apart.
    pub fn load<R: Record<Tracer<'t, F>>>(&self, array: Array, row: Int, pitch: usize) -> R {
        let (t, start) = (self.t, self.t.index(row, 4, self.t.int(0)));
        let load =
            |(field, count)| t.load(buffer(array), start, field / 4 * 4 * pitch + field % 4, count);
        let ids: Vec<Id> = Self::vectors(R::WIDTH).flat_map(load).collect();
        take(t, |field| ids[field])
    }

    /// Hints that these `rows` of `array` will soon be read, counted from `start`.
    pub fn send_for(
        &self,
        array: Array,
        start: Int,
        rows: impl Iterator<Item = usize>,
        cache: Cache,
    ) {
        let start = self.t.index(start, 4, self.t.int(0));
        rows.for_each(|row| self.t.prefetch(buffer(array), start, 4 * row, cache));
    }

    /// The first row of the record at `position` in this thread's part of `array`.
    pub fn own_row(&self, array: Array, position: Int, rows: usize) -> Int {
        let (t, more) = (self.t, |size, rows| self.plus(self.size(size), self.t.int(rows)));
        let (owner, records) = match array {
            Array::Hits => (Op::Slot, more(Size::Hits, 2)),
            Array::Headings => (Op::Slot, more(Size::Hits, 1)),
            Array::Stops => (Op::Item, more(Size::Capacity, 2)),
            Array::States => (Op::Item, more(Size::Capacity, 1)),
            Array::Itineraries => {
                let row = t.index(position, rows, t.int(0));
                let row = t.index(Int(t.op(Op::Item)), batch::rows::<Itinerary<Portable>>(), row);
                return t.index(row, GROUP, Int(t.op(Op::Lane)));
            }
            _ => (Op::Item, t.int(1)),
        };
        let record = Int(t.op(Op::IntMulAdd(t.op(owner), records.0, position.0)));
        t.index(record, rows * GROUP, Int(t.op(Op::Lane)))
    }

    /// The record that this thread has at `position` in `array`.
    pub fn read<R: Record<Tracer<'t, F>>>(&self, array: Array, position: Int) -> R {
        self.load(array, self.own_row(array, position, R::WIDTH.div_ceil(4)), GROUP)
    }

    /// Writes what [`Self::read`] reads.
    pub fn write<R: Record<Tracer<'t, F>>>(&self, array: Array, position: Int, record: &R) {
        let (t, mut ids) = (self.t, Vec::new());
        give(record, |_, x| ids.push(x.value()));
        ids.resize(R::WIDTH.next_multiple_of(4), ids[0]);
        let start = t.index(self.own_row(array, position, R::WIDTH.div_ceil(4)), 4, t.int(0));
        for (field, count) in Self::vectors(ids.len()) {
            t.store(
                buffer(array),
                start,
                field / 4 * 4 * GROUP + field % 4,
                &ids[field..][..count],
            );
        }
    }

    /// The lanes in which `a` is less than `b`.
    pub fn is_less(&self, a: Int, b: Int) -> Mask<Tracer<'t, F>> {
        Mask::new(self.t, self.t.op(Op::IntLess(a.0, b.0)))
    }

    /// The details of the track's reading of this `number`, in the lanes of `mask` that have any.
    pub fn load_detail(&self, number: Int, mask: Mask<Tracer<'t, F>>) -> Detail<Tracer<'t, F>> {
        let t = self.t;
        let is_plain = self.is_less(self.traits, t.int(Entry::DETAILED as usize));
        t.when(mask & !is_plain, Detail::zero(t), || {
            let first = self.plus(self.traits, t.int(Entry::TO_DETAILS as usize));
            self.load(Array::Details, self.plus(first, number), 1)
        })
    }

    /// The kernel's constants.
    pub fn launch_constants<R: Record<Tracer<'t, F>>>(&self) -> R {
        take(self.t, |field| self.t.op(Op::Constant(field)))
    }
}

impl<'t, F: Float> Nodes<Tracer<'t, F>> for Global<'t, F> {
    fn corners<const N: usize>(
        &self,
        cell: [Real<Tracer<'t, F>>; 3],
        steps: [[u32; 3]; N],
    ) -> [[Real<Tracer<'t, F>>; 4]; N] {
        let t = self.t;
        let strides = [t.int(1), self.size(Size::StrideOfSecond), self.size(Size::StrideOfThird)];
        let axes = (1..3).filter(|&k| steps.iter().any(|step| step[k] > 0));
        let start = axes.fold(self.whole(cell[0]), |row, k| {
            Int(t.op(Op::IntMulAdd(self.whole(cell[k]).0, strides[k].0, row.0)))
        });
        let start = Int(t.op(Op::IntMin(start.0, self.size(Size::LastCell).0)));
        steps.map(|step| {
            let row = (0..3)
                .rev()
                .filter(|&k| step[k] > 0)
                .fold(start, |row, k| self.plus(strides[k], row));
            self.load(Array::Nodes, row, 1)
        })
    }
}
