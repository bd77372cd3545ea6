//! Splitting a line into cells.

use csv_core::{ReadFieldResult, ReaderBuilder};

/// The cells of one line. Its buffers are used again for the next.
pub struct Cells {
    delimiter: u8,
    unquoter: csv_core::Reader,
    /// The cells, each followed by one byte that is no part of it.
    text: Vec<u8>,
    /// Where each cell starts, and where one more would. The rest is spare room.
    starts: Vec<u32>,
    count: usize,
}

/// A line ends inside a quoted cell.
pub struct OpenQuote;

impl Cells {
    pub fn new(delimiter: u8) -> Self {
        let unquoter = ReaderBuilder::new().delimiter(delimiter).build();
        Self { delimiter, unquoter, text: Vec::new(), starts: Vec::new(), count: 0 }
    }

    pub fn split(&mut self, line: &[u8]) -> Result<(), OpenQuote> {
        self.text.clear();
        self.starts.resize(self.starts.len().max(line.len() + 3), 0);
        if line.contains(&b'"') {
            return self.split_quoted(line);
        }
        // Nearly every line comes this way. A CSV parser takes a branch at each cell, which the
        // processor cannot predict; this loop takes none.
        self.text.extend_from_slice(line);
        let (starts, delimiter, mut cell) = (self.starts.as_mut_slice(), self.delimiter, 1);
        for (&byte, after) in line.iter().zip(1..) {
            starts[cell] = after;
            cell += usize::from(byte == delimiter);
        }
        starts[cell] = line.len() as u32 + 1;
        self.count = cell;
        Ok(())
    }

    fn split_quoted(&mut self, line: &[u8]) -> Result<(), OpenQuote> {
        self.text.resize(line.len() + 2, 0);
        self.unquoter.reset();
        self.count = 0;
        let mut length = 0;
        for mut rest in [line, b"\n"] {
            while !rest.is_empty() {
                let (result, read, written) =
                    self.unquoter.read_field(rest, &mut self.text[length..]);
                (rest, length) = (&rest[read..], length + written);
                if let ReadFieldResult::Field { record_end } = result {
                    length += 1;
                    self.count += 1;
                    self.starts[self.count] = length as u32;
                    if record_end {
                        return Ok(());
                    }
                }
            }
        }
        Err(OpenQuote)
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// A cell, without the spaces around it.
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        self.text[self.starts[index] as usize..self.starts[index + 1] as usize - 1].trim_ascii()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.count).map(|index| self.get(index))
    }
}
