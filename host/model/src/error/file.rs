//! What is wrong with a file, where, and what to do about it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A file that cannot be read or written.
///
/// It prints as the file, the line and the cause, with advice on a second line that is indented to
/// stand under the first after `error: `.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FileError(Box<Report>);

#[derive(Clone, Debug)]
struct Report {
    path: PathBuf,
    line: Option<u64>,
    cause: String,
    advice: Option<String>,
    remedy: Option<Remedy>,
    broken_pipe: bool,
}

/// The choice of the caller's that an error's advice asks for. A program can add how to make it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Name the detector's file.
    Detector,
    /// Name the material's file.
    Material,
    /// Choose what groups the measurements into tracks.
    TracksFrom,
    /// Allow simulated events to replace those that are there.
    Force,
}

impl FileError {
    #[doc(hidden)]
    pub fn new(path: &Path, cause: impl Into<String>) -> Self {
        let (path, cause) = (path.to_owned(), cause.into());
        let (line, advice, remedy) = (None, None, None);
        Self(Box::new(Report { path, line, cause, advice, remedy, broken_pipe: false }))
    }

    #[doc(hidden)]
    pub fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    #[doc(hidden)]
    pub fn advise(mut self, advice: impl Into<String>) -> Self {
        self.0.advice = Some(advice.into());
        self
    }

    /// Advice that ends in a choice of the caller's, so that "with …" can follow it.
    #[doc(hidden)]
    pub fn ask_for(mut self, remedy: Remedy, advice: impl Into<String>) -> Self {
        self.0.remedy = Some(remedy);
        self.advise(advice)
    }

    /// The same fault, in the file that this one is a copy of.
    #[doc(hidden)]
    pub fn in_original(mut self, path: &Path) -> Self {
        self.0.path = path.to_owned();
        self
    }

    /// Reading failed. A reader that knows better what is wrong puts a `FileError` into the `cause`.
    #[doc(hidden)]
    pub fn reading(path: &Path, cause: &io::Error) -> Self {
        use io::ErrorKind::*;
        if let Some(Self(report)) = cause.get_ref().and_then(|inner| inner.downcast_ref()) {
            return Self(report.clone());
        }
        match cause.kind() {
            NotFound => Self::new(path, "there is no such file or folder").advise("check the path"),
            FileTooLarge => Self::new(path, cause.to_string())
                .advise("if the file is sound, unpack it or split it"),
            UnexpectedEof | InvalidInput | InvalidData => {
                Self::new(path, format!("the gzip data are damaged or cut off ({cause})"))
                    .advise("copy or write the file again")
            }
            _ => Self::new(path, format!("cannot be read: {cause}")),
        }
    }

    /// Writing to this path failed.
    #[doc(hidden)]
    pub fn writing(path: &Path, cause: &io::Error) -> Self {
        let mut error = Self::new(path, format!("cannot be written: {cause}"));
        error.0.broken_pipe = cause.kind() == io::ErrorKind::BrokenPipe;
        match cause.kind() {
            io::ErrorKind::NotFound => error.advise("create its folder first"),
            io::ErrorKind::StorageFull => error.advise("make room, or write elsewhere"),
            _ => error,
        }
    }

    /// The file or folder at fault.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The choice that would mend it, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        self.0.remedy
    }

    /// Whether the reader of a pipe went away, which a program should take quietly.
    pub fn is_broken_pipe(&self) -> bool {
        self.0.broken_pipe
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(self.path.display()))?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", printable(&self.cause))?;
        self.advice.iter().try_for_each(|advice| write!(f, "\n       {}", printable(advice)))
    }
}

/// Text from a file, made short and safe to print in a message.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 40;
    let text = text.as_ref();
    let start = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("`{}{}`", start.escape_debug(), if text.len() > SHOWN { "…" } else { "" })
}

/// A name with its control characters escaped, so that it cannot steer a terminal or start a line.
pub fn printable(name: impl fmt::Display) -> String {
    let mut shown = String::new();
    for c in name.to_string().chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}
