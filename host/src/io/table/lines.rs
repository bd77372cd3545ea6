//! The lines of a text file, counted and of bounded length.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use crate::io::{Error, limits, text};

const BUFFER: usize = 1 << 16;

pub struct Lines {
    path: PathBuf,
    text: BufReader<Box<dyn Read>>,
    newline: u8,
    line: Vec<u8>,
    number: u64,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut rest = text::open(path, limits::TABLE)?;
        let mut start = Vec::with_capacity(BUFFER);
        let read = rest.by_ref().take(BUFFER as u64).read_to_end(&mut start);
        read.map_err(|cause| Error::reading(path, &cause))?;
        let newline = if !start.contains(&b'\n') && start.contains(&b'\r') { b'\r' } else { b'\n' };
        let whole: Box<dyn Read> = Box::new(Cursor::new(start).chain(rest));
        let text = BufReader::with_capacity(BUFFER, whole);
        Ok(Self { path: path.to_owned(), text, newline, line: Vec::new(), number: 0 })
    }

    /// Moves to the next line that is neither blank nor a comment, if there is one.
    pub fn advance(&mut self) -> Result<bool, Error> {
        loop {
            self.line.clear();
            let read = (&mut self.text).take(limits::LINE).read_until(self.newline, &mut self.line);
            let length = read.map_err(|cause| Error::reading(&self.path, &cause))?;
            if length == 0 {
                return Ok(false);
            }
            self.number += 1;
            if length as u64 == limits::LINE {
                let cause =
                    format!("the line is longer than the limit of {} MiB", limits::LINE >> 20);
                return Err(self.error(cause).advise("is this file a table?"));
            }
            if !matches!(self.line.trim_ascii_start(), [] | [b'#', ..]) {
                return Ok(true);
            }
        }
    }

    /// The current line, with its end.
    pub fn current(&self) -> &[u8] {
        &self.line
    }

    /// The number of the current line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// An error on the current line.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::new(&self.path, cause).at_line(self.number.max(1))
    }
}
