//! The kernels on an algebra with [`Lanes`], and the lanes' access to the host's memory.

use std::cell::{Cell, RefCell};
use std::hint::black_box;

use super::fitting::Fitting;
use super::routing::{Points, Routing};
use super::{Array, Attempt, Batch, Entry, GROUP, Lists, Tables, give, take};
use crate::algebra::{Float, Lanes, Places, Real, Record};
use crate::itinerary::{Detail, Traits};
use crate::math::Math;
use crate::{fit, isolated, route};

/// One of the two kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// [`route`](crate::route)
    Route,
    /// [`fit`](crate::fit)
    Fit,
}

impl Stage {
    /// Both, in the order that they run in.
    pub const ALL: [Self; 2] = [Self::Route, Self::Fit];

    /// The arrays that it fills for the next to read.
    pub fn results(self) -> &'static [Array] {
        match self {
            Self::Route => &[Array::Stops, Array::Itineraries, Array::Summaries],
            Self::Fit => &[Array::Outcomes, Array::Times, Array::States],
        }
    }

    /// Whether it writes `array`.
    pub fn writes(self, array: Array) -> bool {
        self.results().contains(&array)
            || match self {
                Self::Route => matches!(array, Array::Hits | Array::Headings),
                Self::Fit => matches!(array, Array::Trail | Array::Summaries),
            }
    }
}

/// All that a kernel is given.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Work<'w, F> {
    pub tables: &'w Tables<F>,
    pub batch: &'w Batch<F>,
    pub attempt: &'w Attempt,
}

impl<F> Clone for Work<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Work<'_, F> {}

impl<'w, F> Work<'w, F> {
    /// The numbers of `array`, if the tables or the batch have it in this format.
    pub fn given(self, array: Array) -> Option<&'w [F]> {
        match array {
            Array::Geometry => Some(self.tables.geometry.as_flattened()),
            Array::Readings => Some(self.batch.readings.as_flattened()),
            Array::Sensors => Some(&self.batch.sensors),
            Array::Seeds => Some(self.batch.seeds.as_flattened()),
            Array::Details => Some(self.batch.details.as_flattened()),
            _ => None,
        }
    }
}

/// Runs one `stage` of some `work`, as many lanes at a time as the algebra has. The fit needs
/// routing's results in `lists`. Panics if it is to route on an algebra that [cannot](Lanes::can_route).
#[inline(always)]
pub fn run<A: Lanes>(
    math: Math<A>,
    stage: Stage,
    work: Work<A::Stored>,
    lists: &mut Lists<A::Stored>,
) {
    let (algebra, attempt, filter) = (math.algebra, work.attempt, math.profile.filter);
    lists.make_room(stage.results(), attempt, filter);
    let lists = RefCell::new(lists);
    let vectors = (0..attempt.entries.len()).step_by(A::COUNT);
    let memories = vectors.filter(|&lane| attempt.entries[lane].hits > 0).map(|lane| {
        let entries = &attempt.entries[lane..];
        let readings =
            [Memory::<A>::rows(|k| entries[k].first), Memory::<A>::rows(|k| entries[k].hits)];
        Memory { algebra, work, lists: &lists, lane, readings }
    });
    match stage {
        Stage::Route => isolated!(algebra, {
            assert!(algebra.can_route(), "this algebra cannot route");
            let points = &Points::new(algebra, attempt);
            for memory in memories {
                route::route(math, attempt.plan, &Routing { memory, points });
            }
        }),
        Stage::Fit => isolated!(algebra, {
            let width = fit::scratch_width(filter, attempt.plan);
            let mut trail = vec![algebra.constant(0.0); attempt.capacity * width];
            let trail = Cell::from_mut(&mut trail[..]).as_slice_of_cells();
            for memory in memories {
                fit::fit(math, attempt.plan, &Fitting::new(memory, trail, width));
            }
        }),
    }
}

/// Makes the compiler keep `places` in memory. It then works them out as one vector, where it would
/// otherwise do so lane by lane, which takes longer than the loads that they are for.
#[inline(always)]
pub(super) fn stored<A: Lanes>(places: &Places) -> &Places {
    if A::COUNT > 1 { black_box(places) } else { places }
}

/// A row for each lane. Only the first [`Lanes::COUNT`] count.
pub(super) type Rows = [u32; GROUP];

/// The host's memory, as the lanes of one vector see it.
pub(super) struct Memory<'m, 'l, A: Lanes> {
    pub algebra: A,
    pub work: Work<'m, A::Stored>,
    pub lists: &'m RefCell<&'l mut Lists<A::Stored>>,
    /// The first of the attempt's lanes that the algebra holds.
    pub lane: usize,
    /// The number of each lane's first reading, and how many it has.
    pub readings: [Rows; 2],
}

impl<A: Lanes> Memory<'_, '_, A> {
    #[inline(always)]
    pub fn entries(&self) -> &[Entry] {
        &self.work.attempt.entries[self.lane..][..A::COUNT]
    }

