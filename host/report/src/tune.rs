//! A tuning for people and for scripts. `docs/explain.md` describes the fields.

use helixfit_study::shifts::Verdict;
use helixfit_study::trial::Effect;
use helixfit_study::tune::{Candidate, Costing, Tuning};
use serde_json::{Value, json};

use crate::text::{paragraph, significant, wrapped};
use crate::{cuda_advice, vocabulary};

const FORMAT: u32 = 1;

/// The text lists at most this many of the profiles that were cheaper and failed.
const REJECTED: usize = 5;

/// The document of `tune --json`.
pub fn tuning_json(tuning: &Tuning) -> Value {
    let judged = |(effect, verdict): &(Effect, Verdict)| judged(effect, verdict);
    let candidates = tuning.candidates.iter().map(|tried| {
        json!({
            "spec": tried.spec.to_string(),
            "cost": tried.cost,
            "search": self::judged(&tried.effect, &tried.verdict),
            "confirmation": tried.confirmation.as_ref().map(judged),
        })
    });
    let card = match &tuning.costing {
        Costing::Measured(card) => Some(card),
        Costing::Modelled => None,
    };
    json!({
        "format": FORMAT,
        "spec": tuning.choice().map(|choice| choice.spec.to_string()),
        "tolerance": tuning.tolerance,
        "tracks": { "searched": tuning.tracks[0], "held_back": tuning.tracks[1] },
        "pt_range": tuning.pt_range,
        "cost": tuning.choice().map(|choice| choice.cost),
        "exact_cost": tuning.exact.cost,
        "saving": tuning.saving(),
        "cost_unit": tuning.costing.unit(),
        "cost_is_modelled": card.is_none(),
        "card": card,
        "obstacle": tuning.obstacle(),
        "float_float": tuning.float_float.as_ref().map(judged),
        "candidates": Value::from_iter(candidates),
    })
}

/// What `tune` prints. Its first line is the spec, if one was found.
pub fn tuning_text(tuning: &Tuning) -> String {
    let paragraphs = |sentences: Vec<String>| -> String {
        sentences.iter().map(|sentence| paragraph(sentence)).collect()
    };
    let Some(choice) = tuning.choice() else { return paragraphs(obstacle(tuning)) };
    let advice = cuda_advice::for_profile(choice.spec.profile());
    let mut text = format!(
        "{}\n\n{}\nFor this arithmetic in your own CUDA code, if it has the same formulas:\n{}",
        choice.spec,
        paragraphs(merits(tuning, choice)),
        advice.iter().map(|sentence| wrapped("- ", 2, sentence)).collect::<String>()
    );

    let cheaper = tuning.candidates.iter().take_while(|tried| tried.spec != choice.spec);
    let cheaper: Vec<_> = cheaper.take(REJECTED).collect();
    if !cheaper.is_empty() {
        text += "\nThese would be cheaper, but do not pass:\n";
    }
    for tried in &cheaper {
        let when = if tried.confirmation.is_some() { " in the confirmation" } else { "" };
        let reason = tried.outcome().reason().unwrap_or_default();
        text += &wrapped("- ", 2, &format!("{} fails{when}, since {reason}.", tried.spec));
    }
    let named = cheaper.into_iter().chain([choice]).map(|tried| tried.spec.profile());
    text.extend(vocabulary::imitation(named).map(|note| format!("\n{}", paragraph(&note))));
    text
}

/// What `choice` saves, and how it was tested.
fn merits(tuning: &Tuning, choice: &Candidate) -> Vec<String> {
    let [cost, exact] = [choice.cost, tuning.exact.cost].map(|cost| match tuning.costing {
        Costing::Measured(_) => significant(cost, 3),
        Costing::Modelled => format!("{cost:.0}"),
    });
    let source = match &tuning.costing {
        Costing::Measured(card) => format!("That is the kernel's time, measured on {card}."),
        Costing::Modelled => "That is a model: no card was timed.".into(),
    };
    let (percent, unit) = (100.0 * tuning.saving().unwrap_or(0.0), tuning.costing.unit());
    let (tolerance, [seen, unseen]) = (tuning.tolerance, tuning.tracks);
    let mut sentences = vec![
        format!("It saves {percent:.0}% on plain cuda-f32, with {cost} {unit} against {exact}."),
        source,
        format!(
            "At a tolerance of {tolerance} σ it passes on the {seen} tracks that were searched. {}",
            worst(&choice.effect)
        ),
    ];
    sentences.extend(
        choice.confirmation.iter().map(|(effect, _)| {
            format!("It is confirmed on {unseen} other tracks. {}", worst(effect))
        }),
    );
    sentences.extend(tuning.pt_range.map(|range| {
        let [low, high] = range.map(|pt| significant(pt, 2));
        format!("This holds for pT from {low} to {high} GeV, in this detector.")
    }));
    sentences
}

/// Why there is no choice.
fn obstacle(tuning: &Tuning) -> Vec<String> {
    let obstacle = tuning.obstacle().unwrap_or_default();
    let Some((effect, verdict)) = &tuning.float_float else {
        return vec![format!("This sample cannot tell. In the half that is searched, {obstacle}.")];
    };
    let (tolerance, tried) = (tuning.tolerance, tuning.candidates.len());
    vec![
        format!("No profile of cuda-f32 passes at {tolerance} σ; {tried} were tried."),
        format!("Even with exact functions and the stable formulas, {obstacle}."),
        "`helixfit explain -b cuda-f32` says which part of the fit causes that.".into(),
        match verdict.reason() {
            None => {
                format!("cuda-ff32 would do, with pairs of floats and no FP64. {}", worst(effect))
            }
            Some(reason) => format!("cuda-ff32 would not do either, since {reason}."),
        },
    ]
}

fn worst(effect: &Effect) -> String {
    let shift = significant(effect.shift, 2);
    format!("There {} moves most, and stays within {shift} σ for 99% of them.", effect.parameter)
}

fn judged(effect: &Effect, verdict: &Verdict) -> Value {
    json!({ "verdict": verdict.name(), "reason": verdict.reason(), "effect": effect })
}
