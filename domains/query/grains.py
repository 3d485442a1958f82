"""Rows for days beside rows for months: nothing counts twice, and a month's actual is never split."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import date, timedelta
from typing import Any, Protocol, TypeVar

from django.db.models import Case, Exists, F, Func, OuterRef, Q, QuerySet, Subquery, UniqueConstraint, When
from django.db.models.lookups import Exact

from core.refusals import NotRecorded
from domains.catalog import Kind, Subject
from domains.models.base import Grain, days_in_month
from domains.query.conditions import any_of, within
from domains.query.scope import Scope
from domains.query.spec import Period, Query
from domains.sql import DaysInMonth, MonthEnd, MonthStart

DAILY, MONTHLY = Q(grain=Grain.DAY), Q(grain=Grain.MONTH)


class Stretch(Protocol):
    """Some of one owner's rows, of one grain and within one month."""

    @property
    def owner(self) -> Hashable: ...
    @property
    def grain(self) -> str: ...
    @property
    def month(self) -> date: ...
    @property
    def days(self) -> frozenset[date]: ...


S = TypeVar("S", bound=Stretch)


def days_of(day: date, grain: str, period: Period | None = None) -> list[date]:
    """The days of the period that a row stands for."""
    days = [day + timedelta(days=n) for n in range(days_in_month(day) if grain == Grain.MONTH else 1)]
    first, last = (period.first_day, period.last_day) if period else (None, None)
    return [d for d in days if (not first or d >= first) and (not last or d <= last)]


def count_days(rows: Iterable[tuple[date, str]], period: Period | None) -> int:
    """How many of the period's days these dates and grains stand for."""
    return len({day for start, grain in rows for day in days_of(start, grain, period)})


def reconcile(scope: Scope, chosen: Q, query: Query) -> Q:
    """Return the period's condition, and make the scope count each month once."""
    period, by_day = query.period, query.bucket not in (None, "month", "quarter", "year")
    in_period = within(scope, period) if period else Q()
    if not scope.may_have_months():
        return in_period
    cut = _cut_months(period)
    of_cut_months = MONTHLY & Q(date__in=cut)
    touched = in_period | of_cut_months if cut else in_period
    monthly = scope.select(MONTHLY, chosen, touched)
    if not monthly.exists():
        return in_period
    if scope.subject.spread_months and not by_day:
        _count_once(scope, monthly, weights=cut, unsplit=Q())
        return touched
    _require_daily_rows(scope, monthly if by_day else monthly.filter(of_cut_months), in_period, query)
    if by_day:
        return in_period & DAILY
    in_cut_months = any_of(Q(date__range=(month, days_of(month, Grain.MONTH)[-1])) for month in cut)
    _count_once(scope, monthly, weights={}, unsplit=~in_cut_months if cut else Q())
    return in_period & ~of_cut_months if cut else in_period


def _require_daily_rows(scope: Scope, to_split: QuerySet[Any], in_period: Q, query: Query) -> None:
    """Refuse if a well has one of the measures only for the month, where the question needs its days."""
    names = [name for measure in query.measures for name in (measure.name, *(term.name for term in measure.terms))]
    attrs = {attr for name in names for attr in _stored_numbers(scope.subject, name)}
    for valued in [Q(**{f"{attr}__isnull": False}) for attr in sorted(attrs)] or [Q()]:
        if to_split.filter(valued).exclude(Exists(same_month(scope).filter(DAILY, in_period, valued))).exists():
            raise NotRecorded(scope.say("only_monthly"))


def _stored_numbers(subject: Subject, name: str) -> list[str]:
    """The model's attributes from which a measure is computed."""
    if ratio := subject.ratio_by_name.get(name):
        sources = [ratio.over, ratio.under]
    elif (field := subject.by_name.get(name)) is None or field.kind != Kind.NUMBER:
        return []
    elif field.is_stored:
        return [field.attr]
    else:
        sources = [option for need in field.needs for option in need.split("|")]
    return [attr for source in sources for attr in _stored_numbers(subject, source)]


def _count_once(scope: Scope, monthly: QuerySet[Any], weights: dict[date, float], unsplit: Q) -> None:
    """Prorate the weighted months, and blank each value that the other grain outranks."""
    overlap = monthly.filter(Exists(same_month(scope).filter(DAILY))).exists()
    for field in scope.subject.fields:
        if field.kind == Kind.NUMBER and field.is_stored and (overlap or weights):
            value: Any = F(field.attr)
            if weights:
                value *= Case(*(When(MONTHLY, date=m, then=weight) for m, weight in weights.items()), default=1.0)
            scope.counted[field.name] = Case(When(_wins(scope, field.attr, unsplit), then=value)) if overlap else value


def _cut_months(period: Period | None) -> dict[date, float]:
    """The months that the period holds only a part of, with that part."""
    edges = filter(None, (period.first_day, period.last_day)) if period else ()
    months = {edge.replace(day=1) for edge in edges}
    parts = {month: len(days_of(month, Grain.MONTH, period)) / days_in_month(month) for month in months}
    return {month: part for month, part in parts.items() if part < 1}


def same_month(scope: Scope) -> Any:
    """The rows of the outer row's month, and of its well or location."""
    meta = scope.subject.model._meta
    key = next(constraint for constraint in meta.constraints if isinstance(constraint, UniqueConstraint))
    owner = {name: OuterRef(name) for name in key.fields if name not in ("date", "grain")}
    return scope.all.filter(**owner, date__gte=MonthStart(OuterRef("date")), date__lte=MonthEnd(OuterRef("date")))


def counted_once(stretches: list[S], needs_days: Callable[[date], bool] = lambda month: False) -> list[S]:
    """An owner's daily rows stand for their month if they cover it, it has no row, or only days will do."""
    monthly = {(each.owner, each.month) for each in stretches if each.grain == Grain.MONTH}
    daily: dict[tuple[Hashable, date], set[date]] = defaultdict(set)
    for each in stretches if monthly else ():
        if each.grain == Grain.DAY and (key := (each.owner, each.month)) in monthly:
            daily[key] |= each.days
    outranked = {
        (owner, month, Grain.MONTH if len(days) == days_in_month(month) or needs_days(month) else Grain.DAY)
        for (owner, month), days in daily.items()
    }
    return [s for s in stretches if (s.owner, s.month, s.grain) not in outranked] if outranked else stretches


def _wins(scope: Scope, attr: str, unsplit: Q) -> Q:
    """`counted_once` in SQL, for the rows that the database adds up."""
    valued = same_month(scope).filter(**{f"{attr}__isnull": False})
    daily_rows = Subquery(valued.filter(DAILY).annotate(n=Func("pk", function="COUNT")).values("n"))
    covered = Q(Exact(daily_rows, DaysInMonth("date")))
    outranked = unsplit & Q(Exists(valued.filter(MONTHLY, date=MonthStart(OuterRef("date"))))) & ~covered
    return DAILY & ~outranked | MONTHLY & ~covered
