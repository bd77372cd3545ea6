//! The shift against the length of the significand.

use super::{Report, Section};
use crate::comparison::curves::shift_by_bits;
use crate::html::plot::{Axis, Chart, Marks, Pen, Series, heights};
use crate::vocabulary::formulation;

pub(super) fn sweep(report: &Report) -> Section {
    let sweep = &report.comparison.sweep;
    let tracks = sweep.iter().map(|point| point.shift.count()).max().unwrap_or(0);
    let series = |fraction: f64| -> Vec<Series> {
        let formulations = report.comparison.references.iter().enumerate();
        let series = formulations.filter_map(|(index, reference)| {
            let points = Some(shift_by_bits(report.comparison, index, fraction))
                .filter(|it| !it.is_empty())?;
            let name = formulation(report.comparison.spec_of(reference)?.profile());
            let series = Series::new(
                format!("{name} formulation"),
                Pen::Colour(index),
                Marks::Joined(points),
            );
            Some(Series { note: report.judged.imitation([reference]), ..series })
        });
        series.collect()
    };
    let views = [("99th percentile", series(0.99)), ("median", series(0.5))];
    let shifts = heights(views.iter().flat_map(|(_, series)| series)).chain([report.tolerance]);
    let y = Axis::log("|shift| of a track's worst parameter [σ]", shifts);
    let x = Axis::linear("bits of the significand", sweep.iter().map(|point| point.bits.into()));

    let charts = views.into_iter().filter(|_| tracks > 0).map(|(title, mut series)| {
        let single = y.ends.map(|y| [f32::MANTISSA_DIGITS.into(), y]).into();
        series.insert(0, Series::line("f32 has 24", Pen::Muted, single));
        series.insert(0, Series::levels(report.tolerance_label(), &[report.tolerance]));
        Chart::large(title, x.clone(), y.clone(), series)
    });
    let guide = format!(
        "How many bits each formulation needs: the first {tracks} tracks with every operation \
         rounded to N bits, as by cpu-f64:bits=N. A lost track counts as an infinite shift, so a \
         point is missing where too many are lost."
    );
    let body = report.figure("Shift against precision", &Vec::from_iter(charts));
    Section { id: "bits", heading: "Bits", guide, body }
}
