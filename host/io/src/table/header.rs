//! Finding a table's header, and from it how the file separates its cells.

use super::cells::{BLANKS, Splitter};
use super::lines::Lines;
use crate::{Error, limits};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// The names of a table's columns.
#[derive(Debug)]
pub struct Header {
    names: Vec<String>,
    pub delimiter: u8,
}

impl Header {
    /// Moves to the first line that has one of the landmarks as a cell.
    pub fn find(lines: &mut Lines, landmarks: &[&str]) -> Result<Self, Error> {
        let mut empty = true;
        while lines.number() <= limits::PREAMBLE && lines.advance()? {
            empty = false;
            let readings =
                DELIMITERS.into_iter().filter_map(|delimiter| Self::of(lines, delimiter));
            let mut readings = readings.filter(|header| header.width() > 1);
            if let Some(header) =
                readings.find(|header| landmarks.iter().any(|name| header.has(name)))
            {
                return Ok(header);
            }
        }
        let error = if empty {
            lines
                .error("the file is empty")
                .advise("a table needs its header, even if it has no rows")
        } else if lines.number() > limits::PREAMBLE {
            let cause = format!(
                "found no header with a column `{}` within the limit of {} lines above it",
                landmarks.join("` or `"),
                limits::PREAMBLE
            );
            lines.error(cause).advise("remove the titles, or name the columns on the first line")
        } else {
            lines
                .error(format!("found no header with a column `{}`", landmarks.join("` or `")))
                .advise("name the columns on a line without `#`, between commas, `;` or tabs")
        };
        Err(error.at_line(1))
    }

    /// Moves to just before the first line that has at least `width` cells, of which all but two are
    /// numbers. The columns have names if the line above gives each a word.
    pub fn above_numbers(lines: &mut Lines, width: usize) -> Result<Option<Self>, Error> {
        const DELIMITERS: [u8; 4] = [b',', b';', b'|', BLANKS];
        let mut above = DELIMITERS.map(|_| None::<Self>);
        while lines.number() <= limits::PREAMBLE && lines.advance()? {
            let readings = DELIMITERS
                .iter()
                .enumerate()
                .rev()
                .filter_map(|(k, &it)| Some((k, numbers(lines, it)?)));
            let rows =
                readings.filter(|&(_, [numbers, cells])| cells >= width && numbers + 2 >= cells);
            if let Some((k, [_, cells])) = rows
                .max_by_key(|(_, [numbers, _])| *numbers)
                .filter(|_| !lines.starts_with_a_word())
            {
                lines.start_numbers();
                let unnamed = Self { names: vec![String::new(); cells], delimiter: DELIMITERS[k] };
                return Ok(Some(
                    above[k].take().filter(|it| it.width() == cells).unwrap_or(unnamed),
                ));
            }
            above = DELIMITERS.map(|delimiter| Self::of(lines, delimiter));
        }
        Ok(None)
    }

    /// The names of the columns, in lower case and without punctuation.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    fn of(lines: &Lines, delimiter: u8) -> Option<Self> {
        let mut splitter = Splitter::new(delimiter);
        splitter.split(lines).ok()?;
        let mut names: Vec<_> = splitter.cells(lines).iter().map(simplified).collect();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        Some(Self { names, delimiter })
    }

    /// How many cells a row has.
    pub fn width(&self) -> usize {
        self.names.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.positions(name).next().is_some()
    }

    /// The columns of this name.
    pub fn positions(&self, name: &str) -> impl Iterator<Item = usize> {
        let name = simplified(name.as_bytes());
        (0..self.width()).filter(move |&index| self.names[index] == name)
    }
}

/// How many numbers the current line has, and how many cells without the empty ones at its end.
fn numbers(lines: &Lines, delimiter: u8) -> Option<[usize; 2]> {
    let mut splitter = Splitter::new(delimiter);
    splitter.split(lines).ok()?;
    let mut cells: Vec<_> = splitter.cells(lines).iter().map(String::from_utf8_lossy).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    let plain = |cell: &str| cell.trim_matches('"').replace('−', "-").replace(',', ".");
    Some([cells.iter().filter(|cell| plain(cell).parse::<f64>().is_ok()).count(), cells.len()])
}

/// `Measurements_ID`, `measurements id` and `measurementsId` are one name.
fn simplified(name: &[u8]) -> String {
    let kept = name.iter().filter(|byte| byte.is_ascii_alphanumeric());
    kept.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}
