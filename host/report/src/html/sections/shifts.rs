//! The shifts from the reference: a row of plots for each formulation, a plot for each parameter.

use std::f64::consts::PI;

use maud::{Markup, html};

use super::{Report, SYMBOLS, Section};
use crate::comparison::curves::{Curve, Curves, Point};
use crate::html::lines::{NEGLIGIBLE, Panel};
use crate::html::plot::{Axis, Chart, Marks, Pen, Series};
use crate::text::significant;

const FLOOR: &str = "rounding floor";

impl Report<'_> {
    /// The `chart` of each parameter for each panel, but for those without a point.
    fn grid(&self, what: &str, chart: impl Fn(&Panel, usize) -> Chart) -> Markup {
        html! {
            @for panel in &self.lines.panels {
                @let charts = self.comparison.fitted_parameters().map(|i| chart(panel, i));
                @let has_points = |chart: &Chart| chart.series.iter().any(|it| !it.points().is_empty());
                @let title = match panel.formulation.as_str() {
                    "" => what.to_owned(),
                    formulation => format!("{what}, {formulation} formulation"),
                };
                (self.figure(&title, &Vec::from_iter(charts.filter(has_points))))
            }
        }
    }

    /// The points of `curve` for every line that is plotted, and every parameter.
    fn all_points(&self, curve: Curve) -> impl Iterator<Item = Point> {
        let lines = self.lines.panels.iter().flat_map(|panel| &panel.lines);
        lines.flat_map(move |line| {
            self.comparison.fitted_parameters().flat_map(move |i| curve(line.curves, i))
        })
    }

    fn floor(&self, curve: Curve, i: usize) -> Vec<[f64; 2]> {
        let points = curve(Curves { comparison: self.comparison, row: &self.comparison.floor }, i);
        points.iter().map(|point| [point.x, point.y]).collect()
    }

    /// A `curve` of 99th percentiles along `x`, all on one scale.
    fn profiles(&self, what: &str, x: &Axis, curve: Curve) -> Markup {
        let heights =
            self.all_points(curve).map(|point| point.y.min(1e4)).flat_map(|y| [y / 3.0, y]);
        let y = Axis::log("p99 of |shift| [σ]", heights.chain([self.tolerance]));
        self.grid(what, |panel, i| {
            let mut edge = self.floor(curve, i);
            if let (Some(&[_, first]), Some(&[_, last])) = (edge.first(), edge.last()) {
                edge.insert(0, [x.ends[0], first]);
                edge.push([x.ends[1], last]);
            }
            let mut series = vec![
                Series::new(FLOOR, Pen::Shade, Marks::Area(edge)),
                Series::levels(self.tolerance_label(), &[self.tolerance]),
            ];
            series.extend(joined(panel, curve, i));
            Chart::small(SYMBOLS[i], x.clone(), y.clone(), series)
        })
    }

    /// A `curve` of signed means along `x`.
    fn means(&self, what: &str, x: &Axis, curve: Curve) -> Markup {
        let limit = 0.1 * self.tolerance;
        let label = format!("limit of the mean, ±{} σ", significant(limit, 2));
        self.grid(what, |panel, i| {
            let mut series = vec![Series::levels(&label, &[-limit, limit])];
            series.extend(joined(panel, curve, i));
            let bars = series.iter().flat_map(Series::points).flat_map(|point| point.bar);
            let y = Axis::linear("mean shift [σ]", bars.chain([-limit, limit]));
            Chart::small(SYMBOLS[i], x.clone(), y, series)
        })
    }
}

fn joined(panel: &Panel, curve: Curve, i: usize) -> impl Iterator<Item = Series> {
    panel.lines.iter().map(move |line| line.series(Marks::Joined(curve(line.curves, i))))
}

pub(super) fn against_pt(report: &Report) -> Section {
    let body = report.profiles("Shift against pT", &report.pt_axis(), |it, i| it.shift_by_pt(i));
    let reference = match report.comparison.tables {
        Some(_) => "the reference's, in units of the latter's σ",
        None => {
            "that of f64 with the same formulas, in units of the latter's σ, so it is arithmetic alone"
        }
    };
    let mut guide = format!(
        "A shift is the fit less {reference}. The rounding floor is what merely storing the \
         reference's result in f32 costs. Bars are 68% intervals, and bins of fewer than ten tracks \
         are left out."
    );
    if !report.lines.negligible.is_empty() {
        let specs = report.lines.negligible.join(", ");
        guide += &format!(" Not drawn, as no track shifts by {NEGLIGIBLE:e} σ: {specs}.");
    }
    Section { id: "pt", heading: "Shift and pT", guide, body }
}

pub(super) fn against_eta(report: &Report) -> Section {
    let body = report.profiles("Shift against η", &report.eta_axis(), |it, i| it.shift_by_eta(i));
    let guide = "The same 99th percentile, over all pT, in bins of half a unit of η.".into();
    Section { id: "eta", heading: "Shift and η", guide, body }
}

pub(super) fn distribution(report: &Report) -> Section {
    let curve: Curve = |it, i| it.shift_histogram(i);
    let tracks = report.comparison.tracks as f64;
    // The few smallest shifts would take half of the axis.
    let low = report.all_points(curve).filter(|point| point.y > 0.1 * tracks).map(|it| it.x);
    let high = report.all_points(curve).map(|point| point.x).fold(report.tolerance, f64::max);
    let x = Axis::log("|shift| [σ]", low.chain([report.tolerance, high]));
    let y = Axis::log("tracks per half decade", [1.0, tracks]);
    let body = report.grid("Distribution of shifts", |panel, i| {
        let limit = y.ends.map(|y| [report.tolerance, y]).into();
        let mut series = vec![
            Series::new(FLOOR, Pen::Shade, Marks::Area(report.floor(curve, i))),
            Series::line(report.tolerance_label(), Pen::Guide, limit),
        ];
        series.extend(joined(panel, curve, i));
        Chart::small(SYMBOLS[i], x.clone(), y.clone(), series)
    });
    let guide =
        "All tracks, with Poisson errors. To pass, 99% must lie left of the tolerance, and \
        none may reach 1 σ."
            .into();
    Section { id: "distribution", heading: "Distributions", guide, body }
}

pub(super) fn bias(report: &Report) -> Section {
    let charge = Axis::named("charge", [-2.0, 2.0], &[(-1.0, "−1"), (1.0, "+1")]);
    let phi = Axis::named("φ [rad]", [-PI, PI], &[(-PI, "−π"), (0.0, "0"), (PI, "π")]);
    let body = html! {
        (report.means("Mean shift by charge", &charge, |it, i| it.mean_by_charge(i)))
        (report.means("Mean shift against η", &report.eta_axis(), |it, i| it.mean_by_eta(i)))
        (report.means("Mean shift against φ", &phi, |it, i| it.mean_by_phi(i)))
    };
    let guide =
        "The signed mean, with its standard error. Noise averages out over many tracks and \
        a bias does not: one that depends on the charge or on φ goes straight into a mass. The \
        verdict applies the limit to each of these bins, where the mean is too large to be noise."
            .into();
    Section { id: "bias", heading: "Bias", guide, body }
}
