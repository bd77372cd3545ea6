//! What an earlier release wrote is still read.
//!
//! Never write `fixtures/format-1` again: it stands for the files that users have kept.

use std::path::{Path, PathBuf};

use helixfit::event::Coordinate;
use helixfit::io::{Dataset, Source, read_detector};
use helixfit_report::{FitsCsv, StatesCsv};

use crate::folder::*;

fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)
}

fn with_seeds(name: &str) -> Dataset {
    Dataset::open(&Source::new(kept("events")).with_seeds(kept(name))).unwrap()
}

#[test]
fn a_simulated_folder_of_format_1_is_read() {
    let dataset = with_seeds("events/seeds.csv");
    assert_eq!(dataset.recorded().unwrap().field, [0.0, 0.0, 1.0]);
    assert!(dataset.detector().has_material() && dataset.notes().is_empty());
    let tracks = dataset.read_event(0).unwrap().tracks;
    assert_eq!(tracks.iter().map(|track| track.measurements.len()).collect::<Vec<_>>(), [10; 3]);
    let loc0 = tracks[0].measurements[0].coordinates[0];
    assert_eq!(loc0, Some(Coordinate { value: 4.752923952, variance: 1e-4 }));
    assert_eq!(tracks[1].truth.unwrap().momentum.x, 5.940858741);
    assert_eq!(tracks[2].seed.unwrap().parameters[4], -0.07564888258);
}

#[test]
fn fits_of_format_1_serve_as_seeds() {
    let seed = with_seeds("fits.csv").read_event(0).unwrap().tracks[0].seed.unwrap();
    assert_eq!(seed.parameters[4], -0.09725809382366626);
    assert_eq!(seed.variances[0], 0.0002537629235728877);
}

/// It was written from the `detray` fixture, which has each kind of surface and of material.
#[test]
fn a_detector_that_we_wrote_is_read_and_a_later_version_refused() {
    let (detector, _) = read_detector(kept("detector.json.gz"), None).unwrap();
    assert_eq!(detector.surfaces(), Folder::of("detray").detector().surfaces());
    Folder::acts()
        .replacing("detector.json", r#""format-version": 0"#, r#""format-version": 1"#)
        .is_refused(&["detector.json, line 1", "format-version 1"]);
}

#[test]
fn the_columns_of_format_1_keep_their_names_and_places() {
    let (mut fits, mut states) = (Vec::new(), Vec::new());
    FitsCsv::default().header(&mut fits).unwrap();
    StatesCsv::header(&mut states).unwrap();
    for (name, header) in [("fits.csv", fits), ("states.csv", states)] {
        let old = std::fs::read_to_string(kept(name)).unwrap();
        assert!(header.starts_with(old.lines().next().unwrap().as_bytes()), "{name}");
    }
}
