//! Any detector as ACTS's JSON, such that reading it back gives the same detector.

use std::f64::consts::PI;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::FORMAT_VERSION;
use helixfit_model::detector::{
    ActsId, Detector, DiscOutline, MapAxis, Material, Outline, Sector, Shape, Slab, Surface,
};

/// How our files start, up to their first line end. ACTS indents its own.
pub fn first_line() -> String {
    let header = json!({"format-version": FORMAT_VERSION, "value-identifier": "surfaces"});
    format!(r#"{{"acts-geometry-hierarchy-map":{header},"entries":["#)
}

/// Writes one surface a line.
pub fn write(detector: &Detector, mut out: impl Write) -> io::Result<()> {
    write!(out, "{}", first_line())?;
    for (position, surface) in detector.surfaces().iter().enumerate() {
        let separator = if position == 0 { "" } else { "," };
        write!(out, "{separator}\n{}", entry(surface))?;
    }
    writeln!(out, "\n]}}")
}

fn entry(surface: &Surface) -> Value {
    let id = json!(ActsId::from(surface.id));
    let (class, bounds) = class_and_bounds(surface.shape);
    let mut value = json!({
        "type": class,
        "geo_id": id,
        "sensitive": surface.sensitive,
        "bounds": bounds,
        "transform": transform(surface),
    });
    if let Some(material) = material(surface) {
        value["material"] = material;
    }
    let mut entry = id;
    entry["value"] = value;
    entry
}

fn transform(surface: &Surface) -> Value {
    json!({"translation": surface.centre.as_slice(), "rotation": surface.axes.transpose().as_slice()})
}

fn class_and_bounds(shape: Shape) -> (&'static str, Value) {
    let bounds = |class: &str, values: &[f64]| json!({"type": class, "values": values});
    let cylinder = |radius, [low, high]: [f64; 2], sector: Sector| {
        let values = [radius, high.max(-low), sector.half_angle, sector.mean];
        let mut bounds = bounds("CylinderBounds", &values);
        if low != -high {
            bounds["ends"] = json!([low, high]);
        }
        ("CylinderSurface", bounds)
    };
    match shape {
        Shape::Plane(Outline::Rectangle { min, max }) => {
            ("PlaneSurface", bounds("RectangleBounds", [min, max].as_flattened()))
        }
        Shape::Plane(Outline::Trapezoid { half_widths: [low, high], half_length }) => {
            ("PlaneSurface", bounds("TrapezoidBounds", &[low, high, half_length, 0.0]))
        }
        Shape::Plane(Outline::Polygon(polygon)) => {
            ("PlaneSurface", bounds("ConvexPolygonBounds", polygon.corners().as_flattened()))
        }
        Shape::Plane(Outline::Ellipse { inner, outer, sector }) => {
            let values = [inner, outer, [sector.half_angle, sector.mean]];
            ("PlaneSurface", bounds("EllipseBounds", values.as_flattened()))
        }
        Shape::Cylinder { radius, ends } => cylinder(radius, ends, Sector::WHOLE),
        Shape::CylinderSector { radius, ends, sector } => cylinder(radius, ends, sector),
        Shape::DiscPart(DiscOutline::Sector { radii: [inner, outer], sector }) => {
            ("DiscSurface", bounds("RadialBounds", &[inner, outer, sector.half_angle, sector.mean]))
        }
        Shape::DiscPart(DiscOutline::Annulus { radii, azimuths, rotation, centre }) => {
            let values = [&radii[..], &azimuths, &[rotation], &centre].concat();
            ("DiscSurface", bounds("AnnulusBounds", &values))
        }
        Shape::DiscPart(DiscOutline::Trapezoid { half_widths, radii, azimuth }) => {
            let values = [half_widths, radii, [azimuth, 0.0]];
            ("DiscSurface", bounds("DiscTrapezoidBounds", values.as_flattened()))
        }
        Shape::Disc { radii: [inner, outer] } => {
            ("DiscSurface", bounds("RadialBounds", &[inner, outer, PI, 0.0]))
        }
        Shape::Wire { reach, half_length } | Shape::Straw { reach, half_length } => {
            let mut bounds = bounds("LineBounds", &[reach, half_length]);
            bounds["rod"] = json!(matches!(shape, Shape::Wire { .. }));
            ("StrawSurface", bounds)
        }
        _ => unreachable!("every shape of the model is listed here"),
    }
}

fn material(surface: &Surface) -> Option<Value> {
    let mut material = match &surface.material {
        Material::Vacuum => return None,
        Material::Homogeneous(one) => json!({"type": "homogeneous", "data": [[slab(one)]]}),
        Material::Map(map) => {
            let [first, second] = match surface.shape.whole() {
                Shape::Plane(_) => ["AxisX", "AxisY"],
                Shape::Cylinder { .. } => ["AxisRPhi", "AxisZ"],
                Shape::Disc { .. } => ["AxisR", "AxisPhi"],
                Shape::Wire { .. } | Shape::Straw { .. } => ["AxisR", "AxisZ"],
                _ => unreachable!("every shape of the model is listed here"),
            };
            let rows = map.slabs.chunks(map.axes[0].edges.len() - 1);
            json!({
                "type": "binned",
                "binUtility": {
                    "binningdata": [axis(first, &map.axes[0]), axis(second, &map.axes[1])],
                    "transform": transform(surface),
                },
                "data": rows.map(|row| row.iter().map(slab).collect()).collect::<Vec<Value>>(),
            })
        }
        _ => unreachable!("every material of the model is listed here"),
    };
    material["mapMaterial"] = json!(true);
    material["mappingType"] = json!("Default");
    Some(material)
}

fn axis(coordinate: &str, MapAxis { edges }: &MapAxis) -> Value {
    json!({
        "value": coordinate,
        "type": "arbitrary",
        "option": "open",
        "bins": edges.len() - 1,
        "min": edges.first(),
        "max": edges.last(),
        "boundaries": edges,
    })
}

fn slab(slab: &Slab) -> Value {
    let properties = [
        slab.radiation_length,
        slab.interaction_length,
        slab.atomic_mass,
        slab.atomic_number,
        slab.molar_density,
    ];
    json!({"material": properties, "thickness": slab.thickness})
}
