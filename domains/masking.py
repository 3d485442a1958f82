"""Querysets in which some columns read as blank, wherever their SQL uses them.

Callers leave a hidden column out, or refuse it. This is what holds when one does neither.
"""

from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import Model, QuerySet, sql
from django.db.models.expressions import Col
from django.db.models.query import ModelIterable


def _place(field: Any) -> tuple[str, str]:
    return field.model._meta.db_table, field.name


class _MaskingQuery(sql.Query):
    masked: Collection[Any] = ()

    def get_compiler(self, *args: Any, **kwargs: Any) -> Any:
        compiler: Any = super().get_compiler(*args, **kwargs)
        plain, places = compiler.compile, {_place(field) for field in self.masked}

        def compile(node: Any) -> Any:
            if not isinstance(node, Col) or not hasattr(node.target, "model"):
                return plain(node)
            if _place(node.target) in places:
                return "''" if node.target.empty_strings_allowed and not node.target.null else "NULLIF(0, 0)", []
            text, params = plain(node)
            paths = [
                f"'$.{f.name}'" for f in self.masked if not f.column and (_place(f)[0], "own") == _place(node.target)
            ]
            return f"JSON_REMOVE({text}, {', '.join(paths)})" if paths else text, params

        compiler.compile = compile
        return compiler


class _MaskedRows(ModelIterable):
    def __iter__(self) -> Iterator[Any]:
        query: Any = self.queryset.query
        own = [field for field in query.masked if _place(field)[0] == query.model._meta.db_table]
        for row in super().__iter__():
            row._masked = own
            yield row


def masked(rows: QuerySet[Any], fields: Collection[Any]) -> QuerySet[Any]:
    """The fields may be of other models, which the rows are joined to."""
    if not fields:
        return rows
    copy: Any = rows.all()
    copy.query.__class__, copy.query.masked, copy._iterable_class = _MaskingQuery, fields, _MaskedRows
    return copy


def unmask(row: Model) -> None:
    """Give a row its hidden values back, so that saving it does not store the blanks."""
    fields = row.__dict__.pop("_masked", ())
    if fields and (stored := type(row)._base_manager.filter(pk=row.pk).first()):
        for field in fields:
            setattr(row, field.attname, getattr(stored, field.attname))
