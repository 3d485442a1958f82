"""For the few queries that every question makes. Writing their SQL takes the ORM ten times as long as running it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)
ID = -1  # stands for the id that is given each time


class Prepared(Generic[M]):
    """A query whose SQL is written once. It is run each time, so nothing that it gives is stale."""

    def __init__(self, build: Callable[[], QuerySet[M, Any]]) -> None:
        self._build = build

    @cached_property
    def _written(self) -> tuple[Any, str, tuple[Any, ...], Any]:
        compiler: Any = self._build().query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        return compiler, sql, params, compiler.get_converters([column for column, *_rest in compiler.select])

    def values(self, pk: int | None = None) -> list[Any]:
        compiler, sql, params, converters = self._written
        with connection.cursor() as cursor:
            cursor.execute(sql, [pk if param == ID else param for param in params])
            rows = cursor.fetchall()
        return list(compiler.apply_converters(rows, converters) if converters else rows)

    def instances(self, pk: int | None = None) -> list[M]:
        model = self._written[0].query.model
        names = [field.attname for field in model._meta.concrete_fields]
        return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in self.values(pk)]
