//! A silicon tracker for a collider: pixels, short strips and long strips, in barrels and endcaps.
//!
//! Each layer is a set of flat modules, which overlap in azimuth, and a carbon support behind them.

use std::f64::consts::{PI, TAU};

use nalgebra::{Matrix3, Vector3};

use crate::detector::{ActsId, Detector, GeometryId, Material, Outline, Shape, Slab, Surface};

/// Modules of one kind. They fill three volumes: the endcap at −z, the barrel, the endcap at +z.
struct Subsystem {
    barrel_volume: u64,
    /// The size of a cell in loc0 and loc1.
    pitch: [f64; 2],
    /// The radius of each barrel layer and its number of staves.
    barrels: &'static [(f64, u64)],
    barrel_half_length: f64,
    /// |z| of each disc.
    discs: &'static [f64],
    /// The inner and outer radius of each ring of a disc, and its number of modules.
    rings: &'static [([f64; 2], u64)],
}

const SUBSYSTEMS: [Subsystem; 3] = [
    Subsystem {
        barrel_volume: 3,
        pitch: [0.05, 0.05],
        barrels: &[(32.0, 14), (68.0, 24), (114.0, 32), (170.0, 40)],
        barrel_half_length: 480.0,
        discs: &[560.0, 680.0, 820.0, 980.0, 1180.0, 1420.0, 1700.0],
        rings: &[([36.0, 190.0], 20)],
    },
    Subsystem {
        barrel_volume: 6,
        pitch: [0.08, 1.2],
        barrels: &[(250.0, 36), (360.0, 44), (500.0, 52), (660.0, 60)],
        barrel_half_length: 1120.0,
        discs: &[1280.0, 1540.0, 1840.0, 2180.0, 2560.0, 2960.0],
        rings: &[([210.0, 460.0], 24), ([455.0, 700.0], 32)],
    },
    Subsystem {
        barrel_volume: 9,
        pitch: [0.12, 10.8],
        barrels: &[(830.0, 64), (1020.0, 72)],
        barrel_half_length: 1120.0,
        discs: &[1310.0, 1570.0, 1870.0, 2210.0, 2590.0, 2990.0],
        rings: &[([710.0, 1040.0], 40)],
    },
];

const MODULES_PER_STAVE: u64 = 8;
/// Staves are turned about their axis by this angle, so that their edges pass each other.
const TILT: f64 = 0.08;
/// A module's width over the width that would just close its ring.
const OVERLAP: f64 = 1.08;
/// The step in z between the modules of a disc that overlap.
const STAGGER: f64 = 2.0;
/// The gap between a layer's modules and its support.
const CLEARANCE: f64 = 3.0;

/// 0.32% of a radiation length.
const SENSOR: Slab = Slab::silicon(0.3);
/// Carbon of 1.7 g/cm³, which stands for supports, cooling and cables: 1.15% of a radiation length.
const SUPPORT: Slab = Slab {
    thickness: 2.9,
    radiation_length: 251.2,
    interaction_length: 504.7,
    atomic_mass: 12.011,
    atomic_number: 6.0,
    molar_density: 1.4154e-4,
};
/// Beryllium: 0.23% of a radiation length.
const PIPE_WALL: Slab = Slab {
    thickness: 0.8,
    radiation_length: 352.8,
    interaction_length: 421.0,
    atomic_mass: 9.0122,
    atomic_number: 4.0,
    molar_density: 2.0506e-4,
};
const PIPE: Shape = Shape::Cylinder { radius: 22.0, ends: [-3000.0, 3000.0] };

/// A beam pipe, ten barrel layers from r = 32 to 1020 mm, and endcaps that reach |η| = 3.
pub fn tracker() -> Detector {
    let mut surfaces = vec![passive(ActsId::module(1, 2, 0), 0.0, PIPE, PIPE_WALL)];
    for subsystem in &SUBSYSTEMS {
        subsystem.add_endcap(subsystem.barrel_volume - 1, -1.0, &mut surfaces);
        subsystem.add_barrel(&mut surfaces);
        subsystem.add_endcap(subsystem.barrel_volume + 1, 1.0, &mut surfaces);
    }
    Detector::new(surfaces).expect("modules are numbered within their layers")
}

