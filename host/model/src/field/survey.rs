//! What the kernels must know of a map as a whole.

use nalgebra::Vector3;

use super::FieldAxis;

/// Between three of a step's look-ups, the field may depart from a straight line by half of this
/// share of its greatest strength.
const FEATURE: f32 = 0.01;

/// No step is longer, in mm.
const LONGEST: f64 = 1000.0;

#[derive(Clone, Copy)]
pub(super) struct Survey {
    pub main: Vector3<f64>,
    pub strongest: f64,
    pub longest_step: f64,
}

impl Survey {
    /// From one row for each node.
    pub fn of(axes: &[FieldAxis], rows: &[[f32; 4]]) -> Self {
        let (mut strongest, mut sum, mut weights) = (0.0_f64, Vector3::zeros(), [0.0; 2]);
        for row in rows {
            let field = Vector3::new(row[0], row[1], row[2]).cast::<f64>();
            let strength = field.norm();
            strongest = strongest.max(strength);
            sum += field * strength;
            weights = [weights[0] + strength, weights[1] + strength * strength];
        }
        // Around the axis, Br adds up to nothing.
        let sum = if axes.len() == 2 { Vector3::z() * sum.y } else { sum };
        let has_direction = sum.norm() > 0.5 * weights[1];
        let main = if has_direction { sum / weights[0] } else { Vector3::zeros() };

        let (mut longest_step, mut stride) = (LONGEST, 1);
        for axis in axes {
            let bends =
                |apart| bends(rows, [stride, axis.nodes], apart, FEATURE * strongest as f32);
            // A step looks the field up at its ends and in its middle.
            let length = |apart: usize| 2.0 * apart as f64 * axis.spacing();
            let mut apart = 1;
            let is_smooth = !bends(apart);
            while is_smooth && length(apart) < longest_step && !bends(2 * apart) {
                apart *= 2;
            }
            longest_step = longest_step.min(length(apart));
            stride *= axis.nodes;
        }
        Self { main, strongest, longest_step }
    }
}

/// Whether any second difference of nodes that are so far `apart` exceeds `limit`, along an axis whose
/// `nodes` lie `stride` rows from each other.
fn bends(rows: &[[f32; 4]], [stride, nodes]: [usize; 2], apart: usize, limit: f32) -> bool {
    let offset = apart.min((nodes - 1) / 2) * stride;
    rows.chunks(stride * nodes).any(|rows| {
        let mut triples = rows.iter().zip(&rows[offset..]).zip(&rows[2 * offset..]);
        triples.any(|((a, b), c)| (0..3).any(|k| (a[k] - 2.0 * b[k] + c[k]).abs() > limit))
    })
}
