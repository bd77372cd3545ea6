//! `helixfit compare`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use helixfit::Spec;
use helixfit_report::{comparison_html, comparison_json, comparison_text, comparison_warnings};
use helixfit_study::compare::{Comparison, Origin, Shard};
use helixfit_study::job::Extras;

use super::Ending;
use super::input::Input;
use super::output::{Sink, report, warn};

const EXAMPLES: &str = "\
Examples:
  helixfit compare events/ --html report.html
  helixfit compare events/ -b cpu-f32:fast --check --json result.json";

/// Fit the same tracks on several backends, and set each against f64
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    /// A backend to compare; repeat it for more [default: f32 and fast math in each formulation]
    #[arg(short, long = "backend", value_name = "SPEC")]
    backends: Vec<Spec>,
    /// The shift that 99% of the tracks must stay within
    #[arg(long, value_name = "SIGMA", default_value_t = 0.1, allow_hyphen_values = true, value_parser = tolerance)]
    tolerance: f64,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    input: Input,
}

pub(super) fn tolerance(text: &str) -> Result<f64> {
    let sigmas = text.parse().ok().filter(|sigmas: &f64| sigmas.is_finite() && *sigmas > 0.0);
    sigmas.ok_or(anyhow!("it takes a positive number of σ, such as 0.1"))
}

impl Compare {
    pub(super) fn run(self) -> Result<Ending> {
        self.backends.iter().try_for_each(check)?;
        let (job, outlets) = (self.input.open()?, self.results.open()?);
        if self.backends.is_empty() {
            helixfit_engine::backend::compile_side_by_side();
        }
        let shard = self.input.share.shard.filter(|_| outlets.has_json());
        let mut origin = Origin::default();
        // A part may end up in a report.
        if outlets.html.is_some() || shard.is_some() {
            origin = job.origin()?;
            origin.record_command(arguments());
        }
        let extras = Extras {
            details: outlets.html.is_some() || outlets.json.is_some(),
            sweep: outlets.html.is_some() || shard.is_some_and(|(index, _)| index == 0),
        };
        let comparison = job.compare(&self.backends, extras)?;
        origin.record_adapters(&comparison)?;
        let part =
            shard.map(|shard| Shard::new(&comparison, origin.clone(), shard, self.tolerance));
        outlets.deliver(comparison, &origin, self.tolerance, part)
    }
}

/// Refuses a spec that cannot run here, and names its twin if that can.
fn check(spec: &Spec) -> Result<()> {
    spec.check().map_err(|error| match spec.backend().is_cuda() {
        true => anyhow!("{error}; -b {} gives the same bits without a card", spec.on_cpu()),
        false => error.into(),
    })
}

/// The words of this command line, after the program's name.
pub(super) fn arguments() -> impl Iterator<Item = String> {
    super::WORDS.get().into_iter().flatten().skip(1).map(|word| word.to_string_lossy().into_owned())
}

/// What to do with a finished comparison.
#[derive(Args)]
pub(super) struct Results {
    /// Exit with status 1 unless every backend passes
    #[arg(long)]
    check: bool,
    /// Also write every figure as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write a report with plots, as one file that needs no network
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// The same with its files open.
pub(super) struct Outlets {
    check: bool,
    json: Option<Sink>,
    html: Option<Sink>,
}

impl Results {
    pub fn open(&self) -> Result<Outlets> {
        let json = Sink::optional(self.json.as_deref())?;
        Ok(Outlets { check: self.check, json, html: Sink::optional(self.html.as_deref())? })
    }
}

impl Outlets {
    pub fn has_json(&self) -> bool {
        self.json.is_some()
    }

    pub fn deliver(
        self,
        mut comparison: Comparison,
        origin: &Origin,
        tolerance: f64,
        part: Option<Shard>,
    ) -> Result<Ending> {
        if self.html.is_none() {
            // Only the page asks for a sweep. A part has one in case there will be a page.
            comparison.sweep.clear();
        }
        let comparison = &comparison;
        comparison_warnings(comparison).into_iter().for_each(warn);
        let mut text = comparison_text(comparison, tolerance);
        if let Some(mut sink) = self.html {
            if sink.is_stdout() {
                text.clear();
            }
            let page = comparison_html(comparison, origin, tolerance);
            sink.write(|out| out.write_all(page.as_bytes()))?;
            sink.commit()?;
        }
        // Its thousands of quantiles take seconds.
        let mut document = self.json.is_some().then(|| comparison_json(comparison, tolerance));
        if let (Some(document), Some(part)) = (&mut document, part) {
            document["part"] = serde_json::to_value(part)?;
        }
        report(text, self.json, &document)?;
        let failed = self.check && !comparison.passes(tolerance);
        Ok(if failed { Ending::CheckFailed } else { Ending::Done })
    }
}
