//! Whether two paths lead to one file.

use std::ffi::OsString;
use std::path::Path;

use file_id::{FileId, get_file_id};

use super::output::replaceable;

/// The same for all spellings of a path, and for all links to a file, whether it exists yet or not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The file itself, or the folder that it would be made in.
    existing: FileId,
    new_name: Option<OsString>,
}

impl Identity {
    /// None if not even the folder of `path` exists.
    pub fn of(path: &Path) -> Option<Self> {
        if let Ok(existing) = get_file_id(path) {
            return Some(Self { existing, new_name: None });
        }
        let target = Path::new(".").join(replaceable(path)?);
        let existing = get_file_id(target.parent()?).ok()?;
        Some(Self { existing, new_name: Some(target.file_name()?.to_owned()) })
    }
}
