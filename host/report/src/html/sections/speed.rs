//! What each row gains, against what it costs.

use maud::{Markup, html};

use super::{Report, Section};
use crate::bench::projection as words;
use crate::comparison::conclusion::formulation;
use crate::html::cast::{NEGLIGIBLE, worst_shift};
use crate::html::plot::{Axis, Chart, Marks, Pen, Point, Series, figure};
use helixfit_study::compare::Row;
use helixfit_study::projection::Projection;
use helixfit_study::shifts::Verdict;

/// A row, by its number in the summary.
struct Entry<'a> {
    number: usize,
    row: &'a Row,
    point: Point,
}

pub(super) fn against_shift(report: &Report) -> Section {
    let entries = (1..).zip(&report.comparison.rows).filter_map(|(number, row)| {
        let point = Point::new(worst_shift(row).clamp(NEGLIGIBLE, 1e4), row.tracks_per_s?, 0.0);
        (row.shifts.pt_range.is_some()).then_some(Entry { number, row, point })
    });
    let entries: Vec<_> = entries.collect();
    let shifts = entries.iter().map(|entry| entry.point.x).chain([report.tolerance]);
    let x = Axis::log("p99 of |shift|, worst parameter and bin of pT [σ]", shifts);
    let y = Axis::log("tracks / s", entries.iter().map(|entry| entry.point.y));

    let kinds = [(false, "measured"), (true, "modelled: a CPU imitating that arithmetic")];
    let charts = kinds.into_iter().filter_map(|(modelled, title)| {
        let own: Vec<_> = entries.iter().filter(|entry| entry.row.modelled == modelled).collect();
        let limit = y.ends.map(|y| [report.tolerance, y]).into();
        let mut series = vec![Series::line(report.tolerance_label(), Pen::Guide, limit)];
        for (index, reference) in report.comparison.references.iter().enumerate() {
            let alike = own.iter().filter(|entry| entry.row.reference == index);
            let points: Vec<_> = alike.map(|entry| entry.point).collect();
            if !points.is_empty() {
                series.push(Series::new(
                    formulation(reference),
                    Pen::Colour(index),
                    Marks::Points(points),
                ));
            }
        }
        if !modelled {
            series.push(Series::new(
                "best trade-off",
                Pen::Guide,
                Marks::Points(best(report, &own)),
            ));
        }
        let tags =
            own.iter().map(|entry| ([entry.point.x, entry.point.y], entry.number.to_string()));
        series.push(Series::new("", Pen::Ink, Marks::Tags(tags.collect())));
        (!own.is_empty()).then(|| Chart::large(title, x.clone(), y.clone(), series))
    });
    let guide = format!(
        "One point for each row of the summary, by its number. A best trade-off passes, and no \
         other that passes is both faster and nearer to f64. Speeds are from one short run of the \
         kernel, on one thread or one card; helixfit bench times it with care. A model gives a \
         card's bits but says nothing of its speed, so those rows stand apart. Shifts below \
         {NEGLIGIBLE:e} σ are drawn there."
    );
    let body = html! {
        (figure("Speed against shift", &Vec::from_iter(charts)))
        @if let Some(projection) = &report.comparison.projection { (projected(projection)) }
    };
    Section { id: "speed", heading: "Speed", guide, body }
}

fn projected(projection: &Projection) -> Markup {
    let table = words::table(projection);
    let (names, cards) = table.rows().split_first().expect("a table has the names of its columns");
    html! {
        h3 { "Projection for other cards" }
        p.guide { (words::caption(projection)) }
        .scroll { table #projection {
            thead {
                tr.groups {
                    td colspan="2" {}
                    th colspan="4" { "projected steps/s, and the bound" }
                    th colspan="2" { "projected cost of FP64" }
                }
                tr { th.left { (names[0]) } @for name in &names[1..] { th { (name) } } }
            }
            tbody {
                @for card in cards {
                    tr { th.left { (card[0]) } @for cell in &card[1..] { td { (cell.trim()) } } }
                }
            }
        } }
        p.notes { (words::check(projection.check())) }
    }
}

/// The Pareto front of the entries that pass.
fn best(report: &Report, entries: &[&Entry]) -> Vec<Point> {
    let passes = |row| report.comparison.verdict(row, report.tolerance) == Verdict::Pass;
    let passed = entries.iter().filter(|entry| passes(entry.row));
    let points: Vec<_> = passed.map(|entry| entry.point).collect();
    let is_beaten = |own: &Point| points.iter().any(|other| other.x <= own.x && other.y > own.y);
    points.iter().copied().filter(|point| !is_beaten(point)).collect()
}
