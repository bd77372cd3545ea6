//! The fits against the truth.

use maud::html;

use super::{ONE_SIGMA, Report, SYMBOLS, Section, quantile};
use crate::html::cast::Actor;
use crate::html::plot::{Axis, Chart, Marks, Pen, Point, Series, figure, heights};
use crate::text::significant;
use helixfit_study::compare::Accuracy;
use helixfit_study::statistics::Distribution;

/// The unit of each parameter's residual, and how many of it make one of ours.
const UNITS: [(&str, f64); 5] =
    [("µm", 1e3), ("µm", 1e3), ("mrad", 1e3), ("mrad", 1e3), ("%", 1e2)];

const BINS: u32 = 20;

pub(super) fn against_truth(report: &Report) -> Section {
    let leads = report.cast.leads(report.comparison);
    let fitted = || report.parameters().filter(|_| report.comparison.has_truth());
    let pulls = fitted()
        .filter_map(|i| bell(&leads, i, |accuracy| &accuracy.pulls[i], "(fit − true) / σ", 1.0));
    let residuals = fitted().filter_map(|i| {
        let (unit, factor) = UNITS[i];
        let quantity = if unit == "%" { "fit / true − 1" } else { "fit − true" };
        bell(&leads, i, |accuracy| &accuracy.residuals[i], &format!("{quantity} [{unit}]"), factor)
    });
    let resolutions = fitted().map(|i| resolution(report, &leads, i));
    let body = html! {
        (figure("Pulls", &Vec::from_iter(pulls)))
        (figure("Residuals", &Vec::from_iter(residuals)))
        (figure("Resolution", &Vec::from_iter(resolutions)))
    };
    let guide = "Whether the fits are right at all: f64, beside the rows that shift most. μ and σ are \
        those of a Gaussian fitted within 2.5 σ, in the colour of their row; the curve is f64's. \
        Residuals mix all pT and η, and so have wider tails. The resolution is the size that 68% of \
        them stay within."
        .into();
    Section { id: "truth", heading: "Against the truth", guide, body }
}

/// `values` between two ends, with Poisson errors. The ends are in a unit, of which `factor` make 1.
pub(super) fn histogram(values: &Distribution, [low, high]: [f64; 2], factor: f64) -> Vec<Point> {
    let edge = |bin: f64| low + (high - low) * bin / f64::from(BINS);
    let point = |bin: f64| {
        let count = values.count_between(edge(bin) / factor, edge(bin + 1.0) / factor);
        Point::new(edge(bin + 0.5), count, count.sqrt())
    };
    (0..BINS).map(f64::from).map(point).collect()
}

/// The histograms of one quantity of parameter `i`, with their Gaussians.
fn bell(
    leads: &[Actor],
    i: usize,
    quantity: impl Fn(&Accuracy) -> &Distribution,
    label: &str,
    factor: f64,
) -> Option<Chart> {
    let values = |lead: &Actor| quantity(&lead.row.details.accuracy).clone();
    let gaussian = values(&leads[0]).gaussian()?;
    let reach = (5.0 * gaussian.width + gaussian.mean.abs()) * factor;
    let decade = 10_f64.powf(reach.log10().floor());
    let reach = (2.0 * reach / decade).round() * decade / 2.0;
    let bin_width = 2.0 * reach / f64::from(BINS) / factor;
    let curve = (-40..=40).map(|step| reach * f64::from(step) / 40.0);
    let curve = curve.map(|x| [x, gaussian.density(x / factor) * bin_width]).collect();

    let mut series = vec![Series::line("Gaussian", Pen::Muted, curve)];
    for lead in leads {
        series.push(lead.series(Marks::Points(histogram(&values(lead), [-reach, reach], factor))));
    }
    // Above the peak is a line of text for each row.
    let peak = heights(&series).fold(gaussian.density(gaussian.mean) * bin_width, f64::max);
    let top = 1.05 * peak / (0.97 - 0.08 * leads.len() as f64);
    for (line, lead) in (0..).zip(leads) {
        let Some(fit) = values(lead).gaussian() else { continue };
        let (mean, width) = (fit.mean * factor, fit.width * factor);
        let decimals = (2.0 - (1.5 * width).log10().floor()).clamp(0.0, 9.0) as usize;
        let text = format!("μ = {mean:+.decimals$}, σ = {width:.decimals$}").replace('-', "−");
        let place = [-reach, top * (0.95 - 0.08 * f64::from(line))];
        series.push(Series::new("", lead.pen, Marks::Tags(vec![(place, text)])));
    }
    let y = format!("tracks per {}", significant(bin_width * factor, 2));
    let (x, y) = (Axis::between(label, [-reach, reach]), Axis::between(y, [0.0, top]));
    Some(Chart::small(SYMBOLS[i], x, y, series))
}

fn resolution(report: &Report, leads: &[Actor], i: usize) -> Chart {
    let (unit, factor) = UNITS[i];
    let series = leads.iter().map(|lead| {
        let bins = lead.row.details.accuracy.by_pt.iter();
        let points = bins
            .filter_map(|(&bin, sizes)| quantile(report.centre(bin), &sizes[i], ONE_SIGMA, factor));
        lead.series(Marks::Joined(points.collect()))
    });
    let series: Vec<_> = series.collect();
    let y = Axis::log(format!("resolution [{unit}]"), heights(&series));
    Chart::small(SYMBOLS[i], report.pt_axis(), y, series)
}
