//! `helixfit fit`

use std::mem::{replace, swap};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use helixfit::{Fits, Fitter, Spec, Tracks};
use helixfit_report::{FitsCsv, StatesCsv, quality_text};
use helixfit_study::statistics::Quality;

use super::Ending;
use super::input::Input;
use super::output::{Sink, say, warn};

/// Fit tracks, and write their parameters as CSV
#[derive(Args)]
#[command(
    after_help = "Example:\n  helixfit fit events/ -b cpu-f32:fast -o fits.csv --states states.csv"
)]
pub struct Fit {
    /// The backend and its settings; see `helixfit backends`
    #[arg(short, long, value_name = "SPEC", default_value = "cpu-f64")]
    backend: Spec,
    /// Where the fits go [default: standard output]
    #[arg(short, long, value_name = "FITS.csv")]
    output: Option<PathBuf>,
    /// Also write the states and residuals on every surface
    #[arg(long, value_name = "STATES.csv")]
    states: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Fit {
    pub(super) fn run(self) -> Result<Ending> {
        self.backend.check()?;
        let same = self.states.as_deref() == Some(self.output.as_deref().unwrap_or("-".as_ref()));
        ensure!(
            !same,
            "the fits and the states would go to the same place; give each its own file"
        );
        let mut job = self.input.open_with(|source| source.true_hits = false)?;
        job.options.states = self.states.is_some();
        let fitter = Fitter::new(job.sample.detector(), &job.options, &self.backend)?;
        fitter.notice().into_iter().for_each(warn);

        let (mut out, mut states) =
            (Sink::open(self.output.as_deref())?, Sink::optional(self.states.as_deref())?);
        let (mut quality, mut started) = (Quality::default(), false);
        let mut write = |fits: &[helixfit::Fit]| {
            // The header waits for the first event, so that a bad file prints nothing.
            if !replace(&mut started, true) {
                out.write(FitsCsv::header)?;
                states.iter_mut().try_for_each(|states| states.write(StatesCsv::header))?;
            }
            out.write(|out| FitsCsv::rows(out, fits))?;
            states.iter_mut().try_for_each(|states| states.write(|out| StatesCsv::rows(out, fits)))
        };
        let mut deliver = |tracks: &Tracks, fits: &Fits| {
            let count = || quality.add(&job.options, tracks, fits);
            rayon::join(|| write(&Vec::from_iter(fits.iter())), count).0
        };
        // While one block is fitted, the next is read and the last is written.
        let mut last = Tracks::new(job.sample.detector());
        let (mut written, mut fits) = (Fits::default(), Fits::default());
        let digest = job.blocks(|tracks| {
            let (delivered, fitted) = rayon::join(
                || deliver(&last, &written),
                || fitter.fit_columns_into(&tracks, &mut fits),
            );
            delivered.and(fitted.map_err(Into::into))?;
            last = tracks;
            swap(&mut fits, &mut written);
            Ok(())
        })?;
        deliver(&last, &written)?;
        job.summarise(digest);
        states.map_or(Ok(()), Sink::commit)?;
        out.commit()?;

        say(format_args!("{}: {}", self.backend, quality_text(&quality)));
        quality.warnings().into_iter().for_each(warn);
        Ok(Ending::Done)
    }
}
