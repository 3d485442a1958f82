"""Kinds that are not subjects: another app keeps their rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.models import User
from domains.models import Import
from importing.batch import Batch
from importing.duplicates import Folder, Staged
from importing.kinds import ImportKind
from importing.report import Report


@dataclass(frozen=True)
class Store:
    """How a kind that is not a subject keeps its rows."""

    # Gets the rows and their import, which a dry run lacks, inside a transaction. Returns how many it created and
    # updated.
    write: Callable[[list[dict[str, Any]], User, Import | None], tuple[int, int]]
    why_not_undo: Callable[[Import], str]  # blank if it can be undone
    undo: Callable[[Import, User], list[str]]  # runs inside a transaction, and says what it kept
    finish: Callable[[], Any] = lambda: None  # runs after the commit


class StoreDestination:
    def __init__(self, kind: ImportKind, store: Store, user: User) -> None:
        self.kind, self.store, self.user = kind, store, user
        self.groups: dict[tuple[Any, ...], list[Staged]] = {}
        self.rows: list[dict[str, Any]] = []

    def add(self, batch: Batch) -> None:
        for position, *row in batch.rows(*batch.values):
            values = dict(zip(batch.values, row, strict=True))
            key = tuple(values[name] for name in self.kind.key)
            self.groups.setdefault(key, []).append(Staged(batch.table, batch.lines[position], values))

    def settle(self, folder: Folder) -> None:
        self.rows = [folder.fold(group).values for group in self.groups.values()]

    def preview(self, report: Report) -> None:
        report.created, report.updated = self.store.write(self.rows, self.user, None)

    def commit(self, source: Import, report: Report) -> None:
        report.created, report.updated = self.store.write(self.rows, self.user, source)

    def close(self) -> None:
        self.groups.clear()
