//! Tables as programs, people and spreadsheets save them, read row by row without allocating.

mod header;
mod row;

use std::io::{BufReader, Chain, Read, Take};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::{Error, limits, text};
use header::Header;
pub use row::{Row, whole_number};

const BUFFER: usize = 1 << 16;

type Body = Take<Chain<BufReader<Box<dyn Read>>, &'static [u8]>>;

/// A table, opened and read up to its header.
pub struct Table {
    path: PathBuf,
    header: Header,
    reader: csv::Reader<Body>,
    record: ByteRecord,
}

/// A column that a table was found to have.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    index: usize,
    name: &'static str,
}

impl Table {
    /// Opens the table whose header is the first line to have one of these columns.
    pub fn open(path: &Path, landmarks: &[&str]) -> Result<Self, Error> {
        let mut text = BufReader::new(text::open(path, limits::TABLE)?);
        let header = Header::find(path, &mut text, landmarks)?;
        // Ending every row alike lets the reader's position tell the line.
        let last_newline: &[u8] = if header.newline == b'\r' { b"\r" } else { b"\n" };
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(header.delimiter)
            .terminator(Terminator::Any(header.newline))
            .buffer_capacity(BUFFER)
            .from_reader(text.chain(last_newline).take(0));
        Ok(Self { path: path.to_owned(), header, reader, record: ByteRecord::new() })
    }

    /// Whether there is a column of this name. Letter case, spaces and punctuation do not count.
    pub fn has(&self, name: &str) -> bool {
        self.header.positions(name).next().is_some()
    }

    /// The column of this name.
    pub fn column(&self, name: &'static str) -> Result<Column, Error> {
        let fault = |cause| Error::new(&self.path, cause).at_line(self.header.line);
        let mut positions = self.header.positions(name);
        match (positions.next(), positions.next()) {
            (Some(index), None) => Ok(Column { index, name }),
            (Some(_), Some(_)) => Err(fault(format!("two columns are called `{name}`"))
                .advise("remove or rename one of them")),
            (None, _) => Err(fault(format!("the header has no column `{name}`"))
                .advise("docs/formats.md lists the columns that each file needs")),
        }
    }

    /// The column of this name, if there is one.
    pub fn optional(&self, name: &'static str) -> Result<Option<Column>, Error> {
        self.has(name).then(|| self.column(name)).transpose()
    }

    /// The columns of these names.
    pub fn columns<const N: usize>(&self, names: [&'static str; N]) -> Result<[Column; N], Error> {
        let mut columns = [Column { index: 0, name: "" }; N];
        for (column, name) in columns.iter_mut().zip(names) {
            *column = self.column(name)?;
        }
        Ok(columns)
    }

    /// The next row of data. Comments and rows of empty cells are passed over.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        while self.read_record()? {
            if !self.is_filler() {
                self.check_width()?;
                return Ok(Some(Row::new(self)));
            }
        }
        Ok(None)
    }

    fn read_record(&mut self) -> Result<bool, Error> {
        let first_line = self.line() + 1;
        self.reader.get_mut().set_limit(limits::LINE + BUFFER as u64);
        let found = self.reader.read_byte_record(&mut self.record).map_err(|fault| {
            match fault.kind() {
                csv::ErrorKind::Io(cause) => Error::reading(&self.path, cause),
                _ => Error::new(&self.path, fault.to_string()),
            }
            .at_line(first_line)
        })?;
        if self.reader.get_ref().limit() == 0 {
            return Err(header::line_too_long(&self.path, first_line));
        }
        // Only a quotation mark that is never closed takes a row to the very end of the stream.
        if found && self.record.as_slice().last() == Some(&self.header.newline) {
            let error = Error::new(&self.path, "a quotation mark is never closed");
            return Err(error.at_line(first_line).advise("was the file cut off?"));
        }
        Ok(found)
    }

    fn is_filler(&self) -> bool {
        self.record[0].trim_ascii_start().starts_with(b"#")
            || self.record.as_slice().trim_ascii_start().is_empty()
    }

    fn check_width(&self) -> Result<(), Error> {
        let (found, wanted) = (self.record.len(), self.header.width());
        let advice = if found == wanted {
            return Ok(());
        } else if found < wanted {
            "the line is cut off; write the file again, or remove the line"
        } else if self.record.iter().skip(wanted).all(|cell| cell.trim_ascii().is_empty()) {
            return Ok(());
        } else {
            "are two lines joined? Decimal commas need `;` or tabs between the cells"
        };
        Err(self.error(format!("{found} cells, where the header has {wanted}")).advise(advice))
    }

    /// The line of the row last read.
    fn line(&self) -> u64 {
        let position = self.reader.position();
        let lines_ended =
            if self.header.newline == b'\n' { position.line() - 1 } else { position.record() };
        self.header.line + lines_ended
    }

    fn error(&self, cause: impl Into<String>) -> Error {
        Error::new(&self.path, cause).at_line(self.line())
    }
}
