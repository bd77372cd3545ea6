//! The summary at the top of the page, and the provenance at its end.

use maud::{Markup, html};

use super::{Report, SYMBOLS, Section};
use crate::comparison::notes::{legend, remarks, tails};
use crate::comparison::physics::sheets;
use crate::text::{figure, near_one, shift};
use helixfit_study::compare::Row;

pub fn summary(report: &Report) -> Markup {
    let Report { comparison, judged, .. } = *report;
    let (has_truth, is_run) = (comparison.has_truth(), comparison.tables.is_none());
    let symbols = &SYMBOLS[..comparison.listed_parameters()];
    // Rows with equal bits are shown once, under the first of them.
    let is_shown = |row: &Row| {
        report.lines.all.iter().all(|line| !line.rows[1..].iter().any(|it| std::ptr::eq(*it, row)))
    };
    html! {
        .scroll { table #summary {
            thead {
                tr.groups {
                    td colspan="5" {}
                    th colspan=(symbols.len() + usize::from(is_run)) { "shift in σ, 99th percentile" }
                    @if has_truth { th colspan=(symbols.len() + 1) { "width of pulls" } }
                    td colspan=(1 + u8::from(is_run)) {}
                }
                tr {
                    th.left { @if is_run { "backend" } @else { "table" } }
                    th.left { "verdict" } th { "fitted" } th { "failed" } th { "lost" }
                    @for symbol in symbols { th { (symbol) } }
                    @if is_run { th { "hits" } }
                    @if has_truth { @for symbol in symbols { th { (symbol) } } th { ">5σ" } }
                    th { "χ²/ndf" }
                    @if is_run { th { "tracks/s" } }
                }
            }
            tbody {
                (line(report, &[judged.reference()], "reference"))
                (line(report, &[&comparison.floor], "floor"))
                @for shown in &report.lines.all { (line(report, &shown.rows, shown.verdict)) }
            }
        } }
        ul.notes {
            @for (row, remarks) in remarks(judged).filter(|(row, _)| is_shown(row)) {
                li { code { (row.spec) } ": " (remarks) "." }
            }
        }
        p.notes {
            "d₀ and z₀ are loc0 and loc1. Shifts beyond the tolerance are bold. Names that share a line have the same results, bit for bit. "
            (legend(judged).join(" "))
        }
        .sheets { @for sheet in sheets(judged) { div {
            p.guide { (sheet.heading) }
            .scroll { table.plain {
                thead { tr { td {} @for column in &sheet.columns { th { (column) } } } }
                tbody { @for (row, cells) in sheet.rows.iter().filter(|(row, _)| is_shown(row)) {
                    tr { th.left { (name(row)) } @for cell in cells { td { (cell) } } }
                } }
            } }
        } } }
    }
}

/// A row's name, which a narrow table breaks only between its settings or its folders.
fn name(row: &Row) -> Markup {
    html! { code { @for piece in row.spec.split_inclusive([':', ',', '/']) { span { (piece) } } } }
}

/// One line for `rows` that have the same results.
fn line(report: &Report, rows: &[&Row], verdict: &str) -> Markup {
    let (Row { quality, shifts, .. }, is_run) = (rows[0], report.comparison.tables.is_none());
    let (overall, is_reference) =
        (shifts.overall(), std::ptr::eq(rows[0], report.judged.reference()));
    let listed = report.comparison.listed_parameters();
    let sizes = overall.size[..listed].iter().chain(is_run.then_some(&shifts.residual_shift));
    html! {
        tr {
            th.left { @for row in rows { (name(row)) } }
            td.left { span class={ "verdict " (verdict) } { (verdict) } }
            @for count in [quality.fitted, quality.failed(), shifts.lost] { td { (count) } }
            @for p99 in sizes.map(|size| size.p99().filter(|_| !is_reference)) {
                td.over[p99 > Some(report.tolerance)] { (shift(p99)) }
            }
            @if report.comparison.has_truth() {
                @for pulls in &quality.pulls[..listed] { td { (near_one(pulls.core.width())) } }
                td { (tails(&quality.pulls)) }
            }
            td { (near_one(quality.chi2_per_ndf())) }
            @if is_run { td { @for row in rows {
                span.speed { (figure(row.tracks_per_s)) span.star { @if row.modelled { "*" } } }
            } } }
        }
    }
}

pub(super) fn provenance(report: &Report) -> Section {
    let origin = report.origin;
    let options = origin.options.iter().map(|(name, value)| format!("{name}: {value}"));
    let body = html! {
        dl.provenance {
            dt { "Command" }
            @for command in &origin.commands { dd { code { (command) } } }
            dt { "Version" } dd { "helixfit " (origin.version) }
            dt { "Input" }
            dd { (origin.input) "; " (report.comparison.tracks) " tracks; checksum " code { (origin.checksum) } }
            dt { "Options" } dd { (options.collect::<Vec<_>>().join("; ")) }
            dt { "CPU" }
            @for cpu in &origin.cpus { dd { (cpu) } }
            dt { "GPU" }
            @for gpu in &origin.gpus { dd { (gpu) } }
            @if origin.gpus.is_empty() { dd { "none" } }
        }
    };
    let guide = "What it takes to repeat this.".into();
    Section { id: "provenance", heading: "Provenance", guide, body }
}
