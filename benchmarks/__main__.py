"""Measure each benchmark beside its baseline. Prints a Markdown table; a miss exits 1."""

import argparse
import math
import multiprocessing
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.harness import Row, run, run_on_kept_sites
from benchmarks.sites import Sites, add_server_option

HERE = Path(__file__).parent
ON_KEPT_SITES = sorted(path.stem.removeprefix("site_") for path in HERE.glob("site_*.py"))
NAMES = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py")) + ON_KEPT_SITES


def times(ratio: float, limit: float) -> str:
    return f"{ratio:.3g}×" if limit >= 1 else f"{1 / ratio:.3g}× faster"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def results(name: str, options: argparse.Namespace) -> Iterator[tuple[str, list[Row]]]:
    spawn = multiprocessing.get_context("spawn")
    if name in ON_KEPT_SITES:
        with ProcessPoolExecutor(1, spawn) as process:
            yield process.submit(run_on_kept_sites, name, Sites(options.sites, options.server)).result()
        return
    for scale in options.scale or [0.1, 1]:
        with tempfile.TemporaryDirectory(prefix="sumur-bench-") as home, ProcessPoolExecutor(1, spawn) as process:
            yield process.submit(run, name, scale, home).result()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
    parser.add_argument("--scale", type=float, action="append", help="a fraction of the full size; may be repeated")
    kept = HERE.parent / "var" / "benchmarks"
    parser.add_argument("--sites", type=Path, default=kept, help="the folder of the usual and the large site")
    add_server_option(parser)
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}")

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    columns = ["work", "size", "time", "baseline", "time", "ratio", "target", "met", "load", "note"]
    print_row(*columns)
    print_row(*["---"] * len(columns))
    missed = False
    for name in options.names or NAMES:
        for size, rows in results(name, options):
            load = f"{os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
            for row in rows:
                work = row.work, size, duration(row.work_seconds)
                baseline = row.baseline, duration(row.baseline_seconds)
                target = "" if math.isinf(row.limit) else times(row.limit, row.limit)
                verdict = times(row.ratio, row.limit), target, "yes" if row.met else "**no**"
                print_row(*work, *baseline, *verdict, load, row.note)
                missed |= not row.met
    sys.exit(missed)


if __name__ == "__main__":
    main()
