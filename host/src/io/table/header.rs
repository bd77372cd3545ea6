//! Finding a table's header, and from it how the file separates its cells and lines.

use std::io::{BufRead, Read};
use std::path::Path;

use crate::io::{Error, limits};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// The names of a table's columns, and its dialect.
pub struct Header {
    names: Vec<String>,
    pub line: u64,
    pub delimiter: u8,
    pub newline: u8,
}

impl Header {
    /// Reads up to and including the first line that has one of the landmarks as a cell.
    pub fn find(path: &Path, text: &mut impl BufRead, landmarks: &[&str]) -> Result<Self, Error> {
        let unreadable = |cause| Error::reading(path, &cause);
        let start = text.fill_buf().map_err(unreadable)?;
        let newline = if start.contains(&b'\r') && !start.contains(&b'\n') { b'\r' } else { b'\n' };
        let (mut bytes, mut empty) = (Vec::new(), true);
        for line in 1..=limits::PREAMBLE {
            bytes.clear();
            match text.take(limits::LINE).read_until(newline, &mut bytes).map_err(unreadable)? {
                0 if empty => {
                    let advice = "a table needs its header, even if it has no rows";
                    return Err(Error::new(path, "the file is empty").advise(advice));
                }
                0 => break,
                length if length as u64 == limits::LINE => return Err(line_too_long(path, line)),
                _ => empty &= bytes.trim_ascii().is_empty(),
            }
            if bytes.trim_ascii_start().starts_with(b"#") {
                continue;
            }
            let header = DELIMITERS
                .into_iter()
                .map(|delimiter| Self { names: split(&bytes, delimiter), line, delimiter, newline })
                .find(|header| {
                    header.width() > 1
                        && landmarks.iter().any(|name| header.positions(name).next().is_some())
                });
            if let Some(header) = header {
                return Ok(header);
            }
        }
        let cause = format!("found no header with a column `{}`", landmarks.join("` or `"));
        Err(Error::new(path, cause).at_line(1).advise(
            "the columns must be named on a line that is no comment, with commas, `;` or tabs between",
        ))
    }

    /// How many cells a row has.
    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// The columns of this name.
    pub fn positions(&self, name: &str) -> impl Iterator<Item = usize> {
        let name = simplified(name.as_bytes());
        (0..self.width()).filter(move |&index| self.names[index] == name)
    }
}

pub fn line_too_long(path: &Path, line: u64) -> Error {
    let cause = format!("the line is longer than the limit of {} MiB", limits::LINE >> 20);
    Error::new(path, cause).at_line(line).advise("is this a table? Is a quotation mark left open?")
}

fn split(line: &[u8], delimiter: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(line);
    let mut names: Vec<_> = reader.byte_headers().into_iter().flatten().map(simplified).collect();
    while names.pop_if(|name| name.is_empty()).is_some() {}
    names
}

/// `Measurements_ID`, `measurements id` and `measurementsId` are one name.
fn simplified(name: &[u8]) -> String {
    let kept = name.iter().filter(|byte| byte.is_ascii_alphanumeric());
    kept.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}
