//! A profile as text: `fast,trig@helix=exact,stepper=textbook`.

use std::fmt;
use std::str::FromStr;

use strum::{IntoStaticStr, VariantArray};

use super::{Family, FilterKind, Profile, Site, SmootherKind, StepperKind};

/// The values of a family's setting.
#[derive(Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
enum Precision {
    Exact,
    Approx,
}

/// The values of `ftz`.
#[derive(Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
enum Switch {
    Off,
    On,
}

/// The values of `stepper`. [`StepperKind`] can get no new variant, since users may match on it.
#[derive(Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
enum Stepper {
    Stable,
    Textbook,
    Rk4,
    Helix,
}

impl Stepper {
    fn of(profile: &Profile) -> Self {
        match profile.stepper {
            StepperKind::Stable if profile.helix => Self::Helix,
            StepperKind::Stable => Self::Stable,
            StepperKind::Textbook => Self::Textbook,
            StepperKind::Rk4 => Self::Rk4,
        }
    }

    fn kind(self) -> StepperKind {
        match self {
            Self::Stable | Self::Helix => StepperKind::Stable,
            Self::Textbook => StepperKind::Textbook,
            Self::Rk4 => StepperKind::Rk4,
        }
    }
}

/// An enum whose variants are the values of a setting. The first is the default.
trait Value: Copy + PartialEq + VariantArray + Into<&'static str> {
    /// The words for all values of this one's kind.
    fn names(self) -> Vec<&'static str> {
        Self::VARIANTS.iter().map(|&value| value.into()).collect()
    }

    fn parse(word: &str, role: String) -> Result<Self, SettingError> {
        let choices: Vec<_> = Self::VARIANTS.iter().map(|&value| (value.into(), value)).collect();
        SettingError::choose(word, role, &choices)
    }

    /// `key=value`, unless it is the default.
    fn setting(self, key: &str) -> Option<String> {
        (self != Self::VARIANTS[0]).then(|| format!("{key}={}", self.into()))
    }
}

impl<T: Copy + PartialEq + VariantArray + Into<&'static str>> Value for T {}

/// A word that is none of those allowed in its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{word}` is not {role}; did you mean `{}`? (one of: {})", nearest(word, allowed), allowed.join(", "))]
pub struct SettingError {
    /// The word as typed.
    pub word: String,
    /// What it should have been, such as "a site".
    pub role: String,
    /// The words allowed there.
    pub allowed: Vec<&'static str>,
}

impl SettingError {
    /// The value that `word` names among `choices`.
    pub fn choose<T: Copy>(
        word: &str,
        role: impl Into<String>,
        choices: &[(&'static str, T)],
    ) -> Result<T, Self> {
        choices.iter().find(|(name, _)| *name == word).map(|&(_, value)| value).ok_or_else(|| {
            Self {
                word: word.to_owned(),
                role: role.into(),
                allowed: choices.iter().map(|&(name, _)| name).collect(),
            }
        })
    }
}

/// The one of `allowed` that is most like `word`.
pub fn nearest<'a>(word: &str, allowed: &[&'a str]) -> &'a str {
    let distance = |name: &&&str| strsim::damerau_levenshtein(&word.to_lowercase(), name);
    allowed.iter().min_by_key(distance).copied().unwrap_or_default()
}

impl Profile {
    /// Each preset, and the settings that it is short for.
    pub const PRESETS: [(&str, &str); 4] = [
        ("fast", "trig=approx,sqrt=approx,div=approx,log=approx,tanh=approx,ftz=on"),
        ("textbook", "stepper=textbook,filter=textbook"),
        ("traccc", "stepper=rk4,filter=textbook"),
        ("traccc-mbf", "stepper=rk4,filter=textbook,smoother=mbf"),
    ];

    /// Each setting, with its values. The first value is the default.
    pub fn settings() -> Vec<(&'static str, Vec<&'static str>)> {
        let families = Family::ALL.map(|family| (family.name(), Precision::Exact.names()));
        let others = [
            ("ftz", Switch::Off.names()),
            ("stepper", Stepper::Stable.names()),
            ("filter", Self::EXACT.filter.names()),
            ("smoother", Self::EXACT.smoother.names()),
            ("combine", Self::EXACT.combine.names()),
            ("direction", Self::EXACT.direction.names()),
            ("route", Self::EXACT.route.names()),
        ];
        families.into_iter().chain(others).collect()
    }

