//! The generations of cards, and what each needs.

use std::fmt;
use std::str::FromStr;

use helixfit_core::function::Function;
use helixfit_core::profile::{Family, Profile, Site};

/// Each architecture that we print for, with the least version of PTX that names it.
const VERSIONS: [(u32, &str); 19] = [
    (50, "7.0"),
    (52, "7.0"),
    (53, "7.0"),
    (60, "7.0"),
    (61, "7.0"),
    (62, "7.0"),
    (70, "7.0"),
    (72, "7.0"),
    (75, "7.0"),
    (80, "7.0"),
    (86, "7.1"),
    (87, "7.4"),
    (89, "7.8"),
    (90, "7.8"),
    (100, "8.6"),
    (103, "8.8"),
    (110, "9.0"),
    (120, "8.7"),
    (121, "8.8"),
];

/// A target of PTX, such as `sm_86`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture(u32);

/// A name that is no architecture that we know.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not one of {names}", names = VERSIONS.map(|(n, _)| format!("sm_{n}")).join(", "))]
pub struct UnknownArchitecture(String);

impl Architecture {
    /// The first whose approximate sine and root are the instructions that the CPU models.
    pub(super) const VOLTA: Self = Self(70);
    /// The first with `tanh.approx`, and so with all the arithmetic that we use.
    pub const TURING: Self = Self(75);
    /// The first that can fetch into a multiprocessor's cache without waiting.
    pub(super) const AMPERE: Self = Self(80);

    /// What to hand to the driver of a card, which compiles older PTX as well as its own.
    pub fn for_card(compute_capability: u32) -> Self {
        Self(compute_capability.min(Self::AMPERE.0))
    }

    pub(super) fn ptx_version(self) -> &'static str {
        VERSIONS.iter().find(|(number, _)| *number == self.0).map_or("7.0", |(_, version)| version)
    }

    /// The profile that it can run in place of `profile`, and a notice if that is another or if its
    /// bits will not be the CPU's.
    pub fn adapt(self, profile: &Profile) -> (Profile, Option<String>) {
        let mut adapted = *profile;
        if self < Self::TURING {
            adapted.set_everywhere(Family::Tanh, false);
        }
        let mut notices = Family::ALL.map(|family| self.notice(profile, family)).to_vec();
        notices.dedup();
        (adapted, notices.into_iter().flatten().reduce(|first, next| first + "; " + &next))
    }

    /// The part of that notice which bears on one function.
    pub fn notice_for(self, profile: &Profile, function: Function) -> Option<String> {
        use Function::*;
        match function {
            Sin | Cos | SinCos => self.notice(profile, Family::Trig),
            Sqrt | Rsqrt | Hypot | NaiveHypot => self.notice(profile, Family::Sqrt),
            Tanh => self.notice(profile, Family::Tanh),
            _ => None,
        }
    }

    fn notice(self, profile: &Profile, family: Family) -> Option<String> {
        Site::with(family).find(|&site| profile.is_approximate(family, site))?;
        match family {
            Family::Tanh if self < Self::TURING => {
                Some(format!("{self} has no tanh.approx, which needs sm_75, so tanh is exact"))
            }
            Family::Trig | Family::Sqrt if self < Self::VOLTA => Some(format!(
                "{self} takes other instructions than sm_70 and later for the approximate sine and \
                 root, so its bits may differ from the CPU's"
            )),
            _ => None,
        }
    }
}

impl FromStr for Architecture {
    type Err = UnknownArchitecture;

    fn from_str(name: &str) -> Result<Self, UnknownArchitecture> {
        let number = name.strip_prefix("sm_").unwrap_or(name).parse().ok();
        let known = VERSIONS.iter().find(|(known, _)| Some(*known) == number);
        known.map(|&(number, _)| Self(number)).ok_or_else(|| UnknownArchitecture(name.to_owned()))
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.0)
    }
}
