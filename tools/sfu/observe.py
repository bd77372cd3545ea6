"""What the card's outputs say about the sum inside its special-function unit.

An output is the sum cut to 24 bits, so it confines the sum to a short interval. Each function here
undoes one instruction's argument reduction and yields those intervals, row by row of its table.
"""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

WORKSPACE = Path(__file__).resolve().parents[2]
BINADE = 1 << 23
ONE = 1 << 40  # the sum has 40 fractional bits
OFFSET_BITS = 17
# How many bits of the fraction pick tanh's row, in each binade from 2^-8 up.
TANH_ROW_BITS = (0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 3)


@dataclass(frozen=True)
class Samples:
    """At each offset `t` into a row, the sum lies in `low..=high`."""

    t: Integers
    low: Integers
    high: Integers


@dataclass(frozen=True)
class Captures:
    """A folder of the card's outputs, one file per instruction and binade."""

    folder: Path

    def binade(self, instruction: str, exponent: int) -> Floats:
        """The outputs for [2^exponent, 2^(exponent+1)), asked of the card if not yet on file."""
        first = f"{(127 + exponent) << 23:08x}"
        path = self.folder / f"{instruction}-{first}.bin"
        if not path.exists():
            cargo = "cargo run -q -p helixfit-device --features cuda --example sfu_capture"
            command = [*cargo.split(), instruction, first, "1", f"{BINADE:x}"]
            output = subprocess.check_output(command, cwd=WORKSPACE)
            self.folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(output)
        outputs = np.fromfile(path, "<f4")
        if len(outputs) != BINADE:
            raise ValueError(f"{path} is cut off: delete it to capture it again")
        return outputs


def interval(outputs: Floats, finest: int = 1) -> tuple[Integers, Integers]:
    """The sums that are cut to these magnitudes, where bits below `finest` are dropped too."""
    magnitude = np.abs(outputs)
    low = (magnitude.astype(np.float64) * ONE).astype(np.int64)
    ulp = (np.spacing(magnitude).astype(np.float64) * ONE).astype(np.int64)
    return low, low + np.maximum(ulp, finest) - 1


def split(fraction: Integers, low: Integers, high: Integers, row_bits: int) -> Iterator[Samples]:
    """Deals samples out to the rows that the top bits of their 23-bit fractions pick."""
    row = fraction >> (23 - row_bits)
    t = (fraction << row_bits) % BINADE >> (23 - OFFSET_BITS)
    for index in range(1 << row_bits):
        # A fraction of zero can bypass the table, as for the logarithm of 1.
        chosen = (row == index) & (fraction != 0)
        yield Samples(t[chosen], low[chosen], high[chosen])


def whole_binade(outputs: Floats, row_bits: int) -> Iterator[Samples]:
    """The rows of an instruction whose output is the sum itself."""
    return split(np.arange(BINADE), *interval(outputs), row_bits)


def rcp(captures: Captures) -> Iterator[Samples]:
    """1/x over [1, 2)."""
    return whole_binade(captures.binade("rcp", 0), 7)


def sqrt(captures: Captures) -> Iterator[Samples]:
    """The root over [1, 2), then over [2, 4)."""
    for exponent in (0, 1):
        yield from whole_binade(captures.binade("sqrt", exponent), 6)


def rsqrt(captures: Captures) -> Iterator[Samples]:
    """The inverse root over [1, 2), then over [2, 4)."""
    for exponent in (0, 1):
        yield from whole_binade(captures.binade("rsqrt", exponent), 6)


def ex2(captures: Captures) -> Iterator[Samples]:
    """2^x over [0, 1), seen as half of it over [1, 2)."""
    return whole_binade(captures.binade("ex2", 0) / np.float32(2), 6)


def lg2(captures: Captures) -> Iterator[Samples]:
    """The logarithm over [1, 2). Outputs for [1/2, 1), one less, resolve the upper rows finely."""
    low, high = interval(captures.binade("lg2", 0), finest=16)
    least, most = interval(captures.binade("lg2", -1), finest=16)
    low, high = np.maximum(low, ONE - 1 - most), np.minimum(high, ONE - 1 - least)
    return split(np.arange(BINADE), low, high, 6)


def sin(captures: Captures) -> Iterator[Samples]:
    """One quadrant. Arguments in [1, 4) fall into three, and between them reach every row."""
    outputs = np.concatenate([captures.binade("sin", 0), captures.binade("sin", 1)])
    significand = np.arange(BINADE, 2 * BINADE)
    product = np.concatenate([significand, 2 * significand]) * 0xA2F983  # x/2pi, times 2^49
    cut = np.frexp(product)[1].astype(np.int64) - 24
    phase = product >> cut << cut >> 24
    fraction = np.where(phase & BINADE, ~phase, phase) % BINADE
    return split(fraction, *interval(outputs), 6)


def tanh(captures: Captures) -> Iterator[Samples]:
    """Eleven binades from 2^-8 to 8. Below 1/2 each is scaled up, to keep its relative precision."""
    for exponent, row_bits in enumerate(TANH_ROW_BITS, start=-8):
        scale = np.float32(2 ** max(-1 - exponent, 0))
        yield from whole_binade(captures.binade("tanh", exponent) * scale, row_bits)
