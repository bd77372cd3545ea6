//! The surfaces that are near a piece of a track: see [`geometry`](crate::geometry).

use super::leg::{Leg, OwnSurfaces};
use super::meet::{ALL_OF_IT, Candidate};
use super::piece::Piece;
use super::shadow::Shadow;
use super::{Port, Router};
use crate::algebra::{Algebra, Mask, Real, Record};
use crate::geometry::{Grid, Ladder, NODE_ROWS, Node, Rung, Shell, Tube, overlap};
use crate::itinerary::MAX_STEPS;
use crate::linear::Vector3;
use crate::{isolated, proceed, record, when};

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

/// The parts of a shell that a piece comes near.
#[derive(Clone, Copy)]
struct Entered<A: Algebra> {
    /// The address of its single surface, or 0.
    single: Real<A>,
    /// That of its grid, or 0.
    grid: Real<A>,
    /// The levels of that grid.
    levels: [Real<A>; 2],
    /// Whether it is a barrel.
    barrel: Mask<A>,
}
record!(Entered { single, grid, levels, barrel });

/// A range of f on the way through a shell.
#[derive(Clone, Copy)]
struct Step<A: Algebra> {
    from: Real<A>,
    stride: Real<A>,
    /// Whether the way has ended before it.
    is_beyond: Mask<A>,
}
record!(Step { from, stride, is_beyond });

impl<A: Algebra> Step<A> {
    #[inline(always)]
    fn whole([entry, exit]: [Real<A>; 2]) -> Self {
        Self { from: entry, stride: exit - entry, is_beyond: entry.algebra().mask(false) }
    }

    #[inline(always)]
    fn ended(self) -> Self {
        Self { is_beyond: self.from.algebra().mask(true), ..self }
    }
}

/// Where to look for what one step crosses.
#[derive(Clone, Copy)]
struct Cell<A: Algebra> {
    /// The address of the cell's first node, or 0.
    root: Real<A>,
    /// Those of the step's [`Shadow`].
    corners: [Vector3<A>; 2],
    /// The range of f that it answers for.
    share: [Real<A>; 2],
    own: OwnSurfaces<A>,
}
record!(Cell { root, corners, share, own });