    #[inline(always)]
    pub fn rows(mut row_of: impl FnMut(usize) -> u32) -> Rows {
        let mut rows = [0; GROUP];
        for lane in 0..A::COUNT {
            rows[lane] = row_of(lane);
        }
        rows
    }

    /// One number for each lane, as a vector.
    #[inline(always)]
    pub fn collect(&self, mut number_of: impl FnMut(usize) -> A::Stored) -> Real<A> {
        let mut numbers = [A::Stored::default(); GROUP];
        for lane in 0..A::COUNT {
            numbers[lane] = number_of(lane);
        }
        Real::new(self.algebra, self.algebra.load(&numbers))
    }

    /// What else is known of each lane's track.
    #[inline(always)]
    pub fn load_traits(&self) -> Traits<A> {
        let rows = Self::rows(|lane| self.entries()[lane].traits);
        isolated!(self.algebra, self.gather(&self.work.batch.details, &rows, 1))
    }

    /// The details of the readings in these rows of the batch.
    #[inline(always)]
    pub fn details(&self, readings: impl Fn(usize) -> u32) -> Detail<A> {
        let rows = Self::rows(|lane| self.entries()[lane].detail(readings(lane)));
        isolated!(self.algebra, self.gather(&self.work.batch.details, &rows, 1))
    }

    /// The whole numbers in `x`, but none above `last`.
    #[inline(always)]
    pub fn whole(&self, x: Real<A>, last: u32) -> Rows {
        let mut numbers = [A::Stored::default(); GROUP];
        self.algebra.store(x.value(), &mut numbers);
        Self::rows(
            #[inline(always)]
            |lane| numbers[lane].whole().min(last),
        )
    }

    /// The `rows` at which records `R` start, in a table of this `length` in which their own rows are
    /// `pitch` apart.
    #[inline(always)]
    pub fn places<R: Record<A>>(length: usize, rows: &Rows, pitch: usize) -> Places {
        Places::new(
            A::COUNT,
            length - 1 - (R::WIDTH - 1) / 4 * pitch,
            #[inline(always)]
            |lane| rows[lane],
        )
    }

    /// The records that start at these `rows` of `table`, and whose own rows are `pitch` apart.
    #[inline(always)]
    pub fn gather<R: Record<A>>(&self, table: &[[A::Stored; 4]], rows: &Rows, pitch: usize) -> R {
        self.gather_at(table, stored::<A>(&Self::places::<R>(table.len(), rows, pitch)), pitch)
    }

    /// The same at `places`.
    #[inline(always)]
    pub fn gather_at<R: Record<A>>(
        &self,
        table: &[[A::Stored; 4]],
        places: &Places,
        pitch: usize,
    ) -> R {
        let mut four = [self.algebra.constant(0.0); 4];
        take(
            self.algebra,
            #[inline(always)]
            |i| {
                if i % 4 == 0 {
                    four = self.algebra.read_rows(&table[i / 4 * pitch..], places);
                }
                four[i % 4]
            },
        )
    }

    /// Where the first lane's rows of `array` start.
    #[inline(always)]
    fn start(&self, lists: &Lists<A::Stored>, array: Array) -> usize {
        self.lane / GROUP * lists.depths[array as usize] * GROUP + self.lane % GROUP
    }

    /// The rows of `array` that are the lanes' own, `GROUP` apart, and those of the lanes beside them.
    #[inline(always)]
    pub fn own<T>(&self, array: Array, read: impl FnOnce(&[[A::Stored; 4]]) -> T) -> T {
        let lists = self.lists.borrow();
        read(&lists[array][self.start(&lists, array)..])
    }

    /// The first row of the record `R` that each lane has at its position.
    #[inline(always)]
    fn own_rows<R: Record<A>>(positions: &Rows) -> Rows {
        Self::rows(
            #[inline(always)]
            |lane| positions[lane] * (R::WIDTH.div_ceil(4) * GROUP) as u32 + lane as u32,
        )
    }

    /// The record that each lane has at its position in `array`.
    #[inline(always)]
    pub fn read<R: Record<A>>(&self, array: Array, positions: &Rows) -> R {
        self.own(
            array,
            #[inline(always)]
            |table| self.gather(table, &Self::own_rows::<R>(positions), GROUP),
        )
    }

    /// Writes what [`Self::read`] reads.
    #[inline(always)]
    pub fn write<R: Record<A>>(&self, array: Array, positions: &Rows, record: &R) {
        let lists = &mut **self.lists.borrow_mut();
        let start = self.start(lists, array);
        let table = &mut lists[array][start..];
        let places = Self::places::<R>(table.len(), &Self::own_rows::<R>(positions), GROUP);
        let (places, mut four) = (stored::<A>(&places), [self.algebra.constant(0.0); 4]);
        give(
            record,
            #[inline(always)]
            |i, x| {
                four[i % 4] = x.value();
                if i % 4 == 3 || i + 1 == R::WIDTH {
                    self.algebra.write_rows(&mut table[i / 4 * GROUP..], places, four);
                }
            },
        );
    }
}
