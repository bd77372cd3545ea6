#!/usr/bin/env python3
"""Time helixfit beside ACTS, on the same tracks and on one thread of the same machine.

SCRIPT simulates muons in ACTS's generic detector, fits them with ACTS and prints its time for each
track. It is called as `SCRIPT SET SEED DIR TRACKS --geometry --time 3`, and needs pyacts.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def acts_microseconds(output: str, how: str) -> float:
    found = re.search(rf"{how} cpu us\s+median ([\d.]+)", output)
    if found is None:
        sys.exit(f"the script printed no `{how} cpu us`:\n{output}")
    return float(found[1])


def repeat(events: Path, copies: int, folder: Path) -> None:
    """Fill `folder` with links to the events under ever new numbers, and with their seeds."""
    folder.mkdir()
    files = sorted(events.resolve().glob("event*.csv"))
    count = 1 + int(files[-1].name[5:14])
    header, *rows = (events / "acts-seeds.csv").read_text().splitlines(keepends=True)
    with (folder / "acts-seeds.csv").open("w") as seeds:
        seeds.write(header)
        for first in range(0, copies * count, count):
            for file in files:
                (folder / f"event{first + int(file.name[5:14]):09}{file.name[14:]}").symlink_to(
                    file
                )
            for event, rest in (row.split(",", 1) for row in rows):
                seeds.write(f"{first + int(event)},{rest}")
    (folder / "detector.json.gz").symlink_to(events.resolve() / "detector.json.gz")


def seconds_for(*command: str | Path) -> float:
    start = time.perf_counter()
    run(*command)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument("--helixfit", default="target/release/helixfit")
    parser.add_argument("--set", choices=["generic", "generic-solenoid"], default="generic")
    parser.add_argument("--tracks", default="10000")
    parser.add_argument("--copies", type=int, default=10, help="of the events, for the process")
    parser.add_argument("--keep", type=Path, help="write the events here, and leave them")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        events = args.keep or Path(scratch)
        options = ["--geometry", "--time", "3"]
        acts = run(sys.executable, args.script, args.set, "1", events, args.tracks, *options)
        refit, navigating = (acts_microseconds(acts, how) for how in ("direct", "navigator"))

        def given(folder: Path) -> list[str | Path]:
            field = "--bz=2" if args.set == "generic" else f"--field-map={events}/field.txt.gz"
            fit = [field, "--threads", "1", "-b", "cpu-f32"]
            return [folder, "--seeds", folder / "acts-seeds.csv", *fit]

        bench = run(args.helixfit, "bench", *given(events), "--json", "-")
        [ours] = json.loads(bench)["backends"]
        many, fits = Path(scratch) / "many", Path(scratch) / "fits.csv"
        repeat(events, args.copies, many)
        times = sorted(
            seconds_for(args.helixfit, "fit", *given(many), "-o", fits) for _ in range(3)
        )
        fitted = fits.read_text().count("\n") - 1
        process = times[1] / fitted

    print(f"{ours['tracks']} tracks, cpu-f32 on {ours['hardware']}\n")
    print("| helixfit | µs a track | ACTS | µs a track | ratio |\n|---|---|---|---|---|")
    for what, seconds, peer, microseconds in [
        ("kernel", 1 / ours["fit_tracks_per_s"], "refit", refit),
        ("columns", 1 / ours["columns_tracks_per_s"], "with its navigator", navigating),
        ("total", 1 / ours["total_tracks_per_s"], "with its navigator", navigating),
        (f"process, CSV to CSV, {fitted} tracks", process, "with its navigator", navigating),
    ]:
        ratio = microseconds / (1e6 * seconds)
        print(f"| {what} | {1e6 * seconds:.2f} | {peer} | {microseconds:.0f} | {ratio:.0f} |")


if __name__ == "__main__":
    main()
