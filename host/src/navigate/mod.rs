//! Navigation: which surfaces a track meets, and in which order.
//!
//! It runs once for each track, in `f64`, and its list is the same for every backend, so that all
//! differences between backends are arithmetic. The list has the measured surfaces and the passive
//! ones that lie on the *guide*: a helix through the hits, or else the seed's.

mod catalogue;
mod guide;
mod hits;
mod passives;
mod refine;

use helixfit_core::algebra::Portable;
use helixfit_core::batch::{Itinerary, MAX_STEPS, Origin, Setup, Stop};
use helixfit_core::fit::{self, Status};
use nalgebra::{Vector3, Vector5};

use crate::Error;
use crate::detector::{Detector, GeometryId, Shape};
use crate::event::{Seed, SeedSurface, Track};
use crate::fit::Options;
use crate::trajectory::{Frame, Helix, Magnet, parameters_to_core, to_core};
use catalogue::Catalogue;
use hits::Hit;
use passives::Passives;

/// Lists the surfaces of tracks in one detector.
pub(crate) struct Navigator<'a> {
    options: Options,
    magnet: Magnet,
    catalogue: Catalogue<'a>,
    passives: Passives,
}

/// A track's own seed, as a kernel takes it and as a helix.
struct Prior {
    origin: Origin,
    helix: Helix,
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

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The id of a stop's surface.
    pub fn id(&self, stop: &Stop) -> GeometryId {
        self.catalogue.surface(stop.surface).id
    }

    /// The itinerary of `track`, or the reason that it has none.
    pub fn route(&self, track: &Track) -> Result<Itinerary, Status> {
        let mut hits = hits::resolve(&self.catalogue, track, self.options.fitted_parameters())?;
        let prior = track.seed.as_ref().map(|seed| self.prior(seed)).transpose()?;

        // Only which end of the track is its start depends on this.
        let vertex = track.truth.map_or_else(Vector3::zeros, |particle| particle.vertex);
        hits::order(&mut hits, &prior.as_ref().map_or(vertex, |prior| prior.helix.position));
        let guide = match (self.guide_from(&hits), &prior) {
            (Some(guide), None) => guide.helix,
            (Some(guide), Some(_)) if guide.measures_momentum => guide.helix,
            (_, Some(prior)) => prior.helix,
            (None, None) => return Err(Status::NeedsSeed),
        };
        self.place_on(&guide, &mut hits);

        let (start, origin) = match prior {
            Some(prior) => (guide.path_towards(&prior.helix.position), prior.origin),
            None => (hits[0].stop.path, self.seed_on(&guide, &hits[0])),
        };
        self.list(&guide, start, origin, &hits)
    }

    fn prior(&self, seed: &Seed) -> Result<Prior, Status> {
        let (surface, origin, frame) = match seed.surface {
            SeedSurface::Perigee(centre) => (Catalogue::PERIGEE, centre, Frame::perigee(&centre)),
            SeedSurface::Detector(id) => {
                let row = self.catalogue.row(id).ok_or(Status::BadSeed)?;
                (row, Vector3::zeros(), *self.catalogue.frame(row))
            }
        };
        let (mut parameters, variances) = (seed.parameters, seed.variances * self.options.inflate);
        if parameters[4] == 0.0 && !self.options.has_field() {
            parameters[4] = 1.0 / self.options.momentum;
        }
        let sound = parameters.iter().chain(&origin).all(|&x| hits::is_usable_value(x))
            && variances.iter().all(|&variance| hits::is_usable_variance(variance))
            && (0.0..=f64::from(std::f32::consts::PI)).contains(&parameters[3]);
        let origin = start(surface, &origin, true, &parameters, &variances);
        let helix = Helix::from_bound(&frame, &parameters, self.magnet);
        sound.then_some(Prior { origin, helix }).ok_or(Status::BadSeed)
    }

