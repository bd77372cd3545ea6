//! Results go to standard output or to files that appear whole. All else goes to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use helixfit::io::Error;
use helixfit_io::Output;
use helixfit_model::error::printable;

use super::advice;

/// Where one result goes. A reader that has gone costs that result, and no other.
pub enum Sink {
    File(Output),
    Stdout,
    /// A pipe whose reader has gone.
    Closed {
        was_stdout: bool,
    },
}

impl Sink {
    /// Standard output for no path, or for `-`.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let file = path.filter(|path| *path != Path::new("-")).map(Output::create).transpose()?;
        Ok(file.map_or(Self::Stdout, Self::File))
    }

    /// A sink only if there is a path. Open it before the work, so that a bad path costs no time.
    pub fn optional(path: Option<&Path>) -> Result<Option<Self>> {
        path.map(|path| Self::open(Some(path))).transpose()
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self, Self::Stdout | Self::Closed { was_stdout: true })
    }

    pub fn is_closed(&self) -> bool {
        matches!(self, Self::Closed { .. })
    }

    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = match self {
            Self::File(file) => write(file).map_err(|cause| Error::writing(file.path(), &cause)),
            Self::Stdout => to_stdout(write),
            Self::Closed { .. } => Ok(()),
        };
        if written.as_ref().is_err_and(Error::is_broken_pipe) {
            *self = Self::Closed { was_stdout: self.is_stdout() };
            return Ok(());
        }
        Ok(written?)
    }

    pub fn commit(self) -> Result<()> {
        let Self::File(file) = self else { return Ok(()) };
        file.commit()
            .or_else(|error| if error.is_broken_pipe() { Ok(()) } else { Err(error.into()) })
    }

    /// Writes one JSON document, and commits it.
    pub fn json(mut self, document: &impl serde::Serialize) -> Result<()> {
        self.write(|out| {
            serde_json::to_writer_pretty(&mut *out, document)?;
            writeln!(out)
        })?;
        self.commit()
    }
}

fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let out = &mut BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = write(out).and_then(|()| out.flush());
    written.map_err(|cause| Error::writing(Path::new("standard output"), &cause))
}

/// Writes text for a terminal. Of control characters, only line ends and tabs pass unescaped.
fn show(out: &mut dyn Write, text: impl Display) -> io::Result<()> {
    text.to_string().split_inclusive(['\n', '\t']).try_for_each(|piece| {
        let words = piece.trim_end_matches(['\n', '\t']);
        write!(out, "{}{}", printable(words), &piece[words.len()..])
    })
}

/// Prints the only result of a command. If its reader has gone, that is an error which ends the
/// program quietly.
pub fn print(text: impl Display) -> Result<()> {
    Ok(to_stdout(|out| show(out, text))?)
}

/// Writes `document` if there is a sink for it, and prints `text` unless that sink is in its place.
/// A reader that has gone changes neither the file nor the exit status.
pub fn report(
    text: impl Display,
    json: Option<Sink>,
    document: &impl serde::Serialize,
) -> Result<()> {
    let in_place = json.as_ref().is_some_and(Sink::is_stdout);
    json.map_or(Ok(()), |sink| sink.json(document))?;
    if in_place { Ok(()) } else { Sink::Stdout.write(|out| show(out, text)) }
}

/// Tells the user something that is not a result. Nobody may be listening.
pub fn say(line: impl Display) {
    let _ = show(&mut BufWriter::new(io::stderr()), format_args!("{line}\n"));
}

pub fn warn(warning: impl Display) {
    say(format_args!("warning: {}", advice::for_warning(warning.to_string())));
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Error>().is_some_and(Error::is_broken_pipe)
}
