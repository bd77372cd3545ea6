//! Checks on the numbers that describe a surface, the same for every format.
//!
//! The JSON readers make them while they parse, so that a fault has a line.

use nalgebra::Matrix3;

use helixfit_model::detector::Slab;

/// Admits a rotation that was printed with five digits.
const ROTATION_TOLERANCE: f64 = 1e-4;

pub fn rotation(axes: Matrix3<f64>) -> Result<Matrix3<f64>, String> {
    let excess = axes.transpose() * axes - Matrix3::identity();
    if !excess.iter().all(|element| element.abs() <= ROTATION_TOLERANCE) {
        Err("the rotation is not one: its axes are not orthogonal unit vectors".into())
    } else if axes.determinant() < 0.0 {
        Err("the rotation is not one: it is a reflection".into())
    } else {
        Ok(axes)
    }
}

/// A slab from its thickness and X0, L0, A, Z and molar density; none if it is vacuum.
///
/// JSON has no infinity, so the radiation length of vacuum is written `null`.
pub fn slab(thickness: f64, properties: [Option<f64>; 5]) -> Result<Option<Slab>, String> {
    let [x0, l0, a, z, density] = properties.map(|value| value.unwrap_or(0.0));
    if [thickness, x0, z, density].iter().any(|&value| value < 0.0) {
        return Err("the material has a negative thickness, X0, Z or density".into());
    }
    if thickness == 0.0 || properties[0].is_none() || (z == 0.0 && density == 0.0) {
        return Ok(None);
    }
    if x0 == 0.0 || z == 0.0 {
        return Err("the material has a density, but its X0 or Z is zero".into());
    }
    Ok(Some(Slab {
        thickness,
        radiation_length: x0,
        interaction_length: l0,
        atomic_mass: a,
        atomic_number: z,
        molar_density: density,
    }))
}

/// The first `N` of the numbers that give a shape's bounds.
pub fn leading<const N: usize>(values: &[f64]) -> Result<[f64; N], String> {
    let too_few = || format!("the bounds have {} values, and need {N}", values.len());
    values.first_chunk().copied().ok_or_else(too_few)
}

/// The edges of bins of equal width.
pub fn regular_edges(low: f64, high: f64, bins: usize) -> Vec<f64> {
    (0..=bins).map(|edge| low + (high - low) * edge as f64 / bins as f64).collect()
}
