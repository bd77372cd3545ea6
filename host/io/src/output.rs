//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::Error;

/// As many symbolic links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// A buffered file that takes its name only on [`Output::commit`].
///
/// Until then it has no name (on Linux), so an error, a full disk or Ctrl-C leaves nothing behind,
/// and an older file stays as it was. Symbolic links are followed. Devices and pipes, such as
/// `/dev/stdout`, are written to directly.
pub struct Output {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    File(BufWriter<AtomicWriteFile>),
    Stream(BufWriter<Box<dyn Write + Send>>),
}

impl Output {
    /// Starts the file, and fails at once if it could not be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let sink = Sink::open(path).map_err(|cause| Error::writing(path, &cause))?;
        Ok(Self { path: path.to_owned(), sink })
    }

    /// The path that it was created with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Finishes the file and gives it its name.
    pub fn commit(self) -> Result<(), Error> {
        let done = match self.sink {
            Sink::File(file) => {
                file.into_inner().map_err(io::Error::from).and_then(AtomicWriteFile::commit)
            }
            Sink::Stream(mut stream) => stream.flush(),
        };
        done.map_err(|cause| Error::writing(&self.path, &cause))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::File(file) => file,
            Sink::Stream(stream) => stream,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        const BUFFER: usize = 1 << 16;
        let stream = |stream| Self::Stream(BufWriter::with_capacity(BUFFER, stream));
        if path == Path::new("/dev/stdout") {
            return Ok(stream(Box::new(io::stdout())));
        }
        let append = || File::options().append(true).open(path);
        let Some(target) = replaceable(path) else {
            return Ok(stream(Box::new(append()?)));
        };
        if target.exists() {
            // A rename would get past the permissions of a read-only file.
            append()?;
        }
        Ok(Self::File(BufWriter::with_capacity(BUFFER, AtomicWriteFile::open(target)?)))
    }
}

/// The ordinary file, present or not, that a path leads to.
fn replaceable(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return None;
        }
        match fs::read_link(&path) {
            Ok(target) => path = path.parent()?.join(target),
            Err(_) => return (path.is_file() || !path.exists()).then_some(path),
        }
    }
    None
}
