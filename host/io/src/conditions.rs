//! What our simulator records beside its events, since ACTS's layout has no place for the field.

use std::io::{self, Write};
use std::path::Path;

use helixfit_model::decay::Decay;
use serde::{Deserialize, Serialize};

use super::{Error, json};

/// The conditions that events were simulated under.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Conditions {
    /// The uniform magnetic field, in tesla.
    pub field: [f64; 3],
    /// What the tracks come from, if they are pairs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decay: Option<Decay>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

impl Conditions {
    /// Those of a uniform field, in tesla.
    pub fn new(field: [f64; 3]) -> Self {
        Self { field, decay: None }
    }

    /// The name of the file, in the folder of the events.
    pub const FILE_NAME: &str = "conditions.json";
    const FORMAT: u32 = 1;

    /// The name of the detector that the simulator writes beside them.
    pub(super) const DETECTOR: &str = "detector.json.gz";

    /// Whether this is the simulator's own detector in its folder, as written or unpacked.
    pub(super) fn lie_beside(detector: &Path) -> bool {
        let written = detector.with_file_name(Self::DETECTOR);
        let is_unpacked = detector.ends_with("detector.json") && !written.exists();
        (detector == written || is_unpacked) && detector.with_file_name(Self::FILE_NAME).exists()
    }

    pub(super) fn write(&self, mut out: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut out, &Versioned { format: Self::FORMAT, content: self })?;
        writeln!(out)
    }

    pub(super) fn read(folder: &Path) -> Result<Option<Self>, Error> {
        const WHAT: &str = "the conditions that `helixfit simulate` records";
        let path = folder.join(Self::FILE_NAME);
        if !path.exists() {
            return Ok(None);
        }
        let Versioned { format, content: () } = json::read(&path, WHAT)?;
        json::check_format(&path, format.into(), Self::FORMAT.into())?;
        json::read(&path, WHAT).map(Some)
    }
}
