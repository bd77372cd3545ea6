//! An explanation for people.

use helixfit_study::explain::{Cause, Explanation, Swap, Usage};
use helixfit_study::trial::Effect;

use super::twin;
use crate::text::{Table, figure, list, paragraph, significant, wrapped};
use crate::{cuda_advice, vocabulary};

/// Two shifts within this factor of each other may differ by the luck of rounding alone. Twice their
/// errors come on top.
const NOTICEABLE: f64 = 1.25;

/// A part matters if it gives this share of the shift of all parts by itself.
const SHARE_OF_A_PART: f64 = 0.25;

/// What `explain` prints.
pub fn explanation_text(explanation: &Explanation) -> String {
    let Explanation { spec, tracks, tolerance, verdict, .. } = explanation;
    let mut sentences = conclusion(explanation);
    let reason = verdict.reason().map(|reason| format!(": {reason}")).unwrap_or_default();
    sentences.push(format!(
        "On these {tracks} tracks, at a tolerance of {tolerance} σ, the verdict is {verdict}{reason}."
    ));
    sentences.extend(twin(spec).into_iter().chain(vocabulary::imitation([spec.profile()])));

    let mut blocks = vec![sentences.iter().map(|sentence| wrapped("", 2, sentence)).collect()];
    blocks.extend(advice(explanation));
    blocks.extend(approximations_table(explanation));
    blocks.extend(parts_table(explanation));
    blocks.extend(swaps_table(explanation));
    blocks.push(paragraph(
        "Each figure is a shift at the perigee, in units of the fit's own uncertainty σ. It is the \
         size that 99% of the tracks stay within, for the parameter that moves most. A pT in the \
         verdict is the fitted one, which scatters widely for the stiffest tracks.",
    ));
    blocks.extend(worst_tracks(explanation));
    blocks.join("\n")
}

/// The approximations that stand out from the luck of rounding, worst first.
fn approximations(explanation: &Explanation) -> impl Iterator<Item = &Cause> {
    let Explanation { whole, format, .. } = explanation;
    let matters = |cause: &&Cause| {
        exceeds(whole, format) && (exceeds(&cause.alone, format) || exceeds(whole, &cause.restored))
    };
    explanation.approximations.iter().filter(matters)
}

/// The same for the parts of the fit.
fn parts(explanation: &Explanation) -> impl Iterator<Item = &Cause> {
    explanation.parts.iter().filter(|cause| {
        explanation.all_parts.as_ref().is_some_and(|all| {
            cause.alone.shift > SHARE_OF_A_PART * all.shift || exceeds(all, &cause.restored)
        })
    })
}

/// The changes of a formula that help, best first.
fn swaps(explanation: &Explanation) -> impl Iterator<Item = &Swap> {
    explanation.swaps.iter().filter(|swap| exceeds(&explanation.whole, &swap.effect))
}

fn exceeds(effect: &Effect, other: &Effect) -> bool {
    let factor = NOTICEABLE + 2.0 * effect.error.hypot(other.error);
    effect.shift > factor * other.shift || effect.astray() > 2 * other.astray() + Effect::FEW
}

/// What the short significands of its format are called.
fn format_name(explanation: &Explanation) -> &'static str {
    if explanation.spec.backend().is_single() { "f32" } else { "fewer bits" }
}

/// What was found, as one or two sentences for each finding.
pub(super) fn conclusion(explanation: &Explanation) -> Vec<String> {
    let Explanation { spec, whole, format, .. } = explanation;
    let mut sentences = vec![format!(
        "{spec} moves {} most. For 99% of the tracks, it stays within {} σ of {}.",
        whole.parameter,
        sigmas(whole.shift),
        spec.reference()
    )];
    if whole.shift.is_infinite() {
        sentences[0] = format!("With {spec}, {}.", outcome(whole));
    } else if let Some(astray) = astray(whole) {
        sentences[0] += &format!(" Besides, {astray}.");
    }
    let figures = |cause: &Cause| [&cause.alone, &cause.restored].map(outcome);
    if let Some(first) = approximations(explanation).next() {
        let ([alone, restored], name) = (figures(first), first.suspect);
        sentences.push(format!(
            "The approximation that matters most is {} ({name}). With only this one, {alone}. \
             With all but this one, {restored}.",
            vocabulary::suspect(name)
        ));
    } else if !explanation.approximations.is_empty() {
        sentences.push("No approximation adds noticeably to the shift.".into());
    }
    if let Some(first) = parts(explanation).next() {
        let ([alone, restored], part, short) =
            (figures(first), first.suspect, format_name(explanation));
        sentences.push(format!(
            "With exact functions, {}. The rounding that matters most is in the {part}. With only \
             the {part} in {short}, {alone}. With only the {part} in f64, {restored}.",
            outcome(format)
        ));
    }
    sentences.extend(swaps(explanation).map(|Swap { setting, removes, effect, .. }| {
        format!("Without {removes} ({setting}), {}.", outcome(effect))
    }));
    sentences
}

