//! detray's homogeneous material and its material maps.

use foldhash::HashMap;
use std::path::Path;

use serde::Deserialize;

use super::schema::{GivenSurface, Volume};
use crate::geometry::draft::Draft;
use crate::geometry::recognise::Format;
use crate::geometry::values;
use crate::{Error, Remedy, json};
use helixfit_model::detector::{MapAxis, Material, MaterialMap, Shape, Slab};

/// Material by the index of its volume and the position of its surface there.
type Materials = HashMap<(u64, usize), Material>;

/// Adds what a file holds to `materials`.
pub fn read(
    path: &Path,
    volumes: &[Volume],
    materials: &mut Materials,
    draft: &mut Draft,
) -> Result<(), Error> {
    let format = Format::of(path)?;
    if format != Format::DetrayMaterial {
        return Err(Error::new(path, format!("this is {}, not detray's material", format.name()))
            .advise("name a …_homogeneous_material.json or a …_material_maps.json"));
    }
    let file: File = json::read(path, "detray's material")?;
    let Some(data) = file.data else { return Ok(()) };

    let volumes: HashMap<_, _> = volumes.iter().map(|volume| (volume.index, volume)).collect();
    let misfit = |(volume, position), fault: &str| {
        Error::new(path, format!("surface {position} of volume {volume} {fault}"))
            .ask_for(Remedy::Material, "name the material that goes with this geometry")
    };
    let mut assign = |place: (u64, usize), material: &mut dyn FnMut(&GivenSurface) -> Material| {
        let surface = volumes.get(&place.0).and_then(|volume| volume.surfaces.get(place.1));
        let surface = surface.ok_or_else(|| misfit(place, "is not in the geometry"))?;
        match materials.insert(place, material(surface)) {
            Some(_) => Err(misfit(place, "is given material twice")),
            None => Ok(()),
        }
    };

    for volume in data.volumes {
        let lists = [volume.surface_material, volume.material_slabs, volume.material_rods];
        for CheckedSlab { surface, slab } in lists.into_iter().flatten().flatten() {
            let material = slab.map_or(Material::Vacuum, Material::Homogeneous);
            assign((volume.volume_link, surface), &mut |_| material.clone())?;
        }
    }
    for volume in data.grids {
        for grid in volume.grid_data {
            if grid.map.is_none() {
                draft.remark(grid.unusable());
                continue;
            }
            assign((volume.volume_link, grid.owner), &mut |surface| {
                grid.on(surface).unwrap_or_else(|| {
                    draft.remark(grid.unusable());
                    Material::Vacuum
                })
            })?;
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct File {
    data: Option<Data>,
}

#[derive(Deserialize)]
struct Data {
    #[serde(default)]
    volumes: Vec<VolumeSlabs>,
    #[serde(default)]
    grids: Vec<VolumeGrids>,
}

#[derive(Deserialize)]
struct VolumeSlabs {
    volume_link: u64,
    surface_material: Option<Vec<CheckedSlab>>,
    material_slabs: Option<Vec<CheckedSlab>>,
    material_rods: Option<Vec<CheckedSlab>>,
}

#[derive(Deserialize)]
#[serde(try_from = "GivenSlab")]
struct CheckedSlab {
    surface: usize,
    slab: Option<Slab>,
}

#[derive(Deserialize)]
struct GivenSlab {
    surface_idx: usize,
    thickness: f64,
    material: Substance,
}

#[derive(Deserialize)]
struct Substance {
    params: [Option<f64>; 7],
}

impl TryFrom<GivenSlab> for CheckedSlab {
    type Error = String;

    fn try_from(given: GivenSlab) -> Result<Self, String> {
        let [x0, l0, a, z, _mass_density, molar_density, _state] = given.material.params;
        let slab = values::slab(given.thickness, [x0, l0, a, z, molar_density])?;
        Ok(Self { surface: given.surface_idx, slab })
    }
}

#[derive(Deserialize)]
struct VolumeGrids {
    volume_link: u64,
    #[serde(default)]
    grid_data: Vec<Grid>,
}

#[derive(Deserialize)]
#[serde(try_from = "GivenGrid")]
struct Grid {
    owner: usize,
    kind: u64,
    /// In detray's frame. None unless it has two axes.
    map: Option<MaterialMap>,
}

impl Grid {
    const R_PHI: u64 = 0;
    const X_Y: u64 = 1;
    const PHI_Z: u64 = 3;
    const RPHI_Z: u64 = 4;

    /// The map in our frame of this surface, if it is binned in that surface's coordinates.
    fn on(&self, surface: &GivenSurface) -> Option<Material> {
        let loc0_scale = match (self.kind, surface.shapes().next()?.whole()) {
            (Self::R_PHI, Shape::Disc { .. }) | (Self::X_Y, Shape::Plane(_)) => 1.0,
            (Self::RPHI_Z, Shape::Cylinder { .. }) => 1.0,
            (Self::PHI_Z, Shape::Cylinder { radius, .. }) => radius,
            _ => return None,
        };
        let mut map = self.map.clone()?;
        map.axes[0].edges.iter_mut().for_each(|edge| *edge *= loc0_scale);
        Some(Material::Map(Box::new(map)))
    }

    fn unusable(&self) -> String {
        format!("a material map of grid type {} is not used", self.kind)
    }
}

#[derive(Deserialize)]
struct GivenGrid {
    owner_link: usize,
    grid_link: GridLink,
    axes: Vec<Axis>,
    bins: Vec<Bin>,
}

#[derive(Deserialize)]
struct GridLink {
    #[serde(rename = "type")]
    kind: u64,
}

#[derive(Deserialize)]
struct Axis {
    bounds: u64,
    binning: u64,
    bins: usize,
    edges: Vec<f64>,
}

#[derive(Deserialize)]
struct Bin {
    loc_index: Vec<usize>,
    #[serde(default)]
    content: Vec<CheckedSlab>,
}

impl TryFrom<GivenGrid> for Grid {
    type Error = String;

    fn try_from(grid: GivenGrid) -> Result<Self, String> {
        let map = match grid.axes.as_slice() {
            [first, second] => Some(map([first, second], &grid.bins)?),
            _ => None,
        };
        Ok(Self { owner: grid.owner_link, kind: grid.grid_link.kind, map })
    }
}

fn map([first, second]: [&Axis; 2], bins: &[Bin]) -> Result<MaterialMap, String> {
    // detray lists every bin, so the file's own size bounds what is allocated here.
    let count = first.bins.saturating_mul(second.bins);
    if count == 0 || count > bins.len() {
        let (across, along, listed) = (first.bins, second.bins, bins.len());
        return Err(format!("a map of {across} × {along} bins lists {listed} of them"));
    }
    let mut slabs = vec![Slab::EMPTY; count];
    for bin in bins {
        let &[i, j] = bin.loc_index.as_slice() else {
            return Err("a bin needs two indices".into());
        };
        if let (Some(i), Some(j)) = (first.bin(i)?, second.bin(j)?) {
            let slab = bin.content.first().and_then(|content| content.slab);
            slabs[i + first.bins * j] = slab.unwrap_or(Slab::EMPTY);
        }
    }
    Ok(MaterialMap { axes: [first.binning()?, second.binning()?], slabs })
}

impl Axis {
    const OPEN: u64 = 0;
    const REGULAR: u64 = 0;

    /// Our bin for detray's index. An open axis has one more bin at each end, for what lies outside.
    fn bin(&self, index: usize) -> Result<Option<usize>, String> {
        let margin = usize::from(self.bounds == Self::OPEN);
        if index >= self.bins + 2 * margin {
            return Err(format!("bin {index} is beyond an axis of {} bins", self.bins));
        }
        Ok(index.checked_sub(margin).filter(|&bin| bin < self.bins))
    }

    fn binning(&self) -> Result<MapAxis, String> {
        let edges: Vec<f64> = match *self.edges.as_slice() {
            [low, high] if self.binning == Self::REGULAR => {
                values::regular_edges(low, high, self.bins)
            }
            _ => self.edges.clone(),
        };
        if edges.len() == self.bins + 1 && edges.is_sorted() {
            Ok(MapAxis { edges })
        } else {
            Err(format!("the edges of an axis do not make {} ascending bins", self.bins))
        }
    }
}
