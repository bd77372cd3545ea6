//! Whatever a reader is given, it ends soon, in a result or in an error that can be printed.
//!
//! `fuzz/run` builds this, and names one of its targets in `TARGET`.

#![no_main]

use std::fmt::Display;
use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::ZlibEncoder};
use helixfit::Spec;
use helixfit_study::compare::Merger;
use helixfit_report::{comparison_html, comparison_json, comparison_text};
use helixfit::io::{Dataset, FieldSource, ParticlesFrom, Source, TracksFrom, read_detector};
use helixfit_audit::{Allow, audit};

static TARGET: LazyLock<String> = LazyLock::new(|| env::var("TARGET").expect("use fuzz/run"));
/// A copy of `host/tests/fixtures`, to be written over.
static FIXTURES: LazyLock<PathBuf> = LazyLock::new(|| env::var("FIXTURES").unwrap().into());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match TARGET.as_str() {
    "tables" => with_one_file_replaced(bytes, "csv", events),
    "detectors" => with_one_file_replaced(bytes, "json", detector),
    "field" => field(bytes),
    "part" => merge(bytes),
    "state" => merge(&part_with_state(bytes)),
    "spec" => spec(&String::from_utf8_lossy(bytes)),
    "ptx" => ptx(&String::from_utf8_lossy(bytes)),
    other => panic!("there is no target {other}"),
});

fn print(result: Result<impl Display, impl Display>) {
    black_box(result.map_or_else(|error| error.to_string(), |value| value.to_string()));
}

/// The first line names a file of the fixtures, like `acts/seeds.csv`, and the rest is its content.
fn with_one_file_replaced(bytes: &[u8], extension: &str, read: fn(&Path)) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let (Some(name), Some(content)) = (parts.next(), parts.next()) else { return };
    let is_named = |path: &&PathBuf| {
        path.strip_prefix(&*FIXTURES).unwrap().as_os_str().as_encoded_bytes() == name
    };
    static FILES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let folders = ["acts", "detray"].map(|name| fs::read_dir(FIXTURES.join(name)).unwrap());
        folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    });
    let of_kind = |path: &&PathBuf| path.extension().is_some_and(|own| own == extension);
    let Some(path) = FILES.iter().filter(of_kind).find(is_named) else { return };
    let original = fs::read(path).unwrap();
    fs::write(path, content).unwrap();
    read(path);
    fs::write(path, original).unwrap();
}

fn events(changed: &Path) {
    let mut source = Source::new(changed.parent().unwrap());
    let is_seeds = changed.to_string_lossy().contains("track_parameters");
    source.seeds = Some(if is_seeds { changed.into() } else { changed.with_file_name("seeds.csv") });
    source.detector = changed.ends_with("detectors.csv").then(|| changed.to_owned());
    for tracks_from in [TracksFrom::Truth, TracksFrom::Found] {
        source.tracks_from = Some(tracks_from);
        source.time = tracks_from == TracksFrom::Found;
        source.particles_from = source.time.then_some(ParticlesFrom::Truth);
        let event = Dataset::open(&source).and_then(|all| all.read_event(all.event_numbers()[0]));
        print(event.map(|event| event.tracks.len()));
    }
}

fn detector(changed: &Path) {
    let detray = changed.with_file_name("small_geometry.json");
    if detray.exists() {
        print(read_detector(detray, None).map(|(_, notes)| notes.concat()));
    } else {
        let dataset = Dataset::open(&Source::new(changed.parent().unwrap()));
        print(dataset.map(|dataset| dataset.notes().concat()));
    }
}

fn field(map: &[u8]) {
    let mut source = FieldSource::new(FIXTURES.join("field"));
    fs::write(&source.path, map).unwrap();
    source.mirror = map.len() % 2 == 1;
    print(source.read().map(|(map, notes)| format!("{map} {:?} {notes:?}", map.at([1.0; 3]))));
}

/// Reads a part that is a whole run, adds it to itself, and reports on it.
fn merge(part: &[u8]) {
    let path = FIXTURES.join("part.json");
    fs::write(&path, part).unwrap();
    let merged = Merger::new(&path).and_then(Merger::finish);
    print(merged.map(|(comparison, origin)| {
        let mut twice = comparison.clone();
        twice += &comparison;
        black_box(comparison_json(&comparison, 0.1));
        black_box(comparison_html(&comparison, &origin, 0.1));
        comparison_text(&comparison, 0.1)
    }));
}

/// A part whose checksum is right for this state, which no change to its text would get past.
fn part_with_state(state: &[u8]) -> Vec<u8> {
    let mut packed = ZlibEncoder::new(Vec::new(), Compression::none());
    packed.write_all(state).unwrap();
    let state = BASE64_STANDARD.encode(packed.finish().unwrap());
    let part = serde_json::json!(
        {"format": 1, "shard": [0, 1], "tolerance": 0.1, "origin": {}, "state": state}
    );
    serde_json::json!({"format": 1, "part": part}).to_string().into_bytes()
}

fn ptx(text: &str) {
    print(audit(text).inspect(|report| {
        black_box(report.unexcused(&[Allow::TrigSlowPath, Allow::Function("w*".into())]));
    }));
}

fn spec(text: &str) {
    let spec = text.parse::<Spec>();
    if let Ok(spec) = &spec {
        spec.to_string().parse::<Spec>().expect("a spec prints as a spec");
    }
    print(spec);
}
