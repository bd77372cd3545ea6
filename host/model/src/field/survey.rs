//! What the kernels must know of a map as a whole.

use nalgebra::Vector3;

use super::FieldAxis;

/// Limits on the second difference of the field over a step's three look-ups. Its root mean square
/// stays within the first share of the field's, and no single one exceeds the second share of the
/// greatest strength. So no step can miss a feature, and its own estimate of its error does the rest.
const FEATURE: [f64; 2] = [0.012, 0.25];

/// Half the golden ratio. Look-ups that kept in step with the nodes would all err the same way.
const OUT_OF_STEP: f64 = 0.809;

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
            let bends = |apart| {
                let [sum, most] = squared_bends(rows, [stride, axis.nodes], apart);
                sum > FEATURE[0] * FEATURE[0] * weights[1] || most.sqrt() > FEATURE[1] * strongest
            };
            // A step looks the field up at its ends and in its middle.
            let length = |apart: usize| 2.0 * OUT_OF_STEP * apart as f64 * axis.spacing();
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

/// The sum and the greatest of the squared second differences of nodes that are so far `apart`, along an
/// axis whose `nodes` lie `stride` rows from each other.
fn squared_bends(rows: &[[f32; 4]], [stride, nodes]: [usize; 2], apart: usize) -> [f64; 2] {
    let offset = apart.min((nodes - 1) / 2) * stride;
    let triples = rows
        .chunks(stride * nodes)
        .flat_map(|rows| rows.iter().zip(&rows[offset..]).zip(&rows[2 * offset..]));
    let squares = triples
        .map(|((a, b), c)| (0..3).map(|k| f64::from(a[k] - 2.0 * b[k] + c[k]).powi(2)).sum());
    squares.fold([0.0; 2], |[sum, most], square: f64| [sum + square, most.max(square)])
}
