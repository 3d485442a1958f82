"""Measure each benchmark at a tenth of its size and at its full size. Prints a Markdown table; a miss exits 1."""

import argparse
import multiprocessing
import os
import platform
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harness import run

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def times(ratio: float, limit: float) -> str:
    return f"{ratio:.3g}×" if limit >= 1 else f"{1 / ratio:.3g}× faster"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
    parser.add_argument("--scale", type=float, action="append", help="a fraction of the full size; may be repeated")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}")

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    columns = ["work", "size", "time", "baseline", "time", "ratio", "target", "met", "load", "note"]
    print_row(*columns)
    print_row(*["---"] * len(columns))
    missed = False
    spawn = multiprocessing.get_context("spawn")
    for name in options.names or NAMES:
        for scale in options.scale or [0.1, 1]:
            with tempfile.TemporaryDirectory(prefix="sumur-bench-") as home, ProcessPoolExecutor(1, spawn) as process:
                size, rows = process.submit(run, name, scale, home).result()
            load = f"{os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
            for row in rows:
                work = row.work, f"{size:,}", duration(row.work_seconds)
                baseline = row.baseline, duration(row.baseline_seconds)
                verdict = times(row.ratio, row.limit), times(row.limit, row.limit), "yes" if row.met else "**no**"
                print_row(*work, *baseline, *verdict, load, row.note)
                missed |= not row.met
    sys.exit(missed)


if __name__ == "__main__":
    main()
