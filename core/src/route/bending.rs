//! The guide in a field map.
//!
//! Along any track `dt = (q/p) · dr × B`, and the hits tell roughly where that track runs. So its
//! tangent and its position at each hit are linear in the first tangent and in q/p, and three hits
//! determine both, wherever between them the field is.

use super::course::Course;
use super::guide::LEAST_BENDING;
use super::hits::Quality;
use super::{Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::linear::Vector3;
use crate::{each, isolated, record};

/// The field is looked up once in so many of the fit's steps. That tells a kick to a per cent or so.
const SPARSE: f64 = 2.0;

/// The field is looked up at most this often on one chord.
const MOST_SAMPLES: f64 = 64.0;

/// `∫ dr × B` along a chord, in GeV.
#[derive(Clone, Copy)]
pub(super) struct Kick<A: Algebra> {
    /// From end to end.
    pub whole: Vector3<A>,
    /// The mean over the chord of that from its start.
    pub mean: Vector3<A>,
}
record!(Kick { whole, mean });

/// The chords from the first hit to some other.
#[derive(Clone, Copy)]
struct Way<A: Algebra> {
    end: Vector3<A>,
    length: Real<A>,
    /// Their kicks together.
    kick: Vector3<A>,
    /// The integral of that over the path: how far a track of unit q/p has left its first tangent.
    drift: Vector3<A>,
}
record!(Way { end, length, kick, drift });

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// That of the chord between two points.
    #[inline(always)]
    pub(super) fn kick(&self, from: Vector3<A>, to: Vector3<A>) -> Kick<A> {
        let (a, calls, chord) = (self.math.algebra, self.calls(), to - from);
        isolated!(a, {
            let samples =
                calls.div(calls.sqrt(chord.dot(chord)), self.magnet.lattice.longest_step * SPARSE);
            let samples = samples.min(MOST_SAMPLES).floor() + 1.0;
            let share = calls.recip(samples);
            let piece = chord * share;
            each!(
                a.real(0.0)..samples,
                a.mask(true),
                Kick::zero(a),
                |k, _, Kick { whole, mean }| {
                    let kick =
                        piece.cross(self.magnet.at(calls, piece.mul_add(k + 0.5, from)).field);
                    Kick {
                        whole: whole + kick,
                        mean: kick.mul_add(0.5, whole).mul_add(share, mean),
                    }
                }
            )
        })
    }

    /// The track from the `first` hit through that in the row `middle` to the last before the row `end`,
    /// and whether the field bends it enough to be measured. Only pixels count.
    #[inline(always)]
    pub(super) fn through_the_map(
        &self,
        first: Vector3<A>,
        [middle, end]: [Real<A>; 2],
        active: Mask<A>,
    ) -> (Course<A>, Mask<A>) {
        let (a, calls) = (self.math.algebra, self.calls());
        let start = Way { end: first, ..Way::zero(a) };
        let [half, whole] = each!(a.real(0.0)..end, active, [start; 2], |row, _, [half, way]| {
            let hit = self.hit(row);
            let (chord, kick) = (hit.point - way.end, self.kick(way.end, hit.point));
            let length = calls.sqrt(chord.dot(chord));
            let longer = Way {
                end: hit.point,
                length: way.length + length,
                kick: way.kick + kick.whole,
                drift: (way.kick + kick.mean).mul_add(length, way.drift),
            };
            let way = hit.is_at_least(Quality::Pixel).select(longer, way);
            [row.equals(middle).select(way, half), way]
        });

        // On each way, the mean tangent is the first one plus q/p times the mean kick.
        let (per_half, per_whole) = (calls.recip(half.length), calls.recip(whole.length));
        let (tangent, kick) = ((whole.end - first) * per_whole, whole.drift * per_whole);
        let turn = tangent - (half.end - first) * per_half;
        let lever = (kick - half.drift * per_half).across(self.unit(tangent));
        let qop = calls.div(turn.dot(lever), lever.dot(lever));
        // In a uniform field the lever is a quarter of the whole kick.
        let bent = lever.dot(lever).ge((0.25 * LEAST_BENDING).powi(2)) & qop.is_finite();
        (Course { position: first, tangent: self.unit(kick.mul_add(-qop, tangent)), qop }, bent)
    }
}
