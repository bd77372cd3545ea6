//! From the measurements of one track in each lane to its *itinerary*: a seed, and the surfaces
//! that it meets, in order.
//!
//! 1. `hits` turns each measurement into a point in space.
//! 2. `order` sorts the points, unless the input says that they are in order.
//! 3. `guide` lays a helix through three of them. If the others lie along it, it tells how far
//!    along the track each one is. In a field map, `bending` takes the place of that helix.
//! 4. `scout` does that for the remaining tracks, with a rough filter. Those have strips or wires,
//!    or they curl. A quick [`Plan`] leaves them to a thorough one.
//! 5. `seed` chooses where the fit starts, and finds the perigee.
//! 6. `trace` goes from hit to hit in nearly straight pieces. `search` finds the surfaces near each
//!    piece, and `meet` tells which of them it crosses.
//! 7. `list` merges what was found with the hits, and marks the rows that the fit must know.
//!
//! The trace passes through the hits. So it passes each edge on the side that they say, however the
//! particle was scattered. Where their errors leave that open, the fit decides.

mod bending;
mod course;
mod guide;
mod hits;
mod leg;
mod list;
mod meet;
mod order;
mod piece;
mod port;
mod scout;
mod search;
mod seed;
mod shadow;
mod trace;

pub use port::{HEADING_WIDTH, HIT_WIDTH, List, Port, Request};

use crate::algebra::{Algebra, Mask, Real};
use crate::field::Magnet;
use crate::itinerary::{Constants, Plan, Status, Verdict};
use crate::math::{Calls, Math};
use crate::profile::Site;
use crate::{isolated, when};
use course::Course;

/// Writes the itineraries of the tracks behind `port`.
#[inline(always)]
pub fn route<A: Algebra>(math: Math<A>, plan: Plan, port: &impl Port<A>) {
    let (a, request) = (math.algebra, port.request());
    let profiles = [math.profile.as_at(Site::Seed), math.profile.as_at(Site::Route)];
    let constants = port.constants();
    let seeder = Router {
        math: Math { algebra: a, profile: &profiles[0] },
        site: Site::Seed,
        port,
        constants,
        magnet: &constants.magnet(port.scope().field, port.nodes()),
        request,
    };
    let router =
        Router { math: Math { algebra: a, profile: &profiles[1] }, site: Site::Route, ..seeder };

    let (guidance, prior, verdict) = isolated!(a, seeder.place_hits(plan));
    let going = verdict.is_ok();
    let start = isolated!(a, seeder.start(&guidance, &prior, going));
    let stops = isolated!(a, router.trace(&guidance, &start, going));
    isolated!(a, router.finish(stops, &guidance, &start, verdict));
}

/// What every stage of routing needs.
struct Router<'a, A: Algebra, P: Port<A>> {
    /// Its profile has at every site what the user's has at `site`.
    math: Math<'a, A>,
    site: Site,
    port: &'a P,
    constants: Constants<A>,
    magnet: &'a Magnet<A, P::Nodes>,
    request: Request<A>,
}

/// What tells the track's direction and momentum at each hit.
#[derive(Clone, Copy)]
struct Guidance<A: Algebra> {
    /// The helix through three hits.
    guide: Course<A>,
    /// The lanes in which the scout's headings are to be taken instead.
    scouted: Mask<A>,
    /// The lanes whose q/p is assumed, since the field bends them too little to measure it.
    assumed: Mask<A>,
    /// The lanes that have a measurement on a wire.
    wires: Mask<A>,
    /// The lanes whose order or turns may be wrong.
    unsure: Mask<A>,
}

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    #[inline(always)]
    fn calls(&self) -> Calls<'_, A> {
        self.math.at(self.site)
    }

    #[inline(always)]
    fn real(&self, x: f64) -> Real<A> {
        self.math.algebra.real(x)
    }

    /// Puts the hits in order, and gives each its path. Also returns the track's own seed.
    #[inline(always)]
    fn place_hits(&self, plan: Plan) -> (Guidance<A>, Course<A>, Verdict<A>) {
        let (a, Request { hits, ordered, seeded }) = (self.math.algebra, self.request);
        let mut verdict = Verdict::ok(a);
        verdict.fail(hits.lt(3.0), Status::TooFewMeasurements);

        let (census, prior) = (self.locate(), self.prior());
        self.order(&census, &prior, !ordered);
        let guide = self.guide(&census, &prior);
        verdict.fail(!guide.exists & !seeded, Status::NeedsSeed);

        let simple = verdict.is_ok() & guide.exists & census.pixels.equals(hits);
        let hard = verdict.is_ok() & !self.place_on(&guide.course, &prior, simple);
        let [mut assumed, mut curls] = [!guide.measures_momentum, a.mask(false)];
        if plan == Plan::Quick {
            verdict.defer(hard);
        } else {
            [assumed, curls] =
                when!(hard, [assumed, curls], isolated!(a, self.scout(&census, &prior, hard)));
            // Strips cannot be sorted along the field, as the pixels of a looper are.
            let guessed = curls & !ordered & !seeded & census.pixels.lt(hits);
            let wrapped = when!(guessed, guessed, isolated!(a, self.may_be_wrapped(guessed)));
            verdict.fail(wrapped, Status::NeedsSeed);
        }
        let scouted = hard & a.mask(plan != Plan::Quick);
        let (wires, unsure) = (census.wires, scouted & (simple | curls));
        (Guidance { guide: guide.course, scouted, assumed, wires, unsure }, prior, verdict)
    }
}
