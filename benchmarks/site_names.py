"""The first question after an import of one row, against the same question asked again."""

import statistics
from collections.abc import Iterator
from functools import partial

from benchmarks import asking, company, feeding
from benchmarks.harness import Row, timed
from benchmarks.sites import Sites

ROUNDS = 5
IMPORTS = {
    "a day's production": feeding.correct_production,
    "a work order on a new asset": feeding.add_work_on_a_new_asset,
}


def measure(sites: Sites) -> Iterator[Row]:
    ask = partial(asking.ask_here, f"How much oil did {company.well_name(1)} produce on {company.last_day()}?")
    ask()
    with feeding.undone_afterwards() as changes:
        for what, import_one in IMPORTS.items():
            times = []
            for _ in range(ROUNDS):
                changes.append(import_one())
                times.append((timed(ask), timed(ask)))
            first, warm = (statistics.median(column) for column in zip(*times, strict=True))
            yield Row(f"the first question after importing {what}", "the same question, warm", first, warm, limit=3)
