//! The user's word on which column of a table holds what.

use std::str::FromStr;

use helixfit_core::parameters::NAMES;
use helixfit_core::profile::SettingError;
use helixfit_model::error::quoted;

/// What a column can hold. `d0` and `z0` are other names of `loc0` and `loc1`.
const QUANTITIES: [&str; 26] = [
    "event",
    "id",
    "status",
    "chi2",
    "ndf",
    "measurements",
    "geometry_id",
    "hits",
    "loc0",
    "loc1",
    "phi",
    "theta",
    "qop",
    "var_loc0",
    "var_loc1",
    "var_phi",
    "var_theta",
    "var_qop",
    "sigma_loc0",
    "sigma_loc1",
    "sigma_phi",
    "sigma_theta",
    "sigma_qop",
    "time",
    "var_time",
    "sigma_time",
];

/// It parses from `QUANTITY=COLUMN[*FACTOR],…`, as in `d0=dxy*10,sigma_d0=dxy_error*10`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnMap {
    entries: Vec<Entry>,
    /// Whether times are read too.
    pub time: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub quantity: &'static str,
    pub column: &'static str,
    /// What takes its numbers to our units.
    pub factor: f64,
}

/// Why a text is not a [`ColumnMap`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ColumnMapError {
    /// A quantity is unknown.
    #[error(transparent)]
    Unknown(#[from] SettingError),
    /// An entry has another form.
    #[error("{} is not QUANTITY=COLUMN or QUANTITY=COLUMN*FACTOR, as in d0=dxy*10", quoted(.0))]
    Malformed(String),
}

impl ColumnMap {
    /// The columns that it names.
    pub fn columns(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().map(|entry| entry.column)
    }

    /// Adds the entries of `other`, which win over its own.
    pub fn extend(&mut self, other: &Self) {
        self.entries.extend(&other.entries);
    }

    /// Its entries for one quantity, the latest first.
    pub(super) fn of(&self, quantity: &str) -> impl Iterator<Item = &Entry> {
        self.entries.iter().rev().filter(move |entry| entry.quantity == quantity)
    }
}

impl FromStr for ColumnMap {
    type Err = ColumnMapError;

    fn from_str(text: &str) -> Result<Self, ColumnMapError> {
        let entry = |text: &str| {
            let malformed = || ColumnMapError::Malformed(text.into());
            let (quantity, source) = text.split_once('=').ok_or_else(malformed)?;
            let (column, factor) = source.split_once('*').unwrap_or((source, "1"));
            let factor = factor.trim().parse().ok().filter(|factor: &f64| factor.is_normal());
            let factor = factor.filter(|_| !column.trim().is_empty()).ok_or_else(malformed)?;
            let quantity = quantity.trim().replace("d0", NAMES[0]).replace("z0", NAMES[1]);
            let quantity =
                SettingError::choose(&quantity, "a quantity", &QUANTITIES.map(|it| (it, it)))?;
            // A table keeps the names of its columns for its errors, and a run has only a few maps.
            Ok(Entry { quantity, column: column.trim().to_owned().leak(), factor })
        };
        text.split(',')
            .map(entry)
            .collect::<Result<_, _>>()
            .map(|entries| Self { entries, time: false })
    }
}