/// The shell of `rung`, unless it lies all above `level`.
#[inline(always)]
fn up_to<A: Algebra>(rung: &Rung<A>, level: Real<A>) -> Real<A> {
    rung.level.le(level).pick(rung.shell, 0.0)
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
        let (radii, heights) = (piece.r2().range(), piece.z().range());
        let pending = Pending {
            barrel: up_to(&self.rung(&constants.barrels, calls.sqrt(radii[0])), radii[1]),
            endcap: up_to(&self.rung(&constants.endcaps, heights[0]), heights[1]),
            thick: constants.thick_shell,
        };
        proceed!(active & pending.any(), (stops, pending), |going, (stops, pending)| {
            let (entered, pending) = self.next_shell(pending, [radii, heights], going);
            let going = going & (entered.single + entered.grid).gt(0.0);
            let stops = when!(going, stops, {
                isolated!(a, self.search_shell(leg, piece, &entered, stops, going))
            });
            ((stops, pending), pending.any())
        })
        .0
    }

    /// Climbs the ladders for a piece that spans these `radii` and `heights`, until it comes near a
    /// part of a shell. Also returns the shells that follow.
    #[inline(always)]
    fn next_shell(
        &self,
        pending: Pending<A>,
        [radii, heights]: [[Real<A>; 2]; 2],
        active: Mask<A>,
    ) -> (Entered<A>, Pending<A>) {
        let start = (Entered::zero(self.math.algebra), pending);
        proceed!(active, start, |_, (_, pending)| {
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

            let spanned = Tube { levels, extent };
            let single = shell.tubes[0].touches(&spanned).pick(shell.single, 0.0);
            let grid = shell.tubes[1].touches(&spanned).pick(shell.grid, 0.0);
            let entered = Entered { single, grid, levels: shell.tubes[1].levels, barrel };
            ((entered, rest), (single + grid).equals(0.0) & rest.any())
        })
    }

    #[inline(always)]
    fn rung(&self, ladder: &Ladder<A>, level: Real<A>) -> Rung<A> {
        self.port.fetch(ladder.rungs + ladder.axis.bin(level))
    }

    /// Searches the stretch of `piece` that is inside a shell, in steps that each need one cell. The
    /// shell's single surface is the first candidate of the first step.
    #[inline(always)]
    fn search_shell(
        &self,
        leg: &Leg<A>,
        piece: &Piece<A>,
        entered: &Entered<A>,
        stops: Real<A>,
        active: Mask<A>,
    ) -> Real<A> {
        let (a, &Entered { single, grid, levels, barrel }) = (self.math.algebra, entered);
        let gridded = grid.gt(0.0);
        let inside = when!(active & gridded, Record::zero(a), {
            barrel.select(piece.r2(), piece.z()).within(self.calls(), levels)
        });
        let start = (stops, single, Step::whole(inside));
        proceed!(3 * MAX_STEPS, active, start, |going, (stops, single, step)| {
            let (cell, following) = when!(going & gridded, (Cell::zero(a), step.ended()), {
                self.cell_of(leg, piece, (grid, barrel), (inside, step), going)
            });
            let start = (stops, Candidate::single(single), cell.root);
            let (stops, ..) = proceed!(going, start, |going, (stops, candidate, next)| {
                let any = going & candidate.address.gt(0.0);
                let stops = when!(any, stops, self.meet(leg, piece, &candidate, stops, any));
                let (address, next) = self.next_leaf(next, &cell.corners, cell.own, going);
                ((stops, Candidate::within(address, cell.share), next), address.gt(0.0))
            });
            ((stops, a.real(0.0), following), !following.is_beyond)
        })
        .0
    }

    /// What the `grid` at this address has for one `step` through the range of f that is `inside` its shell,
    /// and the step that follows. If the step is too long for one cell, that is nothing and a shorter one.
    #[inline(always)]
    fn cell_of(
        &self,
        leg: &Leg<A>,
        piece: &Piece<A>,
        (grid, barrel): (Real<A>, Mask<A>),
        ([entry, exit], Step { from, stride, .. }): ([Real<A>; 2], Step<A>),
        active: Mask<A>,
    ) -> (Cell<A>, Step<A>) {
        let (calls, least) = (self.calls(), (exit - entry) * (1.0 / MAX_STEPS as f64));
        let (is_last, cells): (_, Grid<A>) =
            (stride.mul_add(1.01, from).ge(exit), self.port.fetch(grid));
        let to = is_last.pick(exit, from + stride);
        let Shadow { path, cell, excess, corners } =
            Shadow::of(calls, piece, [from, to], (&cells, barrel));
        let too_long = excess.gt(1.0) & stride.gt(least);
        let root =
            self.port.fetch((active & grid.gt(0.0) & !too_long).pick(cells.cells + cell, 0.0));
        self.port.expect_nodes(root);

        // Each crossing belongs to one step, and the outer steps take what rounding leaves over.
        let share = [from.gt(entry).pick(from, ALL_OF_IT[0]), is_last.pick(ALL_OF_IT[1], to)];
        let longer = excess.lt(0.4).pick(stride * 2.0, stride);
        let following = when!(too_long, Step { from: to, stride: longer, is_beyond: is_last }, {
            let parts = excess.min(MAX_STEPS as f64).floor() + 1.0;
            Step { from, stride: calls.div(stride, parts).max(least), is_beyond: !too_long }
        });
        (Cell { root, corners, share, own: leg.own_surfaces(path) }, following)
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
            proceed!(active & node.gt(0.0), (self.real(0.0), node), |_, (_, address)| {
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
