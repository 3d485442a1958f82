"""Aggregating any queryset: from a rollup as far as that gives the same answer, and from the raw rows for the rest."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Count, Max, Min, QuerySet, Value
from django.db.models.sql.where import AND, WhereNode

from domains.rollups.kinds import ROLLUPS, Rollup
from domains.rollups.models import Filled, Stale
from domains.rollups.rewriting import Rewriter, Unfit

Group = dict[str, Any]
_NEEDS_RAW_ROWS = (Unfit, OverflowError)  # no month follows December 9999
_ADDERS: dict[type, Callable[[Any, Any], Any]] = {Min: min, Max: max}


class Span(NamedTuple):
    """From `start` up to `end`. None leaves that side open."""

    start: Any = None
    end: Any = None

    def __and__(self, other: "Span") -> "Span":
        starts, ends = ([edge for edge in edges if edge] for edges in zip(self, other, strict=True))
        return Span(max(starts, default=None), min(ends, default=None))

    @property
    def is_empty(self) -> bool:
        return bool(self.start and self.end and self.start >= self.end)


def grouped(
    rows: QuerySet[Any],
    keys: Mapping[str, Any],
    parts: Mapping[str, Any],
    whole: Mapping[str, str] | None = None,
    limit: int | None = None,
) -> list[Group]:
    """As `rows.values(**keys).annotate(**parts)[:limit]`, in the keys' order. With no keys there is one group.

    `whole` names each key that is made from the rows' time and never splits a "month", or an "hour" of UTC.
    """
    try:
        return _Split(rows, may_run_on=True).grouped(keys, parts, whole or {}, limit)
    except _NEEDS_RAW_ROWS:
        if not keys:
            return [rows.aggregate(**parts)]
        return list(rows.values(**keys).annotate(**parts).order_by(*keys)[:limit])


def by_hour(rows: QuerySet[Any], hour: Any, **parts: Any) -> list[QuerySet[Any]]:
    """Querysets of the hour and then the parts, for those who fetch many. No hour is in two, and none is in order."""
    try:
        rolled, raw = _Split(rows).grouped_pieces({"hour": hour}, parts, {"hour": "hour"})
    except _NEEDS_RAW_ROWS:
        return [rows.order_by().values(hour=hour).annotate(**parts)]
    return [*rolled, *raw]


def aggregate(rows: QuerySet[Any], **parts: Any) -> Group:
    return grouped(rows, {}, parts)[0]


def count(rows: QuerySet[Any]) -> int:
    return int(aggregate(rows, n=Count("pk"))["n"])


def exists(rows: QuerySet[Any]) -> bool:
    try:
        rolled, raw = _Split(rows).pieces(lambda rows: rows)
    except _NEEDS_RAW_ROWS:
        return rows.exists()
    return any(piece.exists() for piece in (*rolled, *raw))


class _Split:
    """A queryset's period, cut into whole months or hours that are not stale, and the rest."""

    def __init__(self, rows: QuerySet[Any], may_run_on: bool = False) -> None:
        if rows.model not in ROLLUPS:
            raise Unfit
        self.rollup = rollup = ROLLUPS[rows.model]
        self.rewriter = Rewriter(rollup, rows)
        self.rows, self.period = rows.order_by(), Span()
        others = [each for each in _conjuncts(rows.query.where) if not self._take_bound(each)]
        self.rows.query.where = WhereNode(others)
        start, end = self.period
        if start and start != rollup.floor(start):
            start = rollup.following(rollup.floor(start))
        # A month so far is the whole month, which has been summed already, unless it has later rows.
        self._beyond = Span()
        if may_run_on and rollup.unit == "month" and end and end != rollup.floor(end) and (not start or start < end):
            beyond = Span(end, rollup.following(rollup.floor(end)))
            if not self._has_rows(beyond):
                self._beyond, self.period, end = beyond, Span(self.period.start, beyond.end), beyond.end
        self.whole = Span(start, end and rollup.floor(end))
        if self.whole.is_empty:
            raise Unfit

    def _has_rows(self, span: Span) -> bool:
        return self._during(self.rollup.model._base_manager.all(), span).exists()

    def _take_bound(self, condition: Any) -> bool:
        lookup, edge = getattr(condition, "lookup_name", ""), getattr(condition, "rhs", None)
        if lookup not in ("gt", "gte", "lt", "lte") or not isinstance(edge, date):
            return False
        if not self.rewriter.is_time(condition.lhs):
            return False
        if isinstance(edge, datetime):
            edge = edge.astimezone(UTC)
        if lookup in ("gt", "lte"):
            edge += edge.resolution
        self.period &= Span(start=edge) if lookup.startswith("g") else Span(end=edge)
        return True

    def pieces(self, rewrite: Callable[[QuerySet[Any]], QuerySet[Any]]) -> tuple[list[Any], list[Any]]:
        """Querysets of the rollup and of raw rows that together hold each record once."""
        rolled = self.rows.all()
        rolled.query.where = self.rewriter.expression(rolled.query.where)
        rolled = rewrite(rolled)
        fresh, rest = self._spans()
        return [self.rewriter.swap_table(self._during(rolled, span)) for span in fresh], list(map(self._raw, rest))

    def _spans(self) -> tuple[list[Span], list[Span]]:
        start, end = self.whole
        fresh = [self.whole]
        rest = [*([Span(self.period.start, start)] if start else []), *([Span(end, self.period.end)] if end else [])]
        if (stale := _stale(self.rollup)) and not (stale & self.whole).is_empty:
            fresh = [self.whole & Span(end=stale.start), self.whole & Span(start=stale.end)]
            rest.append(stale & self.whole)
        return [span for span in fresh if not span.is_empty], [span for span in rest if not span.is_empty]

    def _during(self, rows: QuerySet[Any], span: Span) -> QuerySet[Any]:
        edges = zip(("gte", "lt"), span, strict=True)
        return rows.filter(**{f"{self.rollup.time}__{lookup}": edge for lookup, edge in edges if edge})

    def _raw(self, span: Span) -> QuerySet[Any]:
        """Naming every owner lets the database use the index that starts with the owner."""
        owners = self.rollup.model._meta.get_field(self.rollup.owner).related_model._base_manager.values("pk")
        return self._during(self.rows, span).filter(**{f"{self.rollup.owner}__in": owners})

    def grouped_pieces(
        self, keys: Mapping[str, Any], parts: Mapping[str, Any], whole: Mapping[str, str]
    ) -> tuple[list[Any], list[Any]]:
        def grouping(rows: QuerySet[Any]) -> QuerySet[Any]:
            return rows.values(**keys or {"all_rows": Value(1)}).annotate(**parts)

        def rewrite(rows: QuerySet[Any]) -> QuerySet[Any]:
            rows = grouping(rows)
            annotations = rows.query.annotations
            for name in keys:
                self.rewriter.expression(annotations[name], whole.get(name) == self.rollup.unit)
            annotations |= {name: self.rewriter.aggregate(annotations[name]) for name in parts}
            rows.query._annotation_select_cache = None  # type: ignore[attr-defined]
            if _of_days(parts):  # SQLite has no aggregate that joins bits
                rows = rows.annotate(of_month=self.rewriter.column("date"), of_days=self.rewriter.column("days"))
            return rows

        rolled, raw = self.pieces(rewrite)
        return rolled, list(map(grouping, raw))

    def grouped(
        self, keys: Mapping[str, Any], parts: Mapping[str, Any], whole: Mapping[str, str], limit: int | None
    ) -> list[Group]:
        groups = self._added_up(keys, parts, whole, limit)
        if self._beyond.start and self._has_rows(self._beyond):  # they have arrived meanwhile
            raise Unfit
        return groups

    def _added_up(
        self, keys: Mapping[str, Any], parts: Mapping[str, Any], whole: Mapping[str, str], limit: int | None
    ) -> list[Group]:
        (rolled, raw), of_days = self.grouped_pieces(keys, parts, whole), _of_days(parts)
        if keys and len(rolled) == 1 and not raw and not of_days:
            return list(rolled[0].order_by(*keys)[:limit])
        totals = _Totals(list(keys), parts)
        for piece in rolled:
            totals.add(piece if of_days else piece[:limit], bits=of_days)
        for piece in raw:
            totals.add(piece[:limit])
        return totals.groups()[:limit]


