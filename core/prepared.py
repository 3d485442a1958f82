"""For the few queries that every question makes. Writing their SQL takes the ORM ten times as long as running it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)
ID = -1  # stands for the id that is given each time


class Prepared(Generic[M]):
    """A query whose SQL is written once. It is run each time, so nothing that it gives is stale."""

    def __init__(self, build: Callable[[], QuerySet[M, Any]]) -> None:
        self._build = build

    @cached_property
    def _written(self) -> tuple[type[M], str, tuple[Any, ...]]:
        rows = self._build()
        return rows.model, *rows.query.sql_with_params()

    def _statement(self, pk: int | None) -> tuple[str, list[Any]]:
        _model, sql, params = self._written
        return sql, [pk if param == ID else param for param in params]

    def instances(self, pk: int | None = None) -> list[M]:
        return list(self._written[0]._default_manager.raw(*self._statement(pk)))

    def tuples(self, pk: int | None = None) -> list[tuple[Any, ...]]:
        """As the driver gives them, so only for texts and whole numbers."""
        with connection.cursor() as cursor:
            cursor.execute(*self._statement(pk))
            return list(cursor.fetchall())
