//! `helixfit fit`

use std::io::ErrorKind;
use std::mem::{replace, swap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use helixfit::{Fits, Fitter, Spec, Tracks};
use helixfit_report::{FitsCsv, StatesCsv, imitation, quality_text};
use helixfit_study::statistics::Quality;

use super::Ending;
use super::field::warn_of_helices;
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
    /// Where the fits go; a name in .gz is packed [default: standard output]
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
        let mut job = self.input.open_with(|source| source.true_hits = false)?;
        job.options.states = self.states.is_some();
        let fitter = Fitter::new(job.sample.detector(), &job.options, &self.backend)?;
        fitter.notice().into_iter().for_each(warn);
        warn_of_helices(&job.options, [&self.backend]);

        let mut tables = Tables {
            layout: FitsCsv { time: job.options.time },
            fits: Sink::open(self.output.as_deref())?,
            states: Sink::optional(self.states.as_deref())?,
            has_headers: false,
        };
        let mut quality = Quality::default();
        let mut deliver = |tracks: &Tracks, fits: &Fits| {
            let count = || quality.add(&job.options, tracks, fits);
            rayon::join(|| tables.write(fits), count).0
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
        tables.commit()?;

        say(format_args!("{}: {}", self.backend, quality_text(&quality)));
        imitation([self.backend.profile()]).into_iter().for_each(say);
        quality.warnings().into_iter().for_each(warn);
        Ok(Ending::Done)
    }
}

/// The outputs of a run.
struct Tables {
    layout: FitsCsv,
    fits: Sink,
    states: Option<Sink>,
    has_headers: bool,
}

impl Tables {
    /// Fails as a closed pipe does once nobody reads either table, which ends the run quietly.
    fn write(&mut self, fits: &Fits) -> Result<()> {
        // The headers wait for the first event, so that a bad file prints nothing.
        if !replace(&mut self.has_headers, true) {
            self.fits.write(|out| self.layout.header(out))?;
            self.states.iter_mut().try_for_each(|states| states.write(StatesCsv::header))?;
        }
        self.fits.write(|out| self.layout.rows(out, fits))?;
        self.states.iter_mut().try_for_each(|it| it.write(|out| StatesCsv::rows(out, fits)))?;
        if self.fits.is_closed() && self.states.as_ref().is_none_or(Sink::is_closed) {
            let closed = ErrorKind::BrokenPipe.into();
            return Err(helixfit::io::Error::writing(Path::new("the fits"), &closed).into());
        }
        Ok(())
    }

    fn commit(self) -> Result<()> {
        self.states.map_or(Ok(()), Sink::commit)?;
        self.fits.commit()
    }
}
