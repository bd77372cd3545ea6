//! The whole of a map that is given for one side of its planes of symmetry.
//!
//! The main component is even. Each other one is odd in its own coordinate and in the main one's, as
//! in a solenoid or a dipole, whose field is then still free of divergence and of curl.

use std::path::Path;

use helixfit_model::field::{FieldAxis, FieldMap};

use super::{Nodes, invalid};
use crate::Error;

pub(super) fn completed(part: &Nodes, path: &Path) -> Result<Nodes, Error> {
    let is_flat = part.axes.len() == 2;
    let is_mirrored = |k: usize| {
        let axis = part.axes[k];
        axis.ends[0].abs() < 1e-4 * axis.spacing() && !(is_flat && k == 0)
    };
    if !(0..part.axes.len()).any(is_mirrored) {
        return Err(Error::new(
            path,
            "none of x, y and z starts at 0, so there is nothing to mirror",
        ));
    }
    let whole = |(k, &axis): (usize, &FieldAxis)| match is_mirrored(k) {
        true => FieldAxis::new([-axis.ends[1], axis.ends[1]], 2 * axis.nodes - 1),
        false => axis,
    };
    let axes = Vec::from_iter(part.axes.iter().enumerate().map(whole));
    let count = FieldMap::count(&axes).map_err(|cause| invalid(path, &cause))?;

    let weight = |k: usize| part.rows.iter().map(|row| f64::from(row[k]).powi(2)).sum::<f64>();
    let strongest = (0..3).max_by(|&a, &b| weight(a).total_cmp(&weight(b)));
    let main = strongest.filter(|_| !is_flat).unwrap_or(1);
    let row = |mut index: usize| {
        let (mut source, mut stride, mut signs) = (0, 1, [1.0; 4]);
        for (k, (axis, given)) in axes.iter().zip(&part.axes).enumerate() {
            let (number, zero) = (index % axis.nodes, axis.nodes - given.nodes);
            let odd =
                (0..3).filter(|&other| number < zero && other != main && (k == main || k == other));
            odd.for_each(|other| signs[other] = -signs[other]);
            source += stride * number.abs_diff(zero);
            (index, stride) = (index / axis.nodes, stride * given.nodes);
        }
        std::array::from_fn(|k| signs[k] * part.rows[source][k])
    };
    Ok(Nodes { rows: (0..count).map(row).collect(), axes })
}
