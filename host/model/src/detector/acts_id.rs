//! The fields that ACTS packs into a geometry id.

use serde::{Deserialize, Serialize};

use super::GeometryId;

/// An ACTS geometry id, taken apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct ActsId {
    #[serde(skip_serializing_if = "is_zero")]
    pub volume: u64,
    #[serde(skip_serializing_if = "is_zero", alias = "portal")]
    pub boundary: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub layer: u64,
    #[serde(skip_serializing_if = "is_zero", alias = "passive")]
    pub approach: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub sensitive: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub extra: u64,
}

/// The lowest bit and the width of each field, in the order above.
const FIELDS: [(u32, u32); 6] = [(56, 8), (48, 8), (36, 12), (28, 8), (8, 20), (0, 8)];

impl ActsId {
    /// The id of a module, or with the number 0 that of its layer.
    pub fn module(volume: u64, layer: u64, sensitive: u64) -> GeometryId {
        let id = Self { volume, layer, sensitive, ..Self::default() };
        id.packed().expect("the built-in detectors are small")
    }

    /// The id, unless a field does not fit into its bits.
    pub fn packed(self) -> Option<GeometryId> {
        let values =
            [self.volume, self.boundary, self.layer, self.approach, self.sensitive, self.extra];
        let fields = values.into_iter().zip(FIELDS);
        let placed =
            fields.map(|(value, (lowest, width))| (value >> width == 0).then(|| value << lowest));
        placed.sum::<Option<u64>>().map(GeometryId)
    }
}

impl From<GeometryId> for ActsId {
    fn from(id: GeometryId) -> Self {
        let [volume, boundary, layer, approach, sensitive, extra] =
            FIELDS.map(|(lowest, width)| (id.0 >> lowest) & ((1 << width) - 1));
        Self { volume, boundary, layer, approach, sensitive, extra }
    }
}

fn is_zero(field: &u64) -> bool {
    *field == 0
}
