//! ACTS's surface bounds as our shapes, for its JSON and its CSV alike.

use std::f64::consts::PI;

use super::values::leading;
use helixfit_model::detector::{Outline, Shape};
use helixfit_model::error::quoted;

/// What we make of a surface's bounds.
#[derive(Clone)]
pub enum Bounds {
    Exact(Shape),
    /// The right local frame with other bounds, and a warning that says so.
    Approximate(Shape, String),
    /// Completes "the surface is …".
    Unsupported(String),
}

impl Bounds {
    /// From the name of ACTS's class and its values.
    pub fn of_acts(name: &str, values: &[f64]) -> Result<Self, String> {
        let whole = |shape, half_phi: Option<&f64>| match half_phi {
            Some(half_phi) if *half_phi < PI - 1e-4 => Self::Approximate(
                shape,
                "a sector of a cylinder or disc is taken to go all the way round".into(),
            ),
            _ => Self::Exact(shape),
        };
        let bounds = match name {
            "RectangleBounds" => {
                let [min_u, min_v, max_u, max_v] = leading(values)?;
                let (min, max) = ([min_u, min_v], [max_u, max_v]);
                Self::Exact(Shape::Plane(Outline::Rectangle { min, max }))
            }
            "TrapezoidBounds" => {
                let [low, high, half_length] = leading(values)?;
                let shape =
                    Shape::Plane(Outline::Trapezoid { half_widths: [low, high], half_length });
                if values.get(3).is_some_and(|&angle| angle != 0.0) {
                    Self::Approximate(shape, "a trapezoid's bounds are taken as not rotated".into())
                } else {
                    Self::Exact(shape)
                }
            }
            "CylinderBounds" => {
                let [radius, half_z] = leading(values)?;
                whole(Shape::Cylinder { radius, ends: [-half_z, half_z] }, values.get(2))
            }
            "RadialBounds" => whole(Shape::Disc { radii: leading(values)? }, values.get(2)),
            "AnnulusBounds" => Self::annulus(leading(values)?),
            "LineBounds" => {
                let [reach, half_length] = leading(values)?;
                Self::Exact(Shape::Wire { reach, half_length })
            }
            "DiamondBounds" | "EllipseBounds" | "ConvexPolygonBounds" => {
                let reach = values.iter().fold(0.0, |reach: f64, value| reach.max(value.abs()));
                let square = Outline::Rectangle { min: [-reach; 2], max: [reach; 2] };
                Self::Approximate(
                    Shape::Plane(square),
                    format!("{name} are taken as a square around them"),
                )
            }
            _ => Self::Unsupported(format!("a surface with bounds {}", quoted(name))),
        };
        bounds.checked()
    }

    /// An annulus has a disc's polar frame.
    pub fn annulus(radii: [f64; 2]) -> Self {
        let remark = "an annulus is taken as a whole ring, which matters only to the simulator";
        Self::Approximate(Shape::Disc { radii }, remark.into())
    }

    pub fn shape(&self) -> Option<Shape> {
        match *self {
            Self::Exact(shape) | Self::Approximate(shape, _) => Some(shape),
            Self::Unsupported(_) => None,
        }
    }

    /// Refuses bounds that are inside out.
    pub fn checked(self) -> Result<Self, String> {
        let Some(shape) = self.shape() else { return Ok(self) };
        let sound = match shape {
            Shape::Plane(Outline::Rectangle { min, max }) => min[0] <= max[0] && min[1] <= max[1],
            Shape::Plane(Outline::Trapezoid { half_widths: [low, high], half_length }) => {
                low >= 0.0 && high >= 0.0 && half_length > 0.0
            }
            Shape::Cylinder { radius, ends } => radius > 0.0 && ends[0] <= ends[1],
            Shape::Disc { radii } => 0.0 <= radii[0] && radii[0] <= radii[1],
            Shape::Wire { reach, half_length } | Shape::Straw { reach, half_length } => {
                reach >= 0.0 && half_length >= 0.0
            }
            _ => unreachable!("every shape of the model is listed here"),
        };
        if sound { Ok(self) } else { Err("the bounds have a negative size".into()) }
    }
}
