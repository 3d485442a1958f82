"""Turning a query of raw rows into the same query of a rollup.

The rollup's table takes the raw table's place and alias. Their shared columns have the same names, so the gate's
conditions and every join stay as they are. Whatever reads another column of a raw row is `Unfit`.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Max, Min, QuerySet, Sum
from django.db.models.expressions import Col, RawSQL
from django.db.models.functions import Coalesce
from django.db.models.lookups import GreaterThan, IsNull
from django.db.models.sql import Query
from django.db.models.sql.datastructures import BaseTable
from django.db.models.sql.where import WhereNode

from domains.rollups.kinds import Rollup


class Unfit(Exception):
    """The rollup cannot give what the raw rows would."""


class Rewriter:
    def __init__(self, rollup: Rollup, rows: QuerySet[Any]) -> None:
        query: Any = rows.query
        self.rollup, self.alias = rollup, rollup.model._meta.db_table
        self.hidden = set(getattr(query, "masked", ()))
        source = query.alias_map.get(self.alias)
        if source and (type(source) is not BaseTable or source.table_name != self.alias):
            raise Unfit  # something else stands in for the table already
        if query.distinct or query.is_sliced or query.combinator or query.extra or query.group_by:
            raise Unfit

    def is_time(self, node: Any) -> bool:
        return self._raw_column(node) == self.rollup.time

    def column(self, name: str) -> Col:
        return Col(self.alias, self.rollup.columns[name])

    def swap_table(self, given: QuerySet[Any]) -> QuerySet[Any]:
        rows: Any = given.all()
        rows.query.get_initial_alias()
        for alias, join in rows.query.alias_map.items():
            is_used = join.parent_alias == self.alias and rows.query.alias_refcount[alias]
            if is_used and any(ours.attname not in self.rollup.shared for ours, _theirs in join.join_fields):
                raise Unfit
        rows.query.alias_map[self.alias] = BaseTable(self.rollup.kind, self.alias)
        return rows

    def expression(self, node: Any, may_use_time: bool = False) -> Any:
        """A condition or a key, which must come out the same for all the raw rows of a rolled-up one."""
        if isinstance(node, IsNull) and self.is_time(node.lhs):
            return node
        if isinstance(node, IsNull) and (name := self._summed(node.lhs)):
            return IsNull(self.column(name), node.rhs)
        if isinstance(node, GreaterThan) and node.rhs == "" and (name := self._counted_text(node.lhs)):
            return IsNull(self.column(name), False)
        if isinstance(node, Col | Query):
            for col in node.get_external_cols() if isinstance(node, Query) else [node]:
                if self._raw_column(col) not in ("", *self.rollup.shared) and not (may_use_time and self.is_time(col)):
                    raise Unfit
            return node
        is_opaque = isinstance(node, RawSQL) and any(map(str.isalpha, node.sql))  # a list of ids names no column
        if is_opaque or not hasattr(node, "get_source_expressions"):
            raise Unfit
        copy = node.copy()
        copy.set_source_expressions([self.expression(part, may_use_time) for part in node.get_source_expressions()])
        return copy

    def aggregate(self, node: Any) -> Any:
        """What gives the same over the rolled-up rows. A count of different dates comes as the bits of its days."""
        function = type(node)
        if function not in (Count, Sum, Min, Max):
            raise Unfit
        value, only = node.get_source_expressions()
        only = self.expression(only) if only else None
        name = self._summed(value)
        if node.distinct:
            if function is not Count or not self.is_time(value) or "days" not in self.rollup.columns:
                raise Unfit
            return Max(self.column("days"), filter=only)
        if function is Count:
            present = [] if self._raw_column(value) == "id" else [self.expression(IsNull(value, False))]
            counted: Any = WhereNode([*present, *filter(None, [only])])
            return Coalesce(Sum(self.column("count"), filter=counted), 0)
        if function is Sum:
            return Sum(self._stored(name), filter=only)
        if self.is_time(value):
            return function(self.column("first" if function is Min else "last"), filter=only)
        extreme = self._stored(f"{node.name.lower()}_{name}") if name else self.expression(value)
        return function(extreme, filter=only)

    def _stored(self, name: str) -> Col:
        if name not in self.rollup.columns:
            raise Unfit
        return self.column(name)

    def _raw_column(self, node: Any) -> str:
        return str(node.target.attname) if isinstance(node, Col) and node.alias == self.alias else ""

    def _counted_text(self, node: Any) -> str:
        name = self._raw_column(node)
        return name if name in self.rollup.summed and node.target not in self.hidden else ""

    def _summed(self, node: Any) -> str:
        """The column that holds this expression's sum. A resolved expression still equals what it was made from."""
        if self.hidden and any(col.target in self.hidden for col in _columns_in(node)):
            return ""
        raw = self._raw_column(node)
        summed = self.rollup.summed.items()
        return next(
            (name for name, value in summed if (getattr(value, "name", "") == raw if raw else value == node)), ""
        )


def _columns_in(node: Any) -> Iterator[Col]:
    if isinstance(node, Col):
        yield node
    for part in getattr(node, "get_source_expressions", list)():
        yield from _columns_in(part)
