//! A folder of events that is filled out of sight, and appears whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Error, text};

/// A hidden folder inside the destination. Dropping it removes all that it made.
pub(crate) struct Staging {
    hidden: Option<TempDir>,
    destination: PathBuf,
    /// The folders that had to be made for the destination, innermost first.
    made: Vec<PathBuf>,
}

impl Staging {
    pub fn create(destination: &Path) -> Result<Self, Error> {
        let missing = destination.ancestors().take_while(|folder| !folder.exists());
        let made = missing.map(Path::to_owned).collect();
        let mut staging = Self { hidden: None, destination: destination.to_owned(), made };
        let hidden = fs::create_dir_all(destination)
            .and_then(|()| TempDir::with_prefix_in(".unfinished-", destination))
            .map_err(|cause| Error::writing(destination, &cause))?;
        staging.hidden = Some(hidden);
        Ok(staging)
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        self.hidden.as_ref().map_or(&self.destination, TempDir::path)
    }

    /// Removes the destination's stale files, and moves the new files there.
    pub fn commit(self, is_stale: impl Fn(&Path) -> bool) -> Result<(), Error> {
        for stale in text::list(&self.destination)?.into_iter().filter(|path| is_stale(path)) {
            fs::remove_file(&stale).map_err(|cause| Error::writing(&stale, &cause))?;
        }
        for staged in text::list(self.path())? {
            let target = self.destination.join(staged.file_name().unwrap_or_default());
            fs::rename(&staged, &target).map_err(|cause| Error::writing(&target, &cause))?;
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.hidden = None;
        for folder in &self.made {
            // This fails, as it should, once the folder holds files.
            let _ = fs::remove_dir(folder);
        }
    }
}
