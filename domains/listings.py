"""The names and words that columns hold. Each process reads them once, and then follows the changes.

Nothing here passes the gate: callers do.
"""

import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet
from django.db.models.fields.json import KT

from core.generations import Cached, Note
from domains.models import RECORDS, Layer
from domains.models.base import concerns
from domains.models.journal import journalled_models

Domain = tuple[type[Model], str]  # a model's column whose values are names or categories
T = TypeVar("T")
_MOST_CHECKED = 20  # words that an import may have removed. Past that, one scan is quicker
_MOST_QUERIES = 40


@dataclass
class _Kept:
    models: list[type[Model]]
    found: list[Any] = field(default_factory=list)  # empty until it has been read
    lock: Any = field(default_factory=threading.Lock)  # its own, so that a slow read holds up only those who need it


class Listings:
    """What it returns is never changed, only replaced, so `is` tells whether there has been a change."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._values: dict[Domain, list[str]] = {}
        self._kept: dict[Hashable, _Kept] = {}
        self._latest: list[Hashable] = []  # the keys of `kept_for`

    def values(self, domain: Domain) -> list[str]:
        """In order, without the blank."""
        with self._lock:
            if domain not in self._values:
                self._values[domain] = sorted(_distinct(_rows(domain[0]), domain[1]))
            return self._values[domain]

    def rows(self, model: type[Model], *columns: str, through: Sequence[type[Model]] = ()) -> list[tuple[Any, ...]]:
        """The distinct rows of these columns. Those of related models must be named in `through`."""
        return self.kept(
            (model, columns), [model, *through], lambda: list(_rows(model).values_list(*columns).distinct())
        )

    def kept(self, key: Hashable, models: Iterable[type[Model]], read: Callable[[], T]) -> T:
        """What `read` gives, until one of these models changes."""
        if (kept := self._kept.get(key)) is None:
            new = _Kept(list(models))
            with self._lock:
                kept = self._kept.setdefault(key, new)
        with kept.lock:
            if not kept.found:
                kept.found.append(read())
        value: T = kept.found[0]
        return value

    def kept_for(self, rows: QuerySet[Any], what: Hashable, read: Callable[[], T]) -> T:
        """What `read` makes of these rows, until a table in their SQL changes. Only the latest few are kept."""
        try:
            sql, params = rows.query.sql_with_params()
        except EmptyResultSet:
            return read()
        key = (what, sql, params)
        with self._lock:
            self._latest = [*(other for other in self._latest if other != key), key]
            if len(self._latest) > _MOST_QUERIES:
                self._kept.pop(self._latest.pop(0), None)
        tables = (model for model in journalled_models() if connection.ops.quote_name(model._meta.db_table) in sql)
        return self.kept(key, tables, read)

    def follow(self, notes: list[Note]) -> None:
        with self._lock:
            self._kept = {key: kept for key, kept in self._kept.items() if not concerns(notes, *kept.models)}
            for domain in list(self._values):
                imports = [note.get("import") for note in notes if concerns([note], domain[0])]
                if None in imports:
                    del self._values[domain]
                elif imports:
                    self._take_in(domain, imports)

    def _take_in(self, domain: Domain, imports: list[Any]) -> None:
        """The rows that imports made name them, and those that they changed have a past in the journal."""
        (model, column), rows = domain, _rows(domain[0])
        layers = Layer.objects.filter(model=model._meta.label_lower)
        changed = layers.filter(change__source__in=imports).values("row_id")
        held = _distinct(rows.filter(last_import__in=imports), column) | _distinct(rows.filter(pk__in=changed), column)
        known = set(self._values[domain])
        doubtful = (_distinct(layers.filter(row_id__in=changed), KT(f"content__{column}")) & known) - held
        if len(doubtful) > _MOST_CHECKED:
            del self._values[domain]
            return
        gone = {word for word in doubtful if not rows.filter(**{column: word}).exists()}
        if gone or not held <= known:
            self._values[domain] = sorted([*(word for word in self._values[domain] if word not in gone), *held - known])


def _rows(model: type[Model]) -> QuerySet[Any]:
    return model._default_manager.order_by()


def _distinct(rows: QuerySet[Any], column: Any) -> set[str]:
    return set(filter(None, rows.values_list(column, flat=True).distinct()))


listings = Cached(RECORDS, Listings, Listings.follow)
