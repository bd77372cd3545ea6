//! The surfaces that are near a piece of a track: see [`geometry`](crate::geometry).

use super::leg::{Leg, OwnSurfaces};
use super::piece::Piece;
use super::{Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::geometry::{Grid, Ladder, MAX_ROWS, NODE_ROWS, Node, Rung, SHELL_ROWS, Shell, bearing};
use crate::itinerary::MAX_STEPS;
use crate::linear::Vector3;
use crate::{each, isolated, proceed, record, when};

/// The shells that are still to be looked at. Each is an address, or 0.
#[derive(Clone, Copy)]
struct Pending<A: Algebra> {
    barrel: Real<A>,
    endcap: Real<A>,
    thick: Real<A>,
}
record!(Pending { barrel, endcap, thick });

impl<A: Algebra> Pending<A> {
    #[inline(always)]
    fn any(&self) -> Mask<A> {
        (self.barrel + self.endcap + self.thick).gt(0.0)
    }
}

/// The next shell of each sort that a piece enters. Taking them in pairs keeps the lanes in step,
/// in whatever order each meets them.
#[derive(Clone, Copy)]
struct Entered<A: Algebra> {
    /// The surface of a shell that has only one, or 0.
    single: Real<A>,
    /// The address of a shell that has a grid, or 0.
    gridded: Real<A>,
    /// That shell's levels.
    levels: [Real<A>; 2],
    /// Whether it is a barrel.
    barrel: Mask<A>,
}
record!(Entered { single, gridded, levels, barrel });

/// The shell of `rung`, unless it lies all above `level`.
#[inline(always)]
fn up_to<A: Algebra>(rung: &Rung<A>, level: Real<A>) -> Real<A> {
    rung.level.le(level).pick(rung.shell, 0.0)
}

#[inline(always)]
fn overlap<A: Algebra>(one: [Real<A>; 2], other: [Real<A>; 2]) -> Mask<A> {
    one[0].le(other[1]) & other[0].le(one[1])
}

impl<A: Algebra, P: Port<A>> Router<'_, A, P> {
    /// Adds what `piece` crosses to a list of so many `stops`, and returns their new number.
    #[inline(always)]
    pub(super) fn search(
        &self,
        leg: &Leg<A>,
        piece: &Piece<A>,
        stops: Real<A>,
        active: Mask<A>,
    ) -> Real<A> {
        let (a, calls, constants) = (self.math.algebra, self.calls(), &self.constants);
        let (r2, z) = (piece.r2(), piece.z());
        let (radii, heights) = (r2.range(), z.range());
        let pending = Pending {
            barrel: up_to(&self.rung(&constants.barrels, calls.sqrt(radii[0])), radii[1]),
            endcap: up_to(&self.rung(&constants.endcaps, heights[0]), heights[1]),
            thick: constants.thick_shell,
        };
        proceed!(MAX_ROWS, active & pending.any(), (stops, pending), |going, (stops, pending)| {
            let (Entered { single, gridded, levels: [low, high], barrel }, pending) =
                self.next_shells(pending, [radii, heights], going);
            let any = going & single.gt(0.0);
            let stops = when!(any, stops, self.meet(leg, piece, single, None, stops, any));
            let any = going & gridded.gt(0.0);
            let stops = when!(any, stops, {
                let level = barrel.select(r2, z);
                let sense = level.to - level.from;
                let (entry, exit) = sense.gt(0.0).select((low, high), (high, low));
                let inside = [level.passes(calls, entry, sense), level.passes(calls, exit, sense)];
                // A piece that hardly changes its level may be inside from end to end.
                let inside =
                    (level.turns() | sense.equals(0.0)).select([a.real(0.0), a.real(1.0)], inside);
                let grid = self.port.fetch(gridded + (SHELL_ROWS / 2) as f64);
                isolated!(a, self.search_grid(leg, piece, (&grid, barrel), inside, stops, any))
            });
            ((stops, pending), pending.any())
        })
        .0
    }

    /// Climbs the ladders for a piece that spans these `radii` and `heights`, until a shell is entered
    /// for which the pair has no room. Also returns the shells from that one on.
    #[inline(always)]
    fn next_shells(
        &self,
        pending: Pending<A>,
        [radii, heights]: [[Real<A>; 2]; 2],
        active: Mask<A>,
    ) -> (Entered<A>, Pending<A>) {
        let start = (Entered::zero(self.math.algebra), pending);
        proceed!(MAX_ROWS, active, start, |_, (mut entered, pending)| {
            let barrel = pending.barrel.gt(0.0);
            let endcap = !barrel & pending.endcap.gt(0.0);
            let address = barrel.pick(pending.barrel, endcap.pick(pending.endcap, pending.thick));
            let shell: Shell<A> = self.port.fetch(address);
            let (levels, extent) = barrel.select((radii, heights), (heights, radii));
            let next = up_to(&shell.above, levels[1]);
            let rest = Pending {
                barrel: barrel.pick(next, 0.0),
                endcap: barrel.pick(pending.endcap, next),
                thick: (barrel | endcap).pick(pending.thick, 0.0),
            };

            let met = overlap(levels, shell.levels) & overlap(extent, shell.extent);
            let single = shell.only.gt(0.0);
            let waits = met & single.pick(entered.single, entered.gridded).gt(0.0);
            entered.single = (met & !waits & single).pick(shell.only, entered.single);
            let gridded = Entered { gridded: address, levels: shell.levels, barrel, ..entered };
            let entered = (met & !waits & !single).select(gridded, entered);
            ((entered, waits.select(pending, rest)), !waits & rest.any())
        })
    }

    #[inline(always)]
    fn rung(&self, ladder: &Ladder<A>, level: Real<A>) -> Rung<A> {
        self.port.fetch(ladder.rungs + ladder.axis.bin(level))
    }

    /// Searches the stretch of `piece` that is `inside` a shell, in steps that each need one cell.
    #[inline(always)]
    fn search_grid(
        &self,
        leg: &Leg<A>,
        piece: &Piece<A>,
        (grid, barrel): (&Grid<A>, Mask<A>),
        inside: [Real<A>; 2],
        stops: Real<A>,
        active: Mask<A>,
    ) -> Real<A> {
        let (a, calls, span) = (self.math.algebra, self.calls(), inside[1] - inside[0]);
        let (speed, [across, along]) = (piece.chord().abs() + piece.bow.abs(), grid.steps_per_mm);
        let steps = ((speed.x + speed.y) * across).max(speed.z * along) * span;
        let steps = steps.min(MAX_STEPS as f64).floor() + 1.0;
        let stride = calls.div(span, steps);
        each!(a.real(0.0)..steps, active, stops, |step, going, stops| {
            let ends = [step.mul_add(stride, inside[0]), (step + 1.0).mul_add(stride, inside[0])];
            let f = (ends[0] + ends[1]) * 0.5;
            let middle = piece.at(f);
            let Vector3 { x, y, z } = middle.point;
            let along = barrel.pick(z, calls.sqrt(middle.point.dot_xy(middle.point)));
            let around = bearing(calls, x, y) * grid.sectors;
            let sector = around.gt(0.0).pick(around.min(grid.sectors - 1.0), 0.0).floor();
            let cell = grid.along.bin(along).mul_add(grid.sectors, sector);

            // Each crossing belongs to one step, and the outer steps take what rounding leaves over.
            let share =
                [step.gt(0.0).pick(ends[0], -1.0), (step + 1.0).lt(steps).pick(ends[1], 2.0)];
            let half = piece
                .velocity(f)
                .abs()
                .mul_add(stride * 0.5, piece.bow.abs() * (stride.squared() * 0.25));
            let own = leg.own_surfaces(middle.path);
            let (region, root) =
                ([middle.point - half, middle.point + half], self.port.fetch(grid.cells + cell));
            let (found, next) = self.next_leaf(root, &region, own, going);
            let start = (stops, found, next);
            proceed!(MAX_ROWS, going & found.gt(0.0), start, |going, (stops, found, next)| {
                let stops = self.meet(leg, piece, found, Some(share), stops, going);
                let (found, next) = self.next_leaf(next, &region, own, going);
                ((stops, found, next), found.gt(0.0))
            })
            .0
        })
    }

    /// Walks a tree from `node` to the next surface, other than the `own` ones, whose box touches
    /// `region`. Returns that surface or 0, and the node to go on from.
    #[inline(always)]
    fn next_leaf(
        &self,
        node: Real<A>,
        [low, high]: &[Vector3<A>; 2],
        own: OwnSurfaces<A>,
        active: Mask<A>,
    ) -> (Real<A>, Real<A>) {
        isolated!(self.math.algebra, {
            proceed!(MAX_ROWS, active & node.gt(0.0), (self.real(0.0), node), |_, (_, address)| {
                let node: Node<A> = self.port.fetch(address);
                let touches = overlap([low.x, high.x], [node.low.x, node.high.x])
                    & overlap([low.y, high.y], [node.low.y, node.high.y])
                    & overlap([low.z, high.z], [node.low.z, node.high.z]);
                let descend = touches & node.surface.equals(0.0);
                let found = (touches & !own.include(node.surface)).pick(node.surface, 0.0);
                let next = descend.pick(address + NODE_ROWS as f64, node.next);
                ((found, next), found.equals(0.0) & next.gt(0.0))
            })
        })
    }
}
