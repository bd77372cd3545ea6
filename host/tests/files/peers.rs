//! Files that ACTS, traccc and detray wrote, which are too large to keep in the repository.

use std::path::{Path, PathBuf};

use helixfit::detector::{Detector, Shape};
use helixfit::event::Track;
use helixfit::io::{Dataset, Source, TracksFrom, read_detector};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

fn read(source: &Source) -> (Detector, Vec<Track>) {
    let dataset = Dataset::open(source).unwrap();
    assert_eq!(dataset.notes(), [""; 0]);
    let events = dataset.event_numbers().iter().map(|&number| dataset.read_event(number).unwrap());
    (dataset.detector().clone(), events.flat_map(|event| event.tracks).collect())
}

fn in_generic_detector(folder: &str) -> Source {
    Source::new(shared(folder)).with_detector(shared("acts/generic/detector.json.gz"))
}

/// The RMS of (measured − true) / σ, with the true hit taken into the surface's frame.
fn pull_width(detector: &Detector, tracks: &[Track]) -> f64 {
    let mut squares = Vec::new();
    for measurement in tracks.iter().flat_map(|track| &track.measurements) {
        let (surface, hit) =
            (detector.surface(measurement.surface).unwrap(), measurement.truth.unwrap());
        let point = surface.axes.tr_mul(&(hit.position - surface.centre));
        let local = match surface.shape {
            Shape::Wire { .. } => [point.xy().norm(), point.z],
            _ => [point.x, point.y],
        };
        for (measured, truth) in measurement.coordinates.iter().zip(local) {
            squares.extend(measured.map(|it| (it.value - truth).powi(2) / it.variance));
        }
    }
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

#[test]
#[ignore = "needs ../shared"]
fn measurements_lie_where_their_hits_are_and_every_track_has_its_seed() {
    let sets = [
        (Source::new(shared("acts/telescope")), "acts-seeds.csv", 600),
        (Source::new(shared("acts/generic")), "acts-seeds.csv", 2000),
        (in_generic_detector("acts/generic-strips"), "acts-seeds.csv", 500),
        (Source::new(shared("traccc/toy")), "traccc-seeds.csv", 1000),
        (Source::new(shared("traccc/wires")), "traccc-seeds.csv", 300),
    ];
    for (source, seeds, count) in sets {
        let (detector, tracks) = read(&source.clone().with_seeds(source.folder.join(seeds)));
        assert_eq!(tracks.len(), count);
        assert!(detector.has_material());
        assert!(tracks.iter().all(|track| track.seed.is_some() && track.truth.is_some()));
        assert!((pull_width(&detector, &tracks) - 1.0).abs() < 0.05);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_stock_output_of_acts_is_read_by_truth_and_by_found_tracks() {
    let source = in_generic_detector("in-the-wild/acts-stock-output");
    assert_eq!(read(&source).1.len(), 177);
    let mut source = source;
    source.tracks_from = Some(TracksFrom::Found);
    let (_, found) = read(&source);
    assert_eq!(found.len(), 149);
    assert!(found.iter().all(|track| track.truth.unwrap().pdg.abs() == 211));
}

#[test]
#[ignore = "needs ../shared"]
fn detectors_of_other_versions_are_read_without_loss() {
    let detectors = [
        ("detectors-csv-old/odd.csv.gz", 18824, false),
        ("detectors-csv-old/tml-detector.csv.gz", 18728, false),
        ("detray-0.83-telescope/telescope_detector_geometry.json", 5, true),
        ("detray-material-maps/toy_detector_geometry.json.gz", 2708, true),
    ];
    for (path, modules, has_material) in detectors {
        let (detector, notes) = read_detector(shared("in-the-wild").join(path), None).unwrap();
        assert_eq!(detector.surfaces().iter().filter(|surface| surface.sensitive).count(), modules);
        assert_eq!((detector.has_material(), notes), (has_material, vec![]));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_mock_event_of_traccc_is_read_once_it_has_a_detector() {
    let table = "geometry_id,module_id,cx,cy,cz,rot_xu,rot_xv,rot_xw,rot_yu,rot_yv,rot_yw,\
                 rot_zu,rot_zv,rot_zw,module_minhu,module_maxhu,module_hv\n\
                 1224979236083738112,1,0,0,-1502.5,1,0,0,0,1,0,0,0,1,100,100,100\n";
    let detector = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&detector, table).unwrap();
    let source = Source::new(shared("in-the-wild/traccc-mock"));
    let (_, tracks) = read(&source.with_detector(detector.path()));
    let kinds: Vec<_> = tracks.iter().map(|track| track.truth.unwrap().pdg).collect();
    assert_eq!(kinds, [-321, 211, 211]);
}

#[test]
#[ignore = "needs ../shared"]
fn a_local_key_of_unknown_is_refused_by_name() {
    let error =
        Dataset::open(&Source::new(shared("in-the-wild/traccc-2023-unknown-key"))).unwrap_err();
    assert!(error.to_string().contains("line 2: local_key is `unknown`"), "{error}");
}

#[test]
#[ignore = "needs ../shared"]
fn each_stage_of_acts_has_a_seed_in_its_parameters_for_every_track() {
    for (stage, count) in [("ckf", 50), ("ambi", 46), ("kf", 46)] {
        let source = in_generic_detector("in-the-wild/acts-stock-results");
        let seeds = source.folder.join(format!("event000000000-track_parameters_{stage}.csv"));
        let (_, tracks) = read(&source.with_seeds(seeds));
        assert_eq!(tracks.len(), count);
        for track in tracks {
            let (seed, momentum) = (track.seed.unwrap(), track.truth.unwrap().momentum.norm());
            let pull = (seed.parameters[4].abs() - 1.0 / momentum) / seed.variances[4].sqrt();
            assert!(pull.abs() < 4.0, "{stage} {}: {pull}", track.id);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_shifted_cylinder_is_the_detector_that_detray_takes_it_for() {
    let [shifted, centred] = ["shifted", "centred"].map(|name| {
        let path = shared("cases/detray-shifted-cylinder").join(name).join("d_geometry.json");
        read_detector(path, None).unwrap().0
    });
    assert_eq!(shifted.surfaces(), centred.surfaces());
}

#[test]
#[ignore = "needs ../shared"]
fn the_stock_export_of_acts_lacks_its_passive_material_unless_its_maps_lie_beside_it() {
    let (path, alone) =
        (shared("acts/generic-mapped/detector.json.gz"), tempfile::tempdir().unwrap());
    let copy = alone.path().join("detector.json.gz");
    std::fs::copy(&path, &copy).unwrap();
    let [(modules, lacking), (whole, notes)] =
        [copy, path].map(|it| read_detector(it, None).unwrap());
    assert!(lacking.len() == 1 && lacking[0].contains("no passive material"), "{lacking:?}");
    assert!(
        notes.is_empty() && whole.surfaces().len() > modules.surfaces().len() + 60,
        "{notes:?}"
    );
}
