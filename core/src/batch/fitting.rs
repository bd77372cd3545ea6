//! The host's memory as the fit's [`Port`].

use std::cell::Cell;
use std::ops::Range;

use prefetch_index::prefetch_index;

use super::lanes::{Memory, Rows};
use super::{Array, GROUP, give, take};
use crate::algebra::{Float, Lanes, Mask, Portable, Real, Record};
use crate::fit::{Outcome, Port, Span, SurfaceState};
use crate::isolated;
use crate::itinerary::{Constants, Itinerary, Reading, Verdict};
use crate::material::Slab;
use crate::surface::Surface;

/// Where the fields of a [`Stop`](crate::itinerary::Stop) are in its row.
const PATH: usize = 0;
const SURFACE: usize = 1;
const SLAB: usize = 2;
const READING: usize = 3;

pub(super) struct Fitting<'m, 'l, A: Lanes> {
    memory: Memory<'m, 'l, A>,
    trail: &'m [Cell<A::Value>],
    /// The numbers that the trail has for each row.
    width: usize,
    seed_surfaces: Rows,
    /// The rows where each lane's way out starts and ends, and those of its way in.
    outward: [Rows; 2],
    inward: [Rows; 2],
}

/// A row of a span.
#[derive(Clone, Copy)]
pub(super) struct Row {
    number: u32,
    inward: bool,
}

impl<'m, 'l, A: Lanes> Fitting<'m, 'l, A> {
    #[inline(always)]
    pub fn new(memory: Memory<'m, 'l, A>, trail: &'m [Cell<A::Value>], width: usize) -> Self {
        let (mut seed_surfaces, mut outward, mut inward) =
            ([0; GROUP], [[0; GROUP]; 2], [[0; GROUP]; 2]);
        for lane in 0..A::COUNT {
            let Itinerary::<Portable> { seed, marks } =
                memory.lists.borrow().record(Array::Itineraries, memory.lane + lane, 0);
            let row = |mark: Real<Portable>| mark.value() as u32;
            if row(marks.end) > 0 {
                seed_surfaces[lane] = row(seed.surface);
                (outward[0][lane], outward[1][lane]) = (row(marks.start), row(marks.end));
                (inward[0][lane], inward[1][lane]) = (row(marks.perigee), row(marks.first));
            }
        }
        Self { memory, trail, width, seed_surfaces, outward, inward }
    }

    #[inline(always)]
    fn span(&self, inward: bool) -> &[Rows; 2] {
        if inward { &self.inward } else { &self.outward }
    }

    /// The rows that any lane has in a span.
    #[inline(always)]
    fn union(&self, inward: bool) -> Range<u32> {
        let [from, to] = self.span(inward);
        let lanes = (0..A::COUNT).filter(|&lane| from[lane] < to[lane]);
        lanes
            .map(|lane| from[lane]..to[lane])
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .unwrap_or(0..0)
    }

    /// One whole-numbered field of each lane's stop, or 0 where the lane's span does not have the row.
    #[inline(always)]
    fn link(&self, row: Row, field: usize) -> Rows {
        let [from, to] = self.span(row.inward);
        self.memory.own(
            Array::Stops,
            #[inline(always)]
            |stops| {
                let stops = &stops[row.number as usize * GROUP..][..A::COUNT];
                Memory::<A>::rows(
                    #[inline(always)]
                    |lane| {
                        let within = (from[lane] <= row.number) & (row.number < to[lane]);
                        stops[lane][field].whole() * u32::from(within)
                    },
                )
            },
        )
    }

    #[inline(always)]
    fn surface_at(&self, addresses: &Rows) -> Surface<A> {
        let Memory { algebra, work, .. } = &self.memory;
        isolated!(*algebra, self.memory.gather(&work.tables.geometry, addresses, 1))
    }

    #[inline(always)]
    fn cells<R: Record<A>>(&self, row: Row, offset: usize) -> &[Cell<A::Value>] {
        &self.trail[row.number as usize * self.width + offset..][..R::WIDTH]
    }
}

impl<A: Lanes> Port<A> for Fitting<'_, '_, A> {
    type Row = Row;

    #[inline(always)]
    fn constants(&self) -> Constants<A> {
        self.memory.load_constants()
    }

    #[inline(always)]
    fn itinerary(&self) -> Itinerary<A> {
        isolated!(self.memory.algebra, self.memory.read(Array::Itineraries, &[0; GROUP]))
    }

