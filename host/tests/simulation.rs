//! The simulator against closed forms, and its files against its tracks in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use helixfit::detector::{Detector, GeometryId, Material, Shape, Slab, Surface, builtin};
use helixfit::event::{Hit, Track};
use helixfit::io::{Dataset, Remedy, Source, read_detector};
use helixfit::simulate::{Settings, Simulator, add_seeds, with_seeds};
use nalgebra::{Matrix3, Vector3};
use tempfile::TempDir;

/// GeV per tesla and mm.
const BENDING: f64 = 0.000_299_792_458;

fn simulate(detector: &Detector, settings: Settings) -> Vec<Track> {
    Simulator::new(detector, &settings).unwrap().tracks()
}

fn hits(track: &Track) -> impl Iterator<Item = Hit> {
    track.measurements.iter().map(|measurement| measurement.truth.unwrap())
}

fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    let squares: Vec<_> = values.into_iter().map(|value| value * value).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

/// A plane, a cylinder, a disc, a wire and material maps, with cylinders that end unevenly.
fn mixed_detector() -> Detector {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/detray/small_geometry.json");
    read_detector(path, None).unwrap().0
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = folder.read_dir().unwrap().map(Result::unwrap);
    files
        .map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()))
        .collect()
}

#[test]
fn in_vacuum_hits_lie_on_the_circle_about_any_field() {
    for field in [[0.0, 0.0, 2.0], [0.6, -1.0, 0.4]] {
        let settings = Settings {
            tracks: 200,
            pt: [0.05, 5.0],
            field,
            material: false,
            ..Settings::default()
        };
        let (axis, tesla) = (Vector3::from(field).normalize(), Vector3::from(field).norm());
        for track in simulate(&builtin::tracker(), settings) {
            let start = track.truth.unwrap();
            let to_centre = start.charge * start.momentum.cross(&axis) / (BENDING * tesla);
            for hit in hits(&track) {
                let radius = (hit.position - start.vertex - to_centre).cross(&axis).norm();
                assert!((radius - to_centre.norm()).abs() < 1e-5, "{radius} {to_centre}");
            }
        }
    }
}

#[test]
fn straight_tracks_meet_exactly_the_modules_that_trying_each_one_finds() {
    let detector = builtin::tracker();
    let settings =
        Settings { tracks: 100, field: [0.0; 3], material: false, ..Settings::default() };
    for track in simulate(&detector, settings) {
        let start = track.truth.unwrap();
        let is_met = |module: &&Surface| {
            let [from, along] =
                [start.vertex - module.centre, start.momentum].map(|v| module.axes.tr_mul(&v));
            let path = -from.z / along.z;
            module.sensitive
                && path > 0.0
                && module.shape.contains((from + path * along).xy().into())
        };
        let expected: BTreeSet<_> =
            detector.surfaces().iter().filter(is_met).map(|it| it.id).collect();
        assert_eq!(
            track.measurements.iter().map(|it| it.surface).collect::<BTreeSet<_>>(),
            expected
        );
    }
}

#[test]
fn the_tracker_has_no_gaps_up_to_eta_3_and_its_modules_overlap() {
    let detector = builtin::tracker();
    assert_eq!(Settings::for_detector(&detector), Settings::default());
    let layers = |track: &Track| {
        track.measurements.iter().map(|it| it.surface.0 >> 36).collect::<BTreeSet<_>>().len()
    };
    let everywhere = simulate(&detector, Settings { tracks: 2000, ..Settings::default() });
    assert_eq!(everywhere.len(), 2000);
    assert!(
        everywhere.iter().all(|track| layers(track) >= 7),
        "{:?}",
        everywhere.iter().map(layers).min()
    );
    let central = simulate(&detector, Settings { tracks: 500, eta: 0.5, ..Settings::default() });
    assert!(central.iter().all(|track| layers(track) == 10));
    assert!(central.iter().any(|track| track.measurements.len() > 10));
}

#[test]
fn a_looper_is_stopped_before_it_turns_back() {
    let settings =
        Settings { tracks: 500, pt: [0.05, 0.3], material: false, ..Settings::default() };
    for track in simulate(&builtin::tracker(), settings) {
        assert!(hits(&track).all(|hit| hit.position.xy().dot(&hit.momentum.xy()) > 0.0));
    }
}

