//! ACTS's and detray's detectors, in our frames.

use std::f64::consts::PI;

use helixfit::detector::{Detector, GeometryId, Material, Shape, Surface};
use helixfit::event::Coordinate;
use nalgebra::Vector3;

use crate::folder::*;

const GEOMETRY: &str = "small_geometry.json";
const HOMOGENEOUS: &str = "small_homogeneous_material.json";
const MAPS: &str = "small_material_maps.json";

fn thickness_at(surface: &Surface, local: [f64; 2]) -> f64 {
    surface.material.slabs()[surface.material.slab_at(local).unwrap()].thickness
}

fn surface(detector: &Detector, id: u64) -> &Surface {
    detector.surface(GeometryId(id)).unwrap()
}

#[test]
fn acts_json_is_preferred_and_its_table_has_the_same_modules() {
    let json = Folder::acts().detector();
    let table = Folder::acts().without("detector.json").detector();
    assert_eq!((json.surfaces().len(), table.surfaces().len()), (4, 3));
    for (full, bare) in json.surfaces().iter().zip(table.surfaces()) {
        assert_eq!(Surface { material: Material::Vacuum, ..full.clone() }, *bare);
        assert_eq!(full.axes.column(0), Vector3::y());
        assert_eq!(thickness_at(full, [0.0; 2]), 0.3);
    }
}

#[test]
fn acts_material_binned_in_z_alone_varies_with_loc1() {
    let detector = Folder::acts().detector();
    let pipe = &detector.surfaces()[3];
    assert_eq!([[9.0, -1.0], [-9.0, 1.0]].map(|local| thickness_at(pipe, local)), [0.5, 0.75]);
}

#[test]
fn material_that_we_cannot_use_gets_a_note() {
    let (dataset, _) = Folder::acts().replacing("detector.json", "binZ", "binEta").read().unwrap();
    assert!(dataset.notes()[0].contains("`binned` is not used"), "{:?}", dataset.notes());
}

#[test]
fn detray_gives_axes_as_columns_and_material_by_position() {
    let detector = Folder::of("detray").detector();
    assert_eq!(surface(&detector, 22).axes.column(2), Vector3::x());
    assert_eq!(surface(&detector, 22).material.slabs()[0].molar_density, 8.2925e-5);
    assert_eq!(surface(&detector, 25).shape, Shape::Wire { reach: 10.0, half_length: 250.0 });
    assert_eq!(thickness_at(surface(&detector, 25), [0.0; 2]), 0.015);
}

#[test]
fn detray_surfaces_are_also_known_by_their_source() {
    assert_eq!(Folder::of("detray").event().tracks[0].measurements[0].surface, GeometryId(22));
}

#[test]
fn azimuth_on_a_detray_cylinder_becomes_arc_length() {
    let track = &Folder::of("detray").event().tracks[0];
    assert_eq!(
        track.measurements[1].coordinates[0],
        Some(Coordinate { value: 50.0, variance: 2500.0 })
    );
    let seed = track.seed.unwrap();
    assert_eq!((seed.parameters[0], seed.variances[0]), (100.0, 1e4));
    let detector = Folder::of("detray").detector();
    let Material::Map(map) = &surface(&detector, 10).material else { panic!("no map") };
    assert_eq!(map.axes[0].edges, [-40.0 * PI, 0.0, 40.0 * PI]);
}

#[test]
fn coinciding_portals_are_met_once_with_the_inner_volumes_material() {
    let detector = Folder::of("detray").detector();
    let met = |local| -> Vec<_> {
        let portals =
            detector.surfaces().iter().filter(|it| !it.sensitive && it.shape.contains(local));
        portals.map(|portal| thickness_at(portal, local)).collect()
    };
    assert_eq!([[1.0, -200.0], [1.0, 50.0], [-1.0, 200.0]].map(met), [[2.0], [6.0], [3.0]]);
}

#[test]
fn an_unsupported_frame_is_a_note_until_it_is_measured_on() {
    let (dataset, _) = Folder::of("detray").read().unwrap();
    assert!(dataset.notes()[0].contains("cuboid"));
    let folder =
        Folder::of("detray").replacing("event000000000-measurements.csv", "2,25,", "2,26,");
    folder.is_refused(&["line 4", "cuboid", "local frame"]);
}

#[test]
fn detrays_old_keys_mean_the_same() {
    let old = Folder::of("detray")
        .edited(GEOMETRY, |text| text.replace("identifier", "barcode"))
        .replacing(
            GEOMETRY,
            r#""masks": [{"shape": 5, "boundaries": [30, 40]}]"#,
            r#""mask": {"shape": 5, "boundaries": [30, 40]}"#,
        )
        .replacing(HOMOGENEOUS, "surface_material", "material_slabs");
    assert_eq!(old.detector().surfaces(), Folder::of("detray").detector().surfaces());
}

#[test]
fn a_named_material_file_is_the_only_one_read_and_may_be_empty() {
    let empty = r#"{"header": {"common": {"tag": "material_maps"}}, "data": null}"#;
    let mut folder = Folder::of("detray").with(MAPS, empty);
    folder.source.material = Some(folder.path(MAPS));
    assert!(!folder.detector().has_material());
}

#[test]
fn a_material_file_that_a_failed_export_left_empty_is_refused() {
    Folder::of("detray").with(HOMOGENEOUS, "").is_refused(&[HOMOGENEOUS, "not detray's material"]);
}

#[test]
fn material_of_another_geometry_is_refused() {
    let folder =
        Folder::of("detray").replacing(HOMOGENEOUS, r#""surface_idx": 2"#, r#""surface_idx": 70"#);
    folder.is_refused(&[HOMOGENEOUS, "surface 70 of volume 0 is not in the geometry"]);
}

#[test]
fn a_detector_too_large_to_be_held_unexamined_is_the_same() {
    for (fixture, name) in [("acts", "detector.json"), ("detray", GEOMETRY)] {
        let large =
            Folder::of(fixture).edited(name, |text| text.to_owned() + &" ".repeat(33 << 20));
        assert_eq!(large.detector().surfaces(), Folder::of(fixture).detector().surfaces());
    }
}

#[test]
fn two_detectors_in_a_folder_call_for_a_choice() {
    let folder = Folder::of("detray");
    let copy = folder.text(GEOMETRY);
    folder.with("other.json", copy).is_refused(&["other.json", GEOMETRY, "choose one"]);
}
