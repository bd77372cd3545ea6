//! A nearly straight piece of a track, between two points that it is known to pass.

use nalgebra::Vector3;

use helixfit_model::trajectory::Helix;

/// A point of a track, and the path to it.
#[derive(Clone, Copy)]
pub(super) struct Waypoint {
    pub point: Vector3<f64>,
    pub path: f64,
}

/// The parabola `from + f · chord − f (1 − f) · bow` for f from 0 to 1, which is bent like the guide.
pub(super) struct Piece {
    pub from: Waypoint,
    pub to: Waypoint,
    pub chord: Vector3<f64>,
    bow: Vector3<f64>,
}

impl Piece {
    #[inline]
    pub fn new(guide: &Helix, from: Waypoint, to: Waypoint) -> Self {
        let (chord, rate) = (to.point - from.point, -guide.qop * guide.magnet.strength());
        let bow = guide.magnet.axis().cross(&chord) * (0.5 * rate * (to.path - from.path));
        Self { from, to, chord, bow }
    }

    pub fn length(&self) -> f64 {
        self.to.path - self.from.path
    }

    pub fn at(&self, f: f64) -> Waypoint {
        Waypoint {
            point: self.from.point + self.chord * f - self.bow * (f * (1.0 - f)),
            path: self.from.path + f * self.length(),
        }
    }

    pub fn z(&self) -> Parabola {
        Parabola { from: self.from.point.z, to: self.to.point.z, bow: self.bow.z }
    }

    /// The squared distance from the z axis.
    #[inline]
    pub fn r2(&self) -> Parabola {
        let (from, to) = (self.from.point.xy(), self.to.point.xy());
        let bow = self.chord.xy().norm_squared() + (from + to).dot(&self.bow.xy());
        Parabola { from: from.norm_squared(), to: to.norm_squared(), bow }
    }
}

/// One quantity along a piece.
#[derive(Clone, Copy)]
pub(super) struct Parabola {
    pub from: f64,
    pub to: f64,
    /// Half of its second derivative by f.
    pub bow: f64,
}

impl Parabola {
    pub fn at(&self, f: f64) -> f64 {
        self.from + f * (self.to - self.from - (1.0 - f) * self.bow)
    }

    /// The f at which it passes a `level` between its ends.
    pub fn reaches(&self, level: f64) -> f64 {
        let (rise, needed) = (self.to - self.from, level - self.from);
        let first_slope = rise - self.bow;
        let slope_there = (first_slope * first_slope + 4.0 * self.bow * needed).abs().sqrt();
        let f = 2.0 * needed / (first_slope + slope_there.copysign(rise));
        if f > 0.0 { f.min(1.0) } else { 0.0 }
    }
}
