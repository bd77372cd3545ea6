//! The material of a surface in ACTS's JSON, homogeneous or binned.

use std::f64::consts::PI;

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
    #[serde(rename = "mapMaterial")]
    applied: Option<bool>,
}

impl GivenMaterial {
    /// Whether it only says how a map should be binned, and holds no material.
    pub fn is_proto(&self) -> bool {
        self.kind == "proto"
    }

    /// Whether ACTS, given it as a map, would put it on its surface.
    pub fn is_applied(&self) -> bool {
        self.applied != Some(false)
    }

    /// How its slabs contradict its binning, if they do.
    pub fn fault(&self) -> Option<String> {
        if !["binned", "homogeneous"].contains(&&*self.kind) {
            return None;
        }
        let rows = self.data.as_deref().unwrap_or_default();
        let axes = self.binning.as_ref().and_then(|it| it.axes.as_deref()).unwrap_or_default();
        let counts = [rows.first().map_or(0, Vec::len), rows.len()];
        if counts[0] == 0 || rows.iter().any(|row| row.len() != counts[0]) {
            return Some("its `data` is empty, or has rows of different lengths".into());
        }
        (0..2).find_map(|k| {
            let (count, axis) = (counts[k], axes.get(k).filter(|axis| axis.subdata.is_none()));
            let bins = if k < axes.len() { axis?.bins.unwrap_or(count) } else { 1 };
            if bins != count {
                return Some(format!("axis {} has {bins} bins, and `data` has {count}", k + 1));
            }
            let edges = axis?.edges(count);
            let ascend = edges.len() == count + 1 && edges.is_sorted_by(|a, b| a < b);
            (count > 1 && !ascend)
                .then(|| format!("axis {} has no ascending edges for its bins", k + 1))
        })
    }

    /// The material on a surface of this shape, or a warning that it cannot be used.
    pub fn on(&self, shape: Shape) -> Result<Material, String> {
        let rows = self.data.as_deref().unwrap_or_default();
        if let [row] = rows
            && let [CheckedSlab(slab)] = row.as_slice()
        {
            return Ok(slab.map_or(Material::Vacuum, Material::Homogeneous));
        }
        let map = self.binning.as_ref().and_then(|binning| binning.map(rows, shape.whole()));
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
    bins: Option<usize>,
    /// `closed` if it is periodic.
    option: Option<String>,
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
        // For each local coordinate: which axis of the data it is, its edges, and that axis's bins.
        let mut axes = [None, None];
        for (position, (axis, bins)) in given.iter().zip(counts).enumerate() {
            let (local, edges, bins) = axis.on(shape, bins)?;
            if axes[local].replace((position, edges, bins)).is_some() {
                return None;
            }
        }
        let unbinned = || (1, MapAxis { edges: vec![f64::MIN, f64::MAX] }, vec![0]);
        let [(position, first, across), (_, second, along)] =
            axes.map(|it| it.unwrap_or_else(unbinned));
        let slab = |i: usize, j: usize| if position == 0 { &rows[j][i] } else { &rows[i][j] };
        let slabs = along.iter().flat_map(|&j| across.iter().map(move |&i| slab(i, j).0));
        let slabs = slabs.map(|slab| slab.unwrap_or(Slab::EMPTY)).collect();
        Some(MaterialMap { axes: [first, second], slabs })
    }
}

impl Axis {
    fn edges(&self, bins: usize) -> Vec<f64> {
        self.boundaries.clone().unwrap_or_else(|| values::regular_edges(self.min, self.max, bins))
    }

    /// Which local coordinate this axis bins, its edges in that coordinate, and which of the data's
    /// bins lies between each two.
    fn on(&self, shape: Shape, bins: usize) -> Option<(usize, MapAxis, Vec<usize>)> {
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
        let (mut edges, mut order) = (self.edges(bins), Vec::from_iter(0..bins));
        if self.subdata.is_some() || edges.len() != bins + 1 || !edges.is_sorted() {
            return None;
        }
        // Beyond one end of a closed axis, ACTS takes the bin at the other. Ours are all open.
        let all_round = coordinate == "Phi" && edges[0] < 1e-4 - PI && edges[bins] > PI - 1e-4;
        if self.option.as_deref() == Some("closed") && bins > 1 && !all_round {
            let width = (edges[bins] - edges[0]) / bins as f64;
            edges = [&[edges[0] - width], &edges[..], &[edges[bins] + width]].concat();
            order = [&[bins - 1], &order[..], &[0]].concat();
        }
        let edges = edges.into_iter().map(|edge| edge * scale).collect();
        Some((local, MapAxis { edges }, order))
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
