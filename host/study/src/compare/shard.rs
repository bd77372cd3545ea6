//! One shard's comparison, as it travels in the JSON of `compare --shard`.

use std::io::{BufReader, Read, Write, copy, sink};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Comparison, Origin, Row, format_1};
use helixfit_io as io;

/// The version of a part. Fields with defaults may be added within it; a release that changes the
/// meaning of one takes the next number, and goes on reading this one.
const FORMAT: u64 = 2;

/// What one shard found: a *part* of the whole comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub(super) format: u64,
    /// Which shard it is, counting from 0, and of how many.
    pub shard: (usize, usize),
    /// The tolerance that it was judged with, in σ.
    pub tolerance: f64,
    /// What was run.
    pub origin: Origin,
    /// The whole [`Comparison`]: MessagePack, which keeps a NaN, through zlib and base64.
    state: String,
}

impl Shard {
    /// Packs the `comparison` of one `shard`.
    pub fn new(
        comparison: &Comparison,
        origin: Origin,
        shard: (usize, usize),
        tolerance: f64,
    ) -> Self {
        let bytes = rmp_serde::to_vec_named(comparison).expect("a comparison is plain data");
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        let packed = encoder.write_all(&bytes).and_then(|()| encoder.finish());
        let state = BASE64_STANDARD.encode(packed.expect("memory takes every write"));
        Self { format: FORMAT, shard, tolerance, origin, state }
    }

    /// Reads the field `part` of a JSON file.
    pub fn read(path: &Path) -> Result<Self, io::Error> {
        let mut document: Value = io::json::read(path, "the output of compare --shard")?;
        let Some(part) = document.get_mut("part").map(Value::take) else {
            return Err(io::Error::new(path, "this is not a part of a comparison")
                .advise("parts are written by compare --shard I/N --json FILE"));
        };
        for (format, latest) in [(&document["format"], 1), (&part["format"], FORMAT)] {
            io::json::check_format(path, format.as_u64().ok_or_else(|| damaged(path))?, latest)?;
        }
        let is_sound = |part: &Self| part.shard.0 < part.shard.1 && part.tolerance > 0.0;
        serde_json::from_value(part).ok().filter(is_sound).ok_or_else(|| damaged(path))
    }

    /// Unpacks its comparison, unless that is damaged.
    pub fn comparison(&self) -> Option<Comparison> {
        let packed = BASE64_STANDARD.decode(&self.state).ok()?;
        // Nothing is kept until its size is known, and zlib has checked its sum at the end.
        let largest = io::limits::unpacked(packed.len() as u64);
        let unpacked = || ZlibDecoder::new(&packed[..]).take(largest);
        copy(&mut unpacked(), &mut sink()).ok().filter(|&size| size < largest)?;
        let mut bytes = BufReader::new(unpacked());
        let comparison: Comparison = match self.format {
            1 => rmp_serde::from_read(&mut bytes).map(format_1::Comparison::upgraded),
            _ => rmp_serde::from_read(&mut bytes),
        }
        .ok()?;
        let at_end = bytes.read(&mut [0]).ok()? == 0;
        let Comparison { references, floor, rows, .. } = &comparison;
        let has_reference = |row: &Row| row.reference < references.len();
        let is_whole = at_end && references.iter().chain([floor]).chain(rows).all(has_reference);
        is_whole.then_some(comparison)
    }
}

pub(super) fn damaged(path: &Path) -> io::Error {
    io::Error::new(path, "the part is damaged").advise("run its shard again")
}
