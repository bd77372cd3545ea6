//! JSON files, within limits and with the line of a fault.

use std::io::{self, BufReader, Read};
use std::path::Path;

use serde::de::DeserializeOwned;

use super::scan::Block;
use super::{Error, limits, text};

/// Parses a file that should hold `what`, such as "an ACTS detector".
pub fn read<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T, Error> {
    parse(path, what, || Ok(()))
}

/// The same, but a large file must first pass as an `Outline`, which keeps nothing of it.
pub fn read_outlined<Outline: DeserializeOwned, T: DeserializeOwned>(
    path: &Path,
    what: &str,
) -> Result<T, Error> {
    parse(path, what, || {
        let outline = serde_json::from_reader(BufReader::new(text::open(path, limits::JSON)?));
        outline.map(drop::<Outline>).map_err(|fault| explain(path, what, &fault))
    })
}

/// Refuses a file of our own whose `format` is not one from 1 to the `latest`.
pub fn check_format(path: &Path, format: u64, latest: u64) -> Result<(), Error> {
    if (1..=latest).contains(&format) {
        return Ok(());
    }
    let cause = format!("it has format {format}, and this release reads up to format {latest}");
    Err(Error::new(path, cause).advise("use a newer helixfit, such as the one that wrote it"))
}

fn parse<T: DeserializeOwned>(
    path: &Path,
    what: &str,
    examine: impl FnOnce() -> Result<(), Error>,
) -> Result<T, Error> {
    let bytes = text::whole(path, || Shallow::open(path), examine)?;
    serde_json::from_slice(&bytes).map_err(|fault| explain(path, what, &fault))
}

fn explain(path: &Path, what: &str, fault: &serde_json::Error) -> Error {
    let message = fault.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let cause: String = cause.chars().filter(|c| !c.is_control()).take(200).collect();
    let advice = if fault.is_eof() {
        "the file is cut off; copy or write it again".to_owned()
    } else {
        format!("it was read as {what}; see column {}", fault.column())
    };
    Error::new(path, cause).at_line(fault.line() as u64).advise(advice)
}

/// JSON text that fails where its nesting passes the limit. serde_json sets none on the values that
/// it skips.
struct Shallow<'a> {
    path: &'a Path,
    text: Box<dyn Read>,
    /// The bytes and the line breaks before the block at hand.
    offset: u64,
    breaks: u64,
    depth: usize,
    in_string: bool,
    /// The offset of the byte after the last backslash.
    escaped: Option<u64>,
}

impl<'a> Shallow<'a> {
    fn open(path: &'a Path) -> Result<Self, Error> {
        let text = text::open(path, limits::JSON)?;
        Ok(Self { path, text, offset: 0, breaks: 0, depth: 0, in_string: false, escaped: None })
    }

    fn follow(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let block = Block::of(bytes);
        let (mut marks, breaks) = (block.find(*b"\"\\[]{}"), block.find(*b"\n"));
        while marks != 0 {
            let at = marks.trailing_zeros();
            marks &= marks - 1;
            let offset = self.offset + u64::from(at);
            match (self.in_string, bytes[at as usize]) {
                (true, _) if self.escaped == Some(offset) => {}
                (true, b'\\') => self.escaped = Some(offset + 1),
                (_, b'"') => self.in_string = !self.in_string,
                (false, b'[' | b'{') if self.depth == limits::JSON_DEPTH => {
                    return Err(self.too_deep((breaks & !(u64::MAX << at)).count_ones()));
                }
                (false, b'[' | b'{') => self.depth += 1,
                (false, b']' | b'}') => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        self.offset += bytes.len() as u64;
        self.breaks += u64::from(breaks.count_ones());
        Ok(())
    }

    #[cold]
    fn too_deep(&self, further_breaks: u32) -> Error {
        let cause = format!("the JSON is nested beyond the limit of {} levels", limits::JSON_DEPTH);
        Error::new(self.path, cause).at_line(1 + self.breaks + u64::from(further_breaks))
    }
}

impl Read for Shallow<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // No more than stays in the cache until it has been looked at.
        let room = buffer.len().min(1 << 18);
        let count = self.text.read(&mut buffer[..room])?;
        let mut blocks = buffer[..count].chunks(Block::BYTES);
        blocks.try_for_each(|bytes| self.follow(bytes)).map_err(io::Error::other)?;
        Ok(count)
    }
}
