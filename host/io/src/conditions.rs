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
    /// The uniform magnetic field in tesla, or a typical one of the map.
    pub field: [f64; 3],
    /// Whether the field is a map, which lies beside the events.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_field_map: bool,
    /// The PDG's code of the particles, unless they are muons or a decay's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub particle: Option<i32>,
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
        Self { field, has_field_map: false, particle: None, decay: None }
    }

    /// The name of the file, in the folder of the events.
    pub const FILE_NAME: &str = "conditions.json";
    /// That of a folder which a reader of format 1 would fit wrongly. Others keep format 1.
    const FORMAT: u32 = 2;

    /// The name of the field map that the simulator writes beside them.
    pub(super) const FIELD_MAP: &str = "field-map.txt.gz";

    /// The name of the detector that the simulator writes beside them.
    pub(super) const DETECTOR: &str = "detector.json.gz";

    /// Whether this is the simulator's own detector in its folder, as written or unpacked.
    pub(super) fn lie_beside(detector: &Path) -> bool {
        let written = detector.with_file_name(Self::DETECTOR);
        let is_unpacked = detector.ends_with("detector.json") && !written.exists();
        (detector == written || is_unpacked) && detector.with_file_name(Self::FILE_NAME).exists()
    }

    pub(super) fn write(&self, mut out: impl Write) -> io::Result<()> {
        let format = if self.has_field_map || self.particle.is_some() { Self::FORMAT } else { 1 };
        serde_json::to_writer(&mut out, &Versioned { format, content: self })?;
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
