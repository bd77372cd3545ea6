//! The error of `tanh.approx.f32` on the card, which was published as up to 134 ulp.

use anyhow::Result;
use helixfit_report::text::{Table, significant};
use helixfit_study::functions::{Arguments, Evaluator, Function, Spacing, accuracy};

/// Every `f32` from where tanh x rounds to x up to where it rounds to 1.
const ARGUMENTS: Arguments =
    Arguments { range: [1e-4, 10.0], spacing: Spacing::Exhaustive, samples: 0, seed: 0 };

pub fn table() -> Result<Table> {
    let mut table = Table::new(&[("", &["`tanh`", "max ulp", "at", "mean ulp", "max absolute"])]);
    for precision in ["exact", "approx"] {
        let tanh = Evaluator::new(Function::Tanh, &format!("cuda-f32:tanh={precision}").parse()?)?;
        let errors = accuracy(&tanh, &ARGUMENTS)?;
        let figure = |x: Option<f64>, digits| x.map_or("-".into(), |x| significant(x, digits));
        table.push([
            tanh.notice().unwrap_or(precision).into(),
            significant(errors.max_ulp, 4),
            figure(errors.worst.map(|[x, _]| tanh.format().value(x)), 4),
            figure(errors.mean_ulp(), 2),
            significant(errors.max_absolute, 2),
        ]);
    }
    Ok(table)
}
