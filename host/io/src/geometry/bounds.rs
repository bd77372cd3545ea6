//! ACTS's surface bounds as our shapes, for its JSON and its CSV alike.

use std::f64::consts::PI;

use super::values::leading;
use helixfit_model::detector::{DiscOutline, Outline, Polygon, Sector, Shape, turned};
use helixfit_model::error::quoted;

const NEGATIVE: &str = "the bounds have a negative size";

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
        let bounds = match name {
            "RectangleBounds" => {
                let [min_u, min_v, max_u, max_v] = leading(values)?;
                let (min, max) = ([min_u, min_v], [max_u, max_v]);
                Self::Exact(Shape::Plane(Outline::Rectangle { min, max }))
            }
            "TrapezoidBounds" => {
                let [low, high, half_length] = leading(values)?;
                match values.get(3) {
                    // ACTS turns the point by this angle, and so the outline the other way.
                    Some(&angle) if angle != 0.0 => {
                        let [a, b, l] = sizes([low, high, half_length])?;
                        Self::polygon(
                            &[[-a, -l], [a, -l], [b, l], [-b, l]].map(|it| turned(it, -angle)),
                        )?
                    }
                    _ => Self::Exact(Shape::Plane(Outline::Trapezoid {
                        half_widths: [low, high],
                        half_length,
                    })),
                }
            }
            "CylinderBounds" => {
                let [radius, half_z] = leading(values)?;
                let ends = [-half_z, half_z];
                let shape = match sector(&values[2..])? {
                    Some(sector) => Shape::CylinderSector { radius, ends, sector },
                    None => Shape::Cylinder { radius, ends },
                };
                match values.get(4..6) {
                    Some([low, high]) if *low != 0.0 || *high != 0.0 => Self::Approximate(
                        shape,
                        "a cylinder's bevelled ends are taken as square".into(),
                    ),
                    _ => Self::Exact(shape),
                }
            }
            "RadialBounds" => {
                let radii = leading(values)?;
                Self::Exact(match sector(&values[2..])? {
                    Some(sector) => Shape::DiscPart(DiscOutline::Sector { radii, sector }),
                    None => Shape::Disc { radii },
                })
            }
            "AnnulusBounds" => Self::annulus(values)?,
            "DiscTrapezoidBounds" => {
                // The stereo angle that follows has no part in ACTS's test of the bounds.
                let [low, high, inner, outer, azimuth] = leading(values)?;
                let (half_widths, radii) = ([low, high], [inner, outer]);
                Self::Exact(Shape::DiscPart(DiscOutline::Trapezoid { half_widths, radii, azimuth }))
            }
            "LineBounds" => {
                let [reach, half_length] = leading(values)?;
                Self::Exact(Shape::Wire { reach, half_length })
            }
            "DiamondBounds" => {
                let [a, b, c, below, above] = sizes(leading(values)?)?;
                Self::polygon(&[
                    [-a, -below],
                    [a, -below],
                    [b, 0.0],
                    [c, above],
                    [-c, above],
                    [-b, 0.0],
                ])?
            }
            "ConvexPolygonBounds" => match values.as_chunks() {
                (corners, []) => Self::polygon(corners)?,
                _ => return Err("the corners of a polygon need two values each".into()),
            },
            "EllipseBounds" => {
                let [inner_u, inner_v, outer_u, outer_v] = leading(values)?;
                let (inner, outer) = ([inner_u, inner_v], [outer_u, outer_v]);
                let sector = sector(&values[4..])?.unwrap_or(Sector::WHOLE);
                Self::Exact(Shape::Plane(Outline::Ellipse { inner, outer, sector }))
            }
            _ => Self::Unsupported(format!("a surface with bounds {}", quoted(name))),
        };
        bounds.checked()
    }

    /// From the values of an annulus, which ACTS and detray give in the same order.
    pub fn annulus(values: &[f64]) -> Result<Self, String> {
        let radii = leading(values)?;
        let Ok([low, high, rotation, u, v]) = leading(&values[2..]) else {
            let remark = "an annulus with fewer than 7 values is taken as a whole ring";
            return Ok(Self::Approximate(Shape::Disc { radii }, remark.into()));
        };
        let (azimuths, centre) = ([low, high], [u, v]);
        Ok(Self::Exact(Shape::DiscPart(DiscOutline::Annulus { radii, azimuths, rotation, centre })))
    }

    fn polygon(corners: &[[f64; 2]]) -> Result<Self, String> {
        let polygon = Polygon::new(corners).ok_or_else(|| {
            format!("the bounds are no convex polygon of 3 to {} corners", Polygon::MAX_CORNERS)
        })?;
        Ok(Self::Exact(Shape::Plane(Outline::Polygon(polygon))))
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
        let ascend = |[inner, outer]: [f64; 2]| 0.0 <= inner && inner <= outer;
        let sound = match shape {
            Shape::Plane(Outline::Rectangle { min, max }) => min[0] <= max[0] && min[1] <= max[1],
            Shape::Plane(Outline::Trapezoid { half_widths: [low, high], half_length }) => {
                low >= 0.0 && high >= 0.0 && half_length > 0.0
            }
            Shape::Plane(Outline::Polygon(_)) => true,
            Shape::Plane(Outline::Ellipse { inner, outer, .. }) => {
                (0..2).all(|k| ascend([inner[k], outer[k]]) && outer[k] > 0.0)
            }
            Shape::Cylinder { radius, ends } | Shape::CylinderSector { radius, ends, .. } => {
                radius > 0.0 && ends[0] <= ends[1]
            }
            Shape::Disc { radii } | Shape::DiscPart(DiscOutline::Sector { radii, .. }) => {
                ascend(radii)
            }
            Shape::DiscPart(outline @ DiscOutline::Annulus { radii, azimuths, .. }) => {
                ascend(radii) && azimuths[0] <= azimuths[1] && outline.radii().is_some()
            }
            Shape::DiscPart(DiscOutline::Trapezoid { half_widths: [low, high], radii, .. }) => {
                let [inner, outer] = radii.map(|radius| radius * radius);
                ascend(radii) && low >= 0.0 && high > 0.0 && inner < outer - high * high
            }
            Shape::Wire { reach, half_length } | Shape::Straw { reach, half_length } => {
                reach >= 0.0 && half_length >= 0.0
            }
            _ => unreachable!("every shape of the model is listed here"),
        };
        if sound { Ok(self) } else { Err(NEGATIVE.into()) }
    }
}

fn sizes<const N: usize>(sizes: [f64; N]) -> Result<[f64; N], String> {
    if sizes.iter().all(|&size| size >= 0.0) { Ok(sizes) } else { Err(NEGATIVE.into()) }
}

/// From half the opening and the mean azimuth. There is none if it goes all round, within the
/// digits that π may have been written with.
fn sector(values: &[f64]) -> Result<Option<Sector>, String> {
    let [half_angle] = sizes([values.first().copied().unwrap_or(PI)])?;
    let mean = values.get(1).copied().unwrap_or(0.0);
    Ok((half_angle < PI - 1e-4).then_some(Sector::new(mean, half_angle)))
}
