import importlib
import logging
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.sites import SETTINGS, Sites, enter
from tests.sites import Site


@dataclass(frozen=True)
class Row:
    work: str
    baseline: str
    work_seconds: float
    baseline_seconds: float
    limit: float  # the most that work may take, in baselines: 5 is "within 5×", and 1 / 15 is "15× faster"
    note: str = ""  # the clock, unless it is the wall's, and anything else that was measured
    holds: bool = True  # false if some other part of the target, such as memory, was missed

    @property
    def ratio(self) -> float:
        return self.work_seconds / self.baseline_seconds

    @property
    def met(self) -> bool:
        return self.holds and self.ratio <= self.limit


def timed(action: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    action()
    return clock() - started


def medians(
    *actions: Callable[[], object], rounds: int = 30, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Return each action's median seconds, after a warm-up. They take turns, so other load slows them alike."""
    for action in actions:
        action()
    times = [[timed(action, clock) for action in actions] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def run(name: str, scale: float, home: str) -> tuple[str, list[Row]]:
    """Run one benchmark on a new site. It sets Django up, so it needs a process of its own."""
    enter(Site(home, **SETTINGS))
    from core import schema

    schema.migrate()
    benchmark = importlib.import_module(f"benchmarks.bench_{name}")
    size = round(benchmark.SIZE * scale)
    return f"{size:,}", list(benchmark.measure(size))


def run_on_kept_sites(name: str, sites: Sites) -> tuple[str, list[Row]]:
    """The same, for a benchmark of the kept sites. Its process is one of the large site's."""
    enter(sites.open("large"))
    logging.disable(logging.INFO)  # of the questions that are asked in this process
    return "large", list(importlib.import_module(f"benchmarks.site_{name}").measure(sites))
