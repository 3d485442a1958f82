"""A product's production as runs of days, which the database adds up: most wells need one run for a month."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple

from django.db.models import Count, F, Max, Min, Q, QuerySet, Sum

from core.steady import once
from domains.journal.ledger import pages
from domains.listings import listings
from domains.models import Well
from domains.models.base import Grain, days_in_month
from domains.query import Period
from domains.query.grains import days_of
from domains.rollups import reading as rollups
from domains.sql import MonthStart

Days = frozenset[date]


class Volume(NamedTuple):
    owner: Any
    day: date
    grain: str
    value: float

    @property
    def month(self) -> date:
        return self.day.replace(day=1)

    @property
    def days(self) -> Days:
        return _days_of_row(self.day, self.grain)


class Place(NamedTuple):
    id: int
    name: str
    field: str


class Run(NamedTuple):
    """One well's rows of one grain, within one month."""

    well: Place
    grain: str
    month: date
    days: Days  # those of the period that it stands for
    value: float

    @property
    def owner(self) -> Place:
        return self.well

    @property
    def dates(self) -> Days:
        """Of its rows."""
        return self.days if self.grain == Grain.DAY else _between(self.month, self.month)


class Runs:
    def __init__(self, rows: QuerySet[Any], product: str, period: Period | None) -> None:
        self._attr, self._unit = f"{product}_sm3", f"{product}_unit"
        self._product, self._period = product, period
        valued = Q((f"{self._attr}__isnull", False))
        first, last = (period.first_day, period.last_day) if period else (None, None)
        edges = {lookup: day for lookup, day in (("date__gte", first), ("date__lte", last)) if day}
        self._in_period = rows.order_by().filter(**edges)
        is_one_month = first and last and first >= last.replace(day=1)
        groups = self._grouped(self._in_period.filter(valued), by_month=not is_one_month)
        if first and first.day > 1:
            groups += self._grouped(rows.filter(valued, grain=Grain.MONTH, date=first.replace(day=1)), by_month=False)
        self.units = {group[end] for group in groups for end in ("low", "high")}  # in which the rows arrived
        self.all = self._as_runs(groups)

    def split(self, runs: list[Run], is_whole: Callable[[Run], bool]) -> list[Run]:
        """With a run for each day of those that cannot be taken whole."""
        parted = {run for run in runs if run.grain == Grain.DAY and len(run.days) > 1 and not is_whole(run)}
        return [*(run for run in runs if run not in parted), *self._days_of(parted)] if parted else runs

    def by_day(self, runs: list[Run]) -> dict[date, float]:
        """The sums of these runs, which are of daily rows."""
        sums, present = defaultdict[date, float](float), _wells_by_month(self.all)
        for run in (run for run in runs if len(run.days) == 1):
            sums[min(run.days)] += run.value
        for month, wells in _wells_by_month([run for run in runs if len(run.days) > 1]).items():
            for day in _daily_sums(self._daily_rows(month).exclude(well__in=sorted(present[month] - wells))):
                if (value := day[self._product]) is not None:
                    sums[day["date"]] += value
        return sums

    def _grouped(self, rows: QuerySet[Any], by_month: bool) -> list[dict[str, Any]]:
        keys = {"of_well": F("well_id"), "of_grain": F("grain")} | ({"month": MonthStart("date")} if by_month else {})
        parts = {"rows": Count("pk"), "first": Min("date"), "last": Max("date"), "total": Sum(self._attr)}
        parts |= {"low": Min(self._unit, filter=Q((f"{self._unit}__gt", ""))), "high": Max(self._unit)}
        return rollups.grouped(rows, keys, parts, whole={"month": "month"})

    def _as_runs(self, groups: list[dict[str, Any]]) -> list[Run]:
        wells = places({group["of_well"] for group in groups})
        extent = cache(self._extent)  # thousands of wells have the same few
        runs: list[Run] = []
        with_gaps: list[Run] = []
        for group in groups:
            grain = group["of_grain"]
            month, days, count = extent(group["first"], group["last"], grain)
            run = Run(wells[group["of_well"]], grain, month, days, group["total"])
            (with_gaps if group["rows"] < count else runs).append(run)
        return [*runs, *self._days_of(with_gaps)]

    def _extent(self, first: date, last: date, grain: str) -> tuple[date, Days, int]:
        """The month and the days of a run, and how many rows it has if it has no gap."""
        if grain == Grain.MONTH:
            return first.replace(day=1), frozenset(days_of(first, grain, self._period)), 1
        return first.replace(day=1), _between(first, last), len(_between(first, last))

    def _days_of(self, runs: Iterable[Run]) -> Iterator[Run]:
        by_month: dict[date, dict[int, Place]] = defaultdict(dict)
        for run in runs:
            by_month[run.month][run.well.id] = run.well
        for month, wells in by_month.items():
            for page in pages(wells):
                valued = self._daily_rows(month).filter(Q((f"{self._attr}__isnull", False)), well__in=page)
                rows = valued.values_list("well_id", "date", self._attr)
                yield from (Run(wells[pk], Grain.DAY, month, _between(day, day), value) for pk, day, value in rows)

    def _daily_rows(self, month: date) -> QuerySet[Any]:
        return self._in_period.filter(grain=Grain.DAY, date__range=(month, month.replace(day=days_in_month(month))))


def _daily_sums(rows: QuerySet[Any]) -> list[dict[str, Any]]:
    """Of both products, since a report wants the other next, and reading the rows is nearly all of the work."""
    sums = rows.values("date").annotate(oil=Sum("oil_sm3"), gas=Sum("gas_sm3"))
    return once((_daily_sums, *sums.query.sql_with_params()), lambda: list(sums))


@lru_cache(maxsize=5000)
def _days_of_row(day: date, grain: str) -> Days:
    return frozenset(days_of(day, grain))


@lru_cache(maxsize=5000)
def _between(first: date, last: date) -> Days:
    return frozenset(first + timedelta(days=n) for n in range((last - first).days + 1))


def places(needed: set[int]) -> dict[int, Place]:
    """Every well, by id. One of those needed may be newer than what was kept."""

    def read() -> dict[int, Place]:
        return {row[0]: Place(*row) for row in Well.objects.order_by().values_list("pk", "name", "field")}

    kept = listings.get().kept(Place, [Well], read)
    return kept if needed <= kept.keys() else read()


def _wells_by_month(runs: list[Run]) -> dict[date, set[int]]:
    wells: dict[date, set[int]] = defaultdict(set)
    for run in runs:
        wells[run.month].add(run.well.id)
    return wells
