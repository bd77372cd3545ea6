//! The summary at the top of the page, and the provenance at its end.

use maud::{Markup, html};

use super::{Report, SYMBOLS, Section};
use crate::comparison::text::{notes, remarks};
use crate::text::{figure, near_one, shift};
use helixfit_study::compare::Row;

pub fn summary(report: &Report) -> Markup {
    let Report { comparison, tolerance, .. } = *report;
    let plain = &comparison.references[0];
    let rows = || (1..).zip(&comparison.rows);
    html! {
        .scroll { table #summary {
            thead {
                tr.groups {
                    td colspan="5" {}
                    th colspan="6" { "shift from f64 in σ, 99th percentile" }
                    @if comparison.has_truth() { th colspan="5" { "width of pulls" } }
                    td colspan="2" {}
                }
                tr {
                    td {} th.left { "backend" } th.left { "verdict" } th { "fitted" } th { "failed" }
                    @for symbol in SYMBOLS { th { (symbol) } }
                    th { "hits" }
                    @if comparison.has_truth() { @for symbol in SYMBOLS { th { (symbol) } } }
                    th { "χ²/ndf" } th { "tracks/s" }
                }
            }
            tbody {
                (line(report, None, plain, "reference"))
                (line(report, None, &comparison.floor, "floor"))
                @for (number, row) in rows() {
                    (line(report, Some(number), row, comparison.verdict(row, tolerance).name()))
                }
            }
        } }
        ul.notes {
            @for row in [plain].into_iter().chain(&comparison.rows) {
                @if let Some(remarks) = remarks(comparison, row, tolerance) {
                    li { code { (row.spec) } ": " (remarks) "." }
                }
            }
        }
        p.notes {
            "d₀ and z₀ are loc0 and loc1. Shifts beyond the tolerance are bold. "
            (notes(comparison).join(" "))
        }
    }
}

fn line(report: &Report, number: Option<usize>, row: &Row, verdict: &str) -> Markup {
    let (quality, overall) = (&row.quality, row.shifts.overall());
    let is_plain = std::ptr::eq(row, &report.comparison.references[0]);
    let sizes = overall.size.iter().chain([&row.shifts.residual_shift]);
    html! {
        tr {
            td.number { @if let Some(number) = number { (number) } }
            th.left { code { (row.spec) } }
            td.left { span class={ "verdict " (verdict) } { (verdict) } }
            td { (quality.fitted) }
            td { (quality.failed()) }
            @for p99 in sizes.map(|size| size.p99().filter(|_| !is_plain)) {
                td.over[p99 > Some(report.tolerance)] { (shift(p99)) }
            }
            @for pulls in quality.pulls.iter().filter(|_| report.comparison.has_truth()) {
                td { (near_one(pulls.core.width())) }
            }
            td { (near_one(quality.chi2_per_ndf())) }
            td { (figure(row.tracks_per_s)) span.star { @if row.modelled { "*" } } }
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
