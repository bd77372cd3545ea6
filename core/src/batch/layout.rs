//! The arrays of the kernels. Every backend takes their order and their sizes from here.

use strum::{EnumCount, IntoStaticStr, VariantArray};

use super::{Attempt, rows};
use crate::algebra::Portable;
use crate::fit::{Outcome, SurfaceState, Times, scratch_width};
use crate::itinerary::{Itinerary, Plan};
use crate::names::variants;
use crate::profile::FilterKind;
use crate::route::{HEADING_WIDTH, HIT_WIDTH};

/// One array of the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Array {
    /// That of the [`Tables`](super::Tables).
    Geometry,
    /// That of the tables.
    Nodes,
    /// That of the [`Batch`](super::Batch).
    Readings,
    /// That of the batch.
    Sensors,
    /// That of the batch.
    Seeds,
    /// That of the batch.
    Details,
    /// Those of the [`Attempt`]. They are the only integers.
    Entries,
    /// Routing's points, a spare one, and one more that a card may fetch in advance.
    Hits,
    /// The directions at those points.
    Headings,
    /// What the forward filter leaves for the backward one.
    Trail,
    /// The [`Stop`](crate::itinerary::Stop)s, with two more rows likewise.
    Stops,
    /// The [`Itinerary`].
    Itineraries,
    /// The [`Summary`](crate::itinerary::Summary).
    Summaries,
    /// The [`Outcome`].
    Outcomes,
    /// Its [`Times`].
    Times,
    /// The [`SurfaceState`] of each stop.
    States,
}

/// How large an array is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// It is an input, and as large as it is given.
    Given,
    /// It has this many rows for each lane that is at work at one time.
    Scratch(usize),
    /// It has this many rows for each lane of the attempt.
    Kept(usize),
}

impl Array {
    /// Every array, in the order of a kernel's parameters.
    pub const ALL: [Self; Self::COUNT] = variants();

    /// The name of its parameter.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Its size in `attempt`, for a fit with this `filter`.
    pub fn extent(self, attempt: &Attempt, filter: FilterKind) -> Extent {
        let Attempt { plan, scope, capacity, hits, .. } = *attempt;
        let only_if = |needed: bool, rows: usize| if needed { rows } else { 0 };
        match self {
            Self::Geometry | Self::Nodes | Self::Entries => Extent::Given,
            Self::Readings | Self::Sensors | Self::Seeds | Self::Details => Extent::Given,
            Self::Hits => Extent::Scratch((hits + 2) * HIT_WIDTH.div_ceil(4)),
            Self::Headings => Extent::Scratch(only_if(
                plan != Plan::Quick || scope.field.is_mapped(),
                (hits + 1) * HEADING_WIDTH.div_ceil(4),
            )),
            Self::Trail => Extent::Scratch((capacity * scratch_width(filter, plan)).div_ceil(4)),
            Self::Stops => Extent::Kept(capacity + 2),
            Self::Itineraries => Extent::Kept(rows::<Itinerary<Portable>>()),
            Self::Summaries => Extent::Kept(1),
            Self::Outcomes => Extent::Kept(rows::<Outcome<Portable>>()),
            Self::Times => Extent::Kept(only_if(scope.time, rows::<Times<Portable>>())),
            Self::States => Extent::Kept(only_if(
                plan == Plan::WithStates,
                (capacity + 1) * rows::<SurfaceState<Portable>>(),
            )),
        }
    }
}
