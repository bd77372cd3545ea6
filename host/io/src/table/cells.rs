//! Splitting a line into cells.
//!
//! The csv crate's parser splits every line that has a quotation mark. The others are split in
//! place, since with that parser for all lines, `fit -b cpu-f32` on 100,000 simulated tracks takes 18%
//! longer. That was measured on one thread with AVX2, with the reader and the kernels optimised.

use csv_core::{ReadRecordResult, ReaderBuilder};

use super::lines::Lines;
use crate::scan::Block;

/// As a delimiter, this stands for any run of spaces and tabs.
pub const BLANKS: u8 = b' ';

/// Splits lines. Its buffers are used again for each.
pub struct Splitter {
    delimiter: u8,
    /// Made for the first line with a quotation mark, since that takes longer than a small table.
    unquoter: Option<Box<csv_core::Reader>>,
    /// Whether the last line had one, so that its cells are in `unquoted`.
    quoted: bool,
    unquoted: Vec<u8>,
    /// As in [`Cells`], with spare room after them.
    starts: Vec<usize>,
    count: usize,
}

/// The cells of one line.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub delimiter: u8,
    text: &'a [u8],
    /// The bytes between one cell and the next.
    gap: usize,
    /// Where each cell starts, and where one more would.
    starts: &'a [usize],
}

/// A line ends inside a quoted cell.
pub struct OpenQuote;

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let (unquoted, starts) = (Vec::new(), Vec::new());
        Self { delimiter, unquoter: None, quoted: false, unquoted, starts, count: 0 }
    }

    /// Splits the current line.
    #[inline]
    pub fn split(&mut self, lines: &Lines) -> Result<(), OpenQuote> {
        let line = lines.current();
        if self.starts.len() < line.len() + Block::BYTES {
            self.starts.resize(line.len() + Block::BYTES, 0);
        }
        if self.delimiter == BLANKS {
            self.split_at_blanks(line);
            return Ok(());
        }
        let ending = line.iter().rev().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
        self.quoted = !self.split_plain(lines.onwards(), line.len() - ending);
        if self.quoted { self.split_quoted(line) } else { Ok(()) }
    }

    /// Splits the first `length` bytes of `text`, unless they hold a quotation mark.
    #[inline]
    fn split_plain(&mut self, text: &[u8], length: usize) -> bool {
        let (starts, mut count, mut quotes) = (self.starts.as_mut_slice(), 1, 0);
        for offset in (0..length).step_by(Block::BYTES) {
            let block = Block::of(&text[offset..]);
            let within = u64::MAX >> (offset + Block::BYTES).saturating_sub(length);
            quotes |= block.find([b'"']) & within;
            let mut delimiters = block.find([self.delimiter]) & within;
            // Four at a time, whether or not there are so many: a branch for each cell could not
            // be predicted.
            let mut next = count;
            count += delimiters.count_ones() as usize;
            while next < count {
                for start in &mut starts[next..next + 4] {
                    *start = offset + 1 + (delimiters | 1 << 63).trailing_zeros() as usize;
                    delimiters &= delimiters.wrapping_sub(1);
                }
                next += 4;
            }
        }
        starts[count] = length + 1;
        self.count = count;
        quotes == 0
    }

    /// A `#` ends the cells.
    #[inline(never)]
    fn split_at_blanks(&mut self, line: &[u8]) {
        let line = line[..memchr::memchr(b'#', line).unwrap_or(line.len())].trim_ascii_end();
        let mut follows_blank = true;
        self.count = 0;
        for (position, is_blank) in line.iter().map(u8::is_ascii_whitespace).enumerate() {
            self.starts[self.count] = position;
            self.count += usize::from(follows_blank & !is_blank);
            follows_blank = is_blank;
        }
        self.starts[self.count] = line.len() + 1;
    }

    #[inline(never)]
    fn split_quoted(&mut self, line: &[u8]) -> Result<(), OpenQuote> {
        let build = || Box::new(ReaderBuilder::new().delimiter(self.delimiter).build());
        let unquoter = self.unquoter.get_or_insert_with(build);
        unquoter.reset();
        self.unquoted.resize(self.unquoted.len().max(line.len() + 2), 0);
        self.count = 0;
        let mut length = 0;
        for text in [line, b"\n"] {
            let (cells, ends) = (&mut self.unquoted[length..], &mut self.starts[self.count + 1..]);
            let (result, _, written, ended) = unquoter.read_record(text, cells, ends);
            (length, self.count) = (length + written, self.count + ended);
            if result == ReadRecordResult::Record {
                return Ok(());
            }
        }
        Err(OpenQuote)
    }

    /// The cells of the current line, once it is split.
    #[inline]
    pub fn cells<'a>(&'a self, lines: &'a Lines) -> Cells<'a> {
        let (text, gap) = if self.quoted { (&*self.unquoted, 0) } else { (lines.onwards(), 1) };
        Cells { delimiter: self.delimiter, text, gap, starts: &self.starts[..=self.count] }
    }
}

impl<'a> Cells<'a> {
    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// A cell, with any spaces around it.
    #[inline]
    pub fn untrimmed(&self, index: usize) -> &'a [u8] {
        &self.text[self.starts[index]..self.starts[index + 1] - self.gap]
    }

    /// A cell, without the spaces around it.
    #[inline]
    pub fn get(&self, index: usize) -> &'a [u8] {
        self.untrimmed(index).trim_ascii()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(|index| self.get(index))
    }
}
