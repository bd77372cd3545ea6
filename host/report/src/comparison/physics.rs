//! The shifts of a comparison in the physicist's own quantities, as tables for any medium.

use helixfit_model::fit::Times;
use helixfit_study::compare::Row;
use helixfit_study::statistics::Mean;

use super::Judged;
use crate::text::{figure, significant};

/// Each difference with its name in the JSON, its heading, and how many of its unit make one of ours.
pub const UNITS: [(&str, &str, f64); 6] = [
    ("loc0_um", "d0 [µm]", 1e3),
    ("loc1_um", "z0 [µm]", 1e3),
    ("phi_urad", "φ [µrad]", 1e6),
    ("theta_urad", "θ [µrad]", 1e6),
    ("pt_relative", "ΔpT/pT", 1.0),
    ("time_ps", "t [ps]", Times::PS_PER_MM),
];

pub const MEV_PER_GEV: f64 = 1e3;

/// A table with a line for each row of the comparison.
pub struct Sheet<'a> {
    /// What it shows, in whole sentences.
    pub heading: String,
    pub columns: Vec<&'static str>,
    pub rows: Vec<(&'a Row, Vec<String>)>,
}

/// Those that have anything to show.
pub fn sheets<'a>(judged: &Judged<'a>) -> Vec<Sheet<'a>> {
    let comparison = judged.comparison;
    let sheet = |heading: String, columns: &[&'static str], cells: &dyn Fn(&Row) -> Vec<String>| {
        let rows: Vec<_> = comparison.rows.iter().map(|row| (row, cells(row))).collect();
        let is_empty = rows.iter().flat_map(|(_, cells)| cells).all(|cell| *cell == figure(None));
        (!is_empty).then(|| Sheet { heading, columns: columns.into(), rows })
    };
    let units = sheet(
        "In units, 99% of the tracks stay this near to the reference.".into(),
        &Vec::from_iter(comparison.fitted_parameters().map(|i| UNITS[i].1)),
        &|row| {
            let sizes =
                comparison.fitted_parameters().map(|i| (&row.shifts.differences.size[i], UNITS[i]));
            sizes.map(|(size, (.., unit))| figure(size.p99().map(|p99| p99 * unit))).collect()
        },
    );
    let scale = sheet(
        "The momentum scale is the mean of p / p of the reference − 1. What is odd in charge adds to \
         it for positive tracks, and is taken from it for negative ones."
            .into(),
        &["momentum scale", "odd in charge"],
        &|row| {
            let differences = &row.shifts.differences;
            [differences.momentum_scale(), differences.charge_odd_scale()].map(|it| with_error(it, 1.0)).into()
        },
    );
    let peak = comparison.decay.and_then(|decay| {
        let own = &judged.reference().mass.residual;
        let heading = format!(
            "This is what becomes of the {} peak, in MeV. With the reference, the masses of {} pairs \
             scatter by {} MeV about the true ones.",
            decay.symbol(),
            own.count(),
            significant(own.width()? * MEV_PER_GEV, 3)
        );
        sheet(heading, &["it moves by", "it widens by"], &|row| {
            let widening = row.mass.widening().map(|it| it * MEV_PER_GEV);
            vec![with_error(row.mass.shift.mean_with_error(), MEV_PER_GEV), figure(widening)]
        })
    });
    [units, scale.filter(|_| !comparison.is_field_free), peak].into_iter().flatten().collect()
}

/// A mean in some `unit`, with as many digits as its error leaves, and two at least.
fn with_error(mean: Option<Mean>, unit: f64) -> String {
    let Some(Mean { mean, error }) = mean else { return figure(None) };
    let digits = if mean.abs() > 30.0 * error { 3 } else { 2 };
    format!("{} ± {}", significant(mean * unit, digits), significant(error * unit, 2))
}
