"""Solves for the special-function unit's coefficients, and writes core/src/sfu/tables/.

    python tools/sfu/solve.py FOLDER

FOLDER keeps the card's outputs (670 MiB). Those that it lacks are captured, which needs a card.
A least-squares fit comes close to a row's integers. Of the integers around it, only those are kept
that reproduce every output exactly, and with the same bias as all other rows.
"""

import argparse
import itertools
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import observe
from observe import OFFSET_BITS, WORKSPACE, Captures, Integers, Samples

C0_UNIT = 1 << 14
SEARCH_RADIUS = 3


@dataclass(frozen=True)
class Function:
    """A table to solve for. The hardware's c1 and c2 are multiples of `units` in our format."""

    rows: Callable[[Captures], Iterator[Samples]]
    units: tuple[int, int]
    covers: str


FUNCTIONS = {
    "rcp": Function(observe.rcp, (1, 2), "1/x over [1, 2)"),
    "sqrt": Function(observe.sqrt, (1, 2), "√x over [1, 2), then over [2, 4)"),
    "rsqrt": Function(observe.rsqrt, (1, 4), "1/√x over [1, 2), then over [2, 4)"),
    "sin": Function(observe.sin, (8, 8), "sin x over one quadrant"),
    "lg2": Function(observe.lg2, (4, 8), "log₂ x over [1, 2)"),
    "ex2": Function(observe.ex2, (4, 4), "2ˣ over [0, 1)"),
    "tanh": Function(observe.tanh, (2, 4), "tanh x over [2⁻⁸, 8), binade by binade"),
}


@dataclass(frozen=True)
class Candidate:
    """A slope and a curvature that fit a row exactly, with any constant in `least..=most`."""

    c1: int
    c2: int
    least: int
    most: int

    def c0(self, bias: int) -> int | None:
        """The constant coefficient that goes with `bias`, if there is one."""
        c0 = (self.most - bias) // C0_UNIT
        return c0 if c0 * C0_UNIT + bias >= self.least else None


def squares() -> Integers:
    """The unit's t² for each t, in units of 2^19: its partial products below that are left out."""
    t = np.arange(1 << OFFSET_BITS)
    total = np.zeros_like(t)
    for i, j in itertools.combinations_with_replacement(range(OFFSET_BITS), 2):
        weight = i + j + (i != j)
        if weight >= 19:
            total += (t >> i & t >> j & 1) << (weight - 19)
    return total


SQUARES = squares()


def candidates(row: Samples, units: tuple[int, int]) -> list[Candidate]:
    """Every exact fit near the least-squares one, the nearest first."""
    square = SQUARES[row.t]
    design = np.column_stack([np.ones_like(row.t), row.t, square]).astype(np.float64)
    middle = (row.low + row.high) / 2
    _, slope, curvature = np.linalg.lstsq(design, middle - middle[0])[0]

    def fit(c1: int, c2: int, stride: int) -> Candidate | None:
        varying = c1 * row.t[::stride] + c2 * square[::stride]
        least = int((row.low[::stride] - varying).max())
        most = int((row.high[::stride] - varying).min())
        return Candidate(c1, c2, least, most) if least <= most else None

    steps = sorted(range(-SEARCH_RADIUS, SEARCH_RADIUS + 1), key=abs)
    near = itertools.product(
        [(round(slope / units[0]) + step) * units[0] for step in steps],
        [(round(curvature / units[1]) + step) * units[1] for step in steps],
    )
    # A sparse pass throws out most of them cheaply.
    return [exact for c1, c2 in near if fit(c1, c2, 61) and (exact := fit(c1, c2, 1))]


def with_bias(row: list[Candidate], bias: int) -> tuple[int, int, int] | None:
    """The first candidate that allows `bias`, as (c0, c1, c2)."""
    return next(((c0, fit.c1, fit.c2) for fit in row if (c0 := fit.c0(bias)) is not None), None)


def solve(name: str, captures: Captures) -> tuple[int, list[tuple[int, int, int]]]:
    """The least bias that suits every row, and the rows that go with it."""
    function = FUNCTIONS[name]
    fits = [candidates(row, function.units) for row in function.rows(captures)]
    if unsolved := [index for index, row in enumerate(fits) if not row]:
        raise ValueError(f"{name}: no quadratic gives the outputs of rows {unsolved}")
    for bias in range(C0_UNIT):
        if all(with_bias(row, bias) for row in fits):
            return bias, [chosen for row in fits if (chosen := with_bias(row, bias))]
    raise ValueError(f"{name}: the rows have no bias in common")


def source(name: str, bias: int, rows: list[tuple[int, int, int]]) -> str:
    """The Rust module that holds one table."""
    cells = [f"[{c0:9}, {c1:8}, {c2:7}]," for c0, c1, c2 in rows]
    lines = ["    " + " ".join(cells[at : at + 3]) for at in range(0, len(cells), 3)]
    return "\n".join(
        [
            "//! Written by `tools/sfu/solve.py` from a card's outputs. Do not edit.",
            "",
            "use crate::sfu::unit::Table;",
            "",
            f"/// {FUNCTIONS[name].covers}.",
            "#[rustfmt::skip]",
            f"pub static {name.upper()}: Table<{len(rows)}> = Table {{ bias: {bias}, rows: [",
            *lines,
            "] };",
            "",
        ]
    )


def main() -> None:
    """Solves for every table."""
    parser = argparse.ArgumentParser(description="Solve for the tables in core/src/sfu/tables/.")
    parser.add_argument("folder", type=Path, help="where the card's outputs are kept")
    captures = Captures(parser.parse_args().folder)
    for name in FUNCTIONS:
        try:
            bias, rows = solve(name, captures)
        except (ValueError, OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"error: {error}")
        path = WORKSPACE / "core/src/sfu/tables" / f"{name}.rs"
        path.write_text(source(name, bias, rows), encoding="utf-8")
        print(f"{name}: {len(rows)} rows, bias {bias}", flush=True)


if __name__ == "__main__":
    main()