/// What to change in a kernel that has the same formulas. The best cure comes first.
fn advice(explanation: &Explanation) -> Option<String> {
    let swaps = swaps(explanation).map(|it| (&it.effect, cuda_advice::for_formula(it.setting)));
    let causes = approximations(explanation).take(1).chain(parts(explanation).take(1));
    let causes = causes.filter(|cause| exceeds(&explanation.whole, &cause.restored));
    let mut cures: Vec<_> = swaps.map(|(left, cure)| (left, cure.to_owned())).collect();
    cures.extend(causes.map(|it| (&it.restored, cuda_advice::for_suspect(it.suspect))));
    let astray = |effect: &Effect| effect.astray().max(Effect::FEW);
    cures.sort_by(|(a, _), (b, _)| astray(a).cmp(&astray(b)).then(a.shift.total_cmp(&b.shift)));
    let lines: String = cures.iter().map(|(_, cure)| wrapped("- ", 2, cure)).collect();
    (!lines.is_empty()).then(|| format!("To lessen the shift in your own CUDA code:\n{lines}"))
}

fn approximations_table(explanation: &Explanation) -> Option<String> {
    let columns = ["approximation", "only this", "all but this", "function, |argument|, source"];
    let mut table = Table::new(&[("", &columns)]).ending_in_words();
    for cause in approximations(explanation) {
        let calls: Vec<_> = explanation.calls_of(cause.suspect).map(usage).collect();
        table.push(cells(cause).into_iter().chain([calls.join("\n")]));
    }
    let (none, all) = (outcome(&explanation.format), outcome(&explanation.whole));
    let heading = format!("With no approximation, {none}. With all of them, {all}.");
    with_heading(heading, &table, explanation.approximations.len(), "approximation")
}

fn parts_table(explanation: &Explanation) -> Option<String> {
    let (all, short) = (explanation.all_parts.as_ref()?, format_name(explanation));
    let alone = format!("only this in {short}");
    let mut table = Table::new(&[("", &["part", &alone, "only this in f64", "what it computes"])])
        .ending_in_words();
    for cause in parts(explanation) {
        table.push(cells(cause).into_iter().chain([vocabulary::suspect(cause.suspect)]));
    }
    let heading =
        format!("With every part in {short}, emulated as {}, {}.", all.spec, outcome(all));
    with_heading(heading, &table, explanation.parts.len(), "part")
}

fn swaps_table(explanation: &Explanation) -> Option<String> {
    let mut table = Table::new(&[("", &["without", "setting", "shift"])]);
    for swap in swaps(explanation) {
        table.push([swap.removes.to_owned(), swap.setting.to_owned(), cell(&swap.effect)]);
    }
    let heading = "Each row changes one setting, and keeps all others.".into();
    with_heading(heading, &table, explanation.swaps.len(), "setting")
}

/// A table that has rows, with a word on those of all that were `tried` which it leaves out.
fn with_heading(heading: String, table: &Table, tried: usize, kind: &str) -> Option<String> {
    let shown = table.rows().len() - 1;
    let rest = match tried - shown {
        0 => String::new(),
        1 => format!(" One more {kind} was tried, and makes little difference."),
        more => format!(" {more} more {kind}s were tried, and make little difference."),
    };
    (shown > 0).then(|| format!("{}{table}", paragraph(&(heading + &rest))))
}

fn worst_tracks(explanation: &Explanation) -> Option<String> {
    let worst = explanation.worst.iter().map(|&(event, id, shift)| match shift {
        f64::INFINITY => format!("{event}:{id} (lost)"),
        _ => format!("{event}:{id} ({} σ)", sigmas(shift)),
    });
    let worst = Vec::from_iter(worst).join(", ");
    (!worst.is_empty())
        .then(|| paragraph(&format!("These tracks move most, and --track follows one: {worst}")))
}

fn usage(Usage { call, range, .. }: &Usage) -> String {
    let (range, place) = (range.map(sigmas).join(" to "), call.place);
    format!("{:<7}{range:<20}{}:{}", call.function.name(), place.file(), place.line())
}

fn cells(cause: &Cause) -> [String; 3] {
    [cause.suspect.to_string(), cell(&cause.alone), cell(&cause.restored)]
}

fn cell(effect: &Effect) -> String {
    let counts = [(effect.lost, "lost"), (effect.route_flips, "rerouted")];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts = Vec::from_iter(counts.map(|(count, what)| format!("{count} {what}"))).join(", ");
    let shift = figure(Some(effect.shift).filter(|shift| shift.is_finite()));
    if counts.is_empty() { shift } else { format!("{shift} ({counts})") }
}

/// An effect as a clause.
fn outcome(effect: &Effect) -> String {
    let shift =
        effect.shift.is_finite().then(|| format!("the shift is {} σ", sigmas(effect.shift)));
    let clauses = Vec::from_iter(shift.into_iter().chain(astray(effect)));
    if clauses.is_empty() { "the shift is not finite".into() } else { clauses.join(", and ") }
}

/// A clause on the tracks that have no shift, if there are any.
fn astray(effect: &Effect) -> Option<String> {
    let fates = [
        (effect.lost, ["track is lost", "tracks are lost"]),
        (effect.route_flips, ["track takes another route", "tracks take another route"]),
    ];
    let fates = fates.into_iter().filter(|&(count, _)| count > 0);
    let clauses: Vec<_> =
        fates.map(|(count, words)| format!("{count} {}", words[usize::from(count > 1)])).collect();
    (!clauses.is_empty()).then(|| list(&clauses))
}

fn sigmas(x: f64) -> String {
    significant(x, 2)
}
