//! The smallest steps from exact arithmetic to fast math.

use std::fmt;

use helixfit_core::profile::{Family, Profile, Site};

/// One family of functions at one site, which is either exact or approximate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Switch {
    pub family: Family,
    pub site: Site,
}

impl Switch {
    /// Every switch, in the order of a step.
    pub fn all() -> impl Iterator<Item = Self> {
        let at = |site: Site| site.families().iter().map(move |&family| Self { family, site });
        Site::ALL.into_iter().flat_map(at)
    }

    /// Whether `profile` has it approximate.
    pub fn is_on(self, profile: &Profile) -> bool {
        profile.is_approximate(self.family, self.site)
    }

    /// `profile` with it approximate.
    pub fn on(self, mut profile: Profile) -> Profile {
        profile.set(self.family, self.site, true);
        profile
    }

    /// `profile` with it exact.
    pub fn off(self, mut profile: Profile) -> Profile {
        profile.set(self.family, self.site, false);
        profile
    }
}

impl fmt::Display for Switch {
    /// As in a spec: `trig@helix`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.family.name(), self.site.name())
    }
}
