//! Detectors as ACTS's scripts export them.

use helixfit::detector::{GeometryId, Shape};
use serde_json::{Value, json};

use crate::folder::*;

const GEOMETRY: &str = "small_geometry.json";
const ACTS: &str = "detector.json";

fn with_json(folder: Folder, name: &str, edit: impl FnOnce(&mut Value)) -> Folder {
    folder.edited(name, |text| {
        let mut document = serde_json::from_str(text).unwrap();
        edit(&mut document);
        document.to_string()
    })
}

fn with_detray_surfaces(edit: impl Fn(&mut Value)) -> Folder {
    with_json(Folder::of("detray"), GEOMETRY, |document| {
        let volumes = document["data"]["volumes"].as_array_mut().unwrap().iter_mut();
        volumes.flat_map(|volume| volume["surfaces"].as_array_mut().unwrap()).for_each(edit);
    })
}

#[test]
fn a_surface_whose_identifier_is_absent_or_repeated_goes_by_its_source() {
    let original = Folder::of("detray").detector();
    for barcode in [Some(0), None] {
        let folder = with_detray_surfaces(|surface| {
            let identifier = surface.as_object_mut().unwrap().remove("identifier").unwrap();
            // Portals share the id of ACTS's one surface between two volumes.
            surface["source"] = if surface["type"] == 0 { json!(7) } else { identifier };
            barcode.into_iter().for_each(|barcode| surface["barcode"] = json!(barcode));
        });
        let folder = folder.replacing("event000000000-measurements.csv", "9007199254740993", "22");
        assert_eq!(folder.event().tracks, Folder::of("detray").event().tracks);
        let exported = folder.detector();
        assert_eq!(exported.surfaces().len(), original.surfaces().len());
        for (new, old) in exported.surfaces().iter().zip(original.surfaces()) {
            assert_eq!((new.shape, &new.material), (old.shape, &old.material));
            assert!(new.id == old.id || !old.sensitive);
        }
    }
}

#[test]
fn modules_that_nothing_tells_apart_are_refused() {
    with_detray_surfaces(|surface| surface["identifier"] = json!(0)).is_refused(&["the id 0"]);
    with_detray_surfaces(|surface| surface["identifier"] = Value::Null)
        .is_refused(&["surface 3 of volume 0 has no id"]);
}

#[test]
fn a_detray_cylinder_of_either_shape_has_its_shift_in_its_ends_and_phi_for_loc0() {
    for shape in [2, 4] {
        let shifted = with_detray_surfaces(|surface| {
            if surface["masks"][0]["shape"] == 4 {
                surface["transform"]["translation"][2] = json!(64);
                for mask in surface["masks"].as_array_mut().unwrap() {
                    let [r, low, high] = [0, 1, 2].map(|k| mask["boundaries"][k].as_i64().unwrap());
                    *mask = json!({"shape": shape, "boundaries": [r, low - 64, high - 64]});
                }
            }
        });
        assert_eq!(shifted.detector().surfaces(), Folder::of("detray").detector().surfaces());
        assert_eq!(shifted.event(), Folder::of("detray").event());
        let module = shifted.detector().surface(GeometryId(23)).unwrap().shape;
        assert_eq!(module, Shape::Cylinder { radius: 200.0, ends: [-250.0, 250.0] });
    }
}

#[test]
fn binned_material_lies_in_its_surfaces_frame_whatever_its_own_transform() {
    let original = Folder::acts().detector().surfaces()[3].material.clone();
    for transform in [None, Some(300), Some(-70)] {
        let folder = with_json(Folder::acts(), ACTS, |document| {
            let pipe = &mut document["entries"][3]["value"];
            pipe["transform"]["translation"] = json!([0, 0, 300]);
            if let Some(z) = transform {
                pipe["material"]["binUtility"]["transform"] = json!({"translation": [0, 0, z]});
            }
        });
        assert_eq!(folder.detector().surfaces()[3].material, original);
    }
}

#[test]
fn a_detector_of_modules_alone_and_a_map_beside_it_get_warnings_if_material_is_used() {
    let stock = Folder::acts().without("conditions.json");
    let mut stock = with_json(stock, ACTS, |it| it["entries"].as_array_mut().unwrap().truncate(3))
        .with("material-maps.root", "root");
    let notes = stock.notes();
    for words in ["no passive material", "writeLayer", "maps.root is not"] {
        assert!(notes.contains(words), "{notes}");
    }
    stock.source.uses_material = false;
    assert_eq!(stock.notes(), "");
}

#[test]
fn acts_json_named_as_csv_is_preferred_to_the_table_of_an_event() {
    let folder = Folder::acts()
        .without("conditions.json")
        .renaming("detectors.csv", "event000000003-detectors.csv")
        .renaming(ACTS, "detector.csv");
    assert_eq!(folder.detector().surfaces(), Folder::acts().detector().surfaces());
    let table = folder.without("detector.csv").detector();
    assert_eq!((table.surfaces().len(), table.has_material()), (3, false));
}

#[cfg(unix)]
#[test]
fn a_detector_and_its_material_may_come_through_a_pipe() {
    let maps = "small_material_maps.json";
    for (fixture, name) in
        [("acts", ACTS), ("acts", "detectors.csv"), ("detray", GEOMETRY), ("detray", maps)]
    {
        let mut folder = Folder::of(fixture);
        let (pipe, text) = (folder.path("pipe"), folder.text(name));
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        folder.source.material = (fixture == "detray").then(|| folder.path(maps));
        let mut read_from = |path| {
            let source = &mut folder.source;
            *if name == maps { &mut source.material } else { &mut source.detector } = Some(path);
            folder.detector()
        };
        let expected = read_from(pipe.with_file_name(name));
        std::thread::scope(|scope| {
            scope.spawn(|| std::fs::write(&pipe, gzip(&text)).unwrap());
            assert_eq!(read_from(pipe.clone()).surfaces(), expected.surfaces());
        });
    }
}
