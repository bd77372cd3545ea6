//! `helixfit merge`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use helixfit_study::compare::Merger;

use super::Ending;
use super::compare::{Results, arguments, tolerance};

const EXAMPLES: &str = "\
Example:
  helixfit compare events/ --shard 0/2 --json part-0.json
  helixfit compare events/ --shard 1/2 --json part-1.json
  helixfit merge part-0.json part-1.json --html report.html";

/// Join the shards of a comparison
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Merge {
    /// What compare --shard I/N --json wrote, for every I, in any order
    #[arg(value_name = "PART.json", required = true)]
    parts: Vec<PathBuf>,
    /// The shift that 99% of the tracks must stay within [default: that of the parts]
    #[arg(long, value_name = "SIGMA", allow_hyphen_values = true, value_parser = tolerance)]
    tolerance: Option<f64>,
    #[command(flatten)]
    results: Results,
}

impl Merge {
    pub(super) fn run(self) -> Result<Ending> {
        let outlets = self.results.open()?;
        let mut merger = Merger::new(&self.parts[0])?;
        self.parts[1..].iter().try_for_each(|path| merger.add(path))?;
        let tolerance = self.tolerance.or(merger.tolerance());
        let (comparison, mut origin) = merger.finish()?;
        let tolerance = tolerance
            .context("the parts were judged with different tolerances; set one with --tolerance")?;
        origin.record_command(arguments());
        outlets.deliver(comparison, &origin, tolerance, None)
    }
}