    /// The guide as a seed on the first hit's surface. Its prior is too wide to count as data.
    fn seed_on(&self, guide: &Helix, first: &Hit) -> Origin {
        const POSITION: f64 = 100.0;
        const ANGLE: f64 = 0.1;
        const QOP: f64 = 3.0;
        let row = first.stop.surface;
        let parameters = guide.at(first.stop.path).bound(self.catalogue.frame(row));
        let is_disc = matches!(self.catalogue.surface(row).shape, Shape::Disc { .. });
        let sigmas = Vector5::new(
            POSITION,
            if is_disc { 1.0 } else { POSITION },
            ANGLE / libm::sin(parameters[3]).max(1e-9),
            ANGLE,
            QOP * parameters[4].abs().max(1.0),
        );
        start(row, &Vector3::zeros(), false, &parameters, &sigmas.component_mul(&sigmas))
    }

    /// Finds each hit's path on the guide, and sorts them by it.
    fn place_on(&self, guide: &Helix, hits: &mut [Hit]) {
        let mut last: Option<(f64, Vector3<f64>)> = None;
        for hit in hits.iter_mut() {
            let guess = match (last, hit.point) {
                (None, Some(point)) => guide.path_towards(&point),
                (Some((path, from)), Some(point)) => path + guide.arc_length(&(point - from)),
                (_, None) => last.map_or(0.0, |(path, _)| path),
            };
            // If the guide misses the surface, the fit may yet find it.
            hit.stop.path =
                guide.path_to(self.catalogue.frame(hit.stop.surface), guess).unwrap_or(guess);
            hit.stop.slab = self.catalogue.slab_on(hit.stop.surface, guide, hit.stop.path);
            last = hit.point.map(|point| (hit.stop.path, point)).or(last);
        }
        hits.sort_by(|a, b| a.stop.path.total_cmp(&b.stop.path));
    }

    /// The hits and the passive surfaces from the path `start` on, and the way in to the perigee.
    fn list(
        &self,
        guide: &Helix,
        start: f64,
        origin: Origin,
        hits: &[Hit],
    ) -> Result<Itinerary, Status> {
        let (first, last) = (hits[0].stop.path, hits[hits.len() - 1].stop.path);
        let perigee =
            guide.path_to(self.catalogue.frame(Catalogue::PERIGEE), first).unwrap_or(first);
        let mut passives =
            self.passives.along(&self.catalogue, guide, hits, perigee, start.min(perigee)..last);
        passives.retain(|passive| hits.iter().all(|hit| hit.stop.surface != passive.surface));

        let mut stops = Vec::with_capacity(hits.len() + passives.len() + 4);
        let mut ahead = passives.iter().skip_while(|passive| passive.path <= start).peekable();
        for (hit, next) in hits.iter().zip(hits.iter().skip(1).map(Some).chain([None])) {
            stops.extend(std::iter::from_fn(|| {
                ahead.next_if(|passive| passive.path < hit.stop.path)
            }));
            // The last material changes nothing, and a module measured twice is crossed once.
            let crossed = next.is_some_and(|next| next.stop.surface != hit.stop.surface);
            stops.push(Stop { slab: if crossed { hit.stop.slab } else { 0 }, ..hit.stop });
        }
        let outward = stops.len();
        stops.extend(
            passives.iter().rev().filter(|passive| (perigee..first).contains(&passive.path)),
        );
        stops.push(Stop { surface: Catalogue::PERIGEE, path: perigee, ..Stop::default() });
        if stops.len() > MAX_STEPS {
            return Err(Status::TooManySteps);
        }

        let (out, back) = stops.split_at_mut(outward);
        for (mut before, way) in [(start, out), (first, back)] {
            for stop in way {
                (stop.path, before) = (stop.path - before, stop.path);
            }
        }
        let first = stops.iter().take_while(|stop| !stop.is_measured()).count();
        Ok(Itinerary { origin, stops, first, outward })
    }
}

fn start(
    surface: u32,
    origin: &Vector3<f64>,
    running: bool,
    parameters: &Vector5<f64>,
    variances: &Vector5<f64>,
) -> Origin {
    let seed = fit::Seed {
        origin: to_core(origin),
        running: Portable::of(u8::from(running).into()),
        parameters: parameters_to_core(parameters),
        variances: parameters_to_core(variances),
    };
    Origin { surface, seed }
}
