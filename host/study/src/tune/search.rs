//! The search over formulations and sites.
//!
//! It rests on two rules that hold closely but not strictly: an approximation never makes a kernel
//! dearer, and never makes a fit better.

use helixfit_core::profile::{CombineKind, Family, FilterKind, Profile, StepperKind};
use rayon::prelude::*;

use super::Candidate;
use super::cost::Meter;
use crate::shifts::Verdict;
use crate::trial::{Switch, Trial, Trials};
use helixfit_engine::backend::Backend;
use helixfit_engine::{Error, Spec};

/// Every stepper with every filter. `direction=eta` only ever adds work, and `smoother=mbf` loses
/// tracks in `f32`.
fn formulations() -> impl Iterator<Item = Profile> {
    let filters = [
        (FilterKind::Stable, CombineKind::Absolute),
        (FilterKind::Textbook, CombineKind::Absolute),
        (FilterKind::Textbook, CombineKind::Differences),
    ];
    [StepperKind::Stable, StepperKind::Textbook, StepperKind::Rk4].into_iter().flat_map(
        move |stepper| {
            filters.map(|(filter, combine)| {
                let mut profile = Profile::EXACT;
                (profile.stepper, profile.filter, profile.combine) = (stepper, filter, combine);
                profile
            })
        },
    )
}

pub(super) struct Search<'a> {
    pub trials: Trials<'a>,
    pub meter: Meter<'a>,
    pub tolerance: f64,
    /// What has been tried, in order.
    pub tried: Vec<(Candidate, Trial)>,
}

impl Search<'_> {
    /// Tries each formulation that could beat the best so far, the most promising first.
    pub fn run(&mut self) -> Result<(), Error> {
        let follows_the_field =
            |it: &Profile| self.meter.options.field_map.is_none() || !it.is_a_helix();
        let floors = formulations()
            .filter(follows_the_field)
            .map(|exact| Ok((self.meter.cost(&exact.with_fast_math())?, exact)));
        let mut floors = floors.collect::<Result<Vec<_>, Error>>()?;
        floors.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (floor, exact) in floors {
            let mut passed = self.tried.iter().filter(|(tried, _)| tried.verdict == Verdict::Pass);
            if passed.all(|(tried, _)| floor < tried.cost)
                && !self.passes(exact.with_fast_math())?
            {
                self.approximate(exact)?;
            }
        }
        Ok(())
    }

    /// Adds approximations to `profile`, and keeps each that still passes. It tries whole families
    /// first, since a compiler has a flag for those, and then single sites of the others.
    pub fn approximate(&mut self, profile: Profile) -> Result<(), Error> {
        if self.passes(profile)? {
            let profile = self.add_greedily(profile, &Family::ALL, |family, mut profile| {
                profile.set_everywhere(family, true);
                profile
            })?;
            let left = Vec::from_iter(Switch::all().filter(|switch| !switch.is_on(&profile)));
            self.add_greedily(profile, &left, Switch::on)?;
        }
        Ok(())
    }

    /// `profile` with those of the `steps` that pass, taken in the order of their savings.
    fn add_greedily<S: Copy + Send + Sync>(
        &mut self,
        mut profile: Profile,
        steps: &[S],
        take: fn(S, Profile) -> Profile,
    ) -> Result<Profile, Error> {
        let meter = &self.meter;
        let before = meter.instructions(&profile);
        let saving = |&step| (before - meter.instructions(&take(step, profile)), step);
        let mut savings: Vec<_> = steps.par_iter().map(saving).collect();
        savings.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, step) in savings.into_iter().filter(|&(saving, _)| saving > 0.0) {
            if self.passes(take(step, profile))? {
                profile = take(step, profile);
            }
        }
        Ok(profile)
    }

    fn passes(&mut self, profile: Profile) -> Result<bool, Error> {
        Ok(self.candidate(profile)?.verdict == Verdict::Pass)
    }

    /// Tries `profile`, unless that has been done.
    pub fn candidate(&mut self, profile: Profile) -> Result<&Candidate, Error> {
        let known = self.tried.iter().position(|(tried, _)| *tried.spec.profile() == profile);
        if known.is_none() {
            let trial = self.trials.run(Spec::new(Backend::CpuF32, profile)?)?;
            let candidate = Candidate {
                spec: Spec::new(Backend::CudaF32, profile)?,
                cost: self.meter.cost(&profile)?,
                effect: trial.effect(),
                verdict: trial.verdict(self.tolerance),
                confirmation: None,
            };
            self.tried.push((candidate, trial));
        }
        Ok(&self.tried[known.unwrap_or(self.tried.len() - 1)].0)
    }
}
