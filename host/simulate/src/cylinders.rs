//! An index of cylinders. They are mostly hollow, so their boxes in space would say nothing.

use nalgebra::{Matrix3, Vector3};

use super::boxes::{Extent, Tree, Tube};
use helixfit_model::detector::{Shape, Surface};

/// Cylinders by their distance from the first one's axis, and their place along it.
pub struct Cylinders {
    origin: Vector3<f64>,
    axis: Vector3<f64>,
    tree: Tree,
}

impl Cylinders {
    pub fn new(surfaces: &[Surface]) -> Self {
        let first = surfaces.iter().find(|it| matches!(it.shape.whole(), Shape::Cylinder { .. }));
        let (origin, axis) = first.map_or((Vector3::zeros(), Vector3::z()), |it| {
            (it.centre, it.axes.column(2).normalize())
        });
        let mut cylinders = Self { origin, axis, tree: Tree::new(Vec::new()) };
        let boxed = |(index, surface)| Some((index, cylinders.extent(surface)?));
        cylinders.tree = Tree::new(surfaces.iter().enumerate().filter_map(boxed).collect());
        cylinders
    }

    /// Calls `visit` with every cylinder that the tube may touch.
    pub fn search(&self, tube: &Tube, mut visit: impl FnMut(usize)) {
        let middle = self.coordinates(&(tube.start + tube.span / 2.0));
        let radius = tube.span.norm() / 2.0 + 2.0 * tube.radius;
        self.tree
            .search(&Tube { start: middle, span: Vector3::zeros(), radius }, |it, _| visit(it));
    }

    /// The distance of a point from the axis, its place along it, and 0.
    fn coordinates(&self, point: &Vector3<f64>) -> Vector3<f64> {
        let offset = point - self.origin;
        Vector3::new(offset.cross(&self.axis).norm(), offset.dot(&self.axis), 0.0)
    }

    fn extent(&self, surface: &Surface) -> Option<Extent> {
        let Shape::Cylinder { radius, ends } = surface.shape.whole() else { return None };
        let own_axis = surface.axes.column(2).normalize();
        let [a, b] = ends.map(|end| self.coordinates(&(surface.centre + own_axis * end)));
        let tilt = radius * own_axis.cross(&self.axis).norm();
        // A rotation need not be quite orthonormal.
        let skew = (surface.axes.tr_mul(&surface.axes) - Matrix3::identity()).norm();
        let slack = 2.0 * skew * (radius + ends[0].abs().max(ends[1].abs()));
        let astray = a.x.max(b.x) + tilt + slack;
        Some(Extent {
            low: Vector3::new(radius - astray, a.y.min(b.y) - tilt - slack, 0.0),
            high: Vector3::new(radius + astray, a.y.max(b.y) + tilt + slack, 0.0),
        })
    }
}
