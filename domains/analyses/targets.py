"""A product's targets, by plan, month and owner. Each barrel is planned once."""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from core.caller import Caller
from core.steady import once
from domains.analyses.common import only
from domains.analyses.runs import Days, Volume
from domains.listings import listings
from domains.models.base import days_in_month
from domains.query import Period, Query, records
from domains.query.grains import counted_once

Owner = int | str  # a well's id or a field's name
_LONGEST_KEPT = timedelta(days=62)  # targets seldom change, and each home page and report needs the latest


class Planned:
    """One owner's targets within one month."""

    __slots__ = ("days", "rates")

    def __init__(self) -> None:
        self.days: Days = frozenset()
        self.rates: dict[Days, float] = {}  # for each row's days, the volume of one

    def add(self, days: Days, volume: float) -> None:
        self.days = self.days | days if self.days else days
        self.rates[days] = volume / len(days)

    def during(self, days: Days) -> float:
        return math.fsum([rate * count_shared(its, days) for its, rate in self.rates.items()])


Targets = dict[tuple[str, date], dict[Owner, Planned]]  # by plan and month


@lru_cache(maxsize=5000)
def count_shared(days: Days, others: Days) -> int:
    """Thousands of wells have the same few sets of days."""
    return len(days & others)


def targets_of(
    product: str, period: Period | None, caller: Caller, plan: str | None = None, wells_only: bool = False
) -> Targets:
    """Of the whole months that the period touches: whether daily rows cover one cannot be told from a part of it."""
    conditions: dict[str, Any] = {"well__isnull": False} if wells_only else {}
    if period and period.first_day:
        conditions["date__gte"] = period.first_day.replace(day=1)
    if period and period.last_day:
        conditions["date__lte"] = period.last_day.replace(day=days_in_month(period.last_day))
    # A report, or a status, sets production against the same targets in several ways.
    key = (targets_of, caller.user.pk, product, plan, *conditions.items())
    return once(key, lambda: _look_up(f"{product}_sm3", plan, conditions, caller))


def _look_up(attr: str, plan: str | None, conditions: dict[str, Any], caller: Caller) -> Targets:
    rows = records(Query(subject="targets", filters=only("plan", [plan] if plan else [])), caller).order_by()
    rows = rows.filter(**conditions, **{f"{attr}__isnull": False})
    stored = rows.values_list("plan", "well_id", "field", "date", "grain", attr)
    if conditions.get("date__lte", date.max) - conditions.get("date__gte", date.min) > _LONGEST_KEPT:
        return _read(stored)
    return listings.get().kept_for(stored, Planned, lambda: _read(stored))


def _read(stored: Iterable[tuple[Any, ...]]) -> Targets:
    volumes = [Volume((plan, well or field), *rest) for plan, well, field, *rest in stored]
    targets: Targets = defaultdict(lambda: defaultdict(Planned))
    for volume in counted_once(volumes):
        plan, owner = volume.owner
        targets[plan, volume.month][owner].add(volume.days, volume.value)
    return {key: dict(owners) for key, owners in targets.items()}


def are_of_whole_months(targets: Targets) -> bool:
    lengths = ((month, {len(planned.days) for planned in owners.values()}) for (_, month), owners in targets.items())
    return all(found <= {days_in_month(month)} for month, found in lengths)


def daily_targets(product: str, period: Period, caller: Caller) -> dict[tuple[str, Owner], dict[date, float]]:
    """By plan and owner."""
    per_day: dict[tuple[str, Owner], dict[date, float]] = defaultdict(dict)
    for (plan, _month), owners in targets_of(product, period, caller).items():
        for owner, planned in owners.items():
            per_day[plan, owner] |= {day: rate for days, rate in planned.rates.items() for day in days}
    return per_day
