"""Readings as arrays, tag by tag. Times are whole seconds since 1970."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import Count, F, Max, Min, OuterRef, Q, QuerySet, Subquery, Sum

from core.caller import Caller
from core.refusals import Refusal
from domains.analyses.common import only
from domains.analyses.detection import Series
from domains.analyses.drift import HOUR
from domains.limits.rows import among
from domains.models import Signal
from domains.phrases import say
from domains.query import Period, Query, records
from domains.rollups import reading as rollups
from domains.sql import EpochSeconds, Quotient

MAX_HELD = 3_000_000  # readings in memory at once
MAX_SEARCHED = 12_000_000  # in one call
_ROWS_AT_ONCE = 10_000
_TAGS_AT_ONCE = 500


def readings_of(tags: list[str], period: Period | None, **more: Any) -> Query:
    return Query(subject="readings", filters=only("tag_id", tags), period=period, **more)


def signals_named(tags: list[str], caller: Caller) -> QuerySet[Any]:
    return records(Query(subject="signals", filters=only("tag_id", tags)), caller).order_by("name")


def series_of(
    tags: list[str], period: Period | None, caller: Caller, most: int = MAX_SEARCHED
) -> Iterator[tuple[Signal, Series]]:
    """Each tag with its times, values and qualities, if there are at `most` so many readings in all."""
    signals = signals_named(tags, caller)
    rows = records(readings_of([], period), caller).filter(value__isnull=False)
    named = rows.filter(_of_these(signals))
    counts = {group["tag"]: group["n"] for group in rollups.grouped(named, {"tag": F("signal")}, {"n": Count("pk")})}
    for count, limit in ((sum(counts.values()), most), (max(counts.values(), default=0), MAX_HELD)):
        if count > limit:
            raise Refusal(say(caller.lang, "too_many_readings", n=limit))
    points = rows.order_by("signal_id", "ts_utc").values_list("signal_id", EpochSeconds("ts_utc"), "value", "quality")
    for batch in _batches(signals, counts):
        cells = _numbers(points.filter(signal__in=batch)).reshape(-1, 4).T
        for signal in batch:
            start, end = np.searchsorted(cells[0], [signal.pk, signal.pk + 1])
            yield signal, cells[1:, start:end]


def _of_these(signals: Iterable[Signal]) -> Q:
    """Given their ids, the database reads only the period of each. Otherwise MySQL goes through all their hours."""
    return among("signal", [signal.pk for signal in signals])


def _batches(signals: Iterable[Signal], counts: dict[int, int]) -> Iterator[list[Signal]]:
    """Tags with few readings share a query."""
    batch: list[Signal] = []
    held = 0
    for signal in signals:
        count = counts.get(signal.pk, 0)
        if batch and (held + count > _ROWS_AT_ONCE or len(batch) == _TAGS_AT_ONCE):
            yield batch
            batch, held = [], 0
        batch.append(signal)
        held += count
    if batch:
        yield batch


class History:
    """What lies around the readings that are searched, as far as the caller may see it."""

    def __init__(self, caller: Caller) -> None:
        self.caller, self.rows = caller, records(readings_of([], None), caller)

    def times_before(self, signal: Signal, edge: datetime | None, count: int) -> Series:
        """The last ones before the edge, or with none the last of all."""
        rows = self.rows.filter(signal=signal, **{"ts_utc__lt": edge} if edge else {})
        return _numbers(rows.order_by("-ts_utc").values_list(EpochSeconds("ts_utc"))[:count])[::-1]

    def times_from(self, signal: Signal, edge: datetime, count: int) -> Series:
        rows = self.rows.filter(signal=signal, ts_utc__gte=edge)
        return _numbers(rows.order_by("ts_utc").values_list(EpochSeconds("ts_utc"))[:count])

    def spans(self) -> dict[int, tuple[int, int]]:
        """The times of each tag's first and last reading so far."""
        own = self.rows.filter(signal=OuterRef("pk"), ts_utc__lt=self.caller.now).values(at=EpochSeconds("ts_utc"))
        ends = {name: Subquery(own.order_by(order)[:1]) for name, order in (("first", "ts_utc"), ("last", "-ts_utc"))}
        spans = signals_named([], self.caller).annotate(**ends).values_list("pk", *ends)
        return {tag: (first, last) for tag, first, last in spans if first is not None}

    def extremes(self, tags: list[str], period: Period) -> dict[int, tuple[float, float]]:
        """The lowest and the highest good reading of each tag that has any."""
        rows = self._good(period).filter(_of_these(signals_named(tags, self.caller)))
        groups = rollups.grouped(rows, {"tag": F("signal")}, {"low": Min("value"), "high": Max("value")})
        return {group["tag"]: (group["low"], group["high"]) for group in groups}

    def hourly_means(self, signal: Signal, period: Period) -> tuple[Series, Series]:
        """The start of each hour that has good readings, and their mean."""
        hour = Quotient(EpochSeconds("ts_utc"), HOUR)
        pieces = rollups.by_hour(self._good(period).filter(signal=signal), hour, total=Sum("value"), n=Count("pk"))
        hours = np.concatenate([[], *map(_numbers, pieces)]).reshape(-1, 3)
        numbers, totals, counts = hours[hours[:, 0].argsort()].T
        return numbers * HOUR, totals / counts

    def _good(self, period: Period) -> QuerySet[Any]:
        edges = {"ts_utc__gte": period.start, "ts_utc__lt": period.end}
        rows = self.rows.filter(value__isnull=False, **{k: edge for k, edge in edges.items() if edge})
        return rows.exclude(quality=0)


def _numbers(rows: QuerySet[Any]) -> Series:
    """Every cell in turn, as the driver gives it: the ORM's work on each row would take most of the time."""
    chunks = rows.query.get_compiler(rows.db).execute_sql(chunked_fetch=True, chunk_size=_ROWS_AT_ONCE)
    return np.fromiter(chain.from_iterable(chain.from_iterable(chunks)), dtype=float)
