"""What each rollup holds. Its sums are those of the subject's own fields, under the fields' names."""

from abc import ABC, abstractmethod
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import Any, Literal, cast

from django.db.models import Case, Count, F, Max, Min, Model, Sum, Value, When
from django.db.models.functions import NullIf
from django.db.models.lookups import IsNull

from domains.catalog import Kind, Row, Subject
from domains.models.base import days_in_month
from domains.rollups.models import ProductionMonth, ReadingHour
from domains.sql import DayOfMonth, HourStart, MonthStart
from domains.subjects.production import PRODUCTION
from domains.subjects.sensors import READINGS

Unit = Literal["month", "hour"]


class Rollup(ABC):
    subject: Subject
    table: type[Model]
    unit: Unit
    owner: str  # the column of the well or the tag
    start_of: Any  # the SQL function for the start of a time's month or hour
    stale_start: dict[str, str]  # by database, the SQL for the `Stale.start` of a time
    days_at_once: int  # of all owners together, that one transaction sums

    def __init__(self) -> None:
        self.model: Any = self.subject.model
        self.kind, self.time = self.table._meta.db_table, self.subject.time
        self.columns: dict[str, Any] = {field.name: field for field in self.table._meta.fields}

    @abstractmethod
    def floor(self, moment: Any) -> Any:
        """The start of its month or hour."""

    @abstractmethod
    def following(self, start: Any) -> Any:
        """The start of the next one."""

    @abstractmethod
    def stale_span(self, first: date, last: date) -> tuple[Any, Any]:
        """The start and the end of the time that the marks from one `Stale.start` to another stand for."""

    @abstractmethod
    def own_aggregates(self) -> dict[str, Any]: ...

    @cached_property
    def summed(self) -> dict[str, Any]:
        """By column, the expression of a raw row that it is the sum of."""
        fields = (f for f in self.subject.fields if f.name in self.columns and self.columns[f.name].null)
        return {field.name: self[field.name] for field in fields}

    @cached_property
    def shared(self) -> set[str]:
        """The raw columns in which all the rows of a rolled-up row are alike."""
        raw = {field.attname for field in self.model._meta.fields}
        return (raw & self.columns.keys()) - {"id", self.time, *self.summed}

    def __getitem__(self, name: str) -> Any:
        field = self.subject.by_name[name]
        if field.compute:
            return field.compute(cast(Row, self))
        if field.kind == Kind.TEXT:
            return Case(When(**{f"{field.attr}__gt": ""}, then=1.0))
        return NullIf(F(field.attr), 0.0) if field.zero_is_missing else F(field.attr)

    def keys(self) -> dict[str, Any]:
        """Rows that lack different values stay apart, so that a sum is missing for all of its rows or for none."""
        stored = (name for name in self.summed if self.subject.by_name[name].is_stored)
        # Groups are stored in the order of their keys, and an owner's should lie side by side.
        keys = {self.owner: F(self.owner), self.time: self.start_of(self.time)}
        keys |= {name: F(name) for name in sorted(self.shared)}
        return keys | {f"lacks_{name}": IsNull(self.summed[name], True) for name in stored}

    def aggregates(self) -> dict[str, Any]:
        extent = {"count": Count("pk"), "first": Min(self.time), "last": Max(self.time)}
        return extent | {name: Sum(value) for name, value in self.summed.items()} | self.own_aggregates()


class _ProductionByMonth(Rollup):
    subject, table, unit, owner = PRODUCTION, ProductionMonth, "month", "well_id"
    start_of = MonthStart
    stale_start = {"sqlite": "SUBSTR({0}, 1, 8) || '01'", "mysql": MonthStart.mysql}
    days_at_once = 50_000

    def floor(self, moment: date) -> date:
        return moment.replace(day=1)

    def following(self, start: date) -> date:
        return start + timedelta(days=days_in_month(start))

    def stale_span(self, first: date, last: date) -> tuple[date, date]:
        return first, self.following(last)

    def own_aggregates(self) -> dict[str, Any]:
        # A well has one row for a date and a grain, so no bit is added twice.
        return {"days": Sum(Value(1).bitleftshift(DayOfMonth("date") - 1), output_field=self.columns["days"])}


class _ReadingsByHour(Rollup):
    subject, table, unit, owner = READINGS, ReadingHour, "hour", "signal_id"
    start_of = HourStart
    stale_start = {"sqlite": "SUBSTR({0}, 1, 10)", "mysql": "DATE({0})"}
    days_at_once = 300

    def floor(self, moment: datetime) -> datetime:
        return moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)

    def following(self, start: datetime) -> datetime:
        return start + timedelta(hours=1)

    def stale_span(self, first: date, last: date) -> tuple[datetime, datetime]:
        return datetime.combine(first, time.min, UTC), datetime.combine(last + timedelta(days=1), time.min, UTC)

    def own_aggregates(self) -> dict[str, Any]:
        return {"min_value": Min("value"), "max_value": Max("value")}


ROLLUPS: dict[type[Model], Rollup] = {rollup.model: rollup for rollup in (_ProductionByMonth(), _ReadingsByHour())}
