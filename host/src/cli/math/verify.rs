//! `helixfit math verify`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use helixfit::simulate::Settings;
use helixfit::{Options, backend};
use helixfit_device::sfu::Verified;
use helixfit_study::functions::agreement;
use helixfit_study::sample::Sample;
use serde_json::json;

use crate::cli::Ending;
use crate::cli::output::{Sink, report, say};

/// Check that the CPU's model has this card's bits: on every input of each approximate instruction,
/// and on whole fits. Exit status 1 on any difference
#[derive(Args)]
pub struct Verify {
    /// The number of simulated tracks, from 0.5 GeV to 1 TeV, to fit in each formulation
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(1..))]
    tracks: u32,
    /// Also write the counts as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Verify {
    pub(super) fn run(self) -> Result<Ending> {
        let (card, json) = (backend::card_name()?, Sink::optional(self.json.as_deref())?);
        say(format_args!("comparing {card} with the model on every input"));
        let instructions = instructions()?;

        say(format_args!("fitting {} tracks on the CPU and on the card", self.tracks));
        let (detector, usual) = Sample::built_in();
        let settings = Settings { tracks: self.tracks as usize, pt: [0.5, 1000.0], ..usual };
        let pairs = [
            ["cpu-f32:fast".parse()?, "cuda-f32:fast".parse()?],
            ["cpu-f32:fast,textbook".parse()?, "cuda-f32:fast,textbook".parse()?],
        ];
        let fits = agreement(&Sample::simulated(detector, settings)?, &Options::default(), &pairs)?;

        let agrees = instructions.iter().all(|instruction| instruction.differences == 0)
            && fits.iter().all(|fit| fit.differences == 0);
        let lines = instructions.iter().map(|instruction| format!("{instruction}\n"));
        let text: String = lines.chain(fits.iter().map(|fit| format!("{fit}\n"))).collect();
        let document = json!({
            "format": 1, "card": card, "agrees": agrees, "instructions": instructions, "fits": fits,
        });
        report(text, json, &document)?;
        Ok(if agrees { Ending::Done } else { Ending::CheckFailed })
    }
}

fn instructions() -> Result<Vec<Verified>, helixfit::Error> {
    #[cfg(feature = "cuda")]
    return Ok(helixfit_device::sfu::verify(&*helixfit_engine::backend::card()?)?);
    #[cfg(not(feature = "cuda"))]
    Err(helixfit_device::CudaError::NotBuilt.into())
}
