//! Routing's view of memory.

use super::hits::SpacePoint;
use super::scout::Heading;
use crate::algebra::{Algebra, Mask, Portable, Real, Record};
use crate::field::Nodes;
use crate::itinerary::{Constants, Detail, Marks, Reading, Scope, Seed, Summary};

/// The numbers in one row of [`List::Hits`].
pub const HIT_WIDTH: usize = <SpacePoint<Portable> as Record<Portable>>::WIDTH;
/// The numbers in one row of [`List::Headings`].
pub const HEADING_WIDTH: usize = <Heading<Portable> as Record<Portable>>::WIDTH;

/// The memory of the tracks in the lanes.
///
/// Each lane names its own row, by a whole number of the algebra. Idle lanes may hold anything, so
/// a row that is out of range reads some other row.
pub trait Port<A: Algebra> {
    /// The memory of the field map.
    type Nodes: Nodes<A>;

    /// What the kernel has to deal with.
    fn scope(&self) -> Scope;
    /// The field map's nodes, which are read only if there is one.
    fn nodes(&self) -> Self::Nodes;
    /// What is the same for every track.
    fn constants(&self) -> Constants<A>;
    /// What is known of the track as a whole.
    fn request(&self) -> Request<A>;
    /// The track's own seed, in the lanes that have one.
    fn given_seed(&self) -> Seed<A>;
    /// One of the track's measurements, counted from 0 in the order given.
    fn reading(&self, number: Real<A>) -> Reading<A>;
    /// What else was measured with it, or zeros.
    fn detail(&self, number: Real<A>) -> Detail<A>;
    /// The address of that measurement's surface.
    fn sensor(&self, number: Real<A>) -> Real<A>;
    /// The record at an address of the [`geometry`](crate::geometry).
    fn fetch<R: Record<A>>(&self, address: Real<A>) -> R;
    /// Hints that the surface at `address` will soon be fetched.
    fn expect_surface(&self, address: Real<A>);
    /// The same for the first few nodes of the tree at `root`.
    fn expect_nodes(&self, root: Real<A>);
    /// Reads back what [`Self::put`] wrote.
    fn get<R: Record<A>>(&self, list: List, row: Real<A>) -> R;
    /// Writes one row of one of the track's lists, in the lanes of `mask` alone.
    fn put<R: Record<A>>(&self, list: List, row: Real<A>, mask: Mask<A>, record: &R);
    /// How many rows [`List::Stops`] has. A spare one takes all rows beyond.
    fn capacity(&self) -> Real<A>;
    /// Writes the first part of the [`Itinerary`](crate::itinerary::Itinerary).
    fn store_seed(&self, seed: &Seed<A>);
    /// Writes the rest of it, and the summary.
    fn store_marks(&self, marks: &Marks<A>, summary: &Summary<A>);
}

/// A list that each track has for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    /// Its measurements as points.
    Hits,
    /// Its direction at each hit, if it was scouted or flies in a field map.
    Headings,
    /// The [`Stop`](crate::itinerary::Stop)s that the fit will read. Until they are written, the
    /// surfaces that it crosses without a hit wait there, behind one free row for each hit.
    Stops,
}

/// What is known of a track before its measurements are read.
#[derive(Clone, Copy)]
pub struct Request<A: Algebra> {
    /// How many it has. A lane without a track has none.
    pub hits: Real<A>,
    /// Whether they stand in the order in which the particle left them.
    pub ordered: Mask<A>,
    /// Whether it has a seed of its own.
    pub seeded: Mask<A>,
}
