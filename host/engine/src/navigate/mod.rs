//! Navigation: which surfaces a track meets, and in which order.
//!
//! It runs once for each track, in `f64`, and its list is the same for every backend, so that all
//! differences between backends are arithmetic. The list has the measured surfaces, and the passive
//! ones on the way from hit to hit. That way is bent like the *guide*: a helix through the hits, or
//! else the seed's.

mod catalogue;
mod guide;
mod hits;
mod origin;
mod passives;
mod piece;
mod place;
mod refine;
mod trace;

use helixfit_core::batch::{Itinerary, MAX_STEPS, Setup, Stop};
use helixfit_core::fit::Status;
use nalgebra::Vector3;

use crate::Error;
use catalogue::Catalogue;
use helixfit_model::detector::{Detector, GeometryId};
use helixfit_model::event::Track;
use helixfit_model::options::Options;
use helixfit_model::trajectory::Magnet;
use hits::Hit;
use passives::Passives;
use trace::Crossing;

/// Lists the surfaces of tracks in one detector.
pub struct Navigator<'a> {
    options: Options,
    magnet: Magnet,
    catalogue: Catalogue<'a>,
    passives: Passives,
}

/// Memory that is used again from one track to the next.
#[derive(Default)]
pub struct Notes {
    hits: Vec<Hit>,
    crossings: Vec<Crossing>,
}

impl<'a> Navigator<'a> {
    /// The navigator, and the tables that its itineraries refer to.
    pub fn new(detector: &'a Detector, options: &Options) -> Result<(Self, Setup), Error> {
        options.check()?;
        let magnet = Magnet::new(options.field);
        let (catalogue, setup) = Catalogue::new(detector, options, magnet);
        let passives = if options.material { Passives::new(detector) } else { Passives::default() };
        Ok((Self { options: options.clone(), magnet, catalogue, passives }, setup))
    }

    /// The options that it was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The detector that it is for.
    pub fn detector(&self) -> &Detector {
        self.catalogue.detector
    }

    /// The id of a stop's surface.
    pub fn id(&self, stop: &Stop) -> GeometryId {
        self.catalogue.surface(stop.surface).id
    }

    /// The itinerary of `track`, or the reason that it has none.
    pub fn route(&self, track: &Track) -> Result<Itinerary, Status> {
        let mut itinerary = Itinerary::default();
        self.reroute(track, &mut itinerary, &mut Notes::default()).map(|()| itinerary)
    }

    /// The same in the memory of an earlier itinerary.
    pub fn reroute(
        &self,
        track: &Track,
        itinerary: &mut Itinerary,
        Notes { hits, crossings }: &mut Notes,
    ) -> Result<(), Status> {
        let (readings, parameters) = (&mut itinerary.readings, self.options.fitted_parameters());
        hits::read(&self.catalogue, &track.measurements, parameters, hits, readings)?;
        let prior = track.seed.as_ref().map(|seed| self.prior(seed)).transpose()?;

        // Only which end of the track is its start depends on this.
        let vertex = || track.truth.map_or_else(Vector3::zeros, |particle| particle.vertex);
        let source = prior.as_ref().map_or_else(vertex, |prior| prior.position);
        let all_pixels = hits::locate(&self.catalogue, hits, readings, &source);
        let refined = |guide| if all_pixels { guide } else { self.refine(guide, hits, readings) };
        let guide = match (self.guide_from(hits).map(refined), &prior) {
            (Some(guide), None) => guide.helix,
            (Some(guide), Some(_)) if guide.measures_momentum => guide.helix,
            (_, Some(prior)) => prior.helix(self.magnet),
            (None, None) => return Err(Status::NeedsSeed),
        };
        self.place_on(&guide, hits, all_pixels);

        let first = hits[0].path;
        let start = prior.as_ref().map_or(first, |prior| guide.path_towards(&prior.position));
        itinerary.origin = prior.map_or_else(|| self.seed_on(&guide, &hits[0]), |p| p.origin);
        let perigee = self.perigee_of(&guide, first);
        self.trace(&guide, [start, perigee], hits, readings, crossings);
        list(crossings, [start, perigee], itinerary)
    }
}

/// Lists the `crossings` from the path `start` on, and those on the way in to the `perigee`.
fn list(
    crossings: &[Crossing],
    [start, perigee]: [f64; 2],
    itinerary: &mut Itinerary,
) -> Result<(), Status> {
    let first = crossings.iter().take_while(|crossing| crossing.reading.is_none()).count();
    let behind = crossings[..first].iter().take_while(|crossing| crossing.path <= start).count();
    let stop = |before: &mut f64, &Crossing { surface, slab, reading, path }: &Crossing| Stop {
        surface,
        slab,
        reading,
        path: (path - std::mem::replace(before, path)) as f32,
    };

    let (stops, mut before) = (&mut itinerary.stops, start);
    stops.clear();
    stops.extend(crossings[behind..].iter().map(|crossing| stop(&mut before, crossing)));
    (itinerary.first, itinerary.outward) = (first - behind, stops.len());

    let end = Crossing { surface: Catalogue::PERIGEE, slab: 0, reading: None, path: perigee };
    let way_in = crossings[..first].iter().rev().take_while(|crossing| crossing.path >= perigee);
    before = crossings[first].path;
    for crossing in way_in.chain([&end]) {
        stops.push(stop(&mut before, crossing));
    }
    (stops.len() <= MAX_STEPS).then_some(()).ok_or(Status::TooManySteps)
}
