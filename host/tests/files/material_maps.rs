//! ACTS's `geometry-map.json` and `material-maps.json`, beside a detector of modules alone.

use helixfit::detector::{GeometryId, Material};
use serde_json::{Value, json};

use crate::folder::Folder;

fn file(entries: Vec<Value>) -> String {
    let header = json!({"format-version": 0, "value-identifier": "Material Surface Map"});
    json!({"Surfaces": {"acts-geometry-hierarchy-map": header, "entries": entries}}).to_string()
}

fn slab(thickness: f64) -> Value {
    json!({"material": [93.7, 465.2, 28.0855, 14.0, 8.29e-5], "thickness": thickness})
}

fn tube(layer: u64, thickness: Option<f64>) -> Value {
    let homogeneous = |it| json!({"type": "homogeneous", "data": [[slab(it)]]});
    json!({"volume": 2, "layer": layer, "value": {
        "type": "CylinderSurface",
        "bounds": {"type": "CylinderBounds", "values": [10 * layer, 500, std::f64::consts::PI, 0]},
        "transform": {"translation": null, "rotation": null},
        "material": thickness.map_or(json!({"type": "proto"}), homogeneous),
    }})
}

/// Two bins along z, of which the first is empty.
fn map(layer: u64, applied: bool) -> Value {
    let axis = json!({"value": "AxisZ", "bins": 2, "min": -500, "max": 500, "option": "open", "type": "equidistant"});
    json!({"volume": 2, "layer": layer, "value": {"material": {
        "type": "binned",
        "mapMaterial": applied,
        "binUtility": {"binningdata": [axis]},
        "data": [[{"material": null, "thickness": 9}, slab(3.0)]],
    }}})
}

fn folder(maps: Vec<Value>) -> Folder {
    let modules = |text: &str| {
        let mut document: Value = serde_json::from_str(text).unwrap();
        document["entries"].as_array_mut().unwrap().truncate(3);
        document.to_string()
    };
    let tubes = vec![
        tube(2, Some(1.0)),
        tube(3, Some(1.0)),
        tube(4, None),
        tube(6, Some(2.0)),
        tube(8, Some(2.0)),
    ];
    let stock = Folder::acts().without("conditions.json").edited("detector.json", modules);
    stock.with("geometry-map.json", file(tubes)).with("material-maps.json", file(maps))
}

#[test]
fn a_map_replaces_the_material_of_its_own_surface_and_odd_layers_are_never_met() {
    let folder = folder(vec![map(2, true), map(4, true), map(8, false)]);
    let detector = folder.detector();
    let thicknesses = |layer: u64| {
        let material: &Material = &detector.surface(GeometryId(2 << 56 | layer << 36))?.material;
        Some(
            [-100.0, 100.0].map(|z| {
                material.slab_at([0.0, z]).map_or(0.0, |it| material.slabs()[it].thickness)
            }),
        )
    };
    let (binned, kept) = (Some([0.0, 3.0]), Some([2.0; 2]));
    assert_eq!([2, 3, 4, 6, 8].map(thicknesses), [binned, None, binned, kept, kept]);
    assert_eq!(folder.notes(), "");
}

#[test]
fn a_map_without_a_surface_is_named_and_a_broken_or_doubled_one_is_refused() {
    assert!(folder(vec![map(10, true)]).notes().contains("surfaces that the detector lacks"));
    folder(vec![map(2, true), map(2, true)]).is_refused(&["given twice"]);
    let mut broken = map(2, true);
    broken["value"]["material"]["binUtility"]["binningdata"][0]["bins"] = json!(3);
    folder(vec![broken]).is_refused(&["axis 1 has 3 bins"]);
}
