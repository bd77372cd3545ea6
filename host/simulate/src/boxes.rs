//! A tree of bounding boxes, to find the few surfaces that lie along a piece of track.

use nalgebra::Vector3;

/// A straight piece of path, and how far the track may stray from it.
#[derive(Clone, Copy)]
pub struct Tube {
    pub start: Vector3<f64>,
    /// From its start to its end.
    pub span: Vector3<f64>,
    pub radius: f64,
}

impl Tube {
    /// A tube that touches all that this one does up to a fraction of its length. It is twice as
    /// thick, since a tube is a swept cube whose faces may lie along any surface's axes.
    pub fn around_start(&self, fraction: f64) -> Self {
        Self { start: self.start, span: self.span * fraction, radius: 2.0 * self.radius }
    }
}

/// A box along the axes.
#[derive(Clone, Copy)]
pub struct Extent {
    pub low: Vector3<f64>,
    pub high: Vector3<f64>,
}

impl Extent {
    pub const EMPTY: Self = Self {
        low: Vector3::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        high: Vector3::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY),
    };

    pub fn joined(self, other: Self) -> Self {
        Self { low: self.low.inf(&other.low), high: self.high.sup(&other.high) }
    }

    pub fn centre(&self) -> Vector3<f64> {
        (self.low + self.high) / 2.0
    }

    /// The fraction of a tube's length at which it first touches the box.
    pub fn entry(&self, tube: &Tube) -> Option<f64> {
        Sweep::of(tube).entry(self)
    }
}

/// A tube, prepared for many tests.
struct Sweep {
    /// Its start, moved by its radius towards each face.
    near: [f64; 3],
    far: [f64; 3],
    reciprocal: [f64; 3],
}

impl Sweep {
    fn of(tube: &Tube) -> Self {
        Self {
            near: tube.start.add_scalar(tube.radius).into(),
            far: tube.start.add_scalar(-tube.radius).into(),
            reciprocal: tube.span.map(|length| (1.0 / length).clamp(-1e100, 1e100)).into(),
        }
    }

    #[inline]
    fn entry(&self, extent: &Extent) -> Option<f64> {
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for axis in 0..3 {
            let low = (extent.low[axis] - self.near[axis]) * self.reciprocal[axis];
            let high = (extent.high[axis] - self.far[axis]) * self.reciprocal[axis];
            let (first, last) = if low < high { (low, high) } else { (high, low) };
            enter = if first > enter { first } else { enter };
            leave = if last < leave { last } else { leave };
        }
        (enter <= leave).then_some(enter)
    }
}

/// Items by their boxes. The nodes are in depth-first order, so a search needs no stack.
pub struct Tree {
    nodes: Vec<Node>,
}

struct Node {
    extent: Extent,
    /// How many nodes its subtree has. A leaf has 1.
    size: u32,
    item: u32,
}

impl Tree {
    pub fn new(mut items: Vec<(usize, Extent)>) -> Self {
        let mut tree = Self { nodes: Vec::with_capacity(2 * items.len()) };
        tree.grow(&mut items);
        tree
    }

    fn grow(&mut self, items: &mut [(usize, Extent)]) {
        let Some(&(item, _)) = items.first() else { return };
        let extent = items.iter().fold(Extent::EMPTY, |all, (_, extent)| all.joined(*extent));
        self.nodes.push(Node { extent, size: 2 * items.len() as u32 - 1, item: item as u32 });
        if items.len() > 1 {
            let centres = items
                .iter()
                .map(|(_, extent)| Extent { low: extent.centre(), high: extent.centre() });
            let spread = centres.fold(Extent::EMPTY, Extent::joined);
            let axis = (spread.high - spread.low).imax();
            items.sort_by(|a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
            let (first, second) = items.split_at_mut(items.len() / 2);
            self.grow(first);
            self.grow(second);
        }
    }

    /// Calls `visit` with every item whose box the tube touches, and that box.
    pub fn search(&self, tube: &Tube, mut visit: impl FnMut(usize, &Extent)) {
        let (sweep, mut next) = (Sweep::of(tube), 0);
        while let Some(node) = self.nodes.get(next) {
            let touched = sweep.entry(&node.extent).is_some();
            if touched && node.size == 1 {
                visit(node.item as usize, &node.extent);
            }
            next += if touched { 1 } else { node.size as usize };
        }
    }
}
