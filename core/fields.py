"""Model fields that behave alike on SQLite and MySQL."""

import re
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import lookups
from django.db.models.fields.json import KeyTransform, KeyTransformIContains

if TYPE_CHECKING:
    CharField = models.CharField[str, str]
else:
    CharField = models.CharField


class ExactCharField(CharField):
    """Text that compares and groups as binary, where MySQL's default would ignore case and accents."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> Any:
        collation = "utf8mb4_bin" if connection.vendor == "mysql" else None
        return {**super().db_parameters(connection), "collation": collation}


class IgnoringCase(lookups.Lookup):
    """On MySQL a case-insensitive lookup relies on the column's collation, which here is binary."""

    def process_lhs(self, compiler: Any, connection: BaseDatabaseWrapper, lhs: Any = None) -> Any:
        sql, params = super().process_lhs(compiler, connection, lhs)
        return (f"{sql} COLLATE utf8mb4_general_ci" if connection.vendor == "mysql" else sql), params


class InAnyAlphabet(lookups.Lookup):
    """SQLite's LIKE knows the cases of ASCII letters only, and would miss "Émile" for "émile"."""

    def as_sqlite(self, compiler: Any, connection: BaseDatabaseWrapper) -> Any:
        if isinstance(self.rhs, str) and not self.rhs.isascii():
            return lookups.IRegex(self.lhs, re.escape(self.rhs)).as_sql(compiler, connection)
        return self.as_sql(compiler, connection)


class IContains(InAnyAlphabet, lookups.IContains):
    pass


class KeyIContains(InAnyAlphabet, KeyTransformIContains):  # type: ignore[misc]  # the stubs' own bases disagree
    pass


models.CharField.register_lookup(IContains)
models.TextField.register_lookup(IContains)
KeyTransform.register_lookup(KeyIContains)
for _lookup in (lookups.IExact, IContains, lookups.IStartsWith, lookups.IEndsWith, lookups.IRegex):
    ExactCharField.register_lookup(type(_lookup.__name__, (IgnoringCase, _lookup), {}))
