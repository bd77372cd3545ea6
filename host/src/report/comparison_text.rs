//! A comparison for the terminal.

use helixfit_core::parameters::NAMES;

use super::{Table, significant};
use crate::compare::{CLOSER_LOOK, Comparison, Row, Verdict};
use crate::statistics::Quality;

const NOTHING: &str = "-";

fn figure(value: Option<f64>) -> String {
    value.map_or(NOTHING.into(), |value| significant(value, 2))
}

fn near_one(value: Option<f64>) -> String {
    value.map_or(NOTHING.into(), |x| {
        if x.abs() < 100.0 { format!("{x:.2}") } else { significant(x, 2) }
    })
}

/// A shift to one digit where it is too small to matter, so that the eye finds the others.
fn shift(value: Option<f64>) -> String {
    value.map_or(NOTHING.into(), |x| significant(x, if x < 0.0095 { 1 } else { 2 }))
}

/// The table, its notes and the conclusion, with a `tolerance` in σ.
pub fn comparison_text(comparison: &Comparison, tolerance: f64) -> String {
    let mut text = format!("{}\n", table(comparison, tolerance));
    for note in notes(comparison, tolerance) {
        text += &format!("{note}\n");
    }
    format!("{text}\n{}\n", conclusion(comparison, tolerance))
}

fn table(comparison: &Comparison, tolerance: f64) -> Table {
    let plain = &comparison.references[0];
    let has_truth = plain.quality.pulls[0].core.count() + plain.quality.pulls[0].tails > 0;
    let (shifted, pulled) =
        ([&NAMES[..], &["hits"]].concat(), if has_truth { &NAMES[..] } else { &[] });
    let mut table = Table::new(&[
        ("", &["backend", "fitted", "lost"]),
        ("shift from f64 in σ, 99th percentile", &shifted),
        (if has_truth { "width of pulls" } else { "" }, pulled),
        ("", &["χ²/ndf", "tracks/s", "verdict"]),
    ]);

    let judged = comparison.rows.iter().map(|row| (row, comparison.verdict(row, tolerance).name()));
    for (row, verdict) in
        [(plain, "reference"), (&comparison.floor, "floor")].into_iter().chain(judged)
    {
        let (quality, overall) = (&row.quality, row.shifts.overall());
        let shifts = overall.size.iter().chain([&row.shifts.residual_shift]);
        let mut cells =
            vec![row.spec.clone(), quality.fitted.to_string(), quality.failed().to_string()];
        cells.extend(shifts.map(|size| shift(size.p99().filter(|_| !std::ptr::eq(row, plain)))));
        cells
            .extend(quality.pulls[..pulled.len()].iter().map(|pulls| near_one(pulls.core.width())));
        let speed = figure(row.tracks_per_s) + if row.modelled { "*" } else { " " };
        cells.extend([near_one(quality.chi2_per_ndf()), speed, verdict.into()]);
        table.push(cells);
    }
    table
}

/// What the table has no room for.
fn notes(comparison: &Comparison, tolerance: f64) -> Vec<String> {
    let looked_at = comparison.tracks.min(CLOSER_LOOK as u64);
    let mut notes = vec![format!(
        "Shifts and pulls are at the perigee. `hits` is the shift of the unbiased hit residuals. \
         That and tracks/s, the kernel's alone, are from the first {looked_at} tracks."
    )];
    if comparison.rows.iter().any(|row| row.modelled) {
        notes.push(
            "* The speed of this CPU's model of NVIDIA's instructions. It is no gain or loss of fast math."
                .into(),
        );
    }
    for row in &comparison.references[1..] {
        let overall = row.shifts.overall();
        let worst = overall.size.iter().filter_map(|size| size.p99()).reduce(f64::max);
        notes.push(format!(
            "{} is the reference for its own formulation, and lies {} σ (p99) from f64.",
            row.spec,
            figure(worst)
        ));
    }
    let plain = &comparison.references[0];
    notes.extend(remarks(plain, None).map(|remarks| format!("{}: {remarks}.", plain.spec)));
    for row in &comparison.rows {
        let failure = match comparison.verdict(row, tolerance) {
            Verdict::Fail(reason) => Some(reason),
            _ => None,
        };
        let differs = row.quality.failures != plain.quality.failures || row.quality.repairs > 0;
        if failure.is_some() || differs || row.shifts.cut_flips > 0 {
            notes.extend(remarks(row, failure).map(|remarks| format!("{}: {remarks}.", row.spec)));
        }
    }
    notes
}

