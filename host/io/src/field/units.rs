//! The units of a field map.

use std::str::FromStr;

use helixfit_core::field::TESLA;
use helixfit_core::profile::SettingError;

/// Those of length, in mm.
pub(super) const LENGTHS: [(&str, f64); 3] = [("mm", 1.0), ("cm", 10.0), ("m", 1000.0)];

/// Those of the field, in tesla. `native` is ACTS's own, GeV/(e·mm).
pub(super) const STRENGTHS: [(&str, f64); 8] = [
    ("tesla", 1.0),
    ("t", 1.0),
    ("mt", 1e-3),
    ("gauss", 1e-4),
    ("g", 1e-4),
    ("kgauss", 0.1),
    ("kg", 0.1),
    ("native", 1.0 / TESLA),
];

/// The units of a map's file, as far as they are given. It parses from `cm,gauss`, `m` or `kG`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FieldUnits {
    /// The unit of its lengths, in mm.
    pub mm: Option<f64>,
    /// That of its values, in tesla.
    pub tesla: Option<f64>,
}

impl FromStr for FieldUnits {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let lengths = LENGTHS.map(|(name, mm)| (name, Self { mm: Some(mm), tesla: None }));
        let strengths =
            STRENGTHS.map(|(name, tesla)| (name, Self { mm: None, tesla: Some(tesla) }));
        let all = [&lengths[..], &strengths[..]].concat();
        text.split([',', ':']).try_fold(Self::default(), |so_far, word| {
            let unit = SettingError::choose(&word.trim().to_lowercase(), "a unit", &all)?;
            Ok(Self { mm: unit.mm.or(so_far.mm), tesla: unit.tesla.or(so_far.tesla) })
        })
    }
}
