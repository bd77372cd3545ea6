//! The cheapest profile of `cuda-f32` that passes.
//!
//! One half of the tracks is searched on, and the other half confirms the result. The physics is
//! judged on the CPU, which has the card's bits, so a card is needed only to measure costs.
//!
//! ```
//! use helixfit_simulate::{Settings, Simulator};
//! use helixfit_study::tune::{Costing, tune};
//! use helixfit_model::{detector::builtin, options::Options};
//!
//! let detector = builtin::tracker();
//! let tracks = Simulator::new(&detector, &Settings { tracks: 400, ..Settings::default() })?.columns();
//!
//! let tuning = tune(&Options::default(), &tracks, 0.1, Costing::Modelled)?;
//! assert!(tuning.choice().expect("these tracks are easy").cost < tuning.exact.cost);
//! # Ok::<(), helixfit_engine::Error>(())
//! ```

mod cost;
mod search;

pub use cost::Costing;
use cost::Meter;
use helixfit_core::profile::Profile;
use search::Search;

use crate::shifts::Verdict;
use crate::trial::{Effect, Trial, Trials};
use helixfit_engine::backend::Backend;
use helixfit_engine::{Error, Options, Spec};
use helixfit_model::tracks::Tracks;

/// What a search found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// In σ.
    pub tolerance: f64,
    /// Where the costs come from.
    pub costing: Costing,
    /// The numbers of tracks searched on and held back.
    pub tracks: [usize; 2],
    /// The least and the greatest pT searched on.
    pub pt_range: Option<[f64; 2]>,
    /// Plain `cuda-f32`, which savings are counted from.
    pub exact: Candidate,
    /// Every profile tried, cheapest first.
    pub candidates: Vec<Candidate>,
    /// How `cuda-ff32` does on all the tracks, if no profile was confirmed.
    pub float_float: Option<(Effect, Verdict)>,
}

/// One profile that was tried.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// The profile, on the card.
    pub spec: Spec,
    /// In the unit of the [`Costing`].
    pub cost: f64,
    /// What it does to the tracks searched on.
    pub effect: Effect,
    /// The verdict on those.
    pub verdict: Verdict,
    /// What it does to the tracks held back, if it got that far. The verdict is a pass if it passes
    /// on them, and on both halves together.
    pub confirmation: Option<(Effect, Verdict)>,
}

impl Candidate {
    /// The last verdict on it.
    pub fn outcome(&self) -> &Verdict {
        self.confirmation.as_ref().map_or(&self.verdict, |(_, verdict)| verdict)
    }
}

impl Tuning {
    /// The share of plain `cuda-f32`'s cost that the choice saves.
    pub fn saving(&self) -> Option<f64> {
        self.choice().map(|choice| 1.0 - choice.cost / self.exact.cost)
    }

    /// What stands in the way, if there is no choice.
    pub fn obstacle(&self) -> Option<&str> {
        self.exact.outcome().reason().filter(|_| self.choice().is_none())
    }

    /// The cheapest profile that passed and was confirmed.
    pub fn choice(&self) -> Option<&Candidate> {
        self.candidates.iter().find(|tried| matches!(tried.confirmation, Some((_, Verdict::Pass))))
    }
}

/// Searches on the first half of `tracks` with a `tolerance` in σ, and confirms on the second. They
/// should be in no order, as a [`Draw`](crate::trial::Draw) leaves them.
pub fn tune(
    options: &Options,
    tracks: &Tracks,
    tolerance: f64,
    costing: Costing,
) -> Result<Tuning, Error> {
    let half = tracks.len() / 2;
    let (seen, unseen) = (&tracks.select(0..half), &tracks.select(half..tracks.len()));
    let mut held_back = Trials::new(options, unseen);
    let mut search = Search {
        trials: Trials::new(options, seen),
        meter: Meter::new(&costing, options, seen)?,
        tolerance,
        tried: Vec::new(),
    };
    let conclusive = !matches!(search.candidate(Profile::EXACT)?.verdict, Verdict::Inconclusive(_));

    let mut float_float = None;
    if conclusive {
        search.run()?;
        let mut choice = confirm(&mut search, &mut held_back)?;
        if choice.is_none_or(|profile| !profile.departs_from_ieee()) {
            // `fast` may have passed by luck, and cut the search short.
            search.approximate(Profile::EXACT)?;
            choice = confirm(&mut search, &mut held_back)?;
        }
        if choice.is_none() {
            let spec = Spec::new(Backend::CpuFf32, Profile::EXACT)?;
            let mut trial = search.trials.run(spec.clone())?;
            trial.add(&held_back.run(spec)?);
            float_float = Some((trial.effect(), trial.verdict(tolerance)));
        }
    }
    Ok(Tuning {
        tolerance,
        tracks: [seen.len(), unseen.len()],
        pt_range: search.tried[0].1.shifts.pt_range,
        exact: search.candidate(Profile::EXACT)?.clone(),
        candidates: search.tried.into_iter().map(|(candidate, _)| candidate).collect(),
        float_float,
        costing,
    })
}

/// Sorts what was tried by cost, and returns the first that also passes on the tracks held back.
fn confirm(search: &mut Search, held_back: &mut Trials) -> Result<Option<Profile>, Error> {
    search.tried.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
    for (candidate, seen) in &mut search.tried {
        if candidate.verdict == Verdict::Pass && candidate.confirmation.is_none() {
            let unseen = held_back.run(seen.spec.clone())?;
            candidate.confirmation = Some((unseen.effect(), judge(unseen, seen, search.tolerance)));
        }
        if *candidate.outcome() == Verdict::Pass {
            return Ok(Some(*candidate.spec.profile()));
        }
    }
    Ok(None)
}

/// Both halves together may fill a bin of pT that neither fills alone.
fn judge(mut unseen: Trial, seen: &Trial, tolerance: f64) -> Verdict {
    match unseen.verdict(tolerance) {
        Verdict::Pass => {
            unseen.add(seen);
            unseen.verdict(tolerance)
        }
        other => other,
    }
}
