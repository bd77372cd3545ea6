//! The counts of a sparse histogram. A comparison keeps hundreds for each of its rows, so they are
//! kept small: four bytes for each value while there are few, and twelve for each bin after that.

use std::ops::AddAssign;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// So many values may wait before they are counted, or as many as there are bins.
const FEWEST_WAITING: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(super) struct Counts {
    /// The bins in use, ascending, and the count of each.
    bins: Vec<u32>,
    counts: Vec<u64>,
    /// The bin of each value that has come since.
    waiting: Vec<u32>,
}

impl Counts {
    pub fn add(&mut self, bin: u32) {
        if self.waiting.len() >= FEWEST_WAITING.max(self.bins.len()) {
            *self = self.ascending().collect();
        }
        self.waiting.push(bin);
    }

    /// Each bin that is in use, with its count.
    pub fn ascending(&self) -> impl Iterator<Item = (u32, u64)> {
        let counted = self.bins.iter().copied().zip(self.counts.iter().copied());
        joined(counted, self.waiting.iter().copied().sorted_unstable().map(|bin| (bin, 1)))
    }
}

/// Two ascending runs of bins as one.
fn joined(
    a: impl Iterator<Item = (u32, u64)>,
    b: impl Iterator<Item = (u32, u64)>,
) -> impl Iterator<Item = (u32, u64)> {
    a.merge(b)
        .coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1.saturating_add(b.1))) } else { Err((a, b)) })
}

impl FromIterator<(u32, u64)> for Counts {
    /// The bins must come in ascending order.
    fn from_iter<I: IntoIterator<Item = (u32, u64)>>(bins: I) -> Self {
        let (mut bins, mut counts): (Vec<_>, Vec<_>) = bins.into_iter().unzip();
        bins.shrink_to_fit();
        counts.shrink_to_fit();
        Self { bins, counts, waiting: Vec::new() }
    }
}

impl AddAssign<&Self> for Counts {
    fn add_assign(&mut self, other: &Self) {
        *self = joined(self.ascending(), other.ascending()).collect();
    }
}

impl PartialEq for Counts {
    fn eq(&self, other: &Self) -> bool {
        self.ascending().eq(other.ascending())
    }
}

impl Serialize for Counts {
    /// Stores the steps from bin to bin, then the counts. Both are small numbers, which pack well.
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { bins, counts, .. } = self.ascending().collect();
        let steps = bins.into_iter().scan(0, |last, bin| Some(bin - std::mem::replace(last, bin)));
        (steps.collect::<Vec<_>>(), counts).serialize(out)
    }
}

impl<'a> Deserialize<'a> for Counts {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        let (steps, counts) = <(Vec<u32>, Vec<u64>)>::deserialize(from)?;
        let bins = steps.into_iter().scan(0_u32, |bin, step| {
            *bin = bin.saturating_add(step);
            Some(*bin)
        });
        Ok(bins.zip(counts).collect())
    }
}
