"""The values that are worked out, on the rows that the admin shows."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Case, QuerySet, When

from domains.admin.columns import worked_out
from domains.catalog import Field, Kind
from domains.query.scope import Scope


def with_calculated(rows: QuerySet[Any], scope: Scope, fields: Iterable[Field]) -> QuerySet[Any]:
    values = {
        worked_out(f.name): Case(When(scope[f.name], then=True), default=False)
        if f.kind == Kind.FLAG
        else scope[f.name]
        for f in fields
        if f.compute or f.preferred
    }
    return rows.annotate(**values)
