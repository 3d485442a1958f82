"""The whole company, or some of its fields or wells, as one caller may see it."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Q

from core.caller import Caller
from core.refusals import Forbidden, NotRecorded
from domains.analyses.common import only, period_before
from domains.catalog import SUBJECTS, Entity, Role, Subject
from domains.limits import known_links
from domains.models.base import days_in_month
from domains.query import Filter, Measure, Period, Query, Table, records, run
from domains.query.grains import days_of

UNAVAILABLE = (Forbidden, NotRecorded)  # the rest of a status still stands
_NAMED = {"field": "fields", "well_id": "wells"}
_HAS_A_PRODUCT = Q(oil_sm3__isnull=False) | Q(gas_sm3__isnull=False) | Q(condensate_sm3__isnull=False)


class View:
    """`filters` are on a well's own columns, which production, deferments and drilling share."""

    def __init__(self, filters: list[Filter], caller: Caller, products: Sequence[str] = ()) -> None:
        self.products = products  # if it is of these alone, and so of no other subject than their losses
        self.filters, self.caller, self.lang = filters, caller, caller.lang
        self.subjects: list[str] = []  # those that have been read

    @cached_property
    def names(self) -> dict[str, Any]:
        """The same selection, for the analyses that take `fields` or `wells`."""
        if not self.filters:
            return {}
        first, *others = self.filters
        if first.field in _NAMED and first.op == "in" and first.values and not (others or first.alternatives):
            return {_NAMED[first.field]: first.values}
        rows = records(Query(subject="production", filters=self.filters), self.caller)
        return {"wells": list(rows.order_by("well__name").values_list("well__name", flat=True).distinct())}

    @cached_property
    def latest(self) -> Period | None:
        """The last day, or month, for which there is production."""
        with suppress(*UNAVAILABLE):
            rows = records(Query(subject="production", filters=self.filters), self.caller)
            so_far = rows.filter(_HAS_A_PRODUCT, date__lte=self.caller.today).order_by("-date")
            if newest := so_far.values_list("date", "grain").first():
                return Period.of_days(newest[0], days_of(*newest)[-1])
        return None

    def filters_for(self, subject: str) -> list[Filter] | None:
        """None where its rows cannot be told apart by field or well, or none of them is in these."""
        about = SUBJECTS[subject]
        if self.products and not about.purpose:
            return None
        if all(condition.field in about.by_name and about.field_for(Entity.WELL) for condition in self.filters):
            return self.filters
        given, names = (Entity.FIELD if "fields" in self.names else Entity.WELL), next(iter(self.names.values()))
        for entity in (given, Entity.LOCATION, Entity.ASSET):
            if name := about.name_of(entity):
                return only(name, known_links(self.caller.user, entity, given, names)) or None
        return None

    def run(self, subject: str, *measures: str | Measure, flag: str = "", **parts: Any) -> Table | None:
        """None where the caller may not read it, it is not recorded, or the records do not reach the period."""
        with suppress(*UNAVAILABLE):
            if (filters := self.filters_for(subject)) is not None:
                wanted = [Measure(name=each) if isinstance(each, str) else each for each in measures]
                filters = [*filters, *parts.pop("filters", ()), *[Filter(field=flag, values=[True])] * bool(flag)]
                table = run(Query(subject=subject, measures=wanted, filters=filters, **parts), self.caller)
                if table.summary["has_data"]:
                    self.note_read(subject)
                    return table
        return None

    def note_read(self, *subjects: str) -> None:
        self.subjects += [subject for subject in subjects if subject not in self.subjects]

    def so_far(self, period: Period) -> Period:
        """Its whole days, up to the last that has production if it runs past that."""
        last = min(period.last_day or self.caller.today, self.caller.today)
        first = period.first_day or last.replace(month=1, day=1)
        if self.latest and first <= days(self.latest)[1] < last and last >= self.caller.today:
            last = days(self.latest)[1]
        return Period.of_days(first, max(first, last))


def with_their_own_status() -> list[Subject]:
    """An order's lines are open or late because it is, and would count it again."""
    return [s for s in SUBJECTS.values() if (status := s.field_with(Role.STATUS)) and "__" not in status.attr]


def days(period: Period) -> tuple[date, date]:
    assert period.first_day and period.last_day
    return period.first_day, period.last_day


def like_for_like(period: Period) -> Period:
    """The period before. A week, a month or a year that has only begun is set against the same days of the last."""
    first, last = days(period)
    length = last - first
    if first == last or (first.day == 1 and last.day == days_in_month(last)):
        return period_before(period)
    if first.weekday() == 0 and length.days < 7:
        return Period.of_days(first - timedelta(days=7), last - timedelta(days=7))
    if first == last.replace(day=1):
        end = first - timedelta(days=1)
        return Period.of_days(end.replace(day=1), min(end, end.replace(day=1) + length))
    if first == last.replace(month=1, day=1):
        start = first.replace(year=first.year - 1)
        return Period.of_days(start, start + length)
    return period_before(period)
