//! The built-in solenoid.

use std::f64::consts::PI;

use super::{FieldAxis, FieldMap};

/// Its radius and half of its length, in mm.
const COIL: [f64; 2] = [1250.0, 2700.0];

/// The field at its centre, in tesla.
const CENTRAL: f64 = 2.0;

/// The points on half of a winding that are summed.
const POINTS: u32 = 128;

impl FieldMap {
    /// A thin coil in air around the built-in tracker, 2.5 m wide and 5.4 m long. It has 2 T at its
    /// centre, and the map reaches to r = 1.15 m and |z| = 3.3 m.
    pub fn solenoid() -> Self {
        let cosines = Vec::from_iter(
            (0..POINTS).map(|k| libm::cos(PI * (f64::from(k) + 0.5) / f64::from(POINTS))),
        );
        let scale = CENTRAL / biot_savart(&cosines, 0.0, 0.0)[1];
        let axes = [FieldAxis::new([0.0, 1150.0], 47), FieldAxis::new([-3300.0, 3300.0], 133)];
        let field = |[r, z, _]: [f64; 3]| biot_savart(&cosines, r, z).map(|it| it * scale);
        Self::new(&axes, field).expect("these nodes are sound")
    }
}

/// Br and Bz but for a factor. The integral along the coil has a closed form, and that around it is
/// a sum over the `cosines` of the azimuth.
fn biot_savart(cosines: &[f64], r: f64, z: f64) -> [f64; 3] {
    let [radius, half] = COIL;
    cosines.iter().fold([0.0; 3], |[radial, axial, _], cos| {
        let across2 = radius * radius + r * r - 2.0 * radius * r * cos;
        let [far, near] =
            [z + half, z - half].map(|along| (across2 + along * along).sqrt().recip());
        let cover = (z + half) * far - (z - half) * near;
        [radial + cos * (near - far), axial + (radius - r * cos) / across2 * cover, 0.0]
    })
}
