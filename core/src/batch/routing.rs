//! The host's memory as routing's [`Port`].

use std::hint::black_box;

use prefetch_index::prefetch_index;

use super::lanes::{Memory, Rows};
use super::scratch::Scratch;
use super::{Array, Attempt, GROUP, MapRows};
use crate::algebra::{Float, Lanes, Mask, Real, Record};
use crate::geometry::{NODE_ROWS, SURFACE_ROWS};
use crate::isolated;
use crate::itinerary::{Constants, Detail, Marks, PLACE_OF_MARKS, Reading, Scope, Seed, Summary};
use crate::route::{HEADING_WIDTH, HIT_WIDTH, List, Port, Request};

impl<A: Lanes> Memory<'_, '_, A> {
    #[inline(always)]
    pub fn load_constants(&self) -> Constants<A> {
        isolated!(self.algebra, self.gather(&self.work.tables.constants, &[0; GROUP], 1))
    }

    /// Where the measurement of this `number` is in the batch.
    #[inline(always)]
    fn reading_rows(&self, number: Real<A>) -> Rows {
        let (numbers, [first, count]) = (self.whole(number, u32::MAX), &self.readings);
        Self::rows(
            #[inline(always)]
            |lane| first[lane] + numbers[lane].min(count[lane].saturating_sub(1)),
        )
    }
}

/// Few cells have more nodes than this.
const USUAL_NODES: usize = 8;

/// The rows of a table that share a line of the cache, or more.
const ROWS_OF_A_LINE: usize = 4;

/// The hits and the headings of one vector after another.
pub(super) struct Points<A: Lanes>([Scratch<A>; 2]);

impl<A: Lanes> Points<A> {
    #[inline(always)]
    pub fn new(algebra: A, attempt: &Attempt) -> Self {
        let rows = attempt.hits + 1;
        Self([Scratch::new(algebra, rows, HIT_WIDTH), Scratch::new(algebra, rows, HEADING_WIDTH)])
    }
}

pub(super) struct Routing<'m, 'l, A: Lanes> {
    pub memory: Memory<'m, 'l, A>,
    pub points: &'m Points<A>,
}

/// Where a list is.
enum Home<'m, A: Lanes> {
    Vectors(&'m Scratch<A>),
    Rows(Array),
}

impl<'m, A: Lanes> Routing<'m, '_, A> {
    /// Starts to bring so many `rows` of the geometry into the cache, from `address` on.
    #[inline(always)]
    fn send_for(&self, address: Real<A>, rows: usize) {
        let (geometry, starts) =
            (&self.memory.work.tables.geometry, self.memory.whole(address, u32::MAX));
        for &start in &black_box(&starts)[..A::COUNT] {
            for line in 0..rows.div_ceil(ROWS_OF_A_LINE) {
                prefetch_index(geometry, start as usize + line * ROWS_OF_A_LINE);
            }
        }
    }

    /// That of `list`, and the spare row at its end.
    #[inline(always)]
    fn home(&self, list: List) -> (Home<'m, A>, u32) {
        let (&Attempt { hits, capacity, .. }, Points(points)) =
            (self.memory.work.attempt, self.points);
        match list {
            List::Hits => (Home::Vectors(&points[0]), hits as u32),
            List::Headings => (Home::Vectors(&points[1]), hits as u32),
            List::Stops => (Home::Rows(Array::Stops), capacity as u32),
        }
    }
}

impl<'m, A: Lanes> Port<A> for Routing<'m, '_, A> {
    type Nodes = MapRows<'m>;

    #[inline(always)]
    fn scope(&self) -> Scope {
        self.memory.work.attempt.scope
    }

    #[inline(always)]
    fn nodes(&self) -> MapRows<'m> {
        self.memory.work.tables.map()
    }

    #[inline(always)]
    fn constants(&self) -> Constants<A> {
        self.memory.load_constants()
    }

    #[inline(always)]
    fn request(&self) -> Request<A> {
        let (entries, number) = (self.memory.entries(), |n: u32| A::Stored::narrow(n.into()));
        Request {
            hits: self.memory.collect(|lane| number(entries[lane].hits)),
            ordered: self.memory.load_traits().ordered.gt(0.0),
            seeded: self.memory.collect(|lane| number(entries[lane].seed)).gt(0.0),
        }
    }

    #[inline(always)]
    fn given_seed(&self) -> Seed<A> {
        let rows = Memory::<A>::rows(|lane| self.memory.entries()[lane].seed);
        isolated!(self.memory.algebra, self.memory.gather(&self.memory.work.batch.seeds, &rows, 1))
    }

    #[inline(always)]
    fn reading(&self, number: Real<A>) -> Reading<A> {
        isolated!(
            self.memory.algebra,
            self.memory.gather(
                &self.memory.work.batch.readings,
                &self.memory.reading_rows(number),
                1
            )
        )
    }

    #[inline(always)]
    fn detail(&self, number: Real<A>) -> Detail<A> {
        let rows = self.memory.reading_rows(number);
        self.memory.details(|lane| rows[lane])
    }

    #[inline(always)]
    fn sensor(&self, number: Real<A>) -> Real<A> {
        let rows = self.memory.reading_rows(number);
        self.memory.collect(
            #[inline(always)]
            |lane| self.memory.work.batch.sensors[rows[lane] as usize],
        )
    }

    #[inline(always)]
    fn fetch<R: Record<A>>(&self, address: Real<A>) -> R {
        self.memory.gather(
            &self.memory.work.tables.geometry,
            &self.memory.whole(address, u32::MAX),
            1,
        )
    }

    #[inline(always)]
    fn expect_surface(&self, address: Real<A>) {
        self.send_for(address, SURFACE_ROWS);
    }

    #[inline(always)]
    fn expect_nodes(&self, root: Real<A>) {
        self.send_for(root, USUAL_NODES * NODE_ROWS);
    }

    #[inline(always)]
    fn get<R: Record<A>>(&self, list: List, row: Real<A>) -> R {
        let (memory, (home, spare)) = (&self.memory, self.home(list));
        match home {
            Home::Vectors(scratch) => scratch.get(row, &memory.whole(row, spare)),
            Home::Rows(array) => memory.read(array, &memory.whole(row, spare)),
        }
    }

    #[inline(always)]
    fn put<R: Record<A>>(&self, list: List, row: Real<A>, mask: Mask<A>, record: &R) {
        let (memory, (home, spare)) = (&self.memory, self.home(list));
        let rows = memory.whole(mask.pick(row, f64::from(spare)), spare);
        match home {
            Home::Vectors(scratch) => scratch.put(row, &rows, mask, record),
            Home::Rows(array) => memory.write(array, &rows, record),
        }
    }

    #[inline(always)]
    fn capacity(&self) -> Real<A> {
        self.memory.algebra.real(self.memory.work.attempt.capacity as f64)
    }

    #[inline(always)]
    fn store_seed(&self, seed: &Seed<A>) {
        self.memory.write(Array::Itineraries, &[0; GROUP], seed);
    }

    #[inline(always)]
    fn store_marks(&self, marks: &Marks<A>, summary: &Summary<A>) {
        self.memory.write(Array::Itineraries, &[PLACE_OF_MARKS; GROUP], marks);
        self.memory.write(Array::Summaries, &[0; GROUP], summary);
    }
}