#[test]
fn a_plane_of_silicon_scatters_by_highland_and_takes_the_bethe_mean() {
    // For a 1 GeV muon square on 0.3 mm, as ACTS computes them.
    let (theta0, loss, sigma_qop) = (6.05242e-4, 1.31412e-4, 9.23603e-6);
    let detector = builtin::telescope();
    let beam = Settings::for_detector(&detector);
    let tracks = simulate(
        &detector,
        Settings { tracks: 5000, pt: [1.0; 2], eta: 0.0, field: [0.0; 3], ..beam },
    );
    let momenta = |plane: usize| {
        tracks.iter().map(move |track| track.measurements[plane].truth.unwrap().momentum)
    };
    assert!(
        momenta(0).all(|arriving| arriving == Vector3::x()),
        "the hit comes before the material"
    );

    let close = |value: f64, expected: f64, within: f64| {
        assert!((value / expected - 1.0).abs() < within, "{value}")
    };
    close(rms(momenta(1).map(|p| p.y / p.x)), theta0, 0.03);
    close(rms(momenta(1).map(|p| p.z / p.x)), theta0, 0.03);
    let mean = momenta(1).map(|p| p.norm()).sum::<f64>() / tracks.len() as f64;
    close(1_f64.hypot(0.10566) - mean.hypot(0.10566), loss, 0.005);
    close(rms(momenta(1).map(|p| 1.0 / p.norm() - 1.0 / mean)), sigma_qop, 0.03);
}

#[test]
fn measurements_have_unit_pulls_on_every_kind_of_surface() {
    let wire = |number: u32| Surface {
        id: GeometryId(100 + u64::from(number)),
        centre: 150.0
            * Vector3::new((0.1 * f64::from(number)).cos(), (0.1 * f64::from(number)).sin(), 0.0),
        axes: Matrix3::identity(),
        shape: Shape::Wire { reach: 7.0, half_length: 500.0 },
        sensitive: true,
        material: Material::Vacuum,
    };
    let surfaces = mixed_detector().surfaces().iter().cloned().chain((0..62).map(wire)).collect();
    let mut pulls = BTreeMap::<_, Vec<f64>>::new();
    for (name, detector) in
        [("mixed", Detector::new(surfaces).unwrap()), ("tracker", builtin::tracker())]
    {
        let count = if name == "mixed" { 30_000 } else { 300 };
        for track in
            simulate(&detector, Settings { tracks: count, eta: 1.0, ..Settings::default() })
        {
            for (measurement, hit) in track.measurements.iter().zip(hits(&track)) {
                let surface = detector.surface(measurement.surface).unwrap();
                let point = surface.axes.tr_mul(&(hit.position - surface.centre));
                let (r, phi) = (point.xy().norm(), point.y.atan2(point.x));
                let (kind, truth) = match surface.shape {
                    Shape::Plane(_) => ("plane", [point.x, point.y]),
                    Shape::Cylinder { .. } => ("cylinder", [r * phi, point.z]),
                    Shape::Disc { .. } => ("disc", [r, phi]),
                    Shape::Wire { .. } => ("wire", [r, point.z]),
                    other => panic!("no truth is known on {other:?}"),
                };
                for (axis, measured) in measurement.coordinates.iter().enumerate() {
                    let Some(measured) = measured.filter(|_| phi.abs() < 3.1) else { continue };
                    let pull = (measured.value - truth[axis]) / measured.variance.sqrt();
                    pulls.entry((name, kind, axis)).or_default().push(pull);
                }
            }
        }
    }
    assert_eq!(pulls.len(), 9, "a wire measures one coordinate, and the others two");
    for (which, pulls) in pulls {
        let tolerance = 3.0 / (pulls.len() as f64).sqrt() + 0.005;
        assert!((rms(pulls.clone()) - 1.0).abs() < tolerance, "{which:?}: {}", rms(pulls));
    }
}

#[test]
fn tracks_read_back_from_the_files_are_those_in_memory() {
    for detector in [builtin::tracker(), builtin::telescope(), mixed_detector()] {
        let settings = Settings {
            tracks: 250,
            tracks_per_event: 100,
            pt: [0.05, 5000.0],
            ..Settings::for_detector(&detector)
        };
        let (simulator, folder) =
            (Simulator::new(&detector, &settings).unwrap(), TempDir::new().unwrap());
        simulator.write(&folder, false).unwrap();
        let mut expected = simulator.tracks();
        with_seeds(&mut expected, settings.field, settings.seed);
        assert!(expected.iter().all(|track| !track.ordered));
        // The files have the index of each hit, and so give the order.
        expected.iter_mut().for_each(|track| track.ordered = true);

        let source = Source::new(folder.path()).with_seeds(folder.path().join("seeds.csv"));
        let dataset = Dataset::open(&source).unwrap();
        assert_eq!(dataset.detector().surfaces(), detector.surfaces());
        assert_eq!(dataset.recorded().unwrap().field, settings.field);
        assert_eq!(dataset.event_numbers(), [0, 1, 2]);
        let events = [0, 1, 2].map(|number| dataset.read_event(number).unwrap());
        assert_eq!(
            events[2].census.particles_without_hits as usize,
            simulator.event(2).missed.len()
        );
        assert!(events.into_iter().flat_map(|event| event.tracks).eq(expected));
        assert!(contents(folder.path())["detector.json.gz"].len() < 150_000);
    }
}

