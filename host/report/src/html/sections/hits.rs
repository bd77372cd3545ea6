//! The fits against their own measurements, which needs no truth.

use maud::html;

use super::accuracy::histogram;
use super::{FEWEST, ONE_SIGMA, Report, Section, quantile};
use crate::html::cast::Actor;
use crate::html::plot::{Axis, Chart, Marks, Point, Series, figure, heights};
use helixfit_study::compare::{HitResiduals, Layer};

pub(super) fn residuals(report: &Report) -> Section {
    let leads = report.cast.leads(report.comparison);
    let radius = |layer| if let Layer::Barrel(r) = layer { Some(r) } else { None };
    let z = |layer| if let Layer::Disc(z) = layer { Some(z) } else { None };
    let body = html! {
        (figure("χ² probability", chi2_probability(&leads).as_slice()))
        (figure("Hit residuals, barrel layers", &by_layer(&leads, "r of the layer [mm]", radius)))
        (figure("Hit residuals, discs", &by_layer(&leads, "z of the layer [mm]", z)))
    };
    let guide = format!(
        "The χ² probability is flat if the errors and the material are right. A hit's residual is \
         unbiased: it is set against the fit of all the other hits. Residuals are from {} tracks, \
         and a layer is a group of modules at about one r or z.",
        report.comparison.looked_at
    );
    Section { id: "hits", heading: "χ² and hits", guide, body }
}

fn chi2_probability(leads: &[Actor]) -> Option<Chart> {
    let points = |lead: &Actor| {
        histogram(&lead.row.details.accuracy.chi2_probability, [0.0, 1.0 + 1e-6], 1.0)
    };
    let plain = points(&leads[0]);
    let flat = plain.iter().map(|point| point.y).sum::<f64>() / plain.len() as f64;
    let mut series = vec![Series::levels("flat", &[flat])];
    series.extend(leads.iter().map(|lead| lead.series(Marks::Joined(points(lead)))));
    let top = heights(&series).fold(0.0, f64::max);
    (top > 0.0).then(|| {
        let x = Axis::between("P(χ², ndf)", [0.0, 1.0]);
        Chart::large("all tracks", x, Axis::between("tracks per 0.05", [0.0, 1.2 * top]), series)
    })
}

/// The charts of the layers that have a `place`.
fn by_layer(leads: &[Actor], label: &str, place: impl Fn(Layer) -> Option<i32>) -> Vec<Chart> {
    let series = |k: usize, point: fn(f64, &HitResiduals) -> Option<Point>| -> Vec<Series> {
        let series = leads.iter().map(|lead| {
            let layers = lead.row.details.by_layer.iter();
            let full = layers.filter(|(_, residuals)| residuals[k].size.count() >= FEWEST);
            let points =
                full.filter_map(|(&layer, residuals)| point(place(layer)?.into(), &residuals[k]));
            let points: Vec<_> = points.filter(|point| point.y > 0.0).collect();
            (!points.is_empty()).then(|| lead.series(Marks::Points(points)))
        });
        series.flatten().collect()
    };
    let size = |x, residuals: &HitResiduals| quantile(x, &residuals.size, ONE_SIGMA, 1e3);
    let shift = |x, residuals: &HitResiduals| quantile(x, &residuals.shift, 0.99, 1.0);
    let pull = |x, residuals: &HitResiduals| {
        let (width, count) = (residuals.pulls.core.width()?, residuals.pulls.core.count() as f64);
        Some(Point::new(x, width, width / (2.0 * count).sqrt()))
    };

    let chart = |title: String, series: Vec<Series>, y: &dyn Fn(Vec<f64>) -> Axis| {
        let x = Axis::linear(label, series.iter().flat_map(Series::points).map(|point| point.x));
        let y = y(heights(&series).collect());
        (!series.is_empty()).then(|| Chart::small(title, x, y, series))
    };
    let sizes = [0, 1].map(|k| {
        chart(format!("loc{k}, size"), series(k, size), &|y| Axis::log("68% of |residual| [µm]", y))
    });
    let pulls = [0, 1].map(|k| {
        let y = |y: Vec<f64>| Axis::linear("width of pulls", y.into_iter().chain([0.8, 1.2]));
        let mut chart = chart(format!("loc{k}, pull"), series(k, pull), &y)?;
        chart.series.insert(0, Series::levels("unit width", &[1.0]));
        Some(chart)
    });
    let shift =
        chart("loc0, shift".into(), series(0, shift), &|y| Axis::log("p99 of |shift| [σ]", y));
    sizes.into_iter().chain(pulls).chain([shift]).flatten().collect()
}
