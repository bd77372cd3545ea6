//! Comparing backends: the same tracks through each, set against `f64`.
//!
//! A row's reference is `f64` with the row's own stepper and filter, so its shift is arithmetic
//! alone. How the formulations differ in `f64` is kept apart.

mod accuracy;
mod comparer;
mod details;
mod layers;
mod merge;
mod origin;
mod outline;
mod part;
mod shift;
mod sweep;
mod verdict;
mod worst;

pub use accuracy::Accuracy;
pub use comparer::{CLOSER_LOOK, Comparer};
pub use details::{Details, EtaBin, PhiBin};
pub use layers::{HitResiduals, Layer};
pub use merge::{MergeError, Merger};
pub use origin::Origin;
pub use outline::{Drawing, Segment};
pub use part::Part;
use serde::{Deserialize, Serialize};
pub use shift::{PtBin, Shifts, Spread, shift};
pub use sweep::SweepPoint;
pub use verdict::{ENOUGH_IN_A_BIN, ENOUGH_TRACKS, Verdict};
pub use worst::{MovedTrack, Worst};

use crate::projection::Projection;
use crate::statistics::Quality;
use helixfit_engine::backend::{self, Spec};

/// The rows that answer the question: what exact `f32` costs, and what each approximation adds, in
/// each formulation. They run on the card too, if there is one.
pub fn default_specs() -> Vec<Spec> {
    const ARITHMETIC: [&str; 4] = ["", "trig=approx", "sqrt=approx,div=approx", "fast"];
    let mut profiles: Vec<String> = ARITHMETIC.map(String::from).into();
    profiles.extend(ARITHMETIC.map(|arithmetic| format!("textbook,{arithmetic}")));
    profiles.extend(["traccc".into(), "traccc,fast".into()]);

    let places = if backend::card_name().is_ok() { &["cpu", "cuda"][..] } else { &["cpu"] };
    let rows = places.iter().flat_map(|place| {
        let single = profiles.iter().map(move |profile| format!("{place}-f32:{profile}"));
        [format!("{place}-f64")].into_iter().chain(single)
    });
    rows.map(|text| text.trim_end_matches([':', ',']).parse().expect("these are specs")).collect()
}

/// One backend's results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Row {
    /// Its spec, as typed.
    pub spec: String,
    /// Which of [`Comparison::references`] it is set against.
    pub reference: usize,
    /// How well it fits.
    pub quality: Quality,
    /// How far it lies from the reference.
    pub shifts: Shifts,
    /// The speed of its kernel.
    pub tracks_per_s: Option<f64>,
    /// Whether that is the speed of a CPU's model of NVIDIA's instructions.
    pub modelled: bool,
    /// What the plots need. It is empty unless [`Comparer::with_details`] asked for it.
    pub details: Details,
}

/// What a comparison found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of tracks.
    pub tracks: u64,
    /// Plain `f64`, then `f64` in each other formulation that a row has, set against the first.
    pub references: Vec<Row>,
    /// Plain `f64` rounded to `f32`: the least shift that any `f32` result can have.
    pub floor: Row,
    /// The backends, in the order given.
    pub rows: Vec<Row>,
    /// The number of tracks whose hit residuals were compared.
    pub looked_at: u64,
    /// The detector, if details were asked for.
    pub drawing: Drawing,
    /// The shift against the length of the significand, if [`Comparer::with_sweep`] asked for it.
    pub sweep: Vec<SweepPoint>,
    /// The speeds that a model gives for cards, if [`Comparer::with_projection`] asked for them.
    pub projection: Option<Projection>,
}

impl Comparison {
    /// The verdict on one of its rows, with a `tolerance` in σ.
    pub fn verdict(&self, row: &Row, tolerance: f64) -> Verdict {
        Verdict::of(&row.shifts, &self.references[row.reference].quality, tolerance)
    }

    /// Whether every row passes.
    pub fn passes(&self, tolerance: f64) -> bool {
        self.rows.iter().all(|row| self.verdict(row, tolerance) == Verdict::Pass)
    }

    /// Whether the tracks came with their truth.
    pub fn has_truth(&self) -> bool {
        self.references[0].quality.pulls[0].count() > 0
    }

    /// Each reference with the rows that are set against it, if there are any.
    pub fn formulations(&self) -> impl Iterator<Item = (&Row, Vec<&Row>)> {
        let rows_of = |index| self.rows.iter().filter(|row| row.reference == index).collect();
        let all = self.references.iter().zip((0..).map(rows_of));
        all.filter(|(_, rows): &(_, Vec<_>)| !rows.is_empty())
    }
}
