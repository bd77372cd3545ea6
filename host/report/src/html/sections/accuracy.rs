//! The fits against the truth.

use helixfit_study::statistics::Gaussian;
use maud::html;

use super::{Report, SYMBOLS, Section};
use crate::comparison::curves::{BINS, Curve, Curves, PULL_REACH, RESIDUAL_UNITS};
use crate::html::lines::Line;
use crate::html::plot::{Axis, Chart, Marks, Pen, Series, heights};
use crate::text::significant;

pub(super) fn against_truth(report: &Report) -> Section {
    let lines = &report.lines.leading[..];
    let fitted = || report.comparison.fitted_parameters().filter(|_| report.comparison.has_truth());
    let pulls = fitted().filter_map(|i| {
        let x = Axis::between("(fit − true) / σ", [-PULL_REACH, PULL_REACH]);
        bell(lines, i, x, |it, i| it.pull_histogram(i), |it| it.pull_core(i))
    });
    let residuals = fitted().filter_map(|i| {
        let (unit, reach) = (RESIDUAL_UNITS[i].0, lines[0].curves.residual_reach(i)?);
        let quantity = if unit == "%" { "fit / true − 1" } else { "fit − true" };
        let x = Axis::between(format!("{quantity} [{unit}]"), [-reach, reach]);
        bell(lines, i, x, |it, i| it.residual_histogram(i), |it| it.residual_core(i))
    });
    let resolutions = |x: Axis, curve: Curve| {
        Vec::from_iter(fitted().filter_map(|i| resolution(lines, i, &x, curve)))
    };
    let body = html! {
        (report.figure("Pulls", &Vec::from_iter(pulls)))
        (report.figure("Residuals", &Vec::from_iter(residuals)))
        (report.figure("Resolution against pT", &resolutions(report.pt_axis(), |it, i| it.resolution_by_pt(i))))
        (report.figure("Resolution against η", &resolutions(report.eta_axis(), |it, i| it.resolution_by_eta(i))))
    };
    let guide = "Whether the fits are right at all: the reference, beside the rows that shift most. \
        For pulls, μ and σ are those of the summary, of all within 5. Residuals mix all pT and η, and \
        so have wider tails: theirs are of a Gaussian fitted within 2.5 σ. The last number counts the \
        tracks beyond 5 σ, and the curve is the reference's. The resolution is the size that 68% of \
        the residuals stay within."
        .into();
    Section { id: "truth", heading: "Against the truth", guide, body }
}

/// The `histogram` of parameter `i` for each line, with the figures of its `core`.
fn bell(
    lines: &[Line],
    i: usize,
    x: Axis,
    histogram: Curve,
    core: impl Fn(Curves) -> Option<(Gaussian, u64)>,
) -> Option<Chart> {
    let ((gaussian, _), reach) = (core(lines[0].curves)?, x.ends[1]);
    let bin_width = 2.0 * reach / f64::from(BINS);
    let curve = (-40..=40).map(|step| reach * f64::from(step) / 40.0);
    let curve = curve.map(|x| [x, gaussian.density(x) * bin_width]).collect();

    let mut series = vec![Series::line("Gaussian", Pen::Muted, curve)];
    series.extend(lines.iter().map(|line| line.series(Marks::Points(histogram(line.curves, i)))));
    // Above the peak is a line of text for each row.
    let peak = heights(&series).fold(gaussian.density(gaussian.mean) * bin_width, f64::max);
    let top = 1.05 * peak / (0.97 - 0.075 * lines.len() as f64);
    for (position, line) in (0..).zip(lines) {
        let Some((Gaussian { mean, width, .. }, tails)) = core(line.curves) else { continue };
        let decimals = (2.0 - (1.5 * width).log10().floor()).clamp(0.0, 9.0) as usize;
        let text =
            format!("μ {mean:+.decimals$}, σ {width:.decimals$}, {tails} beyond").replace('-', "−");
        let place = [-reach, top * (0.95 - 0.075 * f64::from(position))];
        series.push(Series::new("", line.pen, Marks::Caption(place, text)));
    }
    let y = Axis::between(format!("tracks per {}", significant(bin_width, 2)), [0.0, top]);
    Some(Chart::small(SYMBOLS[i], x, y, series))
}

fn resolution(lines: &[Line], i: usize, x: &Axis, curve: Curve) -> Option<Chart> {
    let series: Vec<_> =
        lines.iter().map(|line| line.series(Marks::Joined(curve(line.curves, i)))).collect();
    heights(&series).next()?;
    let y = Axis::log(format!("resolution [{}]", RESIDUAL_UNITS[i].0), heights(&series));
    Some(Chart::small(SYMBOLS[i], x.clone(), y, series))
}
