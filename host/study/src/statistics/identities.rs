//! Whether tracks were fitted as the particles that they are.

use std::ops::AddAssign;

use helixfit_model::options::Options;
use helixfit_model::tracks::TrackRef;
use serde::{Deserialize, Serialize};

/// Counts of the tracks that have their truth.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Identities {
    known: u64,
    /// Those of another kind than the fit assumed, and those among them of another charge.
    mistaken: u64,
    other_charge: u64,
}

impl Identities {
    pub fn add(&mut self, track: TrackRef, options: &Options) {
        let Some(truth) = track.particle() else { return };
        let assumed = track.hypothesis().unwrap_or(options.assumed());
        let has_other_charge = (truth.charge.abs() - assumed.charge).abs() > 0.01;
        // The code 0 names no particle.
        let is_other_kind =
            ![truth.pdg, assumed.pdg].contains(&0) && truth.pdg.saturating_abs() != assumed.pdg;
        self.known += 1;
        self.mistaken += u64::from(has_other_charge || is_other_kind);
        self.other_charge += u64::from(has_other_charge);
    }

    pub fn warning(&self) -> Option<String> {
        let Self { known, mistaken, other_charge } = *self;
        let charges =
            (other_charge > 0).then(|| format!(", and {other_charge} have another charge"));
        (mistaken > 0).then(|| {
            format!(
                "by their truth, {mistaken} of {known} tracks are not the particle that the fit \
                 assumes{}. Name it with --particle, or say --particle truth",
                charges.unwrap_or_default()
            )
        })
    }
}

impl AddAssign<&Self> for Identities {
    fn add_assign(&mut self, other: &Self) {
        self.known += other.known;
        self.mistaken += other.mistaken;
        self.other_charge += other.other_charge;
    }
}
