//! From a path to a stream of UTF-8, whether or not the file is packed or has a byte-order mark.

use std::env;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use tempfile::NamedTempFile;

use super::{Error, limits};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The text of a file. Reading fails beyond `limit` bytes.
pub fn open(path: &Path, limit: u64) -> Result<Box<dyn Read>, Error> {
    unpack(path, limit).map_err(|cause| Error::reading(path, &cause))
}

/// The file itself, if it is an ordinary one whose bytes are its text.
pub fn plain(path: &Path) -> Option<File> {
    let mut file = path.is_file().then(|| File::open(path))?.ok()?;
    let mut start = [0; 2];
    file.read_exact(&mut start).ok()?;
    // Each byte-order mark is beyond ASCII, and so is the second byte of gzip.
    start.is_ascii().then_some(file)
}

/// The whole of a text that `open` gives, which may fail at a limit.
///
/// A large file is first read to its end without being kept, and then put to `examine`. So one that
/// is beyond a limit is refused in little memory. A pipe can be read only once, and is kept.
pub fn whole<R: Read>(
    path: &Path,
    open: impl Fn() -> Result<R, Error>,
    examine: impl FnOnce() -> Result<(), Error>,
) -> Result<Vec<u8>, Error> {
    let failed = |cause| Error::reading(path, &cause);
    let (mut text, mut bytes) = (open()?, Vec::new());
    let trusted = if path.is_file() { limits::UNEXAMINED } else { u64::MAX };
    let kept = text.by_ref().take(trusted).read_to_end(&mut bytes).map_err(failed)?;
    if kept as u64 == trusted {
        drop(bytes);
        let rest = io::copy(&mut text, &mut io::sink()).map_err(failed)?;
        examine()?;
        bytes = Vec::with_capacity(kept + rest as usize);
        open()?.read_to_end(&mut bytes).map_err(failed)?;
    }
    Ok(bytes)
}

/// The whole text of a file, packed or not. Bytes that are no UTF-8 are replaced.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = whole(path, || open(path, limits::TEXT), || Ok(()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Lets `read` open a file several times. A pipe can be read only once, so it is copied first.
pub fn rereading<T>(path: &Path, read: impl FnOnce(&Path) -> Result<T, Error>) -> Result<T, Error> {
    if path.is_file() || path.is_dir() {
        return read(path);
    }
    let failed = |cause| Error::reading(path, &cause);
    let bytes = Box::new(File::open(path).map_err(failed)?);
    let mut copy = NamedTempFile::new().map_err(|cause| no_copy(path, &cause))?;
    let copied = io::copy(&mut Bounded { bytes, read: 0, limit: limits::JSON }, &mut copy);
    copied.map_err(|cause| match cause.kind() {
        io::ErrorKind::StorageFull => no_copy(path, &cause),
        _ => failed(cause),
    })?;
    read(copy.path())
        .map_err(|error| if error.path() == copy.path() { error.in_original(path) } else { error })
}

/// The error that there is no room for a temporary copy of `path`.
pub fn no_copy(path: &Path, cause: &io::Error) -> Error {
    Error::writing(&env::temp_dir(), cause)
        .advise(format!("it takes a copy of {}; name another with TMPDIR", path.display()))
}

/// The start of a file's text in lower case, to tell its format by.
pub fn opening(path: &Path) -> Result<String, Error> {
    let mut start = Vec::new();
    let read = open(path, u64::MAX)?.take(1 << 16).read_to_end(&mut start);
    read.map_err(|cause| Error::reading(path, &cause))?;
    Ok(String::from_utf8_lossy(&start).to_ascii_lowercase())
}

/// The visible entries of a folder, sorted.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|cause| Error::reading(folder, &cause))?;
    paths.retain(|path| !plain_name(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

/// The visible entries of the folder that holds `file`.
pub fn list_beside(file: &Path) -> Result<Vec<PathBuf>, Error> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty());
    list(folder.unwrap_or(Path::new(".")))
}

/// A file's name in lower case and without `.gz`.
pub fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.strip_suffix(".gz").unwrap_or(&name).to_owned()
}

fn unpack(path: &Path, limit: u64) -> io::Result<Box<dyn Read>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > limit {
        return Err(too_large(limit));
    }
    let mut file = BufReader::new(file);
    let (bytes, limit): (Box<dyn Read>, _) = if file.fill_buf()?.starts_with(&GZIP_MAGIC) {
        let packed = if metadata.is_file() { metadata.len() } else { u64::MAX };
        (Box::new(MultiGzDecoder::new(file)), limit.min(limits::unpacked(packed)))
    } else {
        (Box::new(file), limit)
    };
    let bounded = Bounded { bytes, read: 0, limit };
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bounded)))
}

/// Like [`Read::take`], but the limit is an error and not the end.
struct Bounded {
    bytes: Box<dyn Read>,
    read: u64,
    limit: u64,
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.read += count as u64;
        if self.read > self.limit { Err(too_large(self.limit)) } else { Ok(count) }
    }
}

fn too_large(limit: u64) -> io::Error {
    let cause = format!("its unpacked size is beyond the limit of {} MiB", limit >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}
