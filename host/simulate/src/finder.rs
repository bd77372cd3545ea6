//! Which surface a helix meets next.

use nalgebra::Vector3;

use super::boxes::{Extent, Tree, Tube};
use super::cylinders::Cylinders;
use helixfit_model::detector::{Detector, Shape, Surface};
use helixfit_model::trajectory::{Frame, Helix};

/// A surface this far behind, in mm, still counts as ahead: it coincides with the one just crossed.
const COINCIDENT: f64 = 1e-6;

/// A detector, indexed by place.
pub struct SurfaceFinder<'a> {
    surfaces: &'a [Surface],
    frames: Vec<Frame>,
    cylinders: Cylinders,
    others: Tree,
    extent: Extent,
}

/// A particle on a surface, before its material.
#[derive(Clone, Copy)]
pub struct Intersection<'a> {
    pub surface: &'a Surface,
    pub frame: &'a Frame,
    /// The surface's position in the detector.
    pub index: usize,
    pub local: [f64; 2],
    pub helix: Helix<'a>,
    /// The path to here.
    pub path: f64,
}

/// A surface that a tube comes near, and at what fraction of its length it first does.
pub type Candidate = (f64, usize);

impl<'a> SurfaceFinder<'a> {
    pub fn new(detector: &'a Detector) -> Self {
        let surfaces = detector.surfaces();
        let boxes = surfaces.iter().map(global_extent).enumerate();
        let extent = boxes.clone().fold(Extent::EMPTY, |all, (_, extent)| all.joined(extent));
        let others =
            boxes.filter(|&(at, _)| !matches!(surfaces[at].shape.whole(), Shape::Cylinder { .. }));
        let (cylinders, others) = (Cylinders::new(surfaces), Tree::new(others.collect()));
        Self {
            surfaces,
            frames: surfaces.iter().map(Frame::from).collect(),
            cylinders,
            others,
            extent,
        }
    }

    /// The box around all surfaces.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Lists the surfaces that a tube comes near up to the fraction `horizon` of its length, in the
    /// order in which it does. A nearer horizon gives the start of the same list.
    pub fn candidates(&self, tube: &Tube, horizon: f64, found: &mut Vec<Candidate>) {
        found.clear();
        let mut consider = |index: usize| {
            let fraction = entry(&self.surfaces[index], tube).filter(|&it| it <= horizon);
            found.extend(fraction.map(|fraction| (fraction, index)));
        };
        if horizon < 1.0 {
            let start = tube.around_start(horizon);
            self.cylinders.search(&start, &mut consider);
            self.others.search(&start, |index, extent| {
                if extent.entry(tube).is_some() {
                    consider(index);
                }
            });
        } else {
            self.cylinders.search(tube, &mut consider);
            self.others.search(tube, |index, _| consider(index));
        }
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }

    /// The crossing of a surface within its bounds, near the path `guess` and before `limit`.
    pub fn crossing<'s>(
        &'s self,
        index: usize,
        helix: &Helix<'s>,
        guess: f64,
        limit: f64,
    ) -> Option<Intersection<'s>> {
        let (surface, frame) = (&self.surfaces[index], &self.frames[index]);
        let path =
            helix.path_to(frame, guess).filter(|path| (-COINCIDENT..limit).contains(path))?;
        let helix = helix.at(path);
        let local = frame.local(&helix.position, &helix.direction);
        surface.shape.contains(local).then_some(Intersection {
            surface,
            frame,
            index,
            local,
            helix,
            path,
        })
    }
}

/// The fraction of a tube's length before which it cannot touch a surface, unless it never can.
fn entry(surface: &Surface, tube: &Tube) -> Option<f64> {
    let start = surface.axes.tr_mul(&(tube.start - surface.centre));
    let tube = Tube { start, span: surface.axes.tr_mul(&tube.span), radius: tube.radius };
    match surface.shape {
        Shape::Cylinder { radius, .. } | Shape::CylinderSector { radius, .. } => {
            let across = shell_entry(radius, &tube)?;
            Some(across.max(local_extent(surface.shape).entry(&tube)?))
        }
        shape => local_extent(shape).entry(&tube),
    }
}

/// Where a tube first comes to this distance from the z axis.
fn shell_entry(radius: f64, tube: &Tube) -> Option<f64> {
    // The squared distance is a·t² + 2b·t + c.
    let (start, span) = (tube.start.xy(), tube.span.xy());
    let (a, b, c) = (span.norm_squared(), start.dot(&span), start.norm_squared());
    let [inner, outer] = [(radius - tube.radius).max(0.0), radius + tube.radius].map(|r| r * r);
    let fraction = if c < inner && a + 2.0 * b + c >= inner {
        (-b + (b * b - a * (c - inner)).sqrt()) / a
    } else if c > outer && b < 0.0 {
        (-b - (b * b - a * (c - outer)).sqrt()) / a
    } else if (inner..=outer).contains(&c) {
        0.0
    } else {
        return None;
    };
    (fraction <= 1.0).then_some(fraction)
}

fn local_extent(shape: Shape) -> Extent {
    let ends = match shape {
        Shape::Cylinder { ends, .. } | Shape::CylinderSector { ends, .. } => ends,
        Shape::Wire { half_length, .. } | Shape::Straw { half_length, .. } => {
            [-half_length, half_length]
        }
        _ => [0.0; 2],
    };
    let [min, max] = shape.rectangle();
    Extent { low: [min[0], min[1], ends[0]].into(), high: [max[0], max[1], ends[1]].into() }
}

fn global_extent(surface: &Surface) -> Extent {
    let local = local_extent(surface.shape);
    let centre = surface.centre + surface.axes * local.centre();
    let half: Vector3<f64> = surface.axes.abs() * (local.high - local.centre());
    Extent { low: centre - half, high: centre + half }
}
