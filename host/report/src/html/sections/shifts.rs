//! The shifts from `f64`: a row of plots for each formulation, a plot for each parameter.

use std::f64::consts::PI;

use maud::{Markup, html};

use super::{FEWEST, Report, SYMBOLS, Section, quantile};
use crate::html::cast::{NEGLIGIBLE, Troupe};
use crate::html::plot::{Axis, Chart, Marks, Pen, Point, Series, figure};
use crate::text::significant;
use helixfit_study::compare::Row;
use helixfit_study::shifts::Spread;
use helixfit_study::statistics::Moments;

const FLOOR: &str = "rounding floor";

impl Report<'_> {
    /// The `chart` of each parameter for each troupe.
    fn grid(&self, what: &str, chart: impl Fn(&Troupe, usize) -> Chart) -> Markup {
        let has_shifts = self.comparison.floor.shifts.pt_range.is_some();
        html! {
            @for troupe in self.cast.troupes.iter().filter(|_| has_shifts) {
                @let charts: Vec<_> = self.parameters().map(|i| chart(troupe, i)).collect();
                (figure(&format!("{what}, {} formulation", troupe.formulation), &charts))
            }
        }
    }

    fn plotted_rows(&self) -> impl Iterator<Item = &Row> {
        self.cast.troupes.iter().flat_map(|troupe| &troupe.actors).map(|actor| actor.row)
    }

    /// The p99 `points` of each row and parameter along `x`, all on one scale.
    fn profiles(&self, what: &str, x: &Axis, points: impl Fn(&Row, usize) -> Vec<Point>) -> Markup {
        let all = self.plotted_rows().flat_map(|row| self.parameters().map(move |i| (row, i)));
        let heights = all.flat_map(|(row, i)| points(row, i)).map(|point| point.y.min(1e4));
        let y = Axis::log(
            "p99 of |shift| [σ]",
            heights.flat_map(|y| [y / 3.0, y]).chain([self.tolerance]),
        );
        self.grid(what, |troupe, i| {
            let floor = points(&self.comparison.floor, i);
            let mut edge: Vec<_> = floor.iter().map(|point| [point.x, point.y]).collect();
            if let (Some(first), Some(last)) = (floor.first(), floor.last()) {
                edge.insert(0, [x.ends[0], first.y]);
                edge.push([x.ends[1], last.y]);
            }
            let mut series = vec![
                Series::new(FLOOR, Pen::Shade, Marks::Area(edge)),
                Series::levels(self.tolerance_label(), &[self.tolerance]),
            ];
            series.extend(troupe.actors.iter().map(|a| a.series(Marks::Joined(points(a.row, i)))));
            Chart::small(SYMBOLS[i], x.clone(), y.clone(), series)
        })
    }
}

pub(super) fn against_pt(report: &Report) -> Section {
    let body = report.profiles("Shift against pT", &report.pt_axis(), |row, i| {
        let bins = row.shifts.by_pt.iter();
        bins.filter_map(|(&bin, spread)| quantile(report.centre(bin), &spread.size[i], 0.99, 1.0))
            .collect()
    });
    let mut guide = "A shift is the fit less that of f64 with the same formulas, in units of the \
        latter's σ, so it is arithmetic alone. The rounding floor is what merely storing f64's \
        result in f32 costs. Bars are 68% intervals, and bins of fewer than ten tracks \
        are left out."
        .to_owned();
    if !report.cast.negligible.is_empty() {
        let specs = report.cast.negligible.join(", ");
        guide += &format!(" Not drawn, as no track shifts by {NEGLIGIBLE:e} σ: {specs}.");
    }
    Section { id: "pt", heading: "Shift and pT", guide, body }
}

pub(super) fn against_eta(report: &Report) -> Section {
    let bins = report.comparison.floor.shifts.by_eta();
    let x = Axis::linear("η", bins.map(|(bin, _)| bin.centre()));
    let body = report.profiles("Shift against η", &x, |row, i| {
        let bins = row.shifts.by_eta();
        bins.filter_map(|(bin, spread)| quantile(bin.centre(), &spread.size[i], 0.99, 1.0))
            .collect()
    });
    let guide = "The same 99th percentile, over all pT, in bins of half a unit of η.".into();
    Section { id: "eta", heading: "Shift and η", guide, body }
}

