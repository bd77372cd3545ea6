//! `helixfit math ulp`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use helixfit::Spec;
use helixfit_report::text::{Table, significant};
use helixfit_study::functions::{
    Arguments, Evaluator, Format, Function, Spacing, accuracy, usual_range,
};
use serde_json::json;

use crate::cli::Ending;
use crate::cli::output::{Sink, report, warn};

const EXAMPLES: &str = "\
Examples:
  helixfit math ulp sin -b cpu-f32 -b cpu-f32:fast --range -3.2:3.2
  helixfit math ulp sincos --exhaustive
  helixfit math ulp hypot --log";

/// Measure the error of functions, against the standard library's f64
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Ulp {
    /// The functions [default: all]
    #[arg(value_name = "FUNCTION", value_parser = super::function())]
    functions: Vec<Function>,
    /// A backend to measure; repeat it for more
    #[arg(short, long = "backend", value_name = "SPEC", default_value = "cpu-f32")]
    backends: Vec<Spec>,
    /// The least and the greatest argument [default: the function's usual ones; with --log or
    /// --exhaustive, every finite number]
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true, value_parser = range)]
    range: Option<[f64; 2]>,
    /// Draw arguments flat in their logarithm, and not in their value
    #[arg(long)]
    log: bool,
    /// Try every f32 of the range, for functions of one argument
    #[arg(long, conflicts_with_all = ["log", "samples", "seed"])]
    exhaustive: bool,
    /// The number of calls to draw
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(1..=1 << 36))]
    samples: u64,
    /// Chooses the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Also write the figures as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

fn range(text: &str) -> Result<[f64; 2]> {
    let ends = text.split_once(':').and_then(|(low, high)| low.parse().ok().zip(high.parse().ok()));
    ends.map(Into::into).ok_or(anyhow!("it takes two numbers, as in -3.2:3.2"))
}

impl Ulp {
    fn arguments(&self, function: Function, format: Format) -> Arguments {
        let (spacing, range) = match (self.exhaustive, self.log) {
            (true, _) => (Spacing::Exhaustive, format.finite()),
            (_, true) => (Spacing::Logarithmic, format.finite()),
            _ => (Spacing::Uniform, usual_range(function)),
        };
        let range = self.range.unwrap_or(range);
        Arguments { range, spacing, samples: self.samples, seed: self.seed }
    }

    /// Each measurement to make. They are all checked first, since one can take minutes.
    fn jobs(&self) -> Result<Vec<(&Spec, Evaluator, Arguments)>> {
        let mut functions = super::measured(self.functions.clone());
        if self.exhaustive && self.functions.is_empty() {
            functions.retain(|function| function.arguments() == 1);
        }
        let mut jobs = Vec::new();
        for function in functions {
            for spec in &self.backends {
                let arguments = self.arguments(function, Format::of(spec));
                arguments.count(function, Format::of(spec))?;
                jobs.push((spec, Evaluator::new(function, spec)?, arguments));
            }
        }
        Ok(jobs)
    }

    pub(super) fn run(self) -> Result<Ending> {
        let (jobs, json) = (self.jobs()?, Sink::optional(self.json.as_deref())?);
        let mut table = Table::new(&[
            ("", &["function", "backend", "range", "calls"]),
            ("error in ulp", &["max", "mean", "bias"]),
            ("", &["max absolute"]),
            ("", &["false NaN or ∞"]),
            ("", &["worst at"]),
        ]);
        let mut rows = Vec::new();
        for (spec, evaluator, arguments) in jobs {
            evaluator.notice().into_iter().for_each(warn);
            let (function, format) = (evaluator.function(), evaluator.format());
            let errors = accuracy(&evaluator, &arguments)?;
            let worst = errors.worst.as_ref().map(|call| &call[..function.arguments()]);
            let figure = |x: Option<f64>, digits| x.map_or("-".into(), |x| significant(x, digits));
            table.push([
                function.name().into(),
                spec.to_string(),
                arguments.range.map(|end| significant(end, 3)).join(":"),
                errors.calls.to_string(),
                figure(worst.map(|_| errors.max_ulp), 3),
                figure(errors.mean_ulp(), 2),
                figure(errors.bias_ulp(), 2),
                figure(worst.map(|_| errors.max_absolute), 2),
                errors.wrong.to_string(),
                worst.map_or("-".into(), |call| shown(format, call)),
            ]);
            rows.push(json!({
                "function": function.name(),
                "spec": spec.to_string(),
                "range": arguments.range,
                "calls": errors.calls,
                "max_ulp": worst.map(|_| errors.max_ulp),
                "mean_ulp": errors.mean_ulp(),
                "bias_ulp": errors.bias_ulp(),
                "max_absolute": worst.map(|_| errors.max_absolute),
                "wrong": errors.wrong,
                "worst": worst.map(|call| format.hex(call)),
            }));
        }
        report(table, json, &json!({ "format": 1, "functions": rows }))?;
        Ok(Ending::Done)
    }
}

/// A call's arguments for people, and as a line for `math eval`.
fn shown(format: Format, call: &[u64]) -> String {
    let values: Vec<_> = call.iter().map(|&x| significant(format.value(x), 4)).collect();
    format!("{} ({})", values.join(", "), format.hex(call))
}
