//! A tuning for people and for scripts. `docs/explain.md` describes the fields.

use std::fmt;

use serde_json::{Value, json};

use super::{Candidate, Costing, Tuning};
use crate::compare::Verdict;
use crate::text::significant;
use crate::trial::Effect;

const FORMAT: u32 = 1;

/// The text lists at most this many of the profiles that were cheaper and failed.
const REJECTED: usize = 5;

impl Tuning {
    /// The share of plain `cuda-f32`'s cost that the choice saves.
    pub fn saving(&self) -> Option<f64> {
        self.choice().map(|choice| 1.0 - choice.cost / self.exact.cost)
    }

    /// What stands in the way, if there is no choice.
    pub fn obstacle(&self) -> Option<&str> {
        self.exact.outcome().reason().filter(|_| self.choice().is_none())
    }

    /// The document of `tune --json`.
    pub fn json(&self) -> Value {
        let judged = |(effect, verdict): &(Effect, Verdict)| judged(effect, verdict);
        let candidates = self.candidates.iter().map(|tried| {
            json!({
                "spec": tried.spec.to_string(),
                "cost": tried.cost,
                "search": self::judged(&tried.effect, &tried.verdict),
                "confirmation": tried.confirmation.as_ref().map(judged),
            })
        });
        let card = match &self.costing {
            Costing::Measured(card) => Some(card),
            Costing::Modelled => None,
        };
        json!({
            "format": FORMAT,
            "spec": self.choice().map(|choice| choice.spec.to_string()),
            "tolerance": self.tolerance,
            "tracks": { "searched": self.tracks[0], "held_back": self.tracks[1] },
            "pt_range": self.pt_range,
            "cost": self.choice().map(|choice| choice.cost),
            "exact_cost": self.exact.cost,
            "saving": self.saving(),
            "cost_unit": self.costing.unit(),
            "cost_is_modelled": card.is_none(),
            "card": card,
            "obstacle": self.obstacle(),
            "float_float": self.float_float.as_ref().map(judged),
            "candidates": Value::from_iter(candidates),
        })
    }

    fn write_choice(&self, f: &mut fmt::Formatter<'_>, choice: &Candidate) -> fmt::Result {
        let [cost, exact] = [choice.cost, self.exact.cost].map(|cost| match self.costing {
            Costing::Measured(_) => significant(cost, 3),
            Costing::Modelled => format!("{cost:.0}"),
        });
        let (percent, unit) = (100.0 * self.saving().unwrap_or(0.0), self.costing.unit());
        writeln!(f, "{}\n", choice.spec)?;
        writeln!(f, "It saves {percent:.0}% on plain cuda-f32: {cost} {unit} against {exact}.")?;
        match &self.costing {
            Costing::Measured(card) => {
                writeln!(f, "That is the kernel's time, measured on {card}.")?
            }
            Costing::Modelled => writeln!(f, "That is a model: no card was timed.")?,
        }

        let (tolerance, [seen, unseen]) = (self.tolerance, self.tracks);
        let shift = worst(&choice.effect);
        writeln!(f, "At {tolerance} σ it passes on the {seen} tracks searched, where {shift}.")?;
        if let Some((effect, _)) = &choice.confirmation {
            writeln!(f, "It is confirmed on {unseen} others, where {}.", worst(effect))?;
        }
        if let Some(range) = self.pt_range {
            let [low, high] = range.map(|pt| significant(pt, 2));
            writeln!(f, "This holds for pT from {low} to {high} GeV, in this detector.")?;
        }

        let cheaper = self.candidates.iter().take_while(|tried| tried.spec != choice.spec);
        for (i, tried) in cheaper.take(REJECTED).enumerate() {
            let heading = if i == 0 { "\nCheaper, but no pass:\n" } else { "" };
            let when = if tried.confirmation.is_some() { ", in the confirmation" } else { "" };
            let reason = tried.outcome().reason().unwrap_or_default();
            writeln!(f, "{heading}  {}: {reason}{when}", tried.spec)?;
        }
        Ok(())
    }

    fn write_obstacle(&self, f: &mut fmt::Formatter<'_>, obstacle: &str) -> fmt::Result {
        let (tolerance, tried) = (self.tolerance, self.candidates.len());
        let Some((effect, verdict)) = &self.float_float else {
            return writeln!(
                f,
                "This sample cannot tell. In the half that is searched, {obstacle}."
            );
        };
        writeln!(f, "No profile of cuda-f32 passes at {tolerance} σ; {tried} were tried.")?;
        writeln!(f, "Even with exact functions and the stable formulas, {obstacle}.")?;
        writeln!(f, "`helixfit explain -b cuda-f32` says which part of the fit costs that.")?;
        match verdict.reason() {
            None => writeln!(f, "cuda-ff32 would do, without FP64: {}.", worst(effect)),
            Some(reason) => writeln!(f, "cuda-ff32 would not do either: {reason}."),
        }
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.choice() {
            Some(choice) => self.write_choice(f, choice),
            None => self.write_obstacle(f, self.obstacle().unwrap_or_default()),
        }
    }
}

fn worst(effect: &Effect) -> String {
    format!("{} moves most, by {} σ (p99)", effect.parameter, significant(effect.shift, 2))
}

fn judged(effect: &Effect, verdict: &Verdict) -> Value {
    json!({ "verdict": verdict.name(), "reason": verdict.reason(), "effect": effect })
}