pub(super) fn distribution(report: &Report) -> Section {
    let spreads: Vec<_> = report.plotted_rows().map(|row| row.shifts.overall()).collect();
    let sizes = spreads.iter().flat_map(|spread| &spread.size[report.parameters()]);
    let ends = sizes.flat_map(|size| [size.quantile(0.2), size.max()]).flatten();
    let x = Axis::log("|shift| [σ]", ends.map(|x| x.min(1e4)).chain([report.tolerance]));
    let y = Axis::log("tracks per half decade", [1.0, report.comparison.tracks as f64]);
    let [first, last] = x.ends.map(|end| (2.0 * end.log10()).floor() as i32);
    let histogram = |spread: &Spread, i: usize| -> Vec<Point> {
        let edge = |bin: f64| 10_f64.powf(0.5 * bin);
        let below = |bin: f64| spread.size[i].count_below(edge(bin)).round();
        let counts = (first..=last).map(f64::from).map(|bin| (bin, below(bin + 1.0) - below(bin)));
        counts.map(|(bin, count)| Point::new(edge(bin + 0.5), count, count.sqrt())).collect()
    };

    let floor = report.comparison.floor.shifts.overall();
    let body = report.grid("Distribution of shifts", |troupe, i| {
        let edge = histogram(&floor, i).iter().map(|point| [point.x, point.y]).collect();
        let limit = y.ends.map(|y| [report.tolerance, y]).into();
        let mut series = vec![
            Series::new(FLOOR, Pen::Shade, Marks::Area(edge)),
            Series::line(report.tolerance_label(), Pen::Guide, limit),
        ];
        for actor in &troupe.actors {
            series.push(actor.series(Marks::Joined(histogram(&actor.row.shifts.overall(), i))));
        }
        Chart::small(SYMBOLS[i], x.clone(), y.clone(), series)
    });
    let guide =
        "All tracks, with Poisson errors. To pass, 99% must lie left of the tolerance, and \
        none may reach 1 σ."
            .into();
    Section { id: "distribution", heading: "Distributions", guide, body }
}

pub(super) fn bias(report: &Report) -> Section {
    // The two charges stand to the right of the range of φ.
    const CHARGES: [f64; 2] = [4.5, 5.9];
    let ticks = [(-PI, "−π"), (0.0, "0"), (PI, "π"), (CHARGES[0], "q−"), (CHARGES[1], "q+")];
    let x = Axis::named("φ [rad], and charge", [-PI, 6.6], &ticks);
    let limit = 0.1 * report.tolerance;
    let mean = |x: f64, signed: &Moments| {
        Some(Point::new(x, signed.mean()?, signed.error_of_mean()?))
            .filter(|_| signed.count() >= FEWEST)
    };

    let body = report.grid("Mean shift", |troupe, i| {
        let label = format!("limit of the mean, ±{} σ", significant(limit, 2));
        let mut series = vec![Series::levels(label, &[-limit, limit])];
        for (position, actor) in troupe.actors.iter().enumerate() {
            let (shifts, aside) =
                (&actor.row.shifts, position as f64 - 0.5 * (troupe.actors.len() - 1) as f64);
            let by_phi = shifts.by_phi().filter_map(|(bin, it)| mean(bin.centre(), &it.signed[i]));
            let by_charge = CHARGES.iter().zip(shifts.by_charge());
            let by_charge =
                by_charge.filter_map(|(x, (_, it))| mean(x + 0.2 * aside, &it.signed[i]));
            series.push(actor.series(Marks::Joined(by_phi.collect())));
            series.push(actor.series(Marks::Points(by_charge.collect())));
        }
        let bars = series.iter().flat_map(Series::points).flat_map(|point| point.bar);
        let y = Axis::linear("mean shift [σ]", bars.chain([-limit, limit]));
        Chart::small(SYMBOLS[i], x.clone(), y, series)
    });
    let guide =
        "The signed mean, with its standard error. Noise averages out over many tracks and \
        a bias does not: one that depends on the charge or on φ goes straight into a mass. The \
        verdict applies the limit to each bin of pT, and not to these."
            .into();
    Section { id: "bias", heading: "Bias", guide, body }
}