/// The σ of a position that is known only to lie within one cell.
pub(super) fn resolution(module: GeometryId) -> [f64; 2] {
    let subsystem = &SUBSYSTEMS[(ActsId::from(module).volume as usize).saturating_sub(2) / 3];
    subsystem.pitch.map(|pitch| pitch / 12_f64.sqrt())
}

impl Subsystem {
    fn add_barrel(&self, surfaces: &mut Vec<Surface>) {
        let half_length = self.barrel_half_length / MODULES_PER_STAVE as f64;
        for (&(radius, staves), layer) in self.barrels.iter().zip(layer_numbers()) {
            let id = |number| ActsId::module(self.barrel_volume, layer, number);
            let half_width = half_width(radius, staves);
            let outline = Outline::Rectangle {
                min: [-half_width, -half_length],
                max: [half_width, half_length],
            };
            for stave in 0..staves {
                let azimuth = TAU * stave as f64 / staves as f64;
                let normal = outward(azimuth + TILT);
                let axes =
                    Matrix3::from_columns(&[Vector3::z().cross(&normal), Vector3::z(), normal]);
                for place in 0..MODULES_PER_STAVE {
                    let z = (2 * place + 1) as f64 * half_length - self.barrel_half_length;
                    let centre = radius * outward(azimuth) + z * Vector3::z();
                    surfaces.push(module(
                        id(1 + stave * MODULES_PER_STAVE + place),
                        centre,
                        axes,
                        outline,
                    ));
                }
            }
            let support = Shape::Cylinder {
                radius: (radius + half_width * libm::sin(TILT) + CLEARANCE).ceil(),
                ends: [-self.barrel_half_length, self.barrel_half_length],
            };
            surfaces.push(passive(id(0), 0.0, support, SUPPORT));
        }
    }

    /// Module by module through all discs, which is the order in which a file packs best.
    fn add_endcap(&self, volume: u64, side: f64, surfaces: &mut Vec<Surface>) {
        let discs = || self.discs.iter().zip(layer_numbers());
        let mut number = 0;
        for (ring, &([inner, outer], modules)) in self.rings.iter().enumerate() {
            let outline = Outline::Trapezoid {
                half_widths: [inner, outer].map(|radius| half_width(radius, modules)),
                half_length: (outer - inner) / 2.0,
            };
            for place in 0..modules {
                number += 1;
                let radial = outward(TAU * (place as f64 + 0.5) / modules as f64);
                let axes =
                    Matrix3::from_columns(&[radial.cross(&Vector3::z()), radial, Vector3::z()]);
                let setback = STAGGER * (2 * ring as u64 + place % 2) as f64;
                surfaces.extend(discs().map(|(z, layer)| {
                    let centre =
                        radial * (inner + outer) / 2.0 + side * (z - setback) * Vector3::z();
                    module(ActsId::module(volume, layer, number), centre, axes, outline)
                }));
            }
        }
        let support =
            Shape::Disc { radii: [self.rings[0].0[0], self.rings[self.rings.len() - 1].0[1]] };
        surfaces.extend(discs().map(|(z, layer)| {
            passive(ActsId::module(volume, layer, 0), side * (z + CLEARANCE), support, SUPPORT)
        }));
    }
}

/// ACTS gives the even numbers to layers that measure.
fn layer_numbers() -> impl Iterator<Item = u64> {
    (2..).step_by(2)
}

/// Of each of so many modules around a circle, in whole tenths of a millimetre.
fn half_width(radius: f64, modules: u64) -> f64 {
    (10.0 * OVERLAP * radius * libm::tan(PI / modules as f64)).ceil() / 10.0
}

fn outward(azimuth: f64) -> Vector3<f64> {
    Vector3::new(libm::cos(azimuth), libm::sin(azimuth), 0.0)
}

fn module(id: GeometryId, centre: Vector3<f64>, axes: Matrix3<f64>, outline: Outline) -> Surface {
    let (shape, material) = (Shape::Plane(outline), Material::Homogeneous(SENSOR));
    Surface { id, centre, axes, shape, sensitive: true, material }
}

fn passive(id: GeometryId, z: f64, shape: Shape, slab: Slab) -> Surface {
    let (centre, axes) = (Vector3::new(0.0, 0.0, z), Matrix3::identity());
    Surface { id, centre, axes, shape, sensitive: false, material: Material::Homogeneous(slab) }
}
