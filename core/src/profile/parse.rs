//! A profile as text: `fast,trig@helix=exact,stepper=textbook`.

use std::fmt;
use std::str::FromStr;

use super::{CombineKind, DirectionKind, Family, FilterKind, Profile, Site, StepperKind};

const PRECISIONS: [(&str, bool); 2] = [("exact", false), ("approx", true)];
const SWITCH: [(&str, bool); 2] = [("off", false), ("on", true)];
const STEPPERS: [(&str, StepperKind); 3] = [
    ("stable", StepperKind::Stable),
    ("textbook", StepperKind::Textbook),
    ("rk4", StepperKind::Rk4),
];
const FILTERS: [(&str, FilterKind); 2] =
    [("stable", FilterKind::Stable), ("textbook", FilterKind::Textbook)];
const COMBINES: [(&str, CombineKind); 2] =
    [("absolute", CombineKind::Absolute), ("differences", CombineKind::Differences)];
const DIRECTIONS: [(&str, DirectionKind); 2] =
    [("theta", DirectionKind::Theta), ("eta", DirectionKind::Eta)];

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
    pub const PRESETS: [(&str, &str); 3] = [
        ("fast", "trig=approx,sqrt=approx,div=approx,log=approx,tanh=approx,ftz=on"),
        ("textbook", "stepper=textbook,filter=textbook"),
        ("traccc", "stepper=rk4,filter=textbook"),
    ];

    /// Each setting, with its values. The first value is the default.
    pub fn settings() -> Vec<(&'static str, Vec<&'static str>)> {
        fn names<T>(choices: &[(&'static str, T)]) -> Vec<&'static str> {
            choices.iter().map(|(name, _)| *name).collect()
        }
        let families = Family::ALL.map(|family| (family.name(), names(&PRECISIONS)));
        let others = [
            ("ftz", names(&SWITCH)),
            ("stepper", names(&STEPPERS)),
            ("filter", names(&FILTERS)),
            ("combine", names(&COMBINES)),
            ("direction", names(&DIRECTIONS)),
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
            let approximate = SettingError::choose(value, role, &PRECISIONS)?;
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
            "ftz" => self.ftz = SettingError::choose(value, role, &SWITCH)?,
            "stepper" => self.stepper = SettingError::choose(value, role, &STEPPERS)?,
            "filter" => self.filter = SettingError::choose(value, role, &FILTERS)?,
            "combine" => self.combine = SettingError::choose(value, role, &COMBINES)?,
            "direction" => self.direction = SettingError::choose(value, role, &DIRECTIONS)?,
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

        fn unless_default<T: PartialEq>(key: &str, choices: &[(&str, T)], value: T) -> Vec<String> {
            let others = choices[1..].iter().filter(|(_, choice)| *choice == value);
            others.map(|(name, _)| format!("{key}={name}")).collect()
        }
        let formulas = [
            unless_default("stepper", &STEPPERS, self.stepper),
            unless_default("filter", &FILTERS, self.filter),
        ]
        .concat();
        let preset = Self::PRESETS.iter().find(|(_, settings)| *settings == formulas.join(","));
        let formulas = preset.map_or(formulas, |(name, _)| vec![(*name).to_owned()]);
        let combine = unless_default("combine", &COMBINES, self.combine);
        let direction = unless_default("direction", &DIRECTIONS, self.direction);
        f.write_str(&[arithmetic, formulas, combine, direction].concat().join(","))
    }
}

impl Profile {
    /// The settings of its arithmetic, starting from `fast` or from the default.
    fn settings_after(&self, fast: bool) -> Vec<String> {
        let precision = |approximate: bool| PRECISIONS[usize::from(approximate)].0;
        let mut settings = Vec::from_iter(fast.then(|| "fast".to_owned()));
        for family in Family::ALL {
            let (name, value) = (family.name(), precision(!fast));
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
            settings.push(format!("ftz={}", SWITCH[usize::from(self.ftz)].0));
        }
        settings
    }
}