    #[inline(always)]
    fn seed_surface(&self) -> Surface<A> {
        self.surface_at(&self.seed_surfaces)
    }

    #[inline(always)]
    fn first_stop(&self) -> (Surface<A>, Real<A>) {
        let stop = |lane: usize| {
            self.memory
                .own(Array::Stops, |stops| stops[self.inward[1][lane] as usize * GROUP + lane])
        };
        let fitted = |lane: usize| u32::from(self.outward[1][lane] > 0);
        let addresses = Memory::<A>::rows(|lane| stop(lane)[SURFACE].whole() * fitted(lane));
        (self.surface_at(&addresses), self.memory.collect(|lane| stop(lane)[PATH]))
    }

    #[inline(always)]
    fn walk<R: Record<A>>(&self, span: Span, state: &mut R, mut body: impl FnMut(Row, &mut R)) {
        let inward = span == Span::Inward;
        let Range { start, end } = self.union(inward);
        for count in start..end {
            let number = if span == Span::Outward { count } else { start + end - 1 - count };
            body(Row { number, inward }, state);
        }
    }

    #[inline(always)]
    fn number(&self, row: Row) -> Real<A> {
        self.memory.algebra.real(row.number.into())
    }

    #[inline(always)]
    fn path(&self, row: Row) -> Real<A> {
        self.memory.own(
            Array::Stops,
            #[inline(always)]
            |stops| {
                let stops = &stops[row.number as usize * GROUP..][..A::COUNT];
                self.memory.collect(
                    #[inline(always)]
                    |lane| stops[lane][PATH],
                )
            },
        )
    }

    #[inline(always)]
    fn surface(&self, row: Row) -> Surface<A> {
        // A large detector's table outgrows the cache, so the next row's surfaces are sent for now.
        let geometry = &self.memory.work.tables.geometry[..];
        for &next in &self.link(Row { number: row.number + 1, ..row }, SURFACE)[..A::COUNT] {
            prefetch_index(geometry, next as usize);
            prefetch_index(geometry, next as usize + 3);
        }
        self.surface_at(&self.link(row, SURFACE))
    }

    #[inline(always)]
    fn slab(&self, row: Row) -> Slab<A> {
        self.memory.gather(&self.memory.work.tables.geometry, &self.link(row, SLAB), 1)
    }

    #[inline(always)]
    fn reading(&self, row: Row) -> Reading<A> {
        let (numbers, entries) = (self.link(row, READING), self.memory.entries());
        let rows = Memory::<A>::rows(
            #[inline(always)]
            |lane| {
                (entries[lane].first + numbers[lane]).wrapping_sub(1) * u32::from(numbers[lane] > 0)
            },
        );
        self.memory.gather(&self.memory.work.batch.readings, &rows, 1)
    }

    #[inline(always)]
    fn kept<R: Record<A>>(&self, row: Row, offset: usize) -> R {
        let cells = self.cells::<R>(row, offset);
        take(
            self.memory.algebra,
            #[inline(always)]
            |i| cells[i].get(),
        )
    }

    #[inline(always)]
    fn keep<R: Record<A>>(&self, row: Row, offset: usize, record: &R) {
        let cells = self.cells::<R>(row, offset);
        give(
            record,
            #[inline(always)]
            |i, x| cells[i].set(x.value()),
        );
    }

    #[inline(always)]
    fn store_state(&self, row: Row, mask: Mask<A>, state: &SurfaceState<A>) {
        let (memory, spare) = (&self.memory, self.memory.work.attempt.capacity as u32);
        let stored = memory.whole(mask.pick(1.0, 0.0), 1);
        let positions =
            Memory::<A>::rows(|lane| if stored[lane] == 1 { row.number } else { spare });
        isolated!(memory.algebra, memory.write(Array::States, &positions, state));
    }

    #[inline(always)]
    fn store_outcome(&self, verdict: Verdict<A>, outcome: &Outcome<A>) {
        let Memory { algebra, lists, lane: first, .. } = &self.memory;
        let mut codes = [A::Stored::default(); GROUP];
        algebra.store(verdict.code().value(), &mut codes);
        for (summary, code) in
            lists.borrow_mut()[Array::Summaries][*first..][..A::COUNT].iter_mut().zip(codes)
        {
            summary[0] = code;
        }
        self.memory.write(Array::Outcomes, &[0; GROUP], outcome);
    }
}
