"""The same work on the large site and on the usual one, each in a process of its own."""

import multiprocessing
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

from benchmarks.sites import Sites, enter

Timed = Callable[[], float]  # a function of a module, which does its work and returns the seconds that count


@contextmanager
def beside_the_usual(sites: Sites) -> Iterator[Callable[..., list[float]]]:
    """Gives a function that returns some work's median seconds here and on the usual site, after a warm-up."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), enter, (sites.open("usual"),)) as usual:
        yield partial(_in_turns, usual)


def _in_turns(usual: ProcessPoolExecutor, work: Timed, rounds: int = 5) -> list[float]:
    times = [(work(), usual.submit(work).result()) for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]
