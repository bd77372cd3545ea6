//! Results go to standard output or to files that appear whole. All else goes to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use helixfit::io::Error;
use helixfit_io::Output;

/// A file, or standard output.
pub struct Sink(Option<Output>);

impl Sink {
    /// Standard output for no path, or for `-`.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        Ok(Self(path.filter(|path| *path != Path::new("-")).map(Output::create).transpose()?))
    }

    /// A sink only if there is a path. Open it before the work, so that a bad path costs no time.
    pub fn optional(path: Option<&Path>) -> Result<Option<Self>> {
        path.map(|path| Self::open(Some(path))).transpose()
    }

    pub fn is_stdout(&self) -> bool {
        self.0.is_none()
    }

    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match &mut self.0 {
            Some(file) => write(file).map_err(|cause| Error::writing(file.path(), &cause))?,
            None => {
                let out = &mut io::stdout().lock();
                let written = write(out).and_then(|()| out.flush());
                written.map_err(|cause| Error::writing(Path::new("standard output"), &cause))?;
            }
        }
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        Ok(self.0.map_or(Ok(()), Output::commit)?)
    }

    /// Writes one JSON document, and commits it.
    pub fn json(mut self, document: &impl serde::Serialize) -> Result<()> {
        let text = serde_json::to_string_pretty(document)?;
        self.write(|out| writeln!(out, "{text}"))?;
        self.commit()
    }
}

/// Prints a result.
pub fn print(text: impl Display) -> Result<()> {
    Sink(None).write(|out| write!(out, "{text}"))
}

/// Writes `document` if there is a sink for it, and prints `text` unless that sink is in its place.
/// A reader that has gone changes neither the file nor the exit status.
pub fn report(
    text: impl Display,
    json: Option<Sink>,
    document: &impl serde::Serialize,
) -> Result<()> {
    let in_place = json.as_ref().is_some_and(Sink::is_stdout);
    let written = json.map_or(Ok(()), |sink| sink.json(document));
    let printed = written.and_then(|()| if in_place { Ok(()) } else { print(text) });
    printed.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

/// Tells the user something that is not a result. Nobody may be listening.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn warn(warning: impl Display) {
    say(format_args!("warning: {warning}"));
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Error>().is_some_and(Error::is_broken_pipe)
}
