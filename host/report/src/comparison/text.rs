//! A comparison for the terminal.

use helixfit_core::parameters::NAMES;

use super::conclusion::Conclusion;
use crate::text::Table;
use crate::text::{figure, near_one, shift, wrapped};
use helixfit_study::compare::{Comparison, Row};
use helixfit_study::shifts::Verdict;
use helixfit_study::statistics::Quality;

/// The table, its notes and the conclusion, with a `tolerance` in σ.
pub fn comparison_text(comparison: &Comparison, tolerance: f64) -> String {
    let mut text = format!("{}\n", table(comparison, tolerance));
    for note in notes(comparison).into_iter().chain(failures(comparison, tolerance)) {
        text += &wrapped("", 2, &note);
    }

    let Conclusion { headline, findings, coverage } = Conclusion::of(comparison, tolerance);
    text += &format!("\n{}", wrapped("", 0, &headline));
    let width = findings.iter().map(|(name, _)| name.len() + 1).max().unwrap_or(0);
    for (name, finding) in findings {
        text += &wrapped(&format!("  {:width$} ", name + ":"), width + 3, &finding);
    }
    text + &format!("{coverage}\n{}\n", Conclusion::UNTESTED)
}

fn table(comparison: &Comparison, tolerance: f64) -> Table {
    let (heading, pulled) =
        if comparison.has_truth() { ("width of pulls", &NAMES[..]) } else { ("", &[][..]) };
    let mut table = Table::new(&[
        ("", &["backend", "fitted", "failed", "lost"]),
        ("shift from f64 in σ, p99", &[&NAMES[..], &["hits"]].concat()),
        (heading, pulled),
        ("", &["χ²/ndf", "tracks/s", "verdict"]),
    ]);
    let plain = &comparison.references[0];
    let judged = comparison.rows.iter().map(|row| (row, comparison.verdict(row, tolerance).name()));
    for (row, verdict) in
        [(plain, "reference"), (&comparison.floor, "floor")].into_iter().chain(judged)
    {
        let overall = row.shifts.overall();
        let sizes = overall.size.iter().chain([&row.shifts.residual_shift]);
        let quality = &row.quality;
        let mut cells = vec![
            row.spec.clone(),
            quality.fitted.to_string(),
            quality.failed().to_string(),
            row.shifts.lost.to_string(),
        ];
        cells.extend(sizes.map(|size| shift(size.p99().filter(|_| !std::ptr::eq(row, plain)))));
        let widths = quality.pulls[..pulled.len()].iter().map(|pulls| pulls.core.width());
        cells.extend(widths.chain([quality.chi2_per_ndf()]).map(near_one));
        cells.push(figure(row.tracks_per_s) + if row.modelled { "*" } else { " " });
        table.push(cells.into_iter().chain([verdict.into()]));
    }
    table
}

/// How to read the table.
pub(crate) fn notes(comparison: &Comparison) -> Vec<String> {
    let mut notes = vec![format!(
        "Shifts and pulls are at the perigee; \"hits\" is the shift of the unbiased hit residuals \
         of {} tracks. Speeds are the kernel's, on one thread or one card. The conclusion quotes \
         the 99th percentile in the worst bin of pT.",
        comparison.looked_at
    )];
    if comparison.rows.iter().any(|row| row.modelled) {
        notes.push(
            "* The speed of this CPU's model of that arithmetic. It is no gain or loss of fast math."
                .into(),
        );
    }
    notes.extend(comparison.references[1..].iter().map(|row| {
        let distance = figure(row.shifts.overall().worst_p99());
        format!(
            "{} is the reference of its formulation, and lies {distance} σ (p99) from f64.",
            row.spec
        )
    }));
    notes
}

/// A line for each row that has something to answer for.
fn failures(comparison: &Comparison, tolerance: f64) -> Vec<String> {
    let plain = &comparison.references[0];
    let rows = [plain].into_iter().chain(&comparison.rows);
    let lines = rows
        .filter_map(|row| Some(format!("{}: {}.", row.spec, remarks(comparison, row, tolerance)?)));
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() { lines } else { [vec![String::new()], lines].concat() }
}

/// Why a row fails, and what is odd about its fits, unless plain `f64` has the same oddities.
pub(crate) fn remarks(comparison: &Comparison, row: &Row, tolerance: f64) -> Option<String> {
    let plain = &comparison.references[0];
    let mut remarks = Vec::new();
    if let Verdict::Fail(reason) = comparison.verdict(row, tolerance) {
        remarks.push(reason);
    }
    if std::ptr::eq(row, plain) || oddities(&row.quality).ne(oddities(&plain.quality)) {
        remarks.extend(oddities(&row.quality));
    }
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