    /// Applies one preset or `key=value`.
    pub fn apply(&mut self, setting: &str) -> Result<(), SettingError> {
        if let Some((_, settings)) = Self::PRESETS.iter().find(|(name, _)| *name == setting) {
            return settings.split(',').try_for_each(|setting| self.apply(setting));
        }
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let (name, site) = key.split_once('@').map_or((key, None), |(a, b)| (a, Some(b)));
        let role = format!("a value of `{key}`");

        if let Some(family) = Family::ALL.into_iter().find(|family| family.name() == name) {
            let approximate = Precision::parse(value, role)? == Precision::Approx;
            let sites: Vec<_> = Site::with(family).map(|site| (site.name(), site)).collect();
            match site {
                Some(site) => {
                    let site = SettingError::choose(site, format!("a site of `{name}`"), &sites)?;
                    self.set(family, site, approximate);
                }
                None => self.set_everywhere(family, approximate),
            }
            return Ok(());
        }
        match key {
            "ftz" => self.ftz = Switch::parse(value, role)? == Switch::On,
            "stepper" => {
                let stepper = Stepper::parse(value, role)?;
                (self.stepper, self.helix) = (stepper.kind(), stepper == Stepper::Helix);
            }
            // Only the textbook filter has a choice of smoothers, so the later setting decides both.
            "filter" => {
                self.filter = Value::parse(value, role)?;
                if self.filter == FilterKind::Stable {
                    self.smoother = SmootherKind::default();
                }
            }
            "smoother" => {
                self.smoother = Value::parse(value, role)?;
                if self.smoother == SmootherKind::Mbf {
                    self.filter = FilterKind::Textbook;
                }
            }
            "combine" => self.combine = Value::parse(value, role)?,
            "direction" => self.direction = Value::parse(value, role)?,
            "route" => self.route = Value::parse(value, role)?,
            _ => {
                let keys = Self::settings().into_iter().map(|(key, _)| key);
                let presets = Self::PRESETS.map(|(name, _)| name);
                let word = if presets.contains(&key) { setting } else { key };
                let allowed = keys.chain(presets).collect();
                return Err(SettingError { word: word.into(), role: "a setting".into(), allowed });
            }
        }
        Ok(())
    }
}

impl FromStr for Profile {
    type Err = SettingError;

    /// Reads settings between commas. Later ones win.
    fn from_str(settings: &str) -> Result<Self, SettingError> {
        let mut profile = Self::default();
        for setting in settings.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
            profile.apply(setting)?;
        }
        Ok(profile)
    }
}

impl fmt::Display for Profile {
    /// The settings that differ from the default, in a form that parses back to this profile.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from_exact = self.settings_after(false);
        let from_fast = self.settings_after(true);
        let arithmetic = if from_fast.len() < from_exact.len() { from_fast } else { from_exact };

        let smoother =
            self.smoother.setting("smoother").filter(|_| self.filter == FilterKind::Textbook);
        let formulas =
            [Stepper::of(self).setting("stepper"), self.filter.setting("filter"), smoother];
        let formulas: Vec<_> = formulas.into_iter().flatten().collect();
        let preset = Self::PRESETS.iter().find(|(_, settings)| *settings == formulas.join(","));
        let formulas = preset.map_or(formulas, |(name, _)| vec![(*name).to_owned()]);
        let others = [
            self.combine.setting("combine"),
            self.direction.setting("direction"),
            self.route.setting("route"),
        ];
        f.write_str(
            &[arithmetic, formulas, others.into_iter().flatten().collect()].concat().join(","),
        )
    }
}

impl Profile {
    /// The settings of its arithmetic, starting from `fast` or from the default.
    fn settings_after(&self, fast: bool) -> Vec<String> {
        let value: &str = if fast { Precision::Exact } else { Precision::Approx }.into();
        let mut settings = Vec::from_iter(fast.then(|| "fast".to_owned()));
        for family in Family::ALL {
            let name = family.name();
            let (changed, kept): (Vec<Site>, Vec<Site>) =
                Site::with(family).partition(|&site| self.is_approximate(family, site) != fast);
            if kept.is_empty() {
                settings.push(format!("{name}={value}"));
            } else {
                settings
                    .extend(changed.iter().map(|site| format!("{name}@{}={value}", site.name())));
            }
        }
        if self.ftz != fast {
            let value: &str = if self.ftz { Switch::On } else { Switch::Off }.into();
            settings.push(format!("ftz={value}"));
        }
        settings
    }
}
