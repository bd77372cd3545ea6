//! JSON files, within limits and with the line of a fault.

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::{Error, limits, text};

/// Parses a file that should hold `what`, such as "an ACTS detector".
pub fn read<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T, Error> {
    let mut bytes = Vec::new();
    let read = text::open(path, limits::JSON)?.read_to_end(&mut bytes);
    read.map_err(|cause| Error::reading(path, &cause))?;
    if let Some(offset) = too_deep(&bytes) {
        let line = 1 + bytes[..offset].iter().filter(|&&byte| byte == b'\n').count() as u64;
        let cause = format!("the JSON is nested beyond the limit of {} levels", limits::JSON_DEPTH);
        return Err(Error::new(path, cause).at_line(line));
    }
    serde_json::from_slice(&bytes).map_err(|fault| {
        let message = fault.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause: String = cause.chars().filter(|c| !c.is_control()).take(200).collect();
        let advice = if fault.is_eof() {
            "the file is cut off; copy or write it again".to_owned()
        } else {
            format!("it was read as {what}; see column {}", fault.column())
        };
        Error::new(path, cause).at_line(fault.line() as u64).advise(advice)
    })
}

/// Where the nesting passes the limit. serde_json sets none on the values that it skips.
fn too_deep(json: &[u8]) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    json.iter().position(|&byte| {
        match (in_string, byte) {
            (true, _) if escaped => escaped = false,
            (true, b'\\') => escaped = true,
            (_, b'"') => in_string = !in_string,
            (false, b'[' | b'{') => depth += 1,
            (false, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > limits::JSON_DEPTH
    })
}