fn remarks(row: &Row, failure: Option<String>) -> Option<String> {
    let mut remarks: Vec<String> = failure.into_iter().chain(oddities(&row.quality)).collect();
    if row.shifts.cut_flips > 0 {
        remarks.push(format!("{} with other outliers, which have no shift", row.shifts.cut_flips));
    }
    (!remarks.is_empty()).then(|| remarks.join("; "))
}

fn oddities(quality: &Quality) -> impl Iterator<Item = String> {
    let failures = quality.failures.iter().map(|(status, &count)| (count, status.as_str()));
    let others = [
        (quality.absurd, "with an absurd χ²"),
        (quality.outliers, "measurements dropped as outliers"),
        (quality.repairs, "negative variances made positive"),
    ];
    failures
        .chain(others)
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
}

/// One line on how a sample was fitted.
pub fn quality_text(quality: &Quality) -> String {
    let total = quality.fitted + quality.failed();
    let mut parts = vec![format!("fitted {} of {total} tracks", quality.fitted)];
    parts.extend(quality.chi2_per_ndf().map(|ratio| format!("χ²/ndf {}", near_one(Some(ratio)))));
    if quality.pulls[0].core.count() > 1 {
        let widths = quality.pulls.iter().map(|pulls| near_one(pulls.core.width()));
        parts.push(format!("pull widths {}", widths.collect::<Vec<_>>().join(" ")));
    }
    parts.extend(oddities(quality));
    parts.join("; ")
}

/// What the comparison means, in a sentence or two.
pub fn conclusion(comparison: &Comparison, tolerance: f64) -> String {
    const UNTESTED: &str = "Navigation and track finding were not tested.";
    let verdicts: Vec<_> =
        comparison.rows.iter().map(|row| (row, comparison.verdict(row, tolerance))).collect();
    let named = |name: &str| -> Vec<&str> {
        let rows = verdicts.iter().filter(|(_, verdict)| verdict.name() == name);
        rows.map(|(row, _)| row.spec.as_str()).collect()
    };
    let (passed, failed, open) = (named("pass"), named("fail"), named("inconclusive"));
    let list = |specs: &[&str]| match specs {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => specs.concat(),
    };
    let verb = |specs: &[&str], one: &'static str, many: &'static str| {
        if specs.len() == 1 { one } else { many }
    };

    let mut clauses = Vec::new();
    if !passed.is_empty() {
        let who = if passed.len() == verdicts.len() && passed.len() > 2 {
            "all backends".into()
        } else {
            list(&passed)
        };
        clauses
            .push(format!("{who} {} within {tolerance} σ of f64", verb(&passed, "stays", "stay")));
    }
    if !failed.is_empty() {
        clauses.push(format!(
            "{} {} at a tolerance of {tolerance} σ",
            list(&failed),
            verb(&failed, "fails", "fail")
        ));
    }
    let doubt = verdicts.iter().find_map(|(_, verdict)| match verdict {
        Verdict::Inconclusive(reason) => Some(reason),
        _ => None,
    });
    if let Some(reason) = doubt {
        let about = if open.len() == verdicts.len() {
            String::new()
        } else {
            format!(" on {}", list(&open))
        };
        clauses.push(format!("there is no verdict{about}, since {reason}"));
    }
    let covered =
        match comparison.floor.shifts.pt_range.map(|range| range.map(|pt| significant(pt, 2))) {
            Some([low, high]) if low == high => format!(" with a pT of {low} GeV"),
            Some([low, high]) => format!(" with pT from {low} to {high} GeV"),
            None => String::new(),
        };
    format!("On these {} tracks{covered}, {}. {UNTESTED}", comparison.tracks, clauses.join("; "))
}