def _of_days(parts: Mapping[str, Any]) -> list[str]:
    return [name for name, part in parts.items() if getattr(part, "distinct", False)]


class _Totals:
    """Adds up the groups of pieces that share no day."""

    def __init__(self, keys: list[str], parts: Mapping[str, Any]) -> None:
        self.keys = keys
        self.blank = {name: 0 if isinstance(part, Count) else None for name, part in parts.items()}
        self.adders = {name: _ADDERS.get(type(part), operator.add) for name, part in parts.items()}
        self.by_key: dict[tuple[Any, ...], Group] = {}

    def add(self, groups: Iterable[Group], bits: Sequence[str] = ()) -> None:
        """The parts named in `bits` come as the bits of a month's days, and each day counts once."""
        counted: dict[tuple[Any, ...], int] = defaultdict(int)
        for group in groups:
            key = tuple(group[name] for name in self.keys)
            for name in bits:
                new = (group[name] or 0) & ~counted[key, name, group["of_month"]]
                counted[key, name, group["of_month"]] |= new
                group[name] = new.bit_count()
            if (total := self.by_key.get(key)) is None:
                total = self.by_key[key] = dict(zip(self.keys, key, strict=True)) | self.blank
            for name, add in self.adders.items():
                if (value := group[name]) is not None:
                    total[name] = value if total[name] is None else add(total[name], value)

    def groups(self) -> list[Group]:
        in_order = sorted(self.by_key, key=lambda key: [(value is not None, value) for value in key])
        return [self.by_key[key] for key in in_order] or ([] if self.keys else [self.blank])


def _conjuncts(node: Any) -> Iterator[Any]:
    if isinstance(node, WhereNode) and not node.negated and (node.connector == AND or len(node.children) == 1):
        for child in node.children:
            yield from _conjuncts(child)
    else:
        yield node


def _stale(rollup: Rollup) -> Span | None:
    """From the first to the last time that is stale. By hand, since every question asks it."""
    ends = ", ".join(f"(SELECT {end}(start) FROM {Stale._meta.db_table} WHERE kind = %s)" for end in ("MIN", "MAX"))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {ends} FROM {Filled._meta.db_table} WHERE kind = %s", [rollup.kind] * 3)
        found = cursor.fetchone()
    if not found:
        raise Unfit
    return Span(*rollup.stale_span(*(date.fromisoformat(str(day)) for day in found))) if found[0] else None