#[test]
fn a_seed_gives_the_same_bytes_with_any_threads_on_any_machine() {
    let detector = builtin::tracker();
    let written = |threads, seed| {
        let settings = Settings { tracks: 70, tracks_per_event: 10, seed, ..Settings::default() };
        let (simulator, folder) =
            (Simulator::new(&detector, &settings).unwrap(), TempDir::new().unwrap());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| simulator.write(&folder, false)).unwrap();
        contents(folder.path())
    };
    let files = written(1, 7);
    assert!(files == written(3, 7) && files != written(1, 8));
    let mut checksum = flate2::Crc::new();
    files
        .iter()
        .filter(|(name, _)| name.ends_with(".csv"))
        .for_each(|(_, bytes)| checksum.update(bytes));
    assert_eq!(
        checksum.sum(),
        1_933_194_578,
        "the events changed; if that is meant, record the new sum"
    );
}

#[test]
fn events_are_replaced_only_by_force_and_then_all_of_them() {
    let (detector, folder) = (builtin::telescope(), TempDir::new().unwrap());
    let simulator = |tracks| {
        Simulator::new(
            &detector,
            &Settings { tracks, tracks_per_event: 5, ..Settings::for_detector(&detector) },
        )
        .unwrap()
    };
    simulator(15).write(&folder, false).unwrap();
    let mine = ["notes.txt", "event000000002-myanalysis.csv", "event000000000-tracks_ckf.csv"];
    mine.iter().for_each(|name| fs::write(folder.path().join(name), "mine").unwrap());
    let before = contents(folder.path());

    assert_eq!(simulator(5).write(&folder, false).unwrap_err().remedy(), Some(Remedy::Force));
    let interrupted = AtomicBool::new(true);
    assert!(simulator(5).write_until(&folder, true, &interrupted).is_err());
    assert!(simulator(5).write_until(folder.path().join("new/deep"), false, &interrupted).is_err());
    assert!(contents(folder.path()) == before);

    simulator(5).write(&folder, true).unwrap();
    assert_eq!(Dataset::open(&Source::new(folder.path())).unwrap().event_numbers(), [0]);
    assert!(mine.iter().all(|&name| contents(folder.path())[name] == b"mine"));

    // Left in place, it would give its particles to the new events.
    fs::write(folder.path().join("event000000000-particles_initial.csv"), "mine").unwrap();
    let before = contents(folder.path());
    assert!(
        simulator(9).write(&folder, true).unwrap_err().to_string().contains("particles_initial")
    );
    assert!(contents(folder.path()) == before);
}

#[test]
fn a_telescope_along_z_gets_a_beam_along_z_and_a_field_across_it() {
    let turn = Matrix3::from_columns(&[Vector3::z(), Vector3::x(), Vector3::y()]);
    let turned = |plane: &Surface| Surface {
        centre: turn * plane.centre,
        axes: turn * plane.axes,
        ..plane.clone()
    };
    let detector =
        Detector::new(builtin::telescope().surfaces().iter().map(turned).collect()).unwrap();
    let settings = Settings { tracks: 100, ..Settings::for_detector(&detector) };
    assert_eq!(
        (settings.beam, settings.vertex, settings.field),
        (Some([0.0, 0.0, 1.0]), [0.0; 3], [0.0, 1.0, 0.0])
    );
    assert_eq!(simulate(&detector, settings).iter().flat_map(hits).count(), 1000);
}

#[test]
fn settings_out_of_range_are_named() {
    let refusal =
        |settings| Simulator::new(&builtin::telescope(), &settings).err().unwrap().to_string();
    assert!(
        refusal(Settings { pt: [10.0, 1.0], ..Settings::default() })
            .starts_with("pT is [10.0, 1.0]")
    );
    assert!(refusal(Settings { eta: f64::NAN, ..Settings::default() }).contains("|η| is NaN"));
    assert!(refusal(Settings { tracks: 0, ..Settings::default() }).contains("tracks is 0"));
    let too_many = Settings { tracks: 1_000_000_001, ..Settings::default() };
    assert!(refusal(too_many).contains("from 1 to 1000000000"));
}

