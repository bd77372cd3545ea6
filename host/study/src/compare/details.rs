//! What the plots show of one fitter, beyond what its verdict needs.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Accuracy, HitResiduals, Layer, Worst};
use crate::statistics::{add_by_key, add_each};

/// One fitter's results, looked at from more sides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Details {
    /// The unbiased residuals of loc0 and loc1.
    pub by_layer: BTreeMap<Layer, [HitResiduals; 2]>,
    /// The fits against the truth.
    pub accuracy: Accuracy,
    /// The tracks that moved most.
    pub worst: Worst,
}

impl AddAssign<&Self> for Details {
    fn add_assign(&mut self, other: &Self) {
        add_by_key(&mut self.by_layer, &other.by_layer, |own, other| add_each(own, other));
        self.accuracy += &other.accuracy;
        self.worst += &other.worst;
    }
}
