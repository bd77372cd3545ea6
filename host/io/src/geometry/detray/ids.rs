//! The id of each surface, where detray's own identifiers may be absent or all alike.

use foldhash::{HashMap, HashSet};

use super::schema::{GivenSurface, Role, Volume};
use helixfit_model::detector::GeometryId;

/// Our own ids count down from here, below those of the further pieces of portals.
const FIRST_OWN: u64 = u64::MAX - (1 << 32);

/// Hands out an id to each surface of a geometry.
pub struct Ids {
    /// How many surfaces have each identifier.
    uses: HashMap<u64, usize>,
    taken: HashSet<u64>,
    next_own: u64,
}

impl Ids {
    pub fn new(volumes: &[Volume]) -> Self {
        let surfaces = || volumes.iter().flat_map(|volume| &volume.surfaces);
        let mut ids = Self { uses: <_>::default(), taken: <_>::default(), next_own: FIRST_OWN };
        for identifier in surfaces().filter_map(|surface| surface.identifier) {
            *ids.uses.entry(identifier).or_default() += 1;
        }
        let modules = surfaces().filter(|surface| surface.role == Role::Sensitive);
        let identifiers = surfaces().filter_map(|surface| ids.unique(surface));
        ids.taken = identifiers.chain(modules.filter_map(GivenSurface::source)).collect();
        ids
    }

    /// Its identifier if no other surface has it, and else its source. Event files name modules, so
    /// a module with neither has no id. Any other surface gets one of ours.
    pub fn assign(&mut self, surface: &GivenSurface) -> Option<GeometryId> {
        let id = match (self.unique(surface), surface.source()) {
            (Some(identifier), _) => identifier,
            (None, source) if surface.role == Role::Sensitive => source.or(surface.identifier)?,
            (None, Some(source)) if source != 0 && self.taken.insert(source) => source,
            (None, _) => {
                self.next_own -= 1;
                self.next_own
            }
        };
        Some(GeometryId(id))
    }

    fn unique(&self, surface: &GivenSurface) -> Option<u64> {
        surface.identifier.filter(|identifier| self.uses[identifier] == 1)
    }
}
