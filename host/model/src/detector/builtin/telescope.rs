//! A row of silicon planes in a test beam.

use nalgebra::Vector3;

use crate::detector::{ActsId, Detector, Outline, Slab, Surface};

const PLANES: u64 = 10;
const SPACING: f64 = 100.0;
const HALF_SIZE: f64 = 500.0;
const THICKNESS: f64 = 0.3;

pub(super) const RESOLUTION: [f64; 2] = [0.01, 0.01];

/// Ten square silicon planes across the x axis, at x = 100 to 1000 mm. loc0 is y and loc1 is z.
pub fn telescope() -> Detector {
    let outline = Outline::Rectangle { min: [-HALF_SIZE; 2], max: [HALF_SIZE; 2] };
    let plane = |number: u64| {
        let (id, centre) =
            (ActsId::module(1, 2 * number, 1), Vector3::x() * SPACING * number as f64);
        Surface::plane(id, centre, [Vector3::y(), Vector3::z()], outline)
            .made_of(Slab::silicon(THICKNESS))
    };
    Detector::new((1..=PLANES).map(plane).collect()).expect("each plane is its own layer")
}
