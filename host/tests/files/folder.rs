//! A scratch copy of a fixture, to be edited and read.

use std::fs;
use std::path::{Path, PathBuf};

use helixfit::detector::Detector;
use helixfit::io::{Dataset, Error, Event, Source, TracksFrom};
use tempfile::TempDir;

pub const MEASUREMENTS: &str = "event000000003-measurements.csv";
pub const HITS: &str = "event000000003-hits.csv";
pub const MAP: &str = "event000000003-measurement-simhit-map.csv";
pub const PARTICLES: &str = "event000000003-particles.csv";
pub const FOUND: &str = "event000000003-tracks_ckf.csv";
/// The id of the second plane of the `acts` fixture. No `f64` holds it.
pub const SECOND_PLANE: &str = "504403433143402753";

pub struct Folder {
    directory: TempDir,
    pub source: Source,
}

impl Folder {
    pub fn of(fixture: &str) -> Self {
        let directory = TempDir::new().unwrap();
        let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(fixture);
        for entry in fs::read_dir(original).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), directory.path().join(entry.file_name())).unwrap();
        }
        let source = Source::new(directory.path()).with_seeds(directory.path().join("seeds.csv"));
        Self { source, directory }
    }

    pub fn acts() -> Self {
        Self::of("acts")
    }

    pub fn found(mut self) -> Self {
        self.source.tracks_from = Some(TracksFrom::Found);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn without(self, name: &str) -> Self {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    pub fn edited<B: AsRef<[u8]>>(self, name: &str, edit: impl FnOnce(&str) -> B) -> Self {
        let content = edit(&self.text(name));
        self.with(name, content)
    }

    /// With the first `old` in a file replaced.
    pub fn replacing(self, name: &str, old: &str, new: &str) -> Self {
        assert!(self.text(name).contains(old), "{name} has no {old}");
        self.edited(name, |text| text.replacen(old, new, 1))
    }

    pub fn read(&self) -> Result<(Dataset, Vec<Event>), Error> {
        let dataset = Dataset::open(&self.source)?;
        let events = dataset.event_numbers().iter().map(|&number| dataset.read_event(number));
        let events = events.collect::<Result<_, _>>()?;
        Ok((dataset, events))
    }

    #[track_caller]
    pub fn event(&self) -> Event {
        self.read().unwrap().1.remove(0)
    }

    #[track_caller]
    pub fn detector(&self) -> Detector {
        Dataset::open(&self.source).unwrap().detector().clone()
    }

    pub fn renaming(self, name: &str, new: &str) -> Self {
        fs::rename(self.path(name), self.path(new)).unwrap();
        self
    }

    /// The warnings on opening it and on reading its events, one a line.
    #[track_caller]
    pub fn notes(&self) -> String {
        let (dataset, events) = self.read().unwrap();
        let of_events = events.iter().flat_map(|event| &event.notes);
        dataset.notes().iter().chain(of_events).map(|note| format!("{note}\n")).collect()
    }

    /// Asserts that reading fails with a message that has all these words.
    #[track_caller]
    pub fn is_refused(&self, words: &[&str]) {
        let message = self.read().expect_err("it was read").to_string();
        assert!(!message.contains(" --"), "the library names a flag in: {message}");
        for word in words {
            assert!(message.contains(word), "no `{word}` in: {message}");
        }
    }
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut encoder, bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}
