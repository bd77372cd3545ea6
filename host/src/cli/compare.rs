//! `helixfit compare`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use helixfit::Spec;
use helixfit::compare::{Comparer, Verdict, default_specs};
use helixfit::report::{comparison_json, comparison_text};

use super::Ending;
use super::input::Input;
use super::output::{Sink, report, warn};

/// Fit the same tracks on several backends, and set each against f64
#[derive(Args)]
#[command(
    after_help = "Examples:\n  helixfit compare events/\n  helixfit compare events/ -b cpu-f32:fast --check --json result.json"
)]
pub struct Compare {
    /// A backend to compare; repeat it for more [default: f32 and fast math in each formulation]
    #[arg(short, long = "backend", value_name = "SPEC")]
    backends: Vec<Spec>,
    /// The shift that 99% of the tracks must stay within
    #[arg(long, value_name = "SIGMA", default_value_t = 0.1, allow_hyphen_values = true, value_parser = tolerance)]
    tolerance: f64,
    /// Exit with status 1 unless every backend passes
    #[arg(long)]
    check: bool,
    /// Also write every figure as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

pub(super) fn tolerance(text: &str) -> Result<f64> {
    let sigmas = text.parse().ok().filter(|sigmas: &f64| sigmas.is_finite() && *sigmas > 0.0);
    sigmas.ok_or(anyhow!("it takes a positive number of σ, such as 0.1"))
}

impl Compare {
    pub(super) fn run(self) -> Result<Ending> {
        let specs = if self.backends.is_empty() { default_specs() } else { self.backends };
        specs.iter().try_for_each(Spec::check)?;
        let (job, json) = (self.input.open()?, Sink::optional(self.json.as_deref())?);
        let mut comparer = Comparer::new(job.sample.detector(), &job.options, &specs)?;
        comparer.notices().for_each(warn);
        job.stream(|tracks| Ok(comparer.add(&tracks)?))?;

        let comparison = comparer.finish();
        comparison.references[0].quality.warnings().into_iter().for_each(warn);
        let document = comparison_json(&comparison, self.tolerance);
        report(comparison_text(&comparison, self.tolerance), json, &document)?;
        let passed = comparison
            .rows
            .iter()
            .all(|row| comparison.verdict(row, self.tolerance) == Verdict::Pass);
        Ok(if self.check && !passed { Ending::CheckFailed } else { Ending::Done })
    }
}
