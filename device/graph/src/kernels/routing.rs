//! The card's global memory as routing's [`Port`].

use helixfit_core::algebra::{Algebra, Float, Mask, Real, Record};
use helixfit_core::batch::{Array, GROUP, Tables};
use helixfit_core::itinerary::{
    Constants, Detail, Marks, PLACE_OF_MARKS, Reading, Scope, Seed, Summary, Traits,
};
use helixfit_core::route::{List, Port, Request};

use super::global::{Global, Size, buffer};
use crate::executed::{LINE, SECTOR};
use crate::{Cache, Int, Op, Tracer};

/// Few tracks have more.
const USUAL_HITS: usize = 24;

impl<'t, F: Float> Global<'t, F> {
    /// Where the measurement of this `number` is in the batch.
    fn reading_row(&self, number: Real<Tracer<'t, F>>) -> Int {
        let t = self.t;
        let any = Int(t.op(Op::IntMin(self.hits.0, t.int(1).0)));
        self.plus(self.first, self.whole_up_to(number, self.minus(self.hits, any)))
    }

    fn geometry_row(&self, address: Real<Tracer<'t, F>>) -> Int {
        self.whole_up_to(address, self.size(Size::LastAddress))
    }

    /// Sends for the start of the track's measurements and for its seed, which nothing has read yet.
    pub fn send_for_the_track(&self) {
        let step = LINE / size_of::<[F; 4]>();
        self.send_for(Array::Readings, self.first, (0..USUAL_HITS).step_by(step), Cache::Far);
        self.send_for(Array::Seeds, self.seed, 0..1, Cache::Far);
        self.t.prefetch(buffer(Array::Sensors), self.first, USUAL_HITS / 2, Cache::Far);
    }

    /// A list's array, and a `row` of it or else its spare one.
    fn place_in(&self, list: List, row: Real<Tracer<'t, F>>) -> (Array, Int) {
        let (array, spare) = match list {
            List::Hits => (Array::Hits, Size::Hits),
            List::Headings => (Array::Headings, Size::Hits),
            List::Stops => (Array::Stops, Size::Capacity),
        };
        (array, self.whole_up_to(row, self.size(spare)))
    }
}

impl<'t, F: Float> Port<Tracer<'t, F>> for Global<'t, F> {
    type Nodes = Self;

    fn scope(&self) -> Scope {
        self.scope
    }

    fn nodes(&self) -> Self {
        *self
    }

    fn constants(&self) -> Constants<Tracer<'t, F>> {
        self.launch_constants()
    }

    fn request(&self) -> Request<Tracer<'t, F>> {
        let Traits { ordered, .. } = self.load(Array::Details, self.traits, 1);
        let (ordered, seeded) = (ordered.gt(0.0), self.is_less(self.t.int(0), self.seed));
        Request { hits: self.real(self.hits), ordered, seeded }
    }

    fn given_seed(&self) -> Seed<Tracer<'t, F>> {
        self.load(Array::Seeds, self.seed, 1)
    }

    fn reading(&self, number: Real<Tracer<'t, F>>) -> Reading<Tracer<'t, F>> {
        self.load(Array::Readings, self.reading_row(number), 1)
    }

    fn detail(&self, number: Real<Tracer<'t, F>>) -> Detail<Tracer<'t, F>> {
        self.load_detail(self.minus(self.reading_row(number), self.first), self.t.mask(true))
    }

    fn sensor(&self, number: Real<Tracer<'t, F>>) -> Real<Tracer<'t, F>> {
        self.t.as_real(self.t.load(buffer(Array::Sensors), self.reading_row(number), 0, 1)[0])
    }

    fn fetch<R: Record<Tracer<'t, F>>>(&self, address: Real<Tracer<'t, F>>) -> R {
        self.load(Array::Geometry, self.geometry_row(address), 1)
    }

    /// A card would take longer over the hint than it gains by it.
    fn expect_surface(&self, _: Real<Tracer<'t, F>>) {}

    /// The table's padding has room for five nodes, and few cells have more.
    fn expect_nodes(&self, root: Real<Tracer<'t, F>>) {
        let step = (SECTOR / size_of::<[F; 4]>()).max(1);
        let rows = (0..Tables::<F>::PADDING).step_by(step);
        self.send_for(Array::Geometry, self.geometry_row(root), rows, Cache::Near);
    }

    /// The hits and the crossings are mostly read in order, and have left the cache by then.
    fn get<R: Record<Tracer<'t, F>>>(&self, list: List, row: Real<Tracer<'t, F>>) -> R {
        let ((array, position), rows) = (self.place_in(list, row), R::WIDTH.div_ceil(4));
        if list != List::Headings {
            let next = (rows..2 * rows).map(|row| row * GROUP);
            self.send_for(array, self.own_row(array, position, rows), next, Cache::Near);
        }
        self.read(array, position)
    }

    fn put<R: Record<Tracer<'t, F>>>(
        &self,
        list: List,
        row: Real<Tracer<'t, F>>,
        mask: Mask<Tracer<'t, F>>,
        record: &R,
    ) {
        self.t.when(mask, (), || {
            let (array, position) = self.place_in(list, row);
            self.write(array, position, record);
        });
    }

    fn capacity(&self) -> Real<Tracer<'t, F>> {
        self.real(self.size(Size::Capacity))
    }

    fn store_seed(&self, seed: &Seed<Tracer<'t, F>>) {
        self.write(Array::Itineraries, self.t.int(0), seed);
    }

    fn store_marks(&self, marks: &Marks<Tracer<'t, F>>, summary: &Summary<Tracer<'t, F>>) {
        self.write(Array::Itineraries, self.t.int(PLACE_OF_MARKS as usize), marks);
        self.write(Array::Summaries, self.t.int(0), summary);
    }
}
