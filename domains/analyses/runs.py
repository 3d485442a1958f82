"""A product's production as runs of days, which the database adds up: most wells need one run for a month."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Count, F, Max, Min, Q, QuerySet, Sum

from core.steady import once
from domains.journal.ledger import pages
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
    def dates(self) -> Days:
        """Of its rows."""
        return self.days if self.grain == Grain.DAY else _between(self.month, self.month)


class Runs:
    def __init__(self, rows: QuerySet[Any], product: str, period: Period | None) -> None:
        self._attr, self._unit = f"{product}_sm3", f"{product}_unit"
        self._period = period
        self._rows = rows.order_by().filter(**{f"{self._attr}__isnull": False})
        first, last = (period.first_day, period.last_day) if period else (None, None)
        last = last and self._as_far_as_none_follow(last)
        self._in_period = self._rows.filter(**{k: day for k, day in (("date__gte", first), ("date__lte", last)) if day})
        groups = self._grouped(self._in_period, by_month=not (first and last and first >= last.replace(day=1)))
        if first and first.day > 1:
            groups += self._grouped(self._rows.filter(grain=Grain.MONTH, date=first.replace(day=1)), by_month=False)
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
            rows = self._daily_rows(month).exclude(well__in=present[month] - wells)
            for day, value in rows.values_list("date").annotate(Sum(self._attr)):
                sums[day] += value
        return sums

    def _as_far_as_none_follow(self, last: date) -> date:
        """A month so far is the whole month, which has been summed already, unless it has later rows."""
        end = last.replace(day=days_in_month(last))
        return last if last == end or self._rows.filter(date__gt=last, date__lte=end).exists() else end

    def _grouped(self, rows: QuerySet[Any], by_month: bool) -> list[dict[str, Any]]:
        keys = {"of_well": F("well_id"), "of_grain": F("grain")} | ({"month": MonthStart("date")} if by_month else {})
        parts = {"rows": Count("pk"), "first": Min("date"), "last": Max("date"), "total": Sum(self._attr)}
        parts |= {"low": Min(self._unit, filter=Q((f"{self._unit}__gt", ""))), "high": Max(self._unit)}
        return rollups.grouped(rows, keys, parts, whole={"month": "month"})

    def _as_runs(self, groups: list[dict[str, Any]]) -> list[Run]:
        ids = [group["of_well"] for group in groups]
        wells = _places(min(ids, default=0), max(ids, default=0))
        runs: list[Run] = []
        with_gaps: list[Run] = []
        for group in groups:
            first, grain = group["first"], group["of_grain"]
            days = _between(first, group["last"]) if grain == Grain.DAY else days_of(first, grain, self._period)
            run = Run(wells[group["of_well"]], grain, first.replace(day=1), frozenset(days), group["total"])
            (with_gaps if grain == Grain.DAY and group["rows"] < len(days) else runs).append(run)
        return [*runs, *self._days_of(with_gaps)]

    def _days_of(self, runs: Iterable[Run]) -> Iterator[Run]:
        by_month: dict[date, dict[int, Place]] = defaultdict(dict)
        for run in runs:
            by_month[run.month][run.well.id] = run.well
        for month, wells in by_month.items():
            for page in pages(wells):
                rows = self._daily_rows(month).filter(well__in=page).values_list("well_id", "date", self._attr)
                yield from (Run(wells[pk], Grain.DAY, month, _between(day, day), value) for pk, day, value in rows)

    def _daily_rows(self, month: date) -> QuerySet[Any]:
        return self._in_period.filter(grain=Grain.DAY, date__range=(month, month.replace(day=days_in_month(month))))


def counted_once(volumes: Iterable[Volume], needs_days: Callable[[date], bool]) -> Iterator[Volume]:
    """An owner's daily rows stand for their month if they cover it, it has no row, or only days will do."""
    months: dict[tuple[Any, date], list[Volume]] = defaultdict(list)
    for volume in volumes:
        months[volume.owner, volume.day.replace(day=1)].append(volume)
    for (_, month), rows in months.items():
        daily = [row for row in rows if row.grain == Grain.DAY]
        monthly = [row for row in rows if row.grain == Grain.MONTH]
        days_win = not monthly or len(daily) == days_in_month(month) or any(needs_days(row.day) for row in daily)
        yield from daily if days_win else monthly


@lru_cache(maxsize=5000)
def days_of_row(day: date, grain: str) -> Days:
    return frozenset(days_of(day, grain))


@lru_cache(maxsize=5000)
def _between(first: date, last: date) -> Days:
    return frozenset(first + timedelta(days=n) for n in range((last - first).days + 1))


def _places(lowest: int, highest: int) -> dict[int, Place]:
    named = Well.objects.order_by().filter(pk__range=(lowest, highest)).values_list("pk", "name", "field")
    return once((_places, lowest, highest), lambda: {row[0]: Place(*row) for row in named})


def _wells_by_month(runs: list[Run]) -> dict[date, set[int]]:
    wells: dict[date, set[int]] = defaultdict(set)
    for run in runs:
        wells[run.month].add(run.well.id)
    return wells
