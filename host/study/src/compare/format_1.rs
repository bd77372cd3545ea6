//! The state in a part of format 1, which release 0.1.0 wrote.
//!
//! It has shifts by the true pT alone, and keeps a little about η, φ and the charge among its
//! details. The types that it shares with today's state have only gained fields.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Accuracy, Drawing, HitResiduals, Layer, SweepPoint, Worst};
use crate::parameters::pad;
use crate::projection::Projection;
use crate::shifts::{EtaBin, PhiBin, Region, Shifts, Spread};
use crate::statistics::{Moments, Quality, RoughQuantiles};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Comparison {
    tracks: u64,
    references: Vec<Row>,
    floor: Row,
    rows: Vec<Row>,
    looked_at: u64,
    drawing: Drawing,
    sweep: Vec<SweepPoint>,
    projection: Option<Projection>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    spec: String,
    reference: usize,
    quality: Quality,
    shifts: Shifts,
    tracks_per_s: Option<f64>,
    modelled: bool,
    details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    by_eta: BTreeMap<EtaBin, [RoughQuantiles; 5]>,
    by_phi: BTreeMap<PhiBin, [Moments; 5]>,
    by_charge: [[Moments; 5]; 2],
    by_layer: BTreeMap<Layer, [HitResiduals; 2]>,
    accuracy: Accuracy,
    worst: Worst,
}

impl Comparison {
    pub fn upgraded(self) -> super::Comparison {
        let Self { tracks, references, floor, rows, looked_at, drawing, sweep, projection } = self;
        let soundness: Vec<_> = references.iter().map(|row| row.quality.soundness()).collect();
        let upgrade = |row: Row| {
            let mut row = row.upgraded();
            row.shifts.reference = soundness.get(row.reference).cloned().unwrap_or_default();
            row
        };
        let counted = |i: usize| floor.details.by_charge.iter().any(|signed| signed[i].count() > 0);
        super::Comparison {
            tracks,
            is_of_format_1: true,
            is_field_free: counted(0) && !counted(4),
            references: references.into_iter().map(upgrade).collect(),
            floor: upgrade(floor),
            rows: rows.into_iter().map(upgrade).collect(),
            looked_at,
            drawing,
            sweep,
            projection,
            ..super::Comparison::default()
        }
    }
}

impl Row {
    fn upgraded(self) -> super::Row {
        let Self { spec, reference, quality, mut shifts, tracks_per_s, modelled, details } = self;
        let Details { by_eta, by_phi, by_charge, by_layer, accuracy, worst } = details;
        let of_means = |signed: [Moments; 5]| Spread { signed: pad(signed), ..Spread::default() };
        let of_sizes = |sizes: [RoughQuantiles; 5]| Spread {
            size: pad(sizes.each_ref().map(Into::into)),
            ..Spread::default()
        };
        let regions = &mut shifts.regions;
        regions.extend(shifts.by_pt.iter().map(|(&bin, spread)| (Region::Pt(bin), spread.clone())));
        regions.extend(by_eta.into_iter().map(|(bin, sizes)| (Region::Eta(bin), of_sizes(sizes))));
        regions
            .extend(by_phi.into_iter().map(|(bin, signed)| (Region::Phi(bin), of_means(signed))));
        regions.extend([-1, 1].map(Region::Charge).into_iter().zip(by_charge.map(of_means)));

        let mut row = super::Row::named(spec);
        (row.reference, row.quality, row.shifts) = (reference, quality, shifts);
        (row.tracks_per_s, row.modelled) = (tracks_per_s, modelled);
        row.details = super::Details { by_layer, accuracy, worst };
        row
    }
}
