"""Thirty people ask over HTTP while a million readings are imported, which are then taken out again."""

import math
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import httpx2
from django.conf import settings
from django.db import transaction

from benchmarks import asking, company
from benchmarks.bench_import import MOST_MB, SIZE, TAGS, import_by_command, write_readings
from benchmarks.harness import Row
from benchmarks.sites import Sites
from domains.journal.recording import take_turn
from domains.models import Reading, Signal

ASKERS = 30
PAUSE_SECONDS = 3  # between an answer and the same person's next question
QUIET_SECONDS = 10


def asked_during(action: Callable[[], object], client: httpx2.Client) -> tuple[list[float], list[str]]:
    """The seconds that each question took, and the errors."""
    seconds, errors, is_over, day = list[float](), list[str](), Event(), company.last_day()

    def keep_asking(number: int) -> None:
        pause = PAUSE_SECONDS * number / ASKERS
        while not is_over.wait(pause):
            started, pause = time.perf_counter(), PAUSE_SECONDS
            try:
                asking.ask(client, f"How much oil did {company.well_name(number + 1)} produce on {day}?")
            except (httpx2.HTTPError, RuntimeError) as error:
                errors.append(repr(error))
            seconds.append(time.perf_counter() - started)

    with ThreadPoolExecutor(ASKERS) as pool:
        askers = pool.map(keep_asking, range(ASKERS))
        try:
            action()
        finally:
            is_over.set()
        list(askers)
    return seconds, errors


@transaction.atomic
def remove_imported() -> None:
    take_turn()
    for signal in Signal.objects.filter(name__in=[f"TAG_{number}" for number in range(TAGS)]):
        Reading.objects.filter(signal=signal).delete()
        signal.delete()


def measure(sites: Sites) -> Iterator[Row]:
    remove_imported()  # by a run that was cut short
    peaks: list[float] = []
    with tempfile.TemporaryDirectory() as folder, asking.served(settings.SUMUR_HOME, asking.sign_in()) as client:
        path = write_readings(Path(folder, "readings.csv"), SIZE)
        asking.ask(client, f"How much oil was produced on {company.last_day()}?")
        quiet, _errors = asked_during(lambda: time.sleep(QUIET_SECONDS), client)
        busy, errors = asked_during(lambda: peaks.append(import_by_command(path)), client)
    remove_imported()
    outcome = f"{len(errors)} errors, such as {errors[0]}" if errors else "no error"
    yield Row(
        f"a question of {ASKERS} askers, during an import of {SIZE:,} readings",
        "the same with no import",
        statistics.median(busy),
        statistics.median(quiet),
        limit=math.inf,
        note=f"{outcome} in {len(busy)} questions; slowest {max(busy):.1f} s; the import took {peaks[0]:.0f} MB",
        holds=not errors and peaks[0] < MOST_MB,
    )
