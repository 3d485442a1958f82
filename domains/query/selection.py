"""The records that a query is about, and what is known of the ones that it leaves out."""

import statistics
from datetime import date, datetime
from functools import cached_property
from itertools import pairwise
from typing import Any

from django.db.models import Max, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.db.models.lookups import IsNull
from django.utils import timezone

from core.caller import Caller
from core.steady import once
from domains.catalog import Agg, Kind, Role
from domains.query import grains
from domains.query.conditions import NOTHING, passing, undecided, within
from domains.query.exchange import Exchange
from domains.query.production_days import day_start, is_about_production
from domains.query.scope import Scope
from domains.query.spec import COUNT, Filter, Period, Query, midnight
from domains.query.versions import SourceScope
from domains.rollups import reading as rollups

Moment = date | datetime


def iso(value: Any) -> Any:
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat()
    return value.isoformat() if isinstance(value, date) else value


def as_time(value: Moment) -> datetime:
    return value if isinstance(value, datetime) else midnight(value)


class Selection:
    def __init__(self, query: Query, caller: Caller, only: Q | None = None) -> None:
        self._only = only or Q()
        self.exchange = Exchange(query, caller)
        self.query, self.subject = query, self.exchange.subject
        self.scope = SourceScope(self.subject, caller, query) if query.source else Scope(self.subject, caller)
        self.scope.refuse_hidden(*_deciding_measures(query))
        self.time = (query.period and query.period.field) or self.subject.time
        if is_about_production(query) and self.time and self.subject.by_name[self.time].kind == Kind.TIME:
            self.scope.day_start = day_start()
        of_day = {condition.field for condition in query.filters if condition.op == "time_of_day"}
        self.scope.period = query.period if of_day == {self.time} else None
        self._filters = [(condition, passing(self.scope, condition)) for condition in query.filters]
        self._in_period = self._period(query.period)
        if self.scope.counted:  # a value that the other grain outranks must not pass a filter either
            self._filters = [(condition, passing(self.scope, condition)) for condition in query.filters]
        self._counted = self._not_left_out()
        self.trust = self.scope[self.subject.trusted] if self._leaves_out_untrusted() else Q()

    @property
    def rows(self) -> QuerySet[Any]:
        return self.with_untrusted.filter(self.trust)

    @property
    def with_untrusted(self) -> QuerySet[Any]:
        return self.scope.select(self._in_period, self._only, self._counted, *(q for _, q in self._filters))

    @property
    def in_any_period(self) -> QuerySet[Any]:
        return self.scope.select(*(q for _, q in self._filters))

    @cached_property
    def is_full_log(self) -> bool:
        flag = self.subject.exceptions
        return self.subject.is_series or bool(flag and self.scope.select(~self.scope[flag]).exists())

    @cached_property
    def covers(self) -> tuple[Moment, Moment] | None:
        """The first and last record in any period: of the names asked about, where each name has its own history."""
        if not self.time:
            return None
        whose = self._whose()
        version = (self.subject.name, self.query.source, self.query.fills_in)
        key = (Selection, *version, self.scope.caller.user.pk, self.time, self.scope.today)
        return self._ends(whose) if whose else once(key, lambda: self._ends([]))

    def _ends(self, whose: list[Q]) -> tuple[Moment, Moment] | None:
        present = self.scope.present(self.time)
        rows, path = self.scope.select(present, *whose), self.scope.path(self.time)
        if self.subject.trusted:
            # Readings are indexed by tag and then time, so ask each tag for its ends.
            owner = self.subject.never_mixed[0]
            own = self._times(rows).filter(**{self.scope.path(owner): OuterRef("pk")})
            tags = self.subject.named_model(owner).objects.all()
            if named := next((f.values for f, _ in self._filters if _is_plain(f) and f.field == owner), None):
                tags = tags if tags.filter(name__in=named).count() < len(named) else tags.filter(name__in=named)
            if others := [f.values for f, _ in self._filters if _is_plain(f, "not_in") and f.field == owner]:
                tags = tags.exclude(name__in=others[0])
            first, last = tags.aggregate(
                first=Min(Subquery(own.order_by(path)[:1])), last=Max(Subquery(own.order_by(f"-{path}")[:1]))
            ).values()
        elif isinstance(moment := self.scope[self.time], Coalesce):
            first, last = _ends_of_any(self.scope.select(*whose), moment.get_source_expressions())
        elif self.subject.is_periodic and self._is_of_one_owner():  # its rows are few, and one query is quicker
            first, last = rows.aggregate(first=Min(path), last=Max(path)).values()
        else:
            times = self._times(rows)
            first, last = times.order_by(path).first(), times.order_by(f"-{path}").first()
        may_be_a_month = self.subject.is_periodic and self.scope.may_have_months()
        if last and may_be_a_month and rows.filter(grains.MONTHLY, date=last.replace(day=1)).exists():
            last = grains.days_of(last.replace(day=1), "month")[-1]
        return (first, last) if first else None

    def _times(self, rows: QuerySet[Any]) -> Any:
        return rows.annotate(moment=self.scope[self.time]).values_list("moment", flat=True)

    def _is_of_one_owner(self) -> bool:
        named = (f.field for f, _ in self._filters if _is_plain(f) and len(f.values) == 1)
        return self.is_full_log and any(
            n in self.subject.key and self.subject.by_name[n].kind == Kind.NAME for n in named
        )

    def has_data(self) -> bool:
        """Whether the records say anything about these names and this period, so that no match means zero."""
        if self.is_full_log:
            return rollups.exists(self.scope.select(self._in_period, *self._whose()))
        if not (period := self.query.period) or not self.covers:
            return self.scope.all.exists()
        first, last = (timezone.localdate(as_time(edge)) for edge in self.covers)
        return (period.first_day or first) <= last and (period.last_day or last) >= first

    def step_seconds(self) -> float | None:
        """The usual time between one tag's readings."""
        owner, path = self.scope.path(self.subject.never_mixed[0]), self.scope.path(self.time)
        sample = list(self.scope.select(self._in_period, *self._whose()).order_by(owner, path).values_list(path)[:101])
        steps = [(later - earlier).total_seconds() for (earlier,), (later,) in pairwise(sample)]
        return statistics.median(steps) if steps else None

    def note_undecided(self) -> None:
        """Own up to rows that a rule had to leave out."""
        for condition in (*self.query.filters, *self.query.share):
            field = self.subject.by_name[condition.field]
            if field.kind == Kind.FLAG and (unknown := undecided(self.scope, field)) != NOTHING:
                word = next(name for name in self.scope.consulted if self.scope.values(name))
                others = (q for other, q in self._filters if other is not condition)
                if count := self.scope.select(self._in_period, unknown, *others).count():
                    self.scope.note("unmapped", n=count, field=self.scope.label(word))

    def note_left_out(self) -> None:
        chosen = (self._in_period, self._only, *(q for _, q in self._filters))
        if self._counted and (count := self.scope.select(~self._counted, *chosen).count()):
            self.scope.note("left_out", n=count, flag=self.scope.label(self.subject.left_out))

    def _not_left_out(self) -> Q:
        query, flag = self.query, self.subject.left_out
        asked = {condition.field for condition in (*query.filters, *query.share)} | set(query.group_by)
        if not flag or query.all_quality or query.behind or asked & {flag, self.subject.name_of(Role.STATUS)}:
            return Q()
        return Q() if flag in self.scope.hidden else ~self.scope[flag]

    def _whose(self) -> list[Q]:
        if not self.is_full_log:
            return []
        fields = self.subject.by_name
        return [q for f, q in self._filters if fields[f.field].kind == Kind.NAME or "__" in fields[f.field].attr]

    def _period(self, period: Period | None) -> Q:
        if not self.subject.is_periodic or not self.query.measures:
            return within(self.scope, period) if period else Q()
        return grains.reconcile(self.scope, Q(*(q for _, q in self._filters)), self.query)

    def _leaves_out_untrusted(self) -> bool:
        query, flag = self.query, self.subject.trusted
        asked = {condition.field for condition in (*query.filters, *query.share)} | set(query.group_by)
        if not flag or query.all_quality or asked & {flag, self.subject.name_of(Role.QUALITY)}:
            return False
        value = self.subject.name_of(Role.VALUE)
        about_values = any(m.name != COUNT and m.agg != Agg.COUNT for m in query.measures) or value in asked
        return about_values or bool(query.order and query.order.by == value)


def _ends_of_any(rows: QuerySet[Any], columns: list[Any]) -> tuple[Any, Any]:
    """Of the first of these columns that each row has. No index holds that, but one holds each column."""
    ends = []
    for column in columns:
        ends += [found for end in (Min, Max) if (found := rows.aggregate(end=end(column))["end"])]
        rows = rows.filter(IsNull(column, True))
    return min(ends, default=None), max(ends, default=None)


def _is_plain(condition: Filter, op: str = "in") -> bool:
    return condition.op == op and not condition.alternatives


def _deciding_measures(query: Query) -> list[str]:
    """Those by which groups are kept, ordered or rolled up."""
    columns = {condition.field for condition in query.having} | ({query.order.by} if query.order else set())
    first = query.measures[:1] if query.rollup or query.limit or query.share else []
    return [measure.name for measure in query.measures if measure.column in columns or measure in first]