#[test]
fn among_thousands_of_close_layers_each_is_met_once_and_in_order() {
    const LAYERS: u32 = 3000;
    let plane = builtin::telescope().surfaces()[0].clone();
    let plane = |at| Surface { centre: Vector3::new(at, 0.0, 0.0), ..plane.clone() };
    let cylinder = |radius| Surface {
        axes: Matrix3::identity(),
        shape: Shape::Cylinder { radius, ends: [-500.0, 500.0] },
        ..plane(0.0)
    };
    for layer in [&plane as &dyn Fn(f64) -> Surface, &cylinder] {
        // They stand in groups with gaps between, and are listed from the outside in.
        let place = |k: u32| 50.0 + 0.1 * f64::from(k) + 70.0 * f64::from(k / 1000);
        let layers =
            (0..LAYERS).rev().map(|k| Surface { id: GeometryId(k.into()), ..layer(place(k)) });
        let beam = Settings { beam: Some([1.0, 0.1, 0.2]), eta: 0.1, ..Settings::default() };
        let settings = Settings { tracks: 3, pt: [2.0, 50.0], material: false, ..beam };
        let tracks = simulate(&Detector::new(layers.collect()).unwrap(), settings);
        assert_eq!(tracks.len(), 3);
        for track in tracks {
            assert!(track.measurements.iter().map(|it| it.surface.0).eq(0..LAYERS.into()));
        }
    }
}

#[test]
fn columns_hold_the_same_tracks_and_seeds() {
    let (detector, field) = (mixed_detector(), [0.0, 0.0, 2.0]);
    let settings = Settings { tracks: 90, tracks_per_event: 7, ..Settings::default() };
    let simulator = Simulator::new(&detector, &settings).unwrap();
    let (mut columns, mut tracks) = (simulator.columns(), simulator.tracks());
    add_seeds(&mut columns, field, 5);
    with_seeds(&mut tracks, field, 5);
    assert!((1..90).contains(&tracks.len()) && columns.to_vec() == tracks);
}

/// Two lines along z on the x axis, of which the first is 0.3 mm of silicon.
fn two_lines(shape: Shape) -> Detector {
    let line = |id: u64, material| Surface {
        id: GeometryId(id),
        centre: Vector3::new(100.0 * id as f64, 2.0, 0.0),
        axes: Matrix3::identity(),
        shape,
        sensitive: true,
        material,
    };
    let wall = Material::Homogeneous(Slab::silicon(0.3));
    Detector::new(vec![line(1, wall), line(2, Material::Vacuum)]).unwrap()
}

const ROD: Shape = Shape::Wire { reach: 5.0, half_length: 500.0 };
const STRAW: Shape = Shape::Straw { reach: 5.0, half_length: 500.0 };

#[test]
fn a_track_that_misses_a_rod_meets_the_whole_wall_of_a_straw_at_any_angle() {
    let kink = |shape, beam| {
        let aimed = Settings { beam: Some(beam), eta: 0.0, field: [0.0; 3], ..Settings::default() };
        let settings = Settings { tracks: 5000, pt: [1.0; 2], vertex_spread: [0.0; 3], ..aimed };
        let tracks = simulate(&two_lines(shape), settings);
        rms(tracks.iter().map(|track| hits(track).last().unwrap().momentum.normalize().y))
    };
    for beam in [[1.0, 0.0, 0.0], [1.0, 0.0, 1.0]] {
        assert_eq!(kink(ROD, beam), 0.0);
        // Highland's angle for a 1 GeV muon square on 0.3 mm, as ACTS computes it.
        assert!((kink(STRAW, beam) / 6.05242e-4 - 1.0).abs() < 0.03);
    }
}

#[test]
fn an_unmarked_line_is_a_rod_in_the_simulators_own_file_and_a_straw_elsewhere() {
    for shape in [ROD, STRAW] {
        let (detector, folder) = (two_lines(shape), TempDir::new().unwrap());
        let settings = Settings { tracks: 1, ..Settings::default() };
        Simulator::new(&detector, &settings).unwrap().write(&folder, false).unwrap();
        let read = |path: &Path| read_detector(path, None).unwrap().0.surfaces()[0].shape;
        let (own, copy) = (folder.path().join("detector.json.gz"), folder.path().join("copy.json"));
        fs::copy(&own, &copy).unwrap();
        assert_eq!([read(&own), read(&copy)], [shape; 2]);

        let unmarked = helixfit_io::read_text(&own).unwrap().replace("\"rod\"", "\"other\"");
        [&own, &copy].iter().for_each(|path| fs::write(path, &unmarked).unwrap());
        assert_eq!([read(&own), read(&copy)], [ROD; 2]);

        let indented = unmarked.replacen('{', "{\n  ", 1);
        [&own, &copy].iter().for_each(|path| fs::write(path, &indented).unwrap());
        assert_eq!([read(&own), read(&copy)], [ROD, STRAW]);
    }
}
