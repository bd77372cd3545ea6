//! How often the fits succeed, and how they stand to their own measurements. This needs no truth.

use maud::html;

use super::{Report, Section};
use crate::comparison::curves::{
    Curves, HIT_PULL_TAILS, HIT_PULL_WIDTH, HIT_SHIFT, HIT_SIZE, OfHits, Point,
};
use crate::html::lines::Line;
use crate::html::plot::{Axis, Chart, Marks, Series, heights};

pub(super) fn residuals(report: &Report) -> Section {
    let lines = &report.lines.leading[..];
    let efficiencies = [
        efficiency(lines, "against pT", report.pt_axis(), |it| it.efficiency_by_pt()),
        efficiency(lines, "against η", report.eta_axis(), |it| it.efficiency_by_eta()),
    ];
    let body = html! {
        (report.figure("Efficiency of the fit", &Vec::from_iter(efficiencies.into_iter().flatten())))
        (report.figure("χ² probability", chi2_probability(lines).as_slice()))
        (report.figure("Hit residuals, barrel layers", &by_layer(lines, false)))
        (report.figure("Hit residuals, discs", &by_layer(lines, true)))
    };
    let mut guide =
        "The efficiency is the share of the tracks that get a fit. The χ² probability is \
        flat if the errors and the material are right."
            .to_owned();
    if report.comparison.tables.is_none() {
        guide += &format!(
            " A hit's residual is unbiased: it is set against the fit of all the other hits. \
             Residuals are from {} tracks, and a layer is a group of modules at about one r or z. \
             A width of pulls leaves out those beyond 5, which have a plot of their own.",
            report.comparison.looked_at
        );
    }
    Section { id: "hits", heading: "Efficiency, χ² and hits", guide, body }
}

fn efficiency(
    lines: &[Line],
    title: &str,
    x: Axis,
    curve: fn(Curves) -> Vec<Point>,
) -> Option<Chart> {
    let series: Vec<_> =
        lines.iter().map(|line| line.series(Marks::Joined(curve(line.curves)))).collect();
    let lowest =
        series.iter().flat_map(Series::points).map(|point| point.bar[0]).reduce(f64::min)?;
    let y = Axis::linear("fitted / all tracks", [lowest.min(0.99), 1.0]);
    Some(Chart::large(title, x, y, series))
}

fn chi2_probability(lines: &[Line]) -> Option<Chart> {
    let plain = lines[0].curves.chi2_probability();
    let flat = plain.iter().map(|point| point.y).reduce(|a, b| a + b)? / plain.len() as f64;
    let mut series = vec![Series::levels("flat", &[flat])];
    series.extend(
        lines.iter().map(|line| line.series(Marks::Joined(line.curves.chi2_probability()))),
    );
    let top = heights(&series).fold(1.0, f64::max);
    let x = Axis::between("P(χ², ndf)", [0.0, 1.0]);
    Some(Chart::large("all tracks", x, Axis::between("tracks per 0.05", [0.0, 1.2 * top]), series))
}

/// The charts of the `discs`, or of the barrel layers.
fn by_layer(lines: &[Line], discs: bool) -> Vec<Chart> {
    let chart = |k: usize, title: &str, quantity: OfHits, y: fn(Vec<f64>) -> Axis| {
        let series = lines
            .iter()
            .map(|line| line.series(Marks::Points(line.curves.by_layer(discs, k, quantity))));
        let series: Vec<_> = series.filter(|series| !series.points().is_empty()).collect();
        let places = series.iter().flat_map(Series::points).map(|point| point.x);
        let x =
            Axis::linear(if discs { "z of the layer [mm]" } else { "r of the layer [mm]" }, places);
        let y = y(heights(&series).collect());
        (!series.is_empty()).then(|| Chart::small(format!("loc{k}, {title}"), x, y, series))
    };
    let charts = [0, 1].map(|k| {
        let mut widths = chart(k, "pull", HIT_PULL_WIDTH, |y| {
            Axis::linear("width of pulls", y.into_iter().chain([0.8, 1.2]))
        });
        widths
            .iter_mut()
            .for_each(|chart| chart.series.insert(0, Series::levels("unit width", &[1.0])));
        [
            chart(k, "size", HIT_SIZE, |y| Axis::log("68% of |residual| [µm]", y)),
            widths,
            chart(k, "tails", HIT_PULL_TAILS, |y| {
                Axis::linear("pulls beyond 5", y.into_iter().chain([0.0, 5.0]))
            }),
        ]
    });
    let shift = chart(0, "shift", HIT_SHIFT, |y| Axis::log("p99 of |shift| [σ]", y));
    charts.into_iter().flatten().chain([shift]).flatten().collect()
}
