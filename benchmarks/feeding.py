"""Imports of one row, as a feed makes all day. They leave no process with figures that it has kept."""

import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import company
from benchmarks.harness import timed
from core.access import operator
from domains.journal.undoing import undo
from domains.models import ChangeSet
from importing.options import Options
from importing.run import import_files


def import_row(kind: str, **cells: object) -> ChangeSet:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "row.csv")
        path.write_text(f"{','.join(cells)}\n{','.join(map(str, cells.values()))}\n")
        return ChangeSet.objects.get(source=import_files(kind, [path], Options(), operator()).import_id)


def correct_production() -> ChangeSet:
    oil = 10 + uuid.uuid4().int % 10**6 / 10**6
    return import_row("production", well_id=company.well_name(2), date=company.last_day(), oil_sm3=oil)


def add_work_on_a_new_asset() -> ChangeSet:
    number = 10**7 + uuid.uuid4().int % 10**7
    return import_row("work_orders", wo_id=f"WO-{number}", asset_id=f"PU-{number}", status="open")


@contextmanager
def undone_afterwards() -> Iterator[list[ChangeSet]]:
    changes: list[ChangeSet] = []
    try:
        yield changes
    finally:
        for change in reversed(changes):
            undo(change, operator())


def timed_after_an_import(action: Callable[[], object]) -> float:
    correct_production()
    return timed(action)
