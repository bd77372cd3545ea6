//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::{Error, text};

/// As many symbolic links in a row as Linux follows.
const MOST_LINKS: usize = 40;
const BUFFER: usize = 1 << 16;

/// Endings that promise a binary format, which text under that name would not keep.
const BINARY: &str = "7z arrow avro bz2 cbor db feather h5 hdf hdf5 jpeg jpg lz4 mat npy npz ods orc \
    parquet pdf pickle pkl png pq root sqlite tar tgz xls xlsx xz zip zst";

/// A buffered file that takes its name only on [`Output::commit`].
///
/// Until then it has no name (on Linux), so an error, a full disk or Ctrl-C leaves nothing behind,
/// and an older file stays as it was. Symbolic links are followed. Devices and pipes, such as
/// `/dev/stdout`, are written to directly. A name that ends in `.gz` is packed.
pub struct Output {
    path: PathBuf,
    text: BufWriter<Encoding>,
}

enum Encoding {
    Plain(Destination),
    Gzip(Box<GzEncoder<Destination>>),
}

enum Destination {
    File(AtomicWriteFile),
    Stream(Box<dyn Write + Send>),
}

impl Output {
    /// Starts the file, and fails at once if it could not be written or its name would mislead.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::check_name(path)?;
        let destination = Destination::open(path).map_err(|cause| Error::writing(path, &cause))?;
        let encoding = if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz")) {
            Encoding::Gzip(Box::new(GzEncoder::new(destination, Compression::fast())))
        } else {
            Encoding::Plain(destination)
        };
        Ok(Self { path: path.to_owned(), text: BufWriter::with_capacity(BUFFER, encoding) })
    }

    /// Refuses the name of a folder, and that of a format that we do not write.
    pub fn check_name(path: &Path) -> Result<(), Error> {
        let spelled = path.as_os_str().as_encoded_bytes();
        let ends_in_name = |name: &std::ffi::OsStr| spelled.ends_with(name.as_encoded_bytes());
        if path.is_dir() || !path.file_name().is_some_and(ends_in_name) {
            let error = Error::new(path, "cannot be written: this names a folder");
            return Err(error.advise("add the name of a file"));
        }
        match text::plain_name(path).rsplit_once('.') {
            Some((_, ending)) if BINARY.split(' ').any(|binary| binary == ending) => {
                Err(Error::new(path, format!("we do not write the format .{ending}"))
                    .advise("the output is text: end its name in .csv, .json or .html, and add .gz to pack it"))
            }
            _ => Ok(()),
        }
    }

    /// The path that it was created with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Finishes the file and gives it its name.
    pub fn commit(self) -> Result<(), Error> {
        let finish = || {
            let destination = match self.text.into_inner()? {
                Encoding::Plain(destination) => destination,
                Encoding::Gzip(encoder) => encoder.finish()?,
            };
            match destination {
                Destination::File(file) => file.commit(),
                Destination::Stream(mut stream) => stream.flush(),
            }
        };
        finish().map_err(|cause| Error::writing(&self.path, &cause))
    }
}

impl Destination {
    fn open(path: &Path) -> io::Result<Self> {
        if path == Path::new("/dev/stdout") {
            return Ok(Self::Stream(Box::new(io::stdout())));
        }
        let append = || File::options().append(true).open(path);
        let Some(target) = replaceable(path) else {
            return Ok(Self::Stream(Box::new(append()?)));
        };
        if target.exists() {
            // A rename would get past the permissions of a read-only file.
            append()?;
        }
        AtomicWriteFile::open(target).map(Self::File)
    }

    fn inner(&mut self) -> &mut dyn Write {
        match self {
            Self::File(file) => file,
            Self::Stream(stream) => stream,
        }
    }
}

impl Encoding {
    fn inner(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(destination) => destination,
            Self::Gzip(encoder) => encoder,
        }
    }
}

impl Output {
    fn inner(&mut self) -> &mut dyn Write {
        &mut self.text
    }
}

macro_rules! write_to_inner {
    ($($layer:ty),*) => {$(
        impl Write for $layer {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.inner().write(bytes)
            }

            fn flush(&mut self) -> io::Result<()> {
                self.inner().flush()
            }
        }
    )*};
}

write_to_inner!(Output, Encoding, Destination);

/// The ordinary file, present or not, that a path leads to.
pub(super) fn replaceable(path: &Path) -> Option<PathBuf> {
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
