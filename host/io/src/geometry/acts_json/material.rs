//! The material of a surface in ACTS's JSON, homogeneous or binned.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::geometry::values;
use helixfit_model::detector::{MapAxis, Material, MaterialMap, Shape, Slab};
use helixfit_model::error::quoted;

#[derive(Deserialize)]
pub struct GivenMaterial {
    #[serde(rename = "type")]
    kind: String,
    /// A row for each bin of the second axis, with a slab for each bin of the first.
    data: Option<Vec<Vec<CheckedSlab>>>,
    #[serde(rename = "binUtility")]
    binning: Option<Binning>,
}

impl GivenMaterial {
    /// The material on a surface of this shape, or a warning that it cannot be used.
    pub fn on(&self, shape: Shape) -> Result<Material, String> {
        let rows = self.data.as_deref().unwrap_or_default();
        if let [row] = rows
            && let [CheckedSlab(slab)] = row.as_slice()
        {
            return Ok(slab.map_or(Material::Vacuum, Material::Homogeneous));
        }
        let map = self.binning.as_ref().and_then(|binning| binning.map(rows, shape));
        map.map(|map| Material::Map(Box::new(map))).ok_or_else(|| {
            let kind = quoted(&self.kind);
            format!("material of type {kind} is not used: it has no slabs in the local coordinates")
        })
    }
}

/// ACTS looks a bin up in the surface's own frame, and ignores the binning's `transform`.
#[derive(Deserialize)]
struct Binning {
    #[serde(rename = "binningdata")]
    axes: Option<Vec<Axis>>,
}

#[derive(Deserialize)]
struct Axis {
    /// The coordinate: `AxisPhi`, say, or `binPhi` in older versions.
    value: String,
    min: f64,
    max: f64,
    boundaries: Option<Vec<f64>>,
    subdata: Option<IgnoredAny>,
}

impl Binning {
    fn map(&self, rows: &[Vec<CheckedSlab>], shape: Shape) -> Option<MaterialMap> {
        let counts = [rows.first()?.len(), rows.len()];
        let given = self.axes.as_deref()?;
        let rectangular = counts[0] > 0 && rows.iter().all(|row| row.len() == counts[0]);
        if !rectangular || !(given.len() == 2 || (given.len() == 1 && counts[1] == 1)) {
            return None;
        }
        let mut axes = [None, None];
        let mut transposed = false;
        for (position, (axis, bins)) in given.iter().zip(counts).enumerate() {
            let (local, edges) = axis.on(shape, bins)?;
            transposed = local != position;
            if axes[local].replace(edges).is_some() {
                return None;
            }
        }
        let slab = |first: usize, second: usize| rows[second][first].0.unwrap_or(Slab::EMPTY);
        let [across, along] = if transposed { [counts[1], counts[0]] } else { counts };
        let bins = (0..along).flat_map(|j| (0..across).map(move |i| (i, j)));
        Some(MaterialMap {
            axes: axes.map(|axis| axis.unwrap_or(MapAxis { edges: vec![f64::MIN, f64::MAX] })),
            slabs: bins.map(|(i, j)| if transposed { slab(j, i) } else { slab(i, j) }).collect(),
        })
    }
}

impl Axis {
    /// Which local coordinate this axis bins, and its edges in that coordinate.
    fn on(&self, shape: Shape, bins: usize) -> Option<(usize, MapAxis)> {
        let coordinate = self.value.trim_start_matches("Axis").trim_start_matches("bin");
        let (local, scale) = match (shape, coordinate) {
            (Shape::Cylinder { radius, .. }, "Phi") => (0, radius),
            (Shape::Plane(_), "X")
            | (Shape::Cylinder { .. }, "RPhi")
            | (Shape::Disc { .. } | Shape::Wire { .. } | Shape::Straw { .. }, "R") => (0, 1.0),
            (Shape::Plane(_), "Y")
            | (Shape::Cylinder { .. } | Shape::Wire { .. } | Shape::Straw { .. }, "Z")
            | (Shape::Disc { .. }, "Phi") => (1, 1.0),
            _ => return None,
        };
        let edges = self
            .boundaries
            .clone()
            .unwrap_or_else(|| values::regular_edges(self.min, self.max, bins));
        let sound = self.subdata.is_none() && edges.len() == bins + 1 && edges.is_sorted();
        let edges = edges.into_iter().map(|edge| edge * scale).collect();
        sound.then_some((local, MapAxis { edges }))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "GivenSlab")]
struct CheckedSlab(Option<Slab>);

#[derive(Deserialize)]
struct GivenSlab {
    material: Option<Vec<Option<f64>>>,
    thickness: f64,
}

impl TryFrom<GivenSlab> for CheckedSlab {
    type Error = String;

    fn try_from(slab: GivenSlab) -> Result<Self, String> {
        let Some(properties) = slab.material else { return Ok(Self(None)) };
        let properties =
            properties.first_chunk().ok_or("a material needs X0, L0, A, Z and density")?;
        values::slab(slab.thickness, *properties).map(Self)
    }
}
